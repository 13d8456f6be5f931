#include "lib/fifo.h"

#include <stdlib.h>
#include <string.h>

#include "base/frame.h"
#include "base/macros.h"

enum { FIRST_BYTES = 64 << 10, ALWAYS_KEPT_BYTES = 1 << 20, REFILLS_BEFORE_TRIM = 256 };

/* One level upload should not pin its memory for the whole match, and steady traffic should not
 * allocate, so a large block goes back only after it has long been mostly unused. */
static void restart(fifo *queue, size_t extra) {
    queue->recent_peak = size_max(queue->recent_peak, size_max(queue->end, extra));
    queue->start = queue->end = 0;
    if (++queue->refills < REFILLS_BEFORE_TRIM) {
        return;
    }
    if (queue->capacity > ALWAYS_KEPT_BYTES && queue->recent_peak < queue->capacity / 8) {
        fifo_free(queue);
    }
    queue->recent_peak = 0;
    queue->refills = 0;
}

bool fifo_reserve(fifo *queue, size_t extra) {
    const size_t size = fifo_size(queue);
    if (size == 0 && queue->end > 0) {
        restart(queue, extra);
    }
    if (queue->capacity - queue->end >= extra) {
        return true;
    }
    /* Sliding down only past as many dead bytes as live ones keeps the copying linear. */
    if (queue->start > 0 && queue->start >= size) {
        memcpy(queue->bytes, queue->bytes + queue->start, size);
        queue->start = 0;
        queue->end = size;
        if (queue->capacity - size >= extra) {
            return true;
        }
    }
    /* With room to spare, as even steady frames vary by a few bytes. */
    const size_t wanted = queue->end + extra;
    const size_t capacity = size_max(wanted + wanted / 2, FIRST_BYTES);
    uint8_t *grown = realloc(queue->bytes, capacity);
    if (grown == NULL) {
        return false;
    }
    queue->bytes = grown;
    queue->capacity = capacity;
    return true;
}

bool fifo_has_frame(const fifo *queue) {
    const size_t size = fifo_size(queue);
    return size >= FRAME_HEADER_BYTES &&
           size - FRAME_HEADER_BYTES >= frame_read_length(queue->bytes + queue->start);
}

bool fifo_take_frame(fifo *queue, const uint8_t **bytes, size_t *size) {
    if (!fifo_has_frame(queue)) {
        return false;
    }
    *size = frame_read_length(queue->bytes + queue->start);
    *bytes = queue->bytes + queue->start + FRAME_HEADER_BYTES;
    queue->start += FRAME_HEADER_BYTES + *size;
    return true;
}

void fifo_free(fifo *queue) {
    free(queue->bytes);
    *queue = (fifo){0};
}
