/* The wire's framing: a 4-byte big-endian length, then that many bytes of one message. */
#pragma once
#include <stdint.h>

enum { FRAME_HEADER_BYTES = 4 };

static inline uint32_t frame_read_length(const uint8_t *header) {
    return (uint32_t)header[0] << 24 | (uint32_t)header[1] << 16 | (uint32_t)header[2] << 8 |
           header[3];
}

static inline void frame_write_length(uint8_t *header, uint32_t length) {
    for (int i = 0; i < FRAME_HEADER_BYTES; i++) {
        header[i] = (uint8_t)(length >> (24 - 8 * i));
    }
}
