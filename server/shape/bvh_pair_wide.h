/* What the wide files that search two meshes share. */
#pragma once
#include <float.h>

#include "shape/bvh_pair.h"
#include "shape/leaf_wide.h"
#include "shape/slabs_wide.h"

ALWAYS_INLINE wide3 wide_mapped(const mat3s *map, wide3 v) {
    return wide3_add(wide3_add(wide3_scale(wide3_splat(map->col[0].raw), v.x),
                               wide3_scale(wide3_splat(map->col[1].raw), v.y)),
                     wide3_scale(wide3_splat(map->col[2].raw), v.z));
}

/* An axis in the coordinates that `map` starts from. */
ALWAYS_INLINE wide3 axis_before(const mat3s *map, wide3 axis) {
    return (wide3){wide3_dot(axis, wide3_splat(map->col[0].raw)),
                   wide3_dot(axis, wide3_splat(map->col[1].raw)),
                   wide3_dot(axis, wide3_splat(map->col[2].raw))};
}

/* Never short, even where the square underflows. */
ALWAYS_INLINE f32x8 axis_length(wide3 axis) {
    return wide_sqrt(wide_add(wide3_dot(axis, axis), wide_splat(1e-36f)));
}

typedef struct {
    f32x8 corner[3];
} corner_heights;

ALWAYS_INLINE corner_heights heights_on(wide3 axis, const wide_triangles *t) {
    return (corner_heights){{wide3_dot(axis, t->corner[0]), wide3_dot(axis, t->corner[1]),
                             wide3_dot(axis, t->corner[2])}};
}

ALWAYS_INLINE f32x8 lowest(corner_heights h) {
    return wide_min(wide_min(h.corner[0], h.corner[1]), h.corner[2]);
}

ALWAYS_INLINE f32x8 highest(corner_heights h) {
    return wide_max(wide_max(h.corner[0], h.corner[1]), h.corner[2]);
}

/* The greatest bound that may still hide something in reach. Finite, as spent lanes are not. */
ALWAYS_INLINE float limit_of(const piece_search *search, float slop) {
    return (float)real_min(search->reach + slop, FLT_MAX);
}

ALWAYS_INLINE bool any_within(f32x8 gaps, float limit) {
    return wide_mask_le(gaps, wide_splat(limit)) != 0;
}

/* A gap that is out of reach is noted as skipped. */
ALWAYS_INLINE bool out_of_reach(piece_search *search, float gap, float slop) {
    if (gap <= limit_of(search, slop)) {
        return false;
    }
    search->least_skipped = real_min(search->least_skipped, (double)gap - slop);
    return true;
}

/* Finds the first lane that holds `least`, and makes it infinite. */
ALWAYS_INLINE uint32_t spend_lane(f32x8 *values, float least) {
    static const float numbers[BVH_WIDTH] = {0, 1, 2, 3, 4, 5, 6, 7};
    const uint32_t lane = lowest_lane(wide_mask_le(*values, wide_splat(least)));
    const f32x8 away = wide_abs(wide_sub(wide_load(numbers), wide_splat(numbers[lane])));
    *values = wide_if_le(away, wide_splat(0), wide_splat(INFINITY), *values);
    return lane;
}

/* Spends the lane with the least gap. False if even that is out of reach. */
ALWAYS_INLINE bool take_nearest(f32x8 *gaps, float slop, piece_search *search, uint32_t *lane) {
    const float least = wide_least(*gaps);
    if (out_of_reach(search, least, slop)) {
        return false;
    }
    *lane = spend_lane(gaps, least);
    return true;
}
