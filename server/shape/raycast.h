/* Rays against shapes, and whether a solid mesh or surface holds a point. */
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

/* The same for one of its parts. */
bool part_raycast(const part *of, const ray *in_shape, double limit, bool any, shape_hit *found);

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

ALWAYS_INLINE bvh_beam ray_beam(const ray *line) {
    return bvh_beam_of(&(bounds){.centre = line->origin}, line->direction);
}

enum { SKEW_DIRECTIONS = 4 };

/* Directions that no drawn shape is square to. */
static inline dvec3 skew_direction(int index) {
    static const dvec3 skew[SKEW_DIRECTIONS] = {{{0.371, 0.853, 0.229}},
                                                {{-0.719, 0.283, 0.557}},
                                                {{0.157, -0.443, -0.881}},
                                                {{-0.607, -0.677, 0.313}}};
    return skew[index];
}

/* Whether it is a solid mesh or a curved solid, whose inside no piece stands for. */
bool part_has_inside(const part *of);

/* False unless the part has such an inside. `point` is in the part's frame. */
bool part_holds(const part *of, dvec3 point);

/* Whether some separate piece of `inner` starts inside `outer`. Where no surfaces cross, that
 * means that all of the piece is inside. */
bool part_holds_any_of(const part *outer, const part *inner, const pose *inner_in_outer);
