#include "base/arena.h"

#include <stdint.h>
#include <string.h>

#include "base/macros.h"

enum { ALIGNMENT = 16, FIRST_BLOCK_BYTES = 4096, MAX_GROWTH_BYTES = 16 << 20 };

struct arena_block {
    arena_block *next;
    size_t capacity;
    _Alignas(ALIGNMENT) unsigned char bytes[];
};

/* Moves on to a block with room for `bytes`. Spare blocks that are too small are dropped, so an
 * arena settles on a few large ones. */
static arena_block *next_block(arena *memory, size_t bytes) {
    arena_block **link = memory->current == NULL ? &memory->first : &memory->current->next;
    while (*link != NULL && (*link)->capacity < bytes) {
        arena_block *small = *link;
        *link = small->next;
        budget_free(small);
    }
    if (*link == NULL) {
        const size_t last = memory->current == NULL ? 0 : memory->current->capacity;
        const size_t growth = size_min(size_max(2 * last, bytes / 2), MAX_GROWTH_BYTES);
        size_t capacity = size_max(bytes + growth, FIRST_BLOCK_BYTES);
        *link = budget_alloc(memory->account, 1, sizeof(arena_block) + capacity);
        if (*link == NULL) {
            /* Room to grow is no reason to refuse what fits. */
            capacity = size_max(bytes, ALIGNMENT);
            *link = budget_alloc(memory->account, 1, sizeof(arena_block) + capacity);
        }
        if (*link == NULL) {
            return NULL;
        }
        (*link)->next = NULL;
        (*link)->capacity = capacity;
    }
    memory->current = *link;
    memory->used_bytes = 0;
    return *link;
}

void *arena_alloc(arena *memory, size_t count, size_t item_bytes) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > SIZE_MAX / 4) {
        return NULL;
    }
    bytes = (bytes + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    arena_block *block = memory->current;
    if (block == NULL || block->capacity - memory->used_bytes < bytes) {
        block = next_block(memory, bytes);
        if (block == NULL) {
            return NULL;
        }
    }
    void *start = block->bytes + memory->used_bytes;
    memory->used_bytes += bytes;
    return start;
}

void *arena_alloc_zeroed(arena *memory, size_t count, size_t item_bytes) {
    void *start = arena_alloc(memory, count, item_bytes);
    return start == NULL ? NULL : memset(start, 0, count * item_bytes);
}

void arena_reset(arena *memory, size_t keep_bytes) {
    arena_block **link = &memory->first;
    while (*link != NULL) {
        arena_block *block = *link;
        if (block->capacity <= keep_bytes) {
            keep_bytes -= block->capacity;
            link = &block->next;
        } else {
            *link = block->next;
            budget_free(block);
        }
    }
    arena_restore(memory, (arena_mark){0});
}

void arena_free(arena *memory) {
    arena_reset(memory, 0);
}
