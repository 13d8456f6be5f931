/* One convex piece in a convex character's way. The gap between them is a convex function of where
 * the character is, so every measurement leaves a plane that bounds the gap from below everywhere.
 * Most questions about most obstacles are settled by those planes alone. */
#pragma once
#include "geometry/halfspaces.h"
#include "geometry/nearest.h"
#include "geometry/proximity.h"
#include "world/move/outline.h"

typedef struct {
    /* The character's height over each is at most the gap. */
    halfspace face;     /* A triangle's own plane. */
    halfspace measured; /* From the last measurement. */
    const part *of;
    uint32_t piece;
    uint32_t neighbour;
    double padding; /* It counts as this much thicker. */
    union {
        dvec3 corners[3]; /* Of a mesh's triangle. */
        pose frame;       /* Of a convex part. */
    };
} obstacle;

ALWAYS_INLINE bool obstacle_is_seen_from_behind(const obstacle *of, const outline *mover, dvec3 at,
                                                dvec3 normal) {
    return dvec3_dot(normal, dvec3_sub(dvec3_add(at, mover->box.centre), of->corners[0])) < 0;
}

ALWAYS_INLINE void obstacle_turn_face(obstacle *of, const outline *mover, dvec3 normal) {
    of->face.normal = normal;
    of->face.level =
        dvec3_dot(normal, of->corners[0]) + of->padding - outline_bottom(mover, normal);
}

/* Sets the planes, once the rest is filled in. */
ALWAYS_INLINE void obstacle_start(obstacle *made, const outline *mover, dvec3 at) {
    made->measured = (halfspace){.level = INFINITY};
    if (made->of->mesh == NULL) {
        made->face = (halfspace){.level = INFINITY};
        return;
    }
    const dvec3 normal = dvec3_unit(triangle_normal(made->corners));
    const double side = obstacle_is_seen_from_behind(made, mover, at, normal) ? -1 : 1;
    obstacle_turn_face(made, mover, dvec3_scale(normal, side));
}

static inline double obstacle_least_gap(const obstacle *of, dvec3 at) {
    return real_max(halfspace_height(&of->face, at), halfspace_height(&of->measured, at));
}

/* Whether it lies wholly outside a half-space, give or take `tolerance`. */
ALWAYS_INLINE bool obstacle_is_behind(const obstacle *of, const halfspace *side, double tolerance) {
    const dvec3 normal = side->normal;
    const dvec3 *c = of->corners;
    const double reach =
        of->of->mesh != NULL
            ? real_max(real_max(dvec3_dot(normal, c[0]), dvec3_dot(normal, c[1])),
                       dvec3_dot(normal, c[2]))
            : dvec3_dot(normal, of->frame.position) +
                  convex_reach(&of->of->piece, dmat3_apply_transposed(&of->frame.rotation, normal));
    return reach + of->padding <= side->level + tolerance;
}

/* The quick case: true if it is a triangle, and the character is nearest to its face. */
bool obstacle_faces(obstacle *of, const outline *mover, dvec3 at, proximity *near);

/* The normal points at the character, and the point leaves out the padding. False if the two cores
 * meet, so that it takes the whole body to tell the way out. */
bool obstacle_measure(obstacle *of, const outline *mover, dvec3 at, workspace *work,
                      proximity *near);

/* Whether the planes show that a move keeps the gap at `least` or more. */
static inline bool obstacle_is_passed(const obstacle *of, dvec3 from, dvec3 to, double least) {
    return (real_min(halfspace_height(&of->face, from), halfspace_height(&of->face, to)) >= least) |
           (real_min(halfspace_height(&of->measured, from), halfspace_height(&of->measured, to)) >=
            least);
}

/* The fraction of `way` after which the gap is down to `skin`, if that is less than `until`;
 * otherwise `until`. A move that only grazes the skin is let by. */
double obstacle_cast(obstacle *of, const outline *mover, dvec3 from, dvec3 way, double skin,
                     double until, workspace *work);
