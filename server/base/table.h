/* A hash table from non-zero 64-bit keys to 32-bit values, with open addressing.
 * `(table){.account = ...}` is an empty one. Any number of threads may read it at once. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/macros.h"

#define TABLE_MISSING UINT32_MAX

typedef struct {
    uint64_t key; /* 0 marks a free slot. */
    uint32_t value;
} table_slot;

typedef struct {
    budget *account;
    table_slot *slots;
    size_t count, capacity; /* The capacity is 0 or a power of two. */
} table;

/* Clients choose ids, often with a pattern, so every bit of a key must reach the low bits. */
static inline size_t table_home(const table *map, uint64_t key) {
    key = (key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    key = (key ^ key >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    return (size_t)(key >> 32) & (map->capacity - 1);
}

ALWAYS_INLINE void table_prefetch(const table *map, uint64_t key) {
    if (map->count > 0) {
        prefetch(&map->slots[table_home(map, key)], 1);
    }
}

static inline uint32_t table_get(const table *map, uint64_t key) {
    if (map->count == 0) {
        return TABLE_MISSING;
    }
    for (size_t i = table_home(map, key); map->slots[i].key != 0;
         i = (i + 1) & (map->capacity - 1)) {
        if (map->slots[i].key == key) {
            return map->slots[i].value;
        }
    }
    return TABLE_MISSING;
}

/* Makes room for `extra` more keys; false if memory ran out. */
bool table_reserve(table *map, size_t extra);

/* Makes an empty table with room for `count` keys in an arena. It cannot grow, and is not freed. */
bool table_reserve_in(table *map, arena *memory, size_t count);

/* Adds or replaces. Room for a new key must have been reserved. */
void table_put(table *map, uint64_t key, uint32_t value);
void table_remove(table *map, uint64_t key);
void table_free(table *map);
