/* Nothing here needs a unit axis, so there is no root to wait for, and no branch to guess. */
#include "shape/leaf_wide.h"

ALWAYS_INLINE uint32_t lanes_overlapping_on(wide3 axis, const wide_triangles *t, wide3 half) {
    const interval range = overlap_on(axis, t, half);
    return wide_mask_le(range.low, wide_splat(0)) & wide_mask_le(wide_splat(0), range.high);
}

uint32_t WIDE_NAME(leaf_in_box)(const mesh *triangles, bvh_ref leaf, const leaf_box *box) {
    const wide_triangles t = load_around(triangles, leaf, &box->centre);
    const extents own = extents_of(&t, &(leaf_probe){.half = box->half});
    const wide3 zero = {wide_splat(0), wide_splat(0), wide_splat(0)};
    const wide3 gaps = wide3_sub(wide3_max(own.low, wide3_sub(zero, own.high)), own.half);
    const wide3 normal = wide3_cross(edge_of(&t, 0), edge_of(&t, 1));
    uint32_t lanes = leaf_lanes(leaf) & wide_mask_le(wide3_largest(gaps), wide_splat(0)) &
                     lanes_overlapping_on(normal, &t, own.half);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        lanes &= lanes_overlapping_on(wide3_cross(edge_of(&t, k), normal), &t, own.half);
    }
    return lanes;
}
