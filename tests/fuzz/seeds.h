/* Valid scripts for the fuzzers to start from: for each kind of shape, a few short matches that
 * between them use it in every kind of request. */
#pragma once
#include "fuzz/fuzz.h"

enum { SEED_SHAPES = 15, SEED_PLOTS = 4, SEED_COUNT = SEED_SHAPES * SEED_PLOTS };

/* Fills up to SCRIPT_MAX_BYTES, and returns how many. */
size_t seed_write(size_t index, uint8_t *bytes);
