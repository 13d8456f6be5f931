/* The pairs that a world watches, found by key and listed by body. */
#pragma once
#include "world/state.h"

static inline uint64_t pair_key(uint32_t a, uint32_t b) {
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

/* The pair after `index` in the list of one of its bodies. */
static inline uint32_t pairs_next(const world *space, uint32_t index, uint32_t of_body) {
    return space->links.items[index].next[space->gates.items[index].bodies[1] == of_body];
}

bool pairs_reserve(world *space, size_t extra);
void pairs_add(world *space, uint64_t key);

/* A pair in contact is noted as lost, for which there must be room. */
void pairs_remove(world *space, uint32_t index);

/* Forgets what the pair knew of its shapes, as one has been replaced. Its contact goes on. */
void pairs_reshape(world *space, uint32_t index);
