/* The distance or depth between any two shapes, in the frame of `a`. docs/geometry.md says what
 * depth means for concave ones. */
#pragma once
#include "shape/regions.h"

/* Where a pair was closest last time: the place in both hierarchies, and the features there. The
 * next search starts from it, with a bound that rules most of the hierarchies out. Zero it for a
 * new pair. */
typedef struct {
    feature_cache features;
    uint32_t part_a, part_b, piece_a, piece_b;
    bool tracking;
} contact_cache;

/* True if the shapes are within `reach`. If not, all that `deepest` holds is a lower bound on the
 * distance. `regions` may be NULL, which is faster. */
bool shape_contact(const shape *a, const shape *b, const pose *b_in_a, double reach,
                   contact_cache *cache, workspace *work, contact *deepest,
                   contact_regions *regions);

/* Whether the shapes are within `reach`, without finding how near. */
bool shape_within(const shape *a, const shape *b, const pose *b_in_a, double reach,
                  contact_cache *cache, workspace *work);
