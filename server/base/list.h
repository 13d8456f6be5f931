/* Growable arrays of any type. A zeroed list is empty. Growing can fail, and moves the items. */
#pragma once
#include <stdbool.h>

#include "base/arena.h"

#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count, capacity;                                                                    \
    }

/* These return the new items, or the old ones with `capacity` unchanged if memory ran out. */
void *list_grow(budget *account, void *items, size_t count, size_t *capacity, size_t wanted,
                size_t item_bytes);
void *list_grow_in(arena *memory, void *items, size_t count, size_t *capacity, size_t wanted,
                   size_t item_bytes);

#define LIST_ROOM_(grow, source, list, extra)                                                      \
    ((list)->count + (extra) <= (list)->capacity ||                                                \
     ((list)->items = grow((source), (list)->items, (list)->count, &(list)->capacity,              \
                           (list)->count + (extra), sizeof *(list)->items),                        \
      (list)->count + (extra) <= (list)->capacity))

/* Makes room for `extra` more items and says whether that worked. */
#define LIST_RESERVE(account, list, extra) LIST_ROOM_(list_grow, account, list, extra)

/* The same for a list that lives in an arena and so is never freed. */
#define LIST_RESERVE_IN(memory, list, extra) LIST_ROOM_(list_grow_in, memory, list, extra)

/* Room must have been reserved. */
#define LIST_PUSH(list, ...) ((list)->items[(list)->count++] = (__VA_ARGS__))

#define LIST_FREE(list)                                                                            \
    (budget_free((list)->items), (list)->items = NULL, (list)->count = (list)->capacity = 0)
