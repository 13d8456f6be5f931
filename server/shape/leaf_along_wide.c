#include "shape/leaf_wide.h"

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
    narrow_times(&when, (interval){low.x, high.x}, way.x, room);
    narrow_times(&when, (interval){low.y, high.y}, way.y, room);
    narrow_times(&when, (interval){low.z, high.z}, way.z, room);
    narrow_times(&when, overlap_on(normal, &t, box.half), wide3_dot(normal, way), room);
    if ((wide_mask_le(when.low, when.high) & leaf_lanes(leaf)) == 0) {
        return 0;
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const wide3 axis = at_most_unit(wide3_cross(edge_of(&t, k), normal));
        narrow_times(&when, overlap_on(axis, &t, box.half), wide3_dot(axis, way), room);
    }
    wide_store(times, when.low);
    return wide_mask_le(when.low, when.high) & leaf_lanes(leaf);
}
