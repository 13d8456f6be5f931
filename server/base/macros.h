/* Small helpers that C lacks. */
#pragma once
#include <stddef.h>

#define ARRAY_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        __typeof__(a) swapped_ = (a);                                                              \
        (a) = (b);                                                                                 \
        (b) = swapped_;                                                                            \
    } while (0)

/* Starts loading memory that will be read soon. */
ALWAYS_INLINE void prefetch(const void *start, size_t bytes) {
#pragma GCC unroll 8
    for (size_t offset = 0; offset < bytes; offset += 64) {
        __builtin_prefetch((const char *)start + offset);
    }
    /* Without this, gcc drops the call to a function that does nothing but prefetch. */
    __asm__ volatile("");
}

static inline size_t size_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b) {
    return a > b ? a : b;
}
