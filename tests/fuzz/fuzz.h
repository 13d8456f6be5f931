/* What the fuzz targets share. Each takes a script: a run of framed requests, in which the first
 * byte of a header, being 0 in any small frame, is free to name the connection and
 * to say how soon the request runs out of time. */
#pragma once
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/frame.h"
#include "collide.pb-c.h"

enum { SCRIPT_MAX_BYTES = 16 << 10 };

#define REQUIRE(condition)                                                                         \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), abort()))

typedef struct {
    const uint8_t *bytes;
    size_t count;
} script;

typedef struct {
    uint8_t connection;
    const uint8_t *payload;
    size_t count;
} script_frame;

/* Takes the next frame, which is cut short if the script ends first. */
static inline bool script_next(script *rest, script_frame *frame) {
    if (rest->count < FRAME_HEADER_BYTES) {
        return false;
    }
    const size_t length = frame_read_length(rest->bytes) & 0xffffff;
    const size_t left = rest->count - FRAME_HEADER_BYTES;
    *frame = (script_frame){rest->bytes[0], rest->bytes + FRAME_HEADER_BYTES,
                            length < left ? length : left};
    *rest = (script){frame->payload + frame->count, left - frame->count};
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t count, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t count, size_t capacity);
