/* Two leaves, one triangle against eight at a time. The bounds are nearly the true distances, so
 * the exact kernel runs on little but the nearest triangles. */
#include "shape/bvh_pair_wide.h"

/* How often an axis is improved. Seldom does a third time rule out any more. */
enum { AXIS_STEPS = 2 };

/* A leaf's triangles in metres, around the centre of the first leaf. */
typedef struct {
    wide_triangles t;
    wide3 normal;
    f32x8 low, high; /* Along the normal. */
    uint32_t first, count;
} placed_leaf;

ALWAYS_INLINE f32x8 gap_to_range(corner_heights h, f32x8 low, f32x8 high) {
    return wide_max(wide_sub(lowest(h), high), wide_sub(low, highest(h)));
}

ALWAYS_INLINE void place_leaf(const mesh_side *side, const boxed_leaf *leaf, vec3s offset,
                              placed_leaf *placed) {
    const wide_triangles stored = load_around(side->triangles, leaf->ref, &leaf->centre);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        placed->t.corner[k] =
            wide3_add(wide_mapped(&side->to_metres, stored.corner[k]), wide3_splat(offset.raw));
    }
    placed->normal = at_most_unit(wide3_cross(edge_of(&placed->t, 0), edge_of(&placed->t, 1)));
    const corner_heights h = heights_on(placed->normal, &placed->t);
    placed->low = lowest(h);
    placed->high = highest(h);
    placed->first = bvh_leaf_first(leaf->ref);
    placed->count = bvh_leaf_count(leaf->ref);
}

ALWAYS_INLINE wide3 wide3_if_le(f32x8 a, f32x8 b, wide3 then, wide3 otherwise) {
    return (wide3){wide_if_le(a, b, then.x, otherwise.x), wide_if_le(a, b, then.y, otherwise.y),
                   wide_if_le(a, b, then.z, otherwise.z)};
}

typedef struct {
    wide3 from, way;
} segments;

/* The edge between the two highest corners. */
ALWAYS_INLINE segments top_edge(const wide_triangles *t, corner_heights h) {
    const f32x8 least = lowest(h);
    const wide3 from = wide3_if_le(h.corner[0], least, t->corner[2], t->corner[0]);
    const wide3 to =
        wide3_if_le(wide_min(h.corner[0], h.corner[2]), least, t->corner[1], t->corner[2]);
    return (segments){from, wide3_sub(to, from)};
}

ALWAYS_INLINE f32x8 within_segment(f32x8 fraction) {
    return wide_min(wide_max(fraction, wide_splat(0)), wide_splat(1));
}

/* The shortest way from `a` to `b`. Parallel ones divide 0 by 0, which is clamped to an end. */
ALWAYS_INLINE wide3 bridge(segments a, segments b) {
    const wide3 apart = wide3_sub(b.from, a.from);
    const f32x8 aa = wide3_dot(a.way, a.way);
    const f32x8 bb = wide3_dot(b.way, b.way);
    const f32x8 ab = wide3_dot(a.way, b.way);
    const f32x8 on_a = wide3_dot(a.way, apart);
    const f32x8 on_b = wide3_dot(b.way, apart);
    const f32x8 per_a = wide_div(wide_splat(1), aa);
    const f32x8 per_b = wide_div(wide_splat(1), bb);
    const f32x8 guess = within_segment(wide_div(wide_sub(wide_mul(on_a, bb), wide_mul(on_b, ab)),
                                                wide_sub(wide_mul(aa, bb), wide_mul(ab, ab))));
    const f32x8 t = within_segment(wide_mul(wide_sub(wide_mul(guess, ab), on_b), per_b));
    const f32x8 s = within_segment(wide_mul(wide_add(wide_mul(t, ab), on_a), per_a));
    return wide3_sub(wide3_add(apart, wide3_scale(b.way, t)), wide3_scale(a.way, s));
}

ALWAYS_INLINE wide3 corner_sum(const wide_triangles *t) {
    return wide3_add(wide3_add(t->corner[0], t->corner[1]), t->corner[2]);
}

ALWAYS_INLINE wide_triangles spread_triangle(const wide_triangles *t, uint32_t lane) {
    return (wide_triangles){{spread_lane(&t->corner[0], lane), spread_lane(&t->corner[1], lane),
                             spread_lane(&t->corner[2], lane)}};
}

/* The normals give the distance of a corner over a face. Any other is between two edges: those that
 * face each other along one axis give the next, better axis. */
