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

ALWAYS_INLINE f32x8 gap_from_zero(interval range) {
    return wide_max(wide_max(range.low, wide_sub(wide_splat(0), range.high)), wide_splat(0));
}

uint32_t WIDE_NAME(leaf_near)(const mesh *triangles, bvh_ref leaf, const leaf_probe *probe,
                              float reach, float gaps[BVH_WIDTH]) {
    const wide_triangles t = load_in_probe(triangles, leaf, probe);
    const extents box = extents_of(&t, probe);
    const f32x8 reach2 = wide_splat(reach * reach * BVH_ROUNDING);
    const wide3 zero = {wide_splat(0), wide_splat(0), wide_splat(0)};
    f32x8 gaps2 = wide3_excess2(wide3_sub(wide3_max(box.low, wide3_sub(zero, box.high)), box.half));
    if ((wide_mask_le(gaps2, reach2) & leaf_lanes(leaf)) != 0) {
        const wide3 normal = at_most_unit(wide3_cross(edge_of(&t, 0), edge_of(&t, 1)));
        const f32x8 above = gap_from_zero(overlap_on(normal, &t, box.half));
        const f32x8 above2 = wide_mul(above, above);
        gaps2 = wide_max(gaps2, above2);
        if ((wide_mask_le(gaps2, reach2) & leaf_lanes(leaf)) != 0) {
            f32x8 beside = wide_splat(0);
#pragma GCC unroll 3
            for (int k = 0; k < 3; k++) {
                const wide3 axis = at_most_unit(wide3_cross(edge_of(&t, k), normal));
                beside = wide_max(beside, gap_from_zero(overlap_on(axis, &t, box.half)));
            }
            const f32x8 both2 = wide_add(above2, wide_mul(beside, beside));
            gaps2 = wide_max(gaps2, wide_mul(both2, wide_splat(0.9999f)));
        }
    }
    wide_store(gaps, wide_sqrt(gaps2));
    return wide_mask_le(gaps2, reach2) & leaf_lanes(leaf);
}

/* Narrows `when` to the times at which a centre moving at `speed` is within `reach` of `range`. */
ALWAYS_INLINE void narrow(interval *when, interval range, f32x8 speed, f32x8 reach) {
    const f32x8 inverse =
        wide_flip(wide_div(wide_splat(1), wide_max(wide_abs(speed), wide_splat(1e-20f))), speed);
    const f32x8 first = wide_mul(wide_sub(range.low, reach), inverse);
    const f32x8 second = wide_mul(wide_add(range.high, reach), inverse);
    when->low = wide_max(when->low, wide_min(first, second));
    when->high = wide_min(when->high, wide_max(first, second));
}

uint32_t WIDE_NAME(leaf_along)(const mesh *triangles, bvh_ref leaf, const leaf_probe *probe,
                               vec3s travel, float reach, float limit, float times[BVH_WIDTH]) {
    const wide_triangles t = load_in_probe(triangles, leaf, probe);
    const extents box = extents_of(&t, probe);
    const wide3 way = wide3_splat(travel.raw);
    const float length = fabsf(travel.x) + fabsf(travel.y) + fabsf(travel.z);
    const f32x8 room = wide_splat(reach + (reach + length * limit) * ROUNDING + 1e-12f);
    const wide3 low = wide3_sub(box.low, box.half);
    const wide3 high = wide3_add(box.high, box.half);
    const wide3 normal = at_most_unit(wide3_cross(edge_of(&t, 0), edge_of(&t, 1)));
    interval when = {wide_splat(0), wide_splat(limit)};
    narrow(&when, (interval){low.x, high.x}, way.x, room);
    narrow(&when, (interval){low.y, high.y}, way.y, room);
    narrow(&when, (interval){low.z, high.z}, way.z, room);
    narrow(&when, overlap_on(normal, &t, box.half), wide3_dot(normal, way), room);
    if ((wide_mask_le(when.low, when.high) & leaf_lanes(leaf)) == 0) {
        return 0;
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const wide3 axis = at_most_unit(wide3_cross(edge_of(&t, k), normal));
        narrow(&when, overlap_on(axis, &t, box.half), wide3_dot(axis, way), room);
    }
    wide_store(times, when.low);
    return wide_mask_le(when.low, when.high) & leaf_lanes(leaf);
}

/* The line passes each edge on the same hand, or too near to tell. */
ALWAYS_INLINE uint32_t crossed(const mesh *triangles, bvh_ref leaf, const leaf_ray *line) {
    const wide_triangles t = load_around(triangles, leaf, &line->origin);
    const wide3 direction = wide3_splat(line->direction.raw);
    const wide3 first = wide3_sub(t.corner[1], t.corner[0]);
    const wide3 second = wide3_sub(t.corner[2], t.corner[0]);
    const wide3 lever = wide3_cross(t.corner[0], direction);
    const f32x8 slope = wide3_dot(wide3_cross(first, second), direction);
    const f32x8 u = wide3_dot(second, lever);
    const f32x8 v = wide_sub(wide_splat(0), wide3_dot(first, lever));
    const f32x8 w = wide_sub(wide_sub(slope, u), v);
    const f32x8 size = wide3_largest(wide3_max(wide3_abs(first), wide3_abs(second)));
    const f32x8 range = wide_add(size, wide3_largest(wide3_abs(t.corner[0])));
    const f32x8 stray =
        wide_add(wide_mul(range, wide_splat(4 * ROUNDING)), wide_splat(line->rounding));
    const f32x8 noise = wide_mul(wide_add(size, stray), wide_add(stray, stray));
    const f32x8 zero = wide_splat(0);
    return (wide_mask_le(zero, wide_add(wide_min(wide_min(u, v), w), noise)) |
            wide_mask_le(wide_max(wide_max(u, v), w), noise)) &
           leaf_lanes(leaf);
}

uint32_t WIDE_NAME(leaf_next_crossed)(const mesh *triangles, bvh_cursor *cursor,
                                      const leaf_ray *line, float limit, bvh_ref *leaf) {
    int size = cursor->size;
    uint32_t lanes = 0;
    while (size > 0 && lanes == 0) {
        const bvh_entry next = cursor->stack[--size];
        if (next.bound > limit * BVH_ROUNDING) {
            continue;
        }
        if (bvh_is_leaf(next.ref)) {
            *leaf = next.ref;
            lanes = crossed(triangles, next.ref, line);
            continue;
        }
        const bvh_node *node = &cursor->nodes[next.ref];
        f32x8 enter;
        const uint32_t mask = bvh_children_along(node, &line->beam, limit, &enter);
        size = bvh_push_in_order(cursor->stack, size, node, mask, enter);
    }
    cursor->size = size;
    return lanes;
}
