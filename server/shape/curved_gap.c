/* Bounds on the distance between two nodes. Each is a gap along some axis, so a poor axis costs
 * time but changes no answer. */
#include "geometry/gjk.h"
#include "shape/curved_pair.h"

convex node_hull(const curved_node *node, dvec3 corners[8]) {
    if (node->hull != NULL) {
        return *node->hull;
    }
    uint32_t count = 1;
    corners[0] = node->centre;
    for (int k = 0; k < 3; k++) {
        const dvec3 arm = dvec3_scale(node->axes[k], node->half.raw[k]);
        for (uint32_t i = 0; node->half.raw[k] > 0 && i < count; i++) {
            corners[count + i] = dvec3_add(corners[i], arm);
            corners[i] = dvec3_sub(corners[i], arm);
        }
        count <<= node->half.raw[k] > 0;
    }
    return (convex){CONVEX_CLOUD, count, corners, .extent = dvec3_norm(node->centre) + node->size,
                    .centre = node->centre};
}

/* The nearest point of the box, if its axes are square to each other. */
ALWAYS_INLINE dvec3 into_box(const curved_node *node, dvec3 point) {
    const dvec3 way = dvec3_sub(point, node->centre);
    dvec3 inside = node->centre;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const double half = node->half.raw[k];
        inside = dvec3_step(inside, node->axes[k],
                            real_clamp(dvec3_dot(way, node->axes[k]), -half, half));
    }
    return inside;
}

ALWAYS_INLINE void try_axis(const pose *b_in_a, curved_node *const nodes[2], dvec3 axis,
                            node_gap *best) {
    const dvec3 back = dvec3_negate(dmat3_apply_transposed(&b_in_a->rotation, axis));
    const double gap =
        dvec3_dot(axis, b_in_a->position) - node_reach(nodes[0], axis) - node_reach(nodes[1], back);
    if (gap > best->gap) {
        *best = (node_gap){gap, axis};
    }
}

/* Goes from each box to the nearest point of the other. */
static dvec3 axis_between_boxes(const pose *b_in_a, const curved_node *a, const curved_node *b) {
    dvec3 on_b = b->centre;
    if (b->size > a->size) {
        on_b = into_box(b, pose_unapply(b_in_a, a->centre));
    }
    on_b = pose_apply(b_in_a, on_b);
    dvec3 on_a = into_box(a, on_b);
    if (b->size > 0) {
        on_b = pose_apply(b_in_a, into_box(b, pose_unapply(b_in_a, on_a)));
    }
    return dvec3_unit_or(dvec3_sub(on_b, on_a), a->axes[2]);
}

node_gap curved_pair_gap(curved_pair *pair, curved_node *const nodes[2], dvec3 hint,
                         double enough) {
    const bool are_boxes = nodes[0]->has_box && nodes[1]->has_box;
    const bool are_small = node_is_small(nodes[0]) && node_is_small(nodes[1]);
    node_gap best = {-INFINITY, hint};
    try_axis(&pair->b_in_a, nodes,
             are_boxes ? axis_between_boxes(&pair->b_in_a, nodes[0], nodes[1]) : hint, &best);
    if (best.gap > enough || (are_boxes && nodes[1]->size == 0)) {
        return best;
    }
    if (are_boxes && nodes[1]->hull == NULL) {
        /* Wide apart for their size, that axis is as good as any. */
        if (best.gap > real_min(nodes[0]->size, nodes[1]->size) / 4) {
            return best;
        }
        if (!are_small) {
            try_axis(&pair->b_in_a, nodes, hint, &best);
            return best;
        }
    }
    dvec3 corners[2][8];
    const convex hulls[2] = {node_hull(nodes[0], corners[0]), node_hull(nodes[1], corners[1])};
    core_pair cores = core_pair_of(&hulls[0], &hulls[1], &pair->b_in_a);
    cores.noise = real_min(cores.noise, pair->finest / 1000);
    simplex last;
    proximity near;
    const core_verdict verdict = gjk_closest(&cores, best.axis, enough, &last, &(tally){0}, &near);
    if (verdict == CORES_BEYOND) {
        return (node_gap){near.distance, near.normal};
    }
    if (verdict == CORES_APART) {
        try_axis(&pair->b_in_a, nodes, near.normal, &best);
    }
    return best;
}
