/* Where two convex pieces lie against each other: the overlap of the sides that they turn to each
 * other, seen along the normal. */
#pragma once
#include "geometry/proximity.h"

/* A face or edge more than ten degrees from level lies against nothing along this normal. */
#define CLIP_COS_TOO_STEEP 0.985

enum { CLIP_MAX_CORNERS = 16, CLIP_MAX_POINTS = 2 * CLIP_MAX_CORNERS + 2 };

/* Returns how many corners the overlap has, each with its own gap along the unit `normal`. There
 * are none if the sides miss each other, or one is a single point. In a's frame. */
int clip_sides(const convex *a, const convex *b, const pose *b_in_a, dvec3 normal,
               proximity points[CLIP_MAX_POINTS]);
