/* Disjoint sets of the numbers from 0. A set is named by its least member. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

/* Each number on its own. NULL if memory ran out. */
static inline uint32_t *sets_create(arena *memory, uint32_t count) {
    uint32_t *parents = ARENA_ARRAY(memory, uint32_t, count);
    for (uint32_t i = 0; parents != NULL && i < count; i++) {
        parents[i] = i;
    }
    return parents;
}

static inline uint32_t sets_find(uint32_t *parents, uint32_t member) {
    while (parents[member] != member) {
        parents[member] = parents[parents[member]];
        member = parents[member];
    }
    return member;
}

/* False if they were in one set already. */
static inline bool sets_join(uint32_t *parents, uint32_t a, uint32_t b) {
    a = sets_find(parents, a);
    b = sets_find(parents, b);
    parents[a > b ? a : b] = a > b ? b : a;
    return a != b;
}
