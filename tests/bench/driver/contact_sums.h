/* The checksums of an arena's contacts, as means per tick. */
#pragma once
#include "engine.h"
#include "measure.h"

/* Adds one of `ticks` ticks. The first tick's beginnings and ends are left out, as the peers have
 * nothing to compare it with. */
static inline void contact_sums_add(fields *checksums, const contact_columns *rows, size_t tick,
                                    size_t ticks) {
    static const char *const keys[2][4] = {
        {"body_pairs", "body_depth", "body_begins", "body_ends"},
        {"level_pairs", "level_depth", "level_begins", "level_ends"}};
    double sums[2][4] = {{0}};
    for (size_t i = 0; i < rows->count; i++) {
        double *sum = sums[rows->b[i] == LEVEL_ID];
        if (rows->events[i] == EVENT_STAY) {
            sum[0] += 1 / (double)ticks;
            sum[1] -= rows->distances[i] / (double)ticks;
        } else if (tick > 1 && (rows->events[i] == EVENT_BEGIN || rows->events[i] == EVENT_END)) {
            sum[rows->events[i] == EVENT_BEGIN ? 2 : 3] += 1 / (double)(ticks - 1);
        }
    }
    for (size_t side = 0; side < 2; side++) {
        for (size_t k = 0; k < 4; k++) {
            fields_add(checksums, keys[side][k], sums[side][k]);
        }
    }
}
