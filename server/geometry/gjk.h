/* The Gilbert-Johnson-Keerthi distance between two cores. It needs only support points, so it
 * serves smooth cores and whatever the feature walk leaves open. */
#pragma once
#include "geometry/cores.h"

typedef struct {
    core_point points[4];
    double weights[4];
    int count;
} simplex;

/* Starts along `axis`, a guess at the normal of any length but 0. Never CORES_UNKNOWN. After
 * CORES_MEET, `last` holds the origin or all but touches it. After CORES_BEYOND, the normal is the
 * one that proves the bound. */
core_verdict gjk_closest(core_pair *pair, dvec3 axis, double reach, simplex *last, tally *counts,
                         proximity *found);

/* After CORES_MEET: a point that is in both cores, or all but so. */
dvec3 gjk_common_point(const simplex *last);
