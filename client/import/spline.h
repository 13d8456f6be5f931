/* B-spline arithmetic along one direction of a patch. */
#pragma once
#include "import/patch.h"

typedef struct {
    const double *knots;
    uint32_t degree, count;
} spline;

/* The knot that starts the stretch that holds `t`, or the nearest one. No stretch is empty. */
static inline uint32_t spline_span(const spline *along, double t) {
    const double *knots = along->knots;
    uint32_t low = along->degree, high = along->count;
    while (high - low > 1) {
        const uint32_t middle = low + (high - low) / 2;
        if (knots[middle] <= t && knots[middle] < knots[along->count]) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

/* The shares of points `span - degree` to `span` in the blossom of that stretch at `degree`
 * arguments. Equal arguments give a point of the curve, and knots give a control point. */
static inline void spline_blossom(const spline *along, uint32_t span, const double *arguments,
                                  double shares[PATCH_MAX_DEGREE + 1]) {
    shares[0] = 1;
    for (uint32_t level = 1; level <= along->degree; level++) {
        double carried = 0;
        for (uint32_t i = 0; i < level; i++) {
            const double from = along->knots[span + 1 + i - level], to = along->knots[span + 1 + i];
            const double onward = shares[i] * (arguments[level - 1] - from) / (to - from);
            shares[i] += carried - onward;
            carried = onward;
        }
        shares[level] = carried;
    }
}
