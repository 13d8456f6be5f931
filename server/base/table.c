#include "base/table.h"

#include <assert.h>

static size_t slot_for(const table *map, uint64_t key) {
    size_t i = table_home(map, key);
    while (map->slots[i].key != 0 && map->slots[i].key != key) {
        i = (i + 1) & (map->capacity - 1);
    }
    return i;
}

static size_t capacity_for(size_t count) {
    size_t capacity = 16;
    while (capacity < 2 * count) {
        capacity *= 2;
    }
    return capacity;
}

bool table_reserve_in(table *map, arena *memory, size_t count) {
    *map = (table){.capacity = capacity_for(count)};
    map->slots = ARENA_ZEROED(memory, table_slot, map->capacity);
    return map->slots != NULL;
}

bool table_reserve(table *map, size_t extra) {
    if (2 * (map->count + extra) <= map->capacity) {
        return true;
    }
    table grown = {map->account, NULL, map->count, capacity_for(map->count + extra)};
    grown.slots = budget_alloc_zeroed(map->account, grown.capacity, sizeof(table_slot));
    if (grown.slots == NULL) {
        return false;
    }
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].key != 0) {
            grown.slots[slot_for(&grown, map->slots[i].key)] = map->slots[i];
        }
    }
    budget_free(map->slots);
    *map = grown;
    return true;
}

void table_put(table *map, uint64_t key, uint32_t value) {
    assert(key != 0 && map->count < map->capacity);
    table_slot *slot = &map->slots[slot_for(map, key)];
    map->count += slot->key == 0;
    *slot = (table_slot){key, value};
}

void table_remove(table *map, uint64_t key) {
    if (map->count == 0) {
        return;
    }
    const size_t mask = map->capacity - 1;
    size_t hole = slot_for(map, key);
    if (map->slots[hole].key == 0) {
        return;
    }
    /* Shifting later keys back leaves no tombstones to slow a long-lived table down. */
    for (size_t i = (hole + 1) & mask; map->slots[i].key != 0; i = (i + 1) & mask) {
        if (((i - table_home(map, map->slots[i].key)) & mask) >= ((i - hole) & mask)) {
            map->slots[hole] = map->slots[i];
            hole = i;
        }
    }
    map->slots[hole].key = 0;
    map->count--;
}

void table_free(table *map) {
    budget_free(map->slots);
    *map = (table){.account = map->account};
}
