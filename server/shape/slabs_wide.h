/* Boxes cut by slabs in wide form, for the files that build and test them. */
#pragma once
#include "shape/bvh_node_wide.h"
#include "shape/slabs.h"

/* The points of a box whose heights over its centre, along `normal`, are from `low` to `high`. */
typedef struct {
    wide3 centre, half, normal;
    f32x8 low, high;
} cut_boxes;

ALWAYS_INLINE cut_boxes uncut_children(const bvh_node *node) {
    const wide3 low = wide3_load(node->min);
    const wide3 high = wide3_load(node->max);
    const wide3 centre = wide3_scale(wide3_add(low, high), wide_splat(0.5f));
    return (cut_boxes){.centre = centre,
                       .half = wide3_max(wide3_sub(high, centre), wide3_sub(centre, low))};
}

ALWAYS_INLINE wide3 slab_normals(const node_slabs *slabs) {
    const wide3 steps = {wide_load_bytes(slabs->normal[0]), wide_load_bytes(slabs->normal[1]),
                         wide_load_bytes(slabs->normal[2])};
    return wide3_scale(steps, wide_splat(1.0f / SLAB_STEPS));
}

ALWAYS_INLINE f32x8 box_reach(wide3 half, wide3 axis) {
    return wide3_dot(half, wide3_abs(axis));
}

ALWAYS_INLINE f32x8 slab_step(const cut_boxes *boxes) {
    return wide_mul(box_reach(boxes->half, boxes->normal), wide_splat(1.0f / SLAB_STEPS));
}

ALWAYS_INLINE cut_boxes cut_children(const bvh_node *node, const node_slabs *slabs) {
    cut_boxes boxes = uncut_children(node);
    boxes.normal = slab_normals(slabs);
    const f32x8 step = slab_step(&boxes);
    boxes.low = wide_mul(wide_load_bytes(slabs->low), step);
    boxes.high = wide_mul(wide_load_bytes(slabs->high), step);
    return boxes;
}

/* No point is further along `axis` from its centre. The slab bounds the part of the axis that lies
 * along the normal, and the box the rest; that holds however the axis is split. */
ALWAYS_INLINE f32x8 cut_reach(const cut_boxes *boxes, wide3 axis) {
    const f32x8 along = wide3_dot(axis, boxes->normal);
    const wide3 across = wide3_sub(axis, wide3_scale(boxes->normal, along));
    const f32x8 in_slab = wide_max(wide_mul(along, boxes->low), wide_mul(along, boxes->high));
    return wide_min(wide_add(in_slab, box_reach(boxes->half, across)),
                    box_reach(boxes->half, axis));
}

/* `values` in the first `count` lanes, and infinity in the rest. */
ALWAYS_INLINE f32x8 first_lanes(f32x8 values, uint32_t count) {
    static const float numbers[BVH_WIDTH] = {1, 2, 3, 4, 5, 6, 7, 8};
    return wide_if_le(wide_load(numbers), wide_splat((float)count), values, wide_splat(INFINITY));
}

ALWAYS_INLINE float lane_of(const f32x8 *values, uint32_t lane) {
    float value = 0;
    memcpy(&value, (const char *)values + lane * sizeof value, sizeof value);
    return value;
}

ALWAYS_INLINE vec3s vector_in_lane(const wide3 *v, uint32_t lane) {
    return (vec3s){{lane_of(&v->x, lane), lane_of(&v->y, lane), lane_of(&v->z, lane)}};
}

ALWAYS_INLINE wide3 spread_lane(const wide3 *v, uint32_t lane) {
    return wide3_splat(vector_in_lane(v, lane).raw);
}

ALWAYS_INLINE wide3 wide3_flip(wide3 v, f32x8 sign) {
    return (wide3){wide_flip(v.x, sign), wide_flip(v.y, sign), wide_flip(v.z, sign)};
}

ALWAYS_INLINE wide3 wide3_negate(wide3 v) {
    return wide3_flip(v, wide_splat(-1));
}
