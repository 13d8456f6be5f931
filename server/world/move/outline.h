/* A character's shape, turned as it stands. It does not turn during a move, so everything in this
 * directory works in the world's axes, from where the character stood when the move began. */
#pragma once
#include "base/macros.h"
#include "geometry/rotation.h"
#include "shape/shape.h"

typedef struct {
    const shape *form;
    dquat rotation;
    bounds box;
    const convex *piece; /* NULL unless the shape is one convex piece. */
    pose frame;          /* That piece's. */
    bool is_round;       /* A sphere or capsule, */
    dvec3 ends[2];       /* whose core runs between these. */
} outline;

static inline void outline_start(outline *made, const shape *form, dquat rotation) {
    made->form = form;
    made->rotation = rotation;
    made->frame = (pose){dquat_to_matrix(rotation), dvec3_splat(0)};
    made->box = bounds_moved(&form->box, &made->frame);
    made->piece = form->convex ? &form->only_part.piece : NULL;
    made->is_round = form->convex && made->piece->kind <= CONVEX_SEGMENT;
    if (form->convex && !form->plain) {
        made->frame = pose_compose(&made->frame, &form->only_part.at);
    }
    if (made->is_round) {
        made->ends[0] = pose_apply(&made->frame, made->piece->vertices[0]);
        made->ends[1] =
            pose_apply(&made->frame, made->piece->vertices[made->piece->vertex_count - 1]);
    }
}

/* Of a convex outline, the point of the core that is lowest along `normal`. */
ALWAYS_INLINE dvec3 outline_lowest(const outline *of, dvec3 normal) {
    if (of->is_round) {
        return of->ends[dvec3_dot(normal, of->ends[1]) < dvec3_dot(normal, of->ends[0])];
    }
    uint32_t vertex = 0;
    const dvec3 down = dvec3_negate(dmat3_apply_transposed(&of->frame.rotation, normal));
    return pose_apply(&of->frame, convex_support(of->piece, down, &vertex));
}

/* How low along a unit direction it reaches. A concave outline answers for its box. */
ALWAYS_INLINE double outline_bottom(const outline *of, dvec3 normal) {
    if (of->is_round) {
        return real_min(dvec3_dot(normal, of->ends[0]), dvec3_dot(normal, of->ends[1])) -
               of->piece->radius;
    }
    if (of->piece == NULL) {
        return dvec3_dot(normal, of->box.centre) - dvec3_dot(dvec3_abs(normal), of->box.half);
    }
    return dvec3_dot(normal, outline_lowest(of, normal)) - of->piece->radius;
}

/* Half its width where it is thinnest. */
static inline double outline_girth(const outline *of) {
    const dvec3 half = of->form->box.half;
    return real_min(real_min(half.x, half.y), half.z);
}
