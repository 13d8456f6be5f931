/* A sphere deep in something concave has a depth by a rule of its own. A curved solid that is a
 * ball follows that rule too, so that it does not matter in which form a sphere was sent. */
#pragma once
#include "shape/curved.h"
#include "shape/regions.h"

/* 0 unless it is a ball. */
double curved_ball_radius(const curved *of);

/* Adds the regions that the primitive sphere would have. False if neither part is a ball. */
bool curved_ball_depth(findings *found);
