#include "lib/journal.h"

#include <string.h>

static size_t record_bytes(size_t size) {
    const size_t unit = _Alignof(journal_entry);
    return (sizeof(journal_entry) + size + unit - 1) / unit * unit;
}

static journal_entry *entry_at(const journal *self, size_t offset) {
    return (journal_entry *)(self->records.bytes + offset);
}

bool journal_reserve(journal *self, size_t size) {
    return fifo_reserve(&self->records, record_bytes(size));
}

void journal_add(journal *self, const wire_request *request, const uint8_t *bytes, size_t size) {
    journal_entry *entry = entry_at(self, self->records.end);
    *entry = (journal_entry){.id = request->id, .size = size, .kind = request->kind_case};
    memcpy(entry->bytes, bytes, size);
    self->records.end += record_bytes(size);
}

journal_entry *journal_next(const journal *self, const journal_entry *entry) {
    size_t at = self->records.start;
    if (entry != NULL) {
        at = (size_t)((const uint8_t *)entry - self->records.bytes) + record_bytes(entry->size);
    }
    while (at < self->records.end && entry_at(self, at)->answered) {
        at += record_bytes(entry_at(self, at)->size);
    }
    return at < self->records.end ? entry_at(self, at) : NULL;
}

journal_entry *journal_find(const journal *self, uint64_t id) {
    journal_entry *entry = journal_next(self, NULL);
    while (entry != NULL && entry->id != id) {
        entry = journal_next(self, entry);
    }
    return entry;
}

const journal_entry *journal_take(journal *self, uint64_t id) {
    journal_entry *entry = journal_find(self, id);
    if (entry != NULL) {
        entry->answered = true;
        const uint8_t *oldest = (const uint8_t *)journal_next(self, NULL);
        self->records.start =
            oldest == NULL ? self->records.end : (size_t)(oldest - self->records.bytes);
    }
    return entry;
}

void journal_free(journal *self) {
    fifo_free(&self->records);
}