ALWAYS_INLINE f32x8 gaps_to_triangle(const placed_leaf *own, const placed_leaf *other,
                                     uint32_t lane, float limit) {
    const wide_triangles *a = &own->t;
    const wide_triangles b = spread_triangle(&other->t, lane);
    const corner_heights over_b = heights_on(spread_lane(&other->normal, lane), a);
    f32x8 gaps = first_lanes(wide_splat(-FLT_MAX), own->count);
    gaps = wide_max(gap_to_range(heights_on(own->normal, &b), own->low, own->high), gaps);
    gaps = wide_max(gap_to_range(over_b, wide_splat(lane_of(&other->low, lane)),
                                 wide_splat(lane_of(&other->high, lane))),
                    gaps);
    wide3 axis = wide3_sub(corner_sum(&b), corner_sum(a));
    for (int step = 0;; step++) {
        const corner_heights of_a = heights_on(axis, a);
        const corner_heights of_b = heights_on(wide3_negate(axis), &b);
        const f32x8 overlap = wide_add(highest(of_a), highest(of_b));
        gaps = wide_max(wide_div(wide_sub(wide_splat(0), overlap), axis_length(axis)), gaps);
        if (step == AXIS_STEPS || !any_within(gaps, limit)) {
            return gaps;
        }
        axis = bridge(top_edge(a, of_a), top_edge(&b, of_b));
    }
}

/* From each triangle of `b` to the whole of `a`, along the line from the centre of `a`. */
ALWAYS_INLINE f32x8 gaps_to_leaf(const placed_leaf *a, const placed_leaf *b) {
    const wide3 axis = corner_sum(&b->t);
    f32x8 top = wide_splat(-FLT_MAX);
    for (uint32_t lane = 0; lane < a->count; lane++) {
        const wide_triangles one = spread_triangle(&a->t, lane);
        top = wide_max(highest(heights_on(axis, &one)), top);
    }
    const f32x8 gaps = wide_div(wide_sub(lowest(heights_on(axis, &b->t)), top), axis_length(axis));
    return wide_max(gaps, first_lanes(wide_splat(-FLT_MAX), b->count));
}

ALWAYS_INLINE bool visit_triangles(mesh_pair *pair, uint32_t of_a, uint32_t of_b, float gap) {
    divide *between = &pair->between;
    if (gap < between->triangles_gap) {
        between->triangles[0] = of_a;
        between->triangles[1] = of_b;
        between->triangles_gap = gap;
        between->stale = true;
    }
    return pair->search->visit(pair->search, of_a, of_b);
}

ALWAYS_INLINE float leaf_size(const mesh_side *side, const boxed_leaf *leaf) {
    return side->most_stretch * (leaf->half.x + leaf->half.y + leaf->half.z);
}

ALWAYS_INLINE dvec3 leaf_centre(const mesh_side *side, const boxed_leaf *leaf) {
    return pose_apply(&side->exact, dvec3_from_floats(leaf->centre.raw));
}

bool WIDE_NAME(bvh_pair_search_leaves)(mesh_pair *pair, const boxed_leaf leaves[2]) {
    const mesh_side *sides = pair->sides;
    piece_search *search = pair->search;
    /* Subtract first, so that rounding follows the size of the leaves and not that of the meshes.
     */
    const dvec3 offset =
        dvec3_sub(leaf_centre(&sides[1], &leaves[1]), leaf_centre(&sides[0], &leaves[0]));
    const float sizes = leaf_size(&sides[0], &leaves[0]) + leaf_size(&sides[1], &leaves[1]);
    const float slop = (float)(PAIR_ROUNDING * (dvec3_largest(offset) + sizes));
    placed_leaf a;
    placed_leaf b;
    place_leaf(&sides[0], &leaves[0], (vec3s){0}, &a);
    place_leaf(&sides[1], &leaves[1], dvec3_narrow(offset), &b);
    f32x8 rows = gaps_to_leaf(&a, &b);
    for (uint32_t row = 0; take_nearest(&rows, slop, search, &row);) {
        const f32x8 gaps = gaps_to_triangle(&a, &b, row, limit_of(search, slop));
        f32x8 unspent = gaps;
        for (uint32_t lane = 0; take_nearest(&unspent, slop, search, &lane);) {
            if (!visit_triangles(pair, a.first + lane, b.first + row, lane_of(&gaps, lane))) {
                return false;
            }
        }
    }
    return true;
}
