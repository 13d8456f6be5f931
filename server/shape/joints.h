/* A compound's convex parts may abut to make one flat surface. Taken alone, each offers a way out
 * through the joint, which its neighbour blocks. */
#pragma once
#include "shape/search.h"

/* If an overlap leads out through such a joint, replaces it with the way out of that surface. */
void joints_mend(const shape *a, const shape *b, const pose *b_in_a, workspace *work,
                 contact *touch);
