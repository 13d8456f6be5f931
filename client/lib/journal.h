/* The requests that have no response yet, as they were sent and oldest first, so that they can be
 * sent again. A zeroed journal is empty. */
#pragma once
#include "lib/fifo.h"
#include "lib/wire.h"

typedef struct {
    fifo records;
} journal;

typedef struct {
    uint64_t id;
    size_t size;
    Collide__V1__Request__KindCase kind;
    bool answered;
    uint8_t bytes[];
} journal_entry;

/* False if memory ran out. Moves the entries. */
bool journal_reserve(journal *self, size_t size);

/* Room must have been reserved. */
void journal_add(journal *self, const wire_request *request, const uint8_t *bytes, size_t size);

/* The unanswered entry after this one, or the first for NULL; NULL at the end. */
journal_entry *journal_next(const journal *self, const journal_entry *entry);

/* NULL unless it is unanswered. */
journal_entry *journal_find(const journal *self, uint64_t id);

/* Takes the request out, or gives NULL. It stays readable until the next `journal_reserve`. */
const journal_entry *journal_take(journal *self, uint64_t id);

void journal_free(journal *self);
