#include "base/sort.h"

#include <string.h>

#include "base/macros.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, FEW = 48 };

static void insertion_sort(sort_entry *entries, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const sort_entry entry = entries[i];
        size_t at = i;
        for (; at > 0 && entries[at - 1].key > entry.key; at--) {
            entries[at] = entries[at - 1];
        }
        entries[at] = entry;
    }
}

static void sort_by_digit(const sort_entry *from, sort_entry *to, size_t count, int shift) {
    size_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        starts[(from[i].key >> shift & (DIGITS - 1)) + 1]++;
    }
    for (int digit = 0; digit < DIGITS; digit++) {
        starts[digit + 1] += starts[digit];
    }
    for (size_t i = 0; i < count; i++) {
        to[starts[from[i].key >> shift & (DIGITS - 1)]++] = from[i];
    }
}

sort_entry *sort_entries(sort_entry *entries, sort_entry *spare, size_t count) {
    uint64_t varying = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        varying |= entries[i].key ^ entries[0].key;
        sorted &= entries[i - 1].key <= entries[i].key;
    }
    if (sorted || count <= FEW) {
        insertion_sort(entries, sorted ? 0 : count);
        return entries;
    }
    /* Ids mostly differ in a few low bits, so most digits need no pass. */
    while (varying != 0) {
        const int shift = __builtin_ctzll(varying);
        sort_by_digit(entries, spare, count, shift);
        SWAP(entries, spare);
        varying &= ~((uint64_t)(DIGITS - 1) << shift);
    }
    return entries;
}

bool sort_by_key(void *items, size_t count, size_t item_bytes, uint64_t (*key_of)(const void *item),
                 arena *scratch) {
    if (count < 2) {
        return true;
    }
    const arena_mark mark = arena_save(scratch);
    sort_entry *entries = ARENA_ARRAY(scratch, sort_entry, 2 * count);
    char *copy = arena_alloc(scratch, count, item_bytes);
    const bool fits = entries != NULL && copy != NULL;
    if (fits) {
        memcpy(copy, items, count * item_bytes);
        for (size_t i = 0; i < count; i++) {
            entries[i] = (sort_entry){key_of(copy + i * item_bytes), i};
        }
        const sort_entry *sorted = sort_entries(entries, entries + count, count);
        for (size_t i = 0; i < count; i++) {
            memcpy((char *)items + i * item_bytes, copy + sorted[i].value * item_bytes, item_bytes);
        }
    }
    arena_restore(scratch, mark);
    return fits;
}
