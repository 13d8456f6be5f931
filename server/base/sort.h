/* Stable sorting by a 64-bit key, with no allocation but scratch. For a longer key, sort by its
 * least significant part first. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

typedef struct {
    uint64_t key;
    uint64_t value;
} sort_entry;

/* `spare` has room for `count` entries. Returns whichever of the two arrays holds the result. */
sort_entry *sort_entries(sort_entry *entries, sort_entry *spare, size_t count);

/* Sorts any items in place. False if memory ran out. */
bool sort_by_key(void *items, size_t count, size_t item_bytes, uint64_t (*key_of)(const void *item),
                 arena *scratch);
