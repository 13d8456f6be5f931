/* Buffers for frames on their way in and out. They are counted by reference, so that one update
 * serves every subscriber, and recycled, so that steady traffic allocates nothing. Taking,
 * retaining and releasing are safe from any thread. */
#pragma once
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/budget.h"

enum {
    BUFFER_SMALLEST_BYTES = 256,
    BUFFER_SIZE_CLASSES = 17,
    BUFFER_RECYCLED_BYTES = BUFFER_SMALLEST_BYTES << (BUFFER_SIZE_CLASSES - 1), /* At most. */
};

typedef struct buffer_pool buffer_pool;

typedef struct buffer {
    buffer_pool *home;
    struct buffer *next_spare;
    _Atomic size_t references;
    size_t count, capacity;
    bool extensible; /* Made by `buffer_extend`. */
    _Alignas(size_t) uint8_t bytes[];
} buffer;

struct buffer_pool {
    budget *account;
    pthread_mutex_t lock;
    buffer *spares[BUFFER_SIZE_CLASSES];
    /* How many of those, from the first on, have been in use since the last trim. */
    size_t fresh_spares[BUFFER_SIZE_CLASSES];
    size_t spare_bytes;
};

void buffer_pool_init(buffer_pool *buffers, budget *account);

/* Every buffer must have been released. */
void buffer_pool_free(buffer_pool *buffers);

/* Frees the spares that nobody has needed since it was last called. */
void buffer_pool_trim(buffer_pool *buffers);

/* An empty buffer with room for at least `capacity` bytes; NULL if memory ran out. */
buffer *buffer_take(buffer_pool *buffers, size_t capacity);

/* Makes room for `extra` more bytes in a buffer that is NULL or not yet shared. It may move. */
bool buffer_reserve(buffer_pool *buffers, buffer **held, size_t extra);

/* Makes a buffer if `held` is NULL, or else grows one that it made and that is not yet shared. It
 * is never recycled, but neither growing nor filling it holds up a thread for long. NULL if memory
 * ran out, and then `held` stays as it was. */
buffer *buffer_extend(buffer_pool *buffers, buffer *held, size_t capacity);

buffer *buffer_retain(buffer *held);

/* Releases `*held`, unless it is NULL, and makes it NULL. */
void buffer_release(buffer **held);
