#include "lib/unmarshaller.h"

#include <inttypes.h>

void *unmarshaller_allocate(unmarshaller *self, size_t count, size_t item_bytes) {
    void *memory = arena_alloc_zeroed(self->memory, count, item_bytes);
    if (memory == NULL) {
        failure_no_memory(self->why, "a response");
    }
    return memory;
}

bool unmarshaller_length(unmarshaller *self, const char *field, size_t length, size_t expected) {
    if (length != expected) {
        failure_format(self->why, CLD_BAD_RESPONSE, "the server sent %zu values for %s, not %zu",
                       length, field, expected);
    }
    return length == expected;
}

bool unmarshaller_rows_below(unmarshaller *self, const char *field, const uint32_t *rows,
                             size_t count, size_t limit) {
    for (size_t i = 0; i < count; i++) {
        if (rows[i] >= limit) {
            failure_format(self->why, CLD_BAD_RESPONSE,
                           "the server sent row %" PRIu32 " in %s, but there are only %zu", rows[i],
                           field, limit);
            return false;
        }
    }
    return true;
}
