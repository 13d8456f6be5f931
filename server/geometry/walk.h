/* Closest features of two polytopes, found by walking their Voronoi regions, after Lin and Canny.
 * Two features are the closest pair when each one's nearest point lies in the other's region. If
 * one does not, the boundary that it crosses names a neighbour that is closer. From last tick's
 * pair that takes a step or two, however many faces the polytopes have. */
#pragma once
#include "geometry/cores.h"

enum { FEATURE_VERTEX, FEATURE_EDGE, FEATURE_FACE };

static inline feature feature_of(uint32_t dimension, uint32_t index) {
    return index << 2 | dimension;
}

/* Some vertex of the feature. */
static inline uint32_t feature_vertex(const polytope *shape, feature which) {
    const uint32_t index = which >> 2;
    return (which & 3) == FEATURE_VERTEX ? index
           : (which & 3) == FEATURE_EDGE ? shape->edges[index].ends[0]
                                         : shape->faces[index].corners[0];
}

/* Walks from the given features and leaves the last ones there. CORES_APART is proved: both regions
 * hold, so the planes through the two points support the polytopes. */
core_verdict walk_closest(const core_pair *pair, feature *on_a, feature *on_b, proximity *found);
