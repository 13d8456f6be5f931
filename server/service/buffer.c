#include "service/buffer.h"

#include <string.h>

#include "base/macros.h"

enum { MAX_SPARE_BYTES = 64 << 20 };

/* Each class is twice the last. Larger buffers get BUFFER_SIZE_CLASSES and are not recycled. */
static size_t size_class(size_t capacity) {
    size_t index = 0;
    while (index < BUFFER_SIZE_CLASSES && (size_t)BUFFER_SMALLEST_BYTES << index < capacity) {
        index++;
    }
    return index;
}

void buffer_pool_trim(buffer_pool *buffers) {
    pthread_mutex_lock(&buffers->lock);
    for (size_t i = 0; i < BUFFER_SIZE_CLASSES; i++) {
        buffer **stale = &buffers->spares[i];
        for (; buffers->fresh_spares[i] > 0; buffers->fresh_spares[i]--) {
            stale = &(*stale)->next_spare;
        }
        while (*stale != NULL) {
            buffer *spare = *stale;
            *stale = spare->next_spare;
            buffers->spare_bytes -= spare->capacity;
            budget_free(spare);
        }
    }
    pthread_mutex_unlock(&buffers->lock);
}

/* After one trim, none is fresh. */
static void free_spares(buffer_pool *buffers) {
    buffer_pool_trim(buffers);
    buffer_pool_trim(buffers);
}

void buffer_pool_init(buffer_pool *buffers, budget *account) {
    *buffers = (buffer_pool){.account = account};
    pthread_mutex_init(&buffers->lock, NULL);
}

void buffer_pool_free(buffer_pool *buffers) {
    free_spares(buffers);
    pthread_mutex_destroy(&buffers->lock);
}

static buffer *take_spare(buffer_pool *buffers, size_t index) {
    pthread_mutex_lock(&buffers->lock);
    buffer *spare = buffers->spares[index];
    if (spare != NULL) {
        buffers->spares[index] = spare->next_spare;
        buffers->fresh_spares[index] -= buffers->fresh_spares[index] > 0;
        buffers->spare_bytes -= spare->capacity;
    }
    pthread_mutex_unlock(&buffers->lock);
    return spare;
}

static bool keep_spare(buffer *spare) {
    buffer_pool *buffers = spare->home;
    const size_t index = size_class(spare->capacity);
    pthread_mutex_lock(&buffers->lock);
    const bool kept = !spare->extensible && index < BUFFER_SIZE_CLASSES &&
                      buffers->spare_bytes + spare->capacity <= MAX_SPARE_BYTES;
    if (kept) {
        spare->next_spare = buffers->spares[index];
        buffers->spares[index] = spare;
        buffers->fresh_spares[index]++;
        buffers->spare_bytes += spare->capacity;
    }
    pthread_mutex_unlock(&buffers->lock);
    return kept;
}

static buffer *allocate(buffer_pool *buffers, size_t capacity) {
    buffer *made = budget_alloc(buffers->account, 1, sizeof(buffer) + capacity);
    if (made == NULL) {
        free_spares(buffers);
        made = budget_alloc(buffers->account, 1, sizeof(buffer) + capacity);
    }
    return made;
}

buffer *buffer_take(buffer_pool *buffers, size_t capacity) {
    const size_t index = size_class(capacity);
    buffer *taken = NULL;
    if (index < BUFFER_SIZE_CLASSES) {
        capacity = (size_t)BUFFER_SMALLEST_BYTES << index;
        taken = take_spare(buffers, index);
    }
    if (taken == NULL) {
        taken = allocate(buffers, capacity);
    }
    if (taken != NULL) {
        *taken = (buffer){.home = buffers, .references = 1, .capacity = capacity};
    }
    return taken;
}

bool buffer_reserve(buffer_pool *buffers, buffer **held, size_t extra) {
    buffer *old = *held;
    if (old == NULL) {
        *held = buffer_take(buffers, extra);
        return *held != NULL;
    }
    if (old->capacity - old->count >= extra) {
        return true;
    }
    buffer *grown = buffer_take(buffers, old->count + size_max(extra, old->count / 2));
    if (grown == NULL) {
        return false;
    }
    memcpy(grown->bytes, old->bytes, old->count);
    grown->count = old->count;
    buffer_release(held);
    *held = grown;
    return true;
}

buffer *buffer_extend(buffer_pool *buffers, buffer *held, size_t capacity) {
    const size_t count = held == NULL ? 0 : held->count;
    buffer *grown = budget_extend(buffers->account, held, sizeof(buffer) + capacity);
    if (grown == NULL) {
        free_spares(buffers);
        grown = budget_extend(buffers->account, held, sizeof(buffer) + capacity);
    }
    if (grown != NULL) {
        *grown = (buffer){.home = buffers,
                          .references = 1,
                          .count = count,
                          .capacity = capacity,
                          .extensible = true};
    }
    return grown;
}

buffer *buffer_retain(buffer *held) {
    held->references++;
    return held;
}

void buffer_release(buffer **held) {
    buffer *released = *held;
    *held = NULL;
    if (released != NULL && --released->references == 0 && !keep_spare(released)) {
        budget_free(released);
    }
}
