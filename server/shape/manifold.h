/* Enough points of contact for a solver to rest one shape on another. */
#pragma once
#include "shape/contact.h"

enum { POINTS_PER_REGION = 4 };

typedef struct {
    proximity points[MAX_REGIONS * POINTS_PER_REGION]; /* In a's frame. */
    size_t count;
} manifold;

/* Up to four points for each region within `reach`, the deepest among them. */
void shape_manifold(const shape *a, const shape *b, const pose *b_in_a, double reach,
                    const contact_cache *cache, workspace *work, manifold *found);
