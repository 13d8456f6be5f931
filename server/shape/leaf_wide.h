/* A leaf's triangles in wide form, for the files that test them. */
#pragma once
#include "shape/bvh_node_wide.h"
#include "shape/leaf.h"

/* How much of a coordinate's size the tests below can lose to rounding. */
#define ROUNDING 1.5e-6f

typedef struct {
    wide3 corner[3];
} wide_triangles;

ALWAYS_INLINE uint32_t leaf_lanes(bvh_ref leaf) {
    return (1u << bvh_leaf_count(leaf)) - 1;
}

ALWAYS_INLINE wide_triangles load_around(const mesh *triangles, bvh_ref leaf, const vec3s *centre) {
    const uint32_t *corners = triangles->corners[bvh_leaf_first(leaf)];
    wide_triangles loaded;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const float *points[BVH_WIDTH];
#pragma GCC unroll 8
        for (int lane = 0; lane < BVH_WIDTH; lane++) {
            points[lane] = (const float *)&triangles->vertices[corners[3 * lane + k]];
        }
        f32x8 xyz[3];
        wide_gather_points(points, xyz);
        loaded.corner[k] = wide3_sub((wide3){xyz[0], xyz[1], xyz[2]}, wide3_splat(centre->raw));
    }
    return loaded;
}

ALWAYS_INLINE wide_triangles load_in_probe(const mesh *triangles, bvh_ref leaf,
                                           const leaf_probe *probe) {
    wide_triangles t = load_around(triangles, leaf, &probe->centre);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        t.corner[k] = (wide3){wide3_dot(t.corner[k], wide3_splat(probe->axes[0].raw)),
                              wide3_dot(t.corner[k], wide3_splat(probe->axes[1].raw)),
                              wide3_dot(t.corner[k], wide3_splat(probe->axes[2].raw))};
    }
    return t;
}

/* The triangles' boxes, and the probe's size with room for rounding. */
typedef struct {
    wide3 low, high, half;
} extents;

ALWAYS_INLINE extents extents_of(const wide_triangles *t, const leaf_probe *probe) {
    const wide3 low = wide3_min(wide3_min(t->corner[0], t->corner[1]), t->corner[2]);
    const wide3 high = wide3_max(wide3_max(t->corner[0], t->corner[1]), t->corner[2]);
    const wide3 half = wide3_splat(probe->half.raw);
    const f32x8 size = wide3_largest(wide3_max(wide3_max(wide3_abs(low), high), half));
    const f32x8 slop = wide_mul(size, wide_splat(ROUNDING));
    return (extents){low, high, wide3_add(half, (wide3){slop, slop, slop})};
}

/* A sliver's normal may be noise or nothing, but any axis gives a true bound. */
ALWAYS_INLINE wide3 at_most_unit(wide3 v) {
    const f32x8 length = wide_sqrt(wide_add(wide3_dot(v, v), wide_splat(1e-36f)));
    return wide3_scale(v, wide_div(wide_splat(1), length));
}

ALWAYS_INLINE wide3 edge_of(const wide_triangles *t, int k) {
    return wide3_sub(t->corner[(k + 1) % 3], t->corner[k]);
}

/* Where along an axis the probe's centre must be for the two to overlap on it. */
typedef struct {
    f32x8 low, high;
} interval;

ALWAYS_INLINE interval overlap_on(wide3 axis, const wide_triangles *t, wide3 half) {
    const f32x8 a = wide3_dot(axis, t->corner[0]);
    const f32x8 b = wide3_dot(axis, t->corner[1]);
    const f32x8 c = wide3_dot(axis, t->corner[2]);
    const f32x8 size = wide3_dot(wide3_abs(axis), half);
    return (interval){wide_sub(wide_min(wide_min(a, b), c), size),
                      wide_add(wide_max(wide_max(a, b), c), size)};
}

/* Narrows `when` to the times at which a centre moving at `speed` is within `reach` of `range`. */
ALWAYS_INLINE void narrow_times(interval *when, interval range, f32x8 speed, f32x8 reach) {
    const f32x8 inverse =
        wide_flip(wide_div(wide_splat(1), wide_max(wide_abs(speed), wide_splat(1e-20f))), speed);
    const f32x8 first = wide_mul(wide_sub(range.low, reach), inverse);
    const f32x8 second = wide_mul(wide_add(range.high, reach), inverse);
    when->low = wide_max(when->low, wide_min(first, second));
    when->high = wide_min(when->high, wide_max(first, second));
}

ALWAYS_INLINE f32x8 gap_from_zero(interval range) {
    return wide_max(wide_max(range.low, wide_sub(wide_splat(0), range.high)), wide_splat(0));
}
