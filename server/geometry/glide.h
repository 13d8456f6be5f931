/* When a sphere or capsule that moves without turning first touches a triangle, in closed form. */
#pragma once
#include "geometry/advance.h"

typedef struct {
    dvec3 ends[2]; /* Of the core, at time 0. A sphere's are the same. */
    dvec3 travel;
    double radius; /* Well above the rounding of the coordinates. */
} glider;

/* Finds a touch up to the time in `touch`, and replaces that with it. The two must start apart. */
bool glide_first_touch(const glider *mover, const dvec3 corners[3], touch_time *touch);
