/* A body in its clearing, for the files that consult and make clearings. */
#pragma once
#include "base/macros.h"
#include "shape/clearing.h"

/* How far a triangle may reach past a wall and still be behind it, or in it. */
#define CLEARING_TOLERANCE 4e-6f

typedef struct {
    clearing *space;
    const shape *a, *b;
    pose at; /* Of the body, from the ball's centre. */
    double reach;
    workspace *work;
} visit;

ALWAYS_INLINE const convex *body_of(const visit *v) {
    return &v->b->only_part.piece;
}

ALWAYS_INLINE dvec3 normal_of(const clearing_wall *wall) {
    return dvec3_from_floats(wall->normal.raw);
}

ALWAYS_INLINE void corners_of(const visit *v, uint32_t triangle, dvec3 corners[3]) {
    mesh_corners(v->a->only_part.mesh, triangle, corners);
    for (int k = 0; k < 3; k++) {
        corners[k] = dvec3_sub(corners[k], dvec3_from_floats(v->space->centre.raw));
    }
}

/* The core's lowest point over a wall. */
ALWAYS_INLINE dvec3 lowest_over(const visit *v, clearing_wall *wall) {
    const dvec3 down = dvec3_negate(dmat3_apply_transposed(&v->at.rotation, normal_of(wall)));
    uint32_t vertex = wall->vertex;
    const dvec3 lowest = convex_support(body_of(v), down, &vertex);
    wall->vertex = vertex & INT32_MAX;
    return pose_apply(&v->at, lowest);
}

ALWAYS_INLINE double height_over(const clearing_wall *wall, dvec3 point) {
    return dvec3_dot(normal_of(wall), point) - wall->level;
}

/* Whether the gap to the wall is the distance to the mesh. */
bool clearing_rests_on(const visit *v, const clearing_wall *wall, dvec3 lowest);

/* Makes a new clearing, further toward where the body is drifting. `face` is a triangle that it was
 * nearest to, if it has one. False if there is no room for a clearing. */
bool clearing_renew(visit *v, const pose *b_in_a, dvec3 drift, bool has_face, uint32_t face);

/* Where a search for walls stands. */
typedef struct {
    const visit *v;
    bool has_patch;
    float patch_radius2;
    float least_outside; /* No triangle that is behind no wall is nearer to the centre. */
} clearing_survey;

/* Puts a leaf's triangles behind walls or outside the ball, and narrows the patch to their rims.
 * False if that cannot be done. */
WIDE_DECLARE(bool, clearing_survey_leaf, (clearing_survey * survey, bvh_ref leaf));
#define clearing_survey_leaf(...) WIDE_CALL(clearing_survey_leaf, __VA_ARGS__)

enum { COVER_FAILED = -2, COVER_OUTSIDE = -1 };

/* Does that for one triangle, which is at least `from_centre` away, and returns its wall. */
int clearing_cover(const visit *v, uint32_t triangle, float from_centre);
