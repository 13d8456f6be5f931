#include "shape/clearing_visit.h"
#include "shape/leaf_wide.h"

/* A sliver's normal is so noisy that a point over it can pass for one beside it. */
#define SLIVER_ROUNDING 4e-5f

typedef struct {
    f32x8 corner[3];
} wide_heights;

ALWAYS_INLINE wide_heights heights_over(const clearing_wall *wall, const wide_triangles *t) {
    const wide3 normal = wide3_splat(wall->normal.raw);
    const f32x8 level = wide_splat(wall->level);
    return (wide_heights){{wide_sub(wide3_dot(normal, t->corner[0]), level),
                           wide_sub(wide3_dot(normal, t->corner[1]), level),
                           wide_sub(wide3_dot(normal, t->corner[2]), level)}};
}

ALWAYS_INLINE f32x8 distance2_to_edge(const wide_triangles *t, int k, wide3 point) {
    const wide3 edge = edge_of(t, k);
    const wide3 offset = wide3_sub(point, t->corner[k]);
    const f32x8 along =
        wide_div(wide3_dot(offset, edge), wide_add(wide3_dot(edge, edge), wide_splat(1e-30f)));
    const wide3 gap = wide3_sub(
        offset, wide3_scale(edge, wide_min(wide_max(along, wide_splat(0)), wide_splat(1))));
    return wide3_dot(gap, gap);
}

/* Bit k of each of eight bytes, gathered into one. */
ALWAYS_INLINE uint32_t lanes_with_bit(const uint8_t *bytes, int k) {
    uint64_t all = 0;
    memcpy(&all, bytes, sizeof all);
    return (uint32_t)((all >> k & UINT64_C(0x0101010101010101)) * UINT64_C(0x0102040810204080) >>
                      56);
}

/* The covered part of the first wall ends at every edge in it that is open, or whose triangle
 * leaves the plane. */
ALWAYS_INLINE void narrow_patch(clearing_survey *survey, const mesh *triangles, bvh_ref leaf,
                                const wide_triangles *t, const wide_heights *heights) {
    uint32_t in_plane[3];
    for (int k = 0; k < 3; k++) {
        in_plane[k] = wide_mask_le(wide_abs(heights->corner[k]), wide_splat(CLEARING_TOLERANCE)) &
                      leaf_lanes(leaf);
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const uint32_t goes_on = in_plane[(k + 2) % 3] &
                                 lanes_with_bit(&triangles->inner_edges[bvh_leaf_first(leaf)], k);
        uint32_t rims = in_plane[k] & in_plane[(k + 1) % 3] & ~goes_on;
        if (rims != 0) {
            float distances2[BVH_WIDTH];
            wide_store(distances2,
                       distance2_to_edge(t, k, wide3_splat(survey->v->space->patch_centre.raw)));
            for (; rims != 0; rims &= rims - 1) {
                const float distance2 = distances2[lowest_lane(rims)];
                survey->patch_radius2 =
                    distance2 < survey->patch_radius2 ? distance2 : survey->patch_radius2;
            }
        }
    }
}

ALWAYS_INLINE uint32_t lanes_behind(const wide_heights *heights) {
    const f32x8 highest =
        wide_max(wide_max(heights->corner[0], heights->corner[1]), heights->corner[2]);
    return wide_mask_le(highest, wide_splat(CLEARING_TOLERANCE));
}

/* Lower bounds on the distances from the centre, which are true ones but for rounding. */
ALWAYS_INLINE f32x8 distances_of(const wide_triangles *t) {
    const f32x8 zero = wide_splat(0);
    const wide3 centre = {zero, zero, zero};
    const wide3 normal = at_most_unit(wide3_cross(edge_of(t, 0), edge_of(t, 1)));
    f32x8 to_rim2 = wide_splat(INFINITY);
    f32x8 inward = wide_splat(INFINITY);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        to_rim2 = wide_min(to_rim2, distance2_to_edge(t, k, centre));
        inward = wide_min(inward, wide3_dot(wide3_cross(t->corner[k], edge_of(t, k)), normal));
    }
    const wide3 sizes = wide3_max(wide3_max(wide3_abs(t->corner[0]), wide3_abs(t->corner[1])),
                                  wide3_abs(t->corner[2]));
    const f32x8 size = wide3_largest(sizes);
    const f32x8 to_plane = gap_from_zero(overlap_on(normal, t, centre));
    const f32x8 distance = wide_if_le(zero, inward, to_plane, wide_sqrt(to_rim2));
    return wide_max(wide_sub(distance, wide_mul(size, wide_splat(SLIVER_ROUNDING))), zero);
}

bool WIDE_NAME(clearing_survey_leaf)(clearing_survey *survey, bvh_ref leaf) {
    const clearing *space = survey->v->space;
    const mesh *triangles = survey->v->a->only_part.mesh;
    const wide_triangles t = load_around(triangles, leaf, &space->centre);
    uint32_t lanes = leaf_lanes(leaf);
    for (int i = 0; i < space->wall_count; i++) {
        const wide_heights heights = heights_over(&space->walls[i], &t);
        lanes &= ~lanes_behind(&heights);
        if (i == 0 && survey->has_patch) {
            narrow_patch(survey, triangles, leaf, &t, &heights);
        }
    }
    if (lanes == 0) {
        return true;
    }
    float distances[BVH_WIDTH];
    wide_store(distances, distances_of(&t));
    while (lanes != 0) {
        const uint32_t lane = take_least_lane(&lanes, distances);
        const int wall =
            distances[lane] >= space->radius
                ? COVER_OUTSIDE
                : clearing_cover(survey->v, bvh_leaf_first(leaf) + lane, distances[lane]);
        if (wall < 0) {
            survey->least_outside =
                distances[lane] < survey->least_outside ? distances[lane] : survey->least_outside;
            return wall == COVER_OUTSIDE;
        }
        const wide_heights heights = heights_over(&space->walls[wall], &t);
        lanes &= ~lanes_behind(&heights);
    }
    return true;
}
