/* Rays against shapes, and whether a solid mesh holds a point. */
#pragma once
#include "geometry/ray.h"
#include "shape/shape.h"
#include "shape/site.h"

typedef struct {
    ray_hit hit;
    const part *part;
    uint32_t piece;
} shape_hit;

/* The first hit within `limit`, or with `any`, whichever is found first. In the shape's frame. */
bool shape_raycast(const shape *target, const ray *line, double limit, bool any, shape_hit *found);

typedef struct {
    const shape *target;
    ray line;
    double limit; /* May be lowered. */
    bool hit;
    shape_hit found;
} shape_ray;

/* The same for up to FLOCK_SIZE rays, which is much faster than one by one. */
void shape_raycast_each(shape_ray *rays, uint32_t count, bool any);

site shape_hit_site(const shape_hit *found, const ray *line);

static inline bvh_beam ray_beam(const ray *line) {
    return bvh_beam_of(&(bounds){.centre = line->origin}, line->direction);
}

/* False unless the part is a solid mesh. `point` is in the part's frame. */
bool part_holds(const part *of, dvec3 point);

/* Whether some separate piece of `inner` starts inside `outer`. Where no surfaces cross, that
 * means that all of the piece is inside. */
bool part_holds_any_of(const part *outer, const part *inner, const pose *inner_in_outer);
