#include "shape/leaf_ray.h"
#include "shape/leaf_wide.h"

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

uint32_t WIDE_NAME(leaf_crossed)(const mesh *triangles, bvh_ref leaf, const leaf_ray *line) {
    return crossed(triangles, leaf, line);
}

size_t WIDE_NAME(leaves_crossed)(const mesh *const *meshes, const flock_visits *leaves,
                                 const leaf_ray *lines, leaf_crossing *crossings) {
    size_t count = 0;
    for (const flock_visit *at = leaves->items; at < leaves->items + leaves->count; at++) {
        const uint32_t lanes = crossed(meshes[at->member], at->leaf, &lines[at->member]);
        crossings[count] = (leaf_crossing){*at, lanes};
        count += lanes != 0;
    }
    return count;
}
