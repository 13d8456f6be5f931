/* Slabs from the leaves up: a leaf's around its triangles, a node's around its children's. */
#include "shape/leaf_wide.h"
#include "shape/slabs_wide.h"

/* In steps: more than is lost in placing a plane. */
#define MARGIN 0.001f

/* What one slab must hold. Heights are along its normal, and only the first `count` are used. */
typedef struct {
    f32x8 low, high;
    uint32_t count;
} heights;

/* The sum of the first `count` vectors, turned to agree, since a mesh may wind either way. */
ALWAYS_INLINE dvec3 agreed_sum(wide3 v, uint32_t count) {
    const wide3 agreed = wide3_flip(v, wide3_dot(v, at_most_unit(spread_lane(&v, 0))));
    dvec3 sum = dvec3_splat(0);
    for (uint32_t lane = 0; lane < count; lane++) {
        sum = dvec3_add(sum, dvec3_from_floats(vector_in_lane(&agreed, lane).raw));
    }
    return sum;
}

/* Returns the normal as searches will read it. */
ALWAYS_INLINE wide3 set_normal(node_slabs *slabs, uint32_t lane, dvec3 area) {
    const dvec3 unit = dvec3_unit(area);
    vec3s stored;
    for (int k = 0; k < 3; k++) {
        slabs->normal[k][lane] = (int8_t)(unit.raw[k] * SLAB_STEPS + copysign(0.5, unit.raw[k]));
        stored.raw[k] = (float)slabs->normal[k][lane] * (1.0f / SLAB_STEPS);
    }
    return wide3_splat(stored.raw);
}

/* The whole steps from the centre that cover the greatest of `depths`, which are negated. */
ALWAYS_INLINE int steps_to_cover(f32x8 depths, uint32_t count, float step) {
    const float steps = -wide_least(first_lanes(depths, count)) / step + MARGIN;
    /* Truncation rounds up below 0. A flat box divides 0 by 0, and gets the whole range. */
    return SLAB_STEPS + (int)real_max(real_min(steps - SLAB_STEPS, 0), -2 * SLAB_STEPS);
}

ALWAYS_INLINE void set_planes(node_slabs *slabs, uint32_t lane, const heights *held, wide3 half,
                              wide3 normal) {
    const f32x8 steps = slab_step(&(cut_boxes){.half = half, .normal = normal});
    const float step = lane_of(&steps, 0);
    slabs->low[lane] = (int8_t)-steps_to_cover(held->low, held->count, step);
    slabs->high[lane] =
        (int8_t)steps_to_cover(wide_sub(wide_splat(0), held->high), held->count, step);
}

/* These two return the area that the slab holds, as a vector. */

static dvec3 cut_leaf(const mesh *triangles, bvh_ref leaf, const cut_boxes *boxes, uint32_t lane,
                      node_slabs *slabs) {
    const vec3s centre = vector_in_lane(&boxes->centre, lane);
    const wide_triangles t = load_around(triangles, leaf, &centre);
    const uint32_t count = bvh_leaf_count(leaf);
    const dvec3 area = agreed_sum(wide3_cross(edge_of(&t, 0), edge_of(&t, 1)), count);
    const wide3 normal = set_normal(slabs, lane, area);
    const f32x8 a = wide3_dot(normal, t.corner[0]);
    const f32x8 b = wide3_dot(normal, t.corner[1]);
    const f32x8 c = wide3_dot(normal, t.corner[2]);
    const heights held = {wide_min(wide_min(a, b), c), wide_max(wide_max(a, b), c), count};
    set_planes(slabs, lane, &held, spread_lane(&boxes->half, lane), normal);
    return area;
}

static dvec3 cut_node(const bvh_node *node, const node_slabs *inner, wide3 areas,
                      const cut_boxes *boxes, uint32_t lane, node_slabs *slabs) {
    const cut_boxes children = cut_children(node, inner);
    const dvec3 area = agreed_sum(areas, node->count);
    const wide3 normal = set_normal(slabs, lane, area);
    const f32x8 middle =
        wide3_dot(normal, wide3_sub(children.centre, spread_lane(&boxes->centre, lane)));
    const heights held = {wide_sub(middle, cut_reach(&children, wide3_negate(normal))),
                          wide_add(middle, cut_reach(&children, normal)), node->count};
    set_planes(slabs, lane, &held, spread_lane(&boxes->half, lane), normal);
    return area;
}

static wide3 cut_below(const mesh *triangles, node_slabs *all, bvh_ref index) {
    const bvh_node *node = &triangles->nodes[index];
    const cut_boxes boxes = uncut_children(node);
    float areas[3][BVH_WIDTH] = {0};
    for (uint32_t lane = 0; lane < node->count; lane++) {
        const bvh_ref child = node->children[lane];
        const dvec3 area =
            bvh_is_leaf(child)
                ? cut_leaf(triangles, child, &boxes, lane, &all[index])
                : cut_node(&triangles->nodes[child], &all[child], cut_below(triangles, all, child),
                           &boxes, lane, &all[index]);
        for (int k = 0; k < 3; k++) {
            areas[k][lane] = (float)area.raw[k];
        }
    }
    return (wide3){wide_load(areas[0]), wide_load(areas[1]), wide_load(areas[2])};
}

static uint32_t count_nodes(const bvh_node *nodes, bvh_ref index) {
    uint32_t count = 1;
    for (uint32_t lane = 0; lane < nodes[index].count; lane++) {
        const bvh_ref child = nodes[index].children[lane];
        count += bvh_is_leaf(child) ? 0 : count_nodes(nodes, child);
    }
    return count;
}

node_slabs *WIDE_NAME(slabs_build)(const mesh *triangles, budget *account) {
    node_slabs *all = budget_alloc_zeroed(account, count_nodes(triangles->nodes, 0), sizeof *all);
    if (all != NULL) {
        cut_below(triangles, all, 0);
    }
    return all;
}
