/* Circular doubly linked lists whose links are embedded in their items. A list's head is a link
 * too, and a link that is in no list points at itself. */
#pragma once
#include <stdbool.h>

#include "base/macros.h"

typedef struct chain {
    struct chain *next, *previous;
} chain;

static inline void chain_init(chain *link) {
    link->next = link->previous = link;
}

static inline bool chain_is_empty(const chain *head) {
    return head->next == head;
}

/* Harmless for a link that is in no list. */
static inline void chain_remove(chain *link) {
    link->previous->next = link->next;
    link->next->previous = link->previous;
    chain_init(link);
}

/* Moves `link` to the end of the list, from wherever it was. */
static inline void chain_append(chain *head, chain *link) {
    chain_remove(link);
    link->next = head;
    link->previous = head->previous;
    head->previous->next = link;
    head->previous = link;
}

/* Makes `head` the list of all that `source` had, and empties that. */
static inline void chain_take_all(chain *head, chain *source) {
    chain_init(head);
    chain_append(source, head);
    chain_remove(source);
}

#define CHAIN_FIRST(head, type, member)                                                            \
    (chain_is_empty(head) ? NULL : CONTAINER_OF((head)->next, type, member))

/* The loop's body may remove `link`, but no other. */
#define CHAIN_EACH(link, head)                                                                     \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */                                \
    for (chain *link = (head)->next, *next_ = (link)->next; (link) != (head);                      \
         (link) = next_, next_ = (link)->next)
