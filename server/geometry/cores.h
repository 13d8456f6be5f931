/* What the kernels behind `convex_proximity` share: two cores, without their radii. */
#pragma once
#include "geometry/proximity.h"

typedef struct {
    const convex *a, *b;
    const pose *b_in_a;
    double noise; /* A length that rounding stays well below, for coordinates of this size. */
    uint32_t vertex_a, vertex_b; /* Where the next search for a support point starts. */
} core_pair;

/* A point of the set of all differences, b's point minus a's. The cores meet when that set holds
 * the origin. */
typedef struct {
    dvec3 difference, on_a;
} core_point;

typedef enum {
    CORES_APART,   /* The proximity is filled in. */
    CORES_BEYOND,  /* Its distance is a lower bound, and more than the reach. */
    CORES_MEET,    /* They overlap, or touch too closely for the gap to give a normal. */
    CORES_UNKNOWN, /* This kernel could not tell. */
} core_verdict;

static inline core_pair core_pair_of(const convex *a, const convex *b, const pose *b_in_a) {
    return (core_pair){a, b, b_in_a, 1e-10 * (a->extent + b->extent) + 1e-14, 0, 0};
}

/* The difference that is lowest along `normal`: its height is the gap that this normal proves. */
static inline core_point core_support(core_pair *pair, dvec3 normal) {
    const dvec3 on_a = convex_support(pair->a, normal, &pair->vertex_a);
    const dvec3 inward = dvec3_negate(dmat3_apply_transposed(&pair->b_in_a->rotation, normal));
    const dvec3 on_b = pose_apply(pair->b_in_a, convex_support(pair->b, inward, &pair->vertex_b));
    return (core_point){dvec3_sub(on_b, on_a), on_a};
}

static inline dvec3 core_centre_line(const core_pair *pair) {
    const dvec3 line = dvec3_sub(pose_apply(pair->b_in_a, pair->b->centre), pair->a->centre);
    return dvec3_norm2(line) > 1e-40 ? line : dvec3_of(0, 1, 0);
}
