/* As in a mesh, a curved sheet is touched in regions with a depth each, so that a ball wedged in a
 * corridor is not told to leave by the far end. */
#pragma once
#include "shape/curved_pair.h"
#include "shape/raycast.h"
#include "shape/regions.h"

static inline bool part_is_sheet(const part *of) {
    return !part_is_convex(of) && !part_has_inside(of);
}

/* Adds nothing, and is false, unless every place where they cross has a way out of its own, of at
 * most `most`. Ways longer than `shallow` are sought more finely. */
bool curved_sheet_regions(curved_pair *pair, double shallow, double most, findings *found);
