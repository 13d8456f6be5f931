/* Rays against shapes, and whether a solid mesh holds a point. */
#pragma once
#include "geometry/ray.h"
#include "shape/shape.h"

typedef struct {
    ray_hit hit;
    const part *part;
    uint32_t piece;
} shape_hit;

/* The first hit within `limit`, or with `any`, whichever is found first. In the shape's frame. */
bool shape_raycast(const shape *target, const ray *line, double limit, bool any, shape_hit *found);

/* False unless the part is a solid mesh. `point` is in the part's frame. */
bool part_holds(const part *of, dvec3 point);

/* Whether some separate piece of `inner` starts inside `outer`. Where no surfaces cross, that
 * means that all of the piece is inside. */
bool part_holds_any_of(const part *outer, const part *inner, const pose *inner_in_outer);
