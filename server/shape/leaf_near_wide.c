#include "shape/leaf_wide.h"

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
