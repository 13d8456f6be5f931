#include "service/outbox.h"

#include "base/macros.h"

enum { FIRST_CAPACITY = 8 };

static outbox_entry *entry_at(const outbox *output, size_t index) {
    return &output->ring[(output->first + index) & (output->capacity - 1)];
}

static bool grow(outbox *output) {
    const size_t capacity = size_max(2 * output->capacity, FIRST_CAPACITY);
    outbox_entry *ring = BUDGET_ARRAY(output->account, outbox_entry, capacity);
    if (ring == NULL) {
        return false;
    }
    for (size_t i = 0; i < output->count; i++) {
        ring[i] = *entry_at(output, i);
    }
    budget_free(output->ring);
    output->ring = ring;
    output->first = 0;
    output->capacity = capacity;
    return true;
}

bool outbox_push(outbox *output, buffer *frames, bool is_update) {
    if (output->count == output->capacity && !grow(output)) {
        return false;
    }
    *entry_at(output, output->count++) = (outbox_entry){buffer_retain(frames), is_update};
    output->held_bytes += frames->capacity;
    output->update_bytes += is_update ? frames->capacity : 0;
    return true;
}

size_t outbox_peek(const outbox *output, service_span *spans, size_t capacity) {
    const size_t count = size_min(output->count, capacity);
    for (size_t i = 0; i < count; i++) {
        buffer *frames = entry_at(output, i)->frames;
        const size_t skipped = i == 0 ? output->consumed_bytes : 0;
        spans[i] = (service_span){frames->bytes + skipped, frames->count - skipped};
    }
    return count;
}

static void drop_first(outbox *output) {
    outbox_entry *entry = entry_at(output, 0);
    output->held_bytes -= entry->frames->capacity;
    output->update_bytes -= entry->is_update ? entry->frames->capacity : 0;
    buffer_release(&entry->frames);
    output->first++;
    output->count--;
}

void outbox_consume(outbox *output, size_t count) {
    output->consumed_bytes += count;
    while (output->count > 0 && output->consumed_bytes >= entry_at(output, 0)->frames->count) {
        output->consumed_bytes -= entry_at(output, 0)->frames->count;
        drop_first(output);
    }
}

void outbox_free(outbox *output) {
    while (output->count > 0) {
        drop_first(output);
    }
    budget_free(output->ring);
}
