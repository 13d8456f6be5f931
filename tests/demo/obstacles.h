/* Curved obstacles in the generated space: a hoop, a rounded block and a half-pipe. */
#pragma once
#include "maths.h"

enum { OBSTACLE_COUNT = 3 };

/* A static body, without its id. */
cld_body obstacle_body(size_t index);

/* Whether a point is within `margin` of the ball around any of them. */
bool obstacles_near(vec point, double margin);

/* A second opinion, from its equation: the fraction of the way at which a segment is first seen in
 * an obstacle, or within 5 mm of one that is only a surface. INFINITY if it never is. */
double obstacle_entry(size_t index, vec from, vec to);
