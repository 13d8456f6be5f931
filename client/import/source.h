/* A file's bytes, as every reader receives them. */
#pragma once
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *path;
    const uint8_t *bytes; /* A NUL follows them. */
    size_t size;
    arena *memory; /* Holds the bytes, and whatever else lasts as long as the import. */
} source;

status source_read(const char *path, arena *memory, source *file, error *err);

#define source_invalid(err, ...) error_set((err), STATUS_INVALID_ARGUMENT, __VA_ARGS__)

/* An unsigned little-endian integer of 1 to 4 bytes. */
static inline uint32_t source_little_endian(const uint8_t *bytes, size_t size) {
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value |= (uint32_t)bytes[i] << 8 * i;
    }
    return value;
}
