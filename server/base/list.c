#include "base/list.h"

#include <string.h>

#include "base/macros.h"

static size_t next_capacity(size_t capacity, size_t wanted) {
    return size_max(size_max(wanted, 2 * capacity), 8);
}

void *list_grow(budget *account, void *items, size_t count, size_t *capacity, size_t wanted,
                size_t item_bytes) {
    const size_t grown = next_capacity(*capacity, wanted);
    void *moved = budget_alloc(account, grown, item_bytes);
    if (moved == NULL) {
        return items;
    }
    if (count > 0) {
        memcpy(moved, items, count * item_bytes);
    }
    budget_free(items);
    *capacity = grown;
    return moved;
}

void *list_grow_in(arena *memory, void *items, size_t count, size_t *capacity, size_t wanted,
                   size_t item_bytes) {
    const size_t grown = next_capacity(*capacity, wanted);
    void *moved = arena_alloc(memory, grown, item_bytes);
    if (moved == NULL) {
        return items;
    }
    if (count > 0) {
        memcpy(moved, items, count * item_bytes);
    }
    *capacity = grown;
    return moved;
}
