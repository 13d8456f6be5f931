/* Rays against convex pieces, in the piece's frame. */
#pragma once
#include "geometry/convex.h"

typedef struct {
    dvec3 origin, direction; /* Distances count in lengths of the direction. */
} ray;

typedef struct {
    double distance;
    dvec3 normal; /* Unit, facing the ray. */
} ray_hit;

static inline ray ray_into(const ray *line, const pose *frame) {
    return (ray){pose_unapply(frame, line->origin),
                 dmat3_apply_transposed(&frame->rotation, line->direction)};
}

/* The first hit within `limit`. From inside, that is at 0, with a normal against the ray. */
bool ray_hit_convex(const ray *line, const convex *piece, double limit, ray_hit *hit);

/* Either side. Edges are widened by more than rounding, so that no ray passes between neighbours.
 * `margin`, if not NULL, receives the hit's least barycentric weight. */
bool ray_hit_triangle(const ray *line, const dvec3 corners[3], double limit, ray_hit *hit,
                      double *margin);
