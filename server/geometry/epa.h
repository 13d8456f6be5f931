/* The depth of two cores that meet, by the expanding polytope algorithm. */
#pragma once
#include "geometry/gjk.h"

/* `start` is one to four points of the differences; the nearer they enclose the origin, the better.
 * Moving b by the depth along the normal parts the cores, even if the search gave up. */
void epa_depth(core_pair *pair, const simplex *start, workspace *work, proximity *found);
