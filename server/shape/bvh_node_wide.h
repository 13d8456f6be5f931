/* Wide tests of one node's children, for the files that search hierarchies. */
#pragma once
#include "base/wide.h"
#include "shape/bvh.h"

ALWAYS_INLINE uint32_t bvh_lanes(const bvh_node *node) {
    return (1u << node->count) - 1;
}

ALWAYS_INLINE uint32_t lowest_lane(uint32_t mask) {
    return (uint32_t)__builtin_ctz(mask);
}

/* The gap on each axis from a box to each child; negative where they overlap. */
ALWAYS_INLINE wide3 bvh_axis_gaps(const bvh_node *node, wide3 low, wide3 high) {
    return wide3_max(wide3_sub(wide3_load(node->min), high), wide3_sub(low, wide3_load(node->max)));
}

ALWAYS_INLINE f32x8 bvh_plane_times(const bvh_node *node, uint32_t plane, float origin,
                                    float slowness) {
    const float *planes = (const float *)node;
    return wide_mul(wide_sub(wide_splat(origin), wide_load(planes + plane)), wide_splat(slowness));
}

/* When a beam is in each child's box, between 0 and a limit. It misses those that it leaves before
 * it enters. */
typedef struct {
    f32x8 enter, leave;
} bvh_times;

ALWAYS_INLINE bvh_times bvh_times_along(const bvh_node *node, const bvh_beam *beam, float limit) {
    f32x8 enter = wide_splat(0);
    f32x8 leave = wide_splat(limit);
#pragma GCC unroll 3
    for (uint32_t k = 0; k < 3; k++) {
        const float slowness = beam->slowness[k];
        enter = wide_max(
            bvh_plane_times(node, beam->enter_plane[k], beam->enter_origin[k], slowness), enter);
        leave = wide_min(
            bvh_plane_times(node, beam->leave_plane[k], beam->leave_origin[k], slowness), leave);
    }
    return (bvh_times){enter, wide_mul(leave, wide_splat(BVH_ROUNDING))};
}

/* The children that the beam meets within `limit`, and when it enters each. */
ALWAYS_INLINE uint32_t bvh_children_along(const bvh_node *node, const bvh_beam *beam, float limit,
                                          f32x8 *enter) {
    const bvh_times times = bvh_times_along(node, beam, limit);
    *enter = times.enter;
    return wide_mask_le(times.enter, times.leave);
}

/* Pushes the children in `mask` so that the one with the least bound comes off first. */
ALWAYS_INLINE int bvh_push_in_order(bvh_entry *stack, int size, const bvh_node *node, uint32_t mask,
                                    f32x8 bounds_of_lanes) {
    float lanes[BVH_WIDTH];
    wide_store(lanes, bounds_of_lanes);
    for (const int base = size; mask != 0; mask &= mask - 1) {
        const bvh_entry entry = {node->children[lowest_lane(mask)], lanes[lowest_lane(mask)]};
        int at = size++;
        for (; at > base && stack[at - 1].bound < entry.bound; at--) {
            stack[at] = stack[at - 1];
        }
        stack[at] = entry;
    }
    return size;
}
