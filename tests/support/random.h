/* Seeded random numbers that are the same on every machine. */
#pragma once
#include <stdint.h>

#include "geometry/rotation.h"

typedef struct {
    uint64_t state;
} random_source;

/* SplitMix64, so that any seed will do, consecutive ones too. */
static inline uint64_t random_bits(random_source *source) {
    uint64_t bits = source->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline uint32_t random_below(random_source *source, uint32_t bound) {
    return (uint32_t)((random_bits(source) >> 32) * bound >> 32);
}

static inline double random_between(random_source *source, double low, double high) {
    return low + (high - low) * (double)(random_bits(source) >> 11) * 0x1p-53;
}

static inline dvec3 random_in_cube(random_source *source, double half) {
    dvec3 point;
    for (int k = 0; k < 3; k++) {
        point.raw[k] = random_between(source, -half, half);
    }
    return point;
}

static inline dvec3 random_direction(random_source *source) {
    for (;;) {
        const dvec3 point = random_in_cube(source, 1);
        if (dvec3_norm2(point) > 1e-4 && dvec3_norm2(point) <= 1) {
            return dvec3_unit(point);
        }
    }
}

static inline dquat random_rotation(random_source *source) {
    const dvec3 axis = random_direction(source);
    return dquat_from_spin(dvec3_scale(axis, random_between(source, 0, 2 * PI)));
}
