/* A queue of bytes in one block. A zeroed one is empty. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t *bytes;
    size_t start, end, capacity;
    size_t recent_peak;
    unsigned refills; /* Since `recent_peak` was last zeroed. */
} fifo;

static inline size_t fifo_size(const fifo *queue) {
    return queue->end - queue->start;
}

/* Makes room for `extra` bytes at `end` and says whether that worked. Only this moves bytes, so
 * those that were taken stay readable until it is next called. */
bool fifo_reserve(fifo *queue, size_t extra);

bool fifo_has_frame(const fifo *queue);

/* Takes the frame at the front, without its length, if all of it is there. */
bool fifo_take_frame(fifo *queue, const uint8_t **bytes, size_t *size);

void fifo_free(fifo *queue);
