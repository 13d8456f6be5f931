#include "shape/clearing.h"
#include "shape/leaf_wide.h"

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
                       distance2_to_edge(t, k, wide3_splat(survey->space->patch_centre.raw)));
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

uint32_t WIDE_NAME(clearing_uncovered)(clearing_survey *survey, const mesh *triangles, bvh_ref leaf,
                                       float distances[BVH_WIDTH]) {
    const clearing *space = survey->space;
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
        return 0;
    }
    const extents box = extents_of(&t, &(leaf_probe){0});
    const wide3 zero = {wide_splat(0), wide_splat(0), wide_splat(0)};
    const f32x8 to_box =
        wide3_excess2(wide3_sub(wide3_max(box.low, wide3_sub(zero, box.high)), box.half));
    const wide3 normal = at_most_unit(wide3_cross(edge_of(&t, 0), edge_of(&t, 1)));
    const f32x8 nearest =
        wide_max(wide_sqrt(to_box), gap_from_zero(overlap_on(normal, &t, box.half)));
    wide_store(distances, nearest);
    return lanes & wide_mask_le(nearest, wide_splat(space->radius));
}
