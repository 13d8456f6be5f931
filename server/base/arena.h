/* Scratch memory that goes back in one step. An arena keeps its blocks for reuse, so steady work
 * allocates nothing. One thread at a time. `(arena){.account = ...}` is an empty one. */
#pragma once
#include "base/budget.h"

typedef struct arena_block arena_block;

typedef struct {
    budget *account;
    arena_block *first, *current;
    size_t used_bytes; /* Of the current block. */
} arena;

typedef struct {
    arena_block *block;
    size_t used_bytes;
} arena_mark;

/* Uninitialised and aligned to 16 bytes; NULL only if the budget refuses, even for no items. */
void *arena_alloc(arena *memory, size_t count, size_t item_bytes);
void *arena_alloc_zeroed(arena *memory, size_t count, size_t item_bytes);

#define ARENA_ARRAY(memory, type, count) ((type *)arena_alloc((memory), (count), sizeof(type)))
#define ARENA_ZEROED(memory, type, count)                                                          \
    ((type *)arena_alloc_zeroed((memory), (count), sizeof(type)))

static inline arena_mark arena_save(const arena *memory) {
    return (arena_mark){memory->current, memory->used_bytes};
}

static inline void arena_restore(arena *memory, arena_mark mark) {
    memory->current = mark.block;
    memory->used_bytes = mark.used_bytes;
}

/* Empties the arena, and frees the blocks beyond its first `keep_bytes`. */
void arena_reset(arena *memory, size_t keep_bytes);
void arena_free(arena *memory);
