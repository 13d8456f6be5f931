/* The point nearest to a target that lies on the inner side of a few planes. */
#pragma once
#include "geometry/vector.h"

/* All points x for which dot(normal, x) >= level. The normal has unit length. */
typedef struct {
    dvec3 normal;
    double level;
} halfspace;

static inline double halfspace_height(const halfspace *side, dvec3 point) {
    return dvec3_dot(side->normal, point) - side->level;
}

/* A point may be outside a half-space by `tolerance`, so that planes which are parallel but for
 * rounding do not meet. False if the half-spaces have no point in common. */
bool halfspaces_nearest(const halfspace *sides, int count, dvec3 target, double tolerance,
                        dvec3 *nearest);
