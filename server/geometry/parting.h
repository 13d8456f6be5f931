/* The axis along which two cores overlap least, for the pairs whose axes can all be tried. */
#pragma once
#include "geometry/cores.h"

typedef struct {
    dvec3 normal;    /* From a to b. */
    double gap;      /* Along it. */
    double rounding; /* The gap is good to this. */
} parting_axis;

/* Any axis with a gap above `enough` may be given. False if the pair has no table of axes, or is
 * too large for floats. */
bool axis_between(const core_pair *pair, double enough, parting_axis *best);
