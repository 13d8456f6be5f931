/* The curves along which the surfaces of two shapes cross. */
#pragma once
#include "shape/search.h"

typedef struct {
    dvec3 *points;
    size_t count;
    bool closed;
} curve;

typedef struct {
    curve *items;
    size_t count, capacity;
} curve_list;

/* In a's frame. The points lie on both surfaces, and the lines between them stray by at most 5 mm.
 * Surfaces that coincide count as a hair apart or a hair across, so shapes that only touch may have
 * curves too. The curves live in `out`, which must not be the workspace's scratch. */
void shape_curves(const shape *a, const shape *b, const pose *b_in_a, workspace *work, arena *out,
                  curve_list *found);
