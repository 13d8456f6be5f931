#include "shape/bvh_node_wide.h"

bool WIDE_NAME(bvh_next_near)(bvh_cursor *cursor, const aabb *box, float reach, bvh_ref *leaf) {
    const wide3 low = wide3_splat(box->min.raw);
    const wide3 high = wide3_splat(box->max.raw);
    const float reach2 = reach * reach * BVH_ROUNDING;
    f32x8 skipped = wide_splat(cursor->least_skipped);
    int size = cursor->size;
    bool found = false;
    while (size > 0 && !found) {
        const bvh_entry next = cursor->stack[--size];
        if (next.bound > reach2) {
            skipped = wide_min(skipped, wide_splat(next.bound));
        } else if (bvh_is_leaf(next.ref)) {
            *leaf = next.ref;
            found = true;
        } else {
            const bvh_node *node = &cursor->nodes[next.ref];
            const f32x8 gaps2 = wide3_excess2(bvh_axis_gaps(node, low, high));
            const uint32_t mask = wide_mask_le(gaps2, wide_splat(reach2)) & bvh_lanes(node);
            skipped = wide_if_le(gaps2, wide_splat(reach2), skipped, wide_min(gaps2, skipped));
            size = bvh_push_in_order(cursor->stack, size, node, mask, gaps2);
        }
    }
    cursor->size = size;
    cursor->least_skipped = wide_least(skipped);
    return found;
}

bool WIDE_NAME(bvh_next_along)(bvh_cursor *cursor, const bvh_beam *beam, float limit,
                               bvh_ref *leaf) {
    int size = cursor->size;
    while (size > 0) {
        const bvh_entry next = cursor->stack[--size];
        if (next.bound > limit * BVH_ROUNDING) {
            continue;
        }
        if (bvh_is_leaf(next.ref)) {
            cursor->size = size;
            *leaf = next.ref;
            return true;
        }
        const bvh_node *node = &cursor->nodes[next.ref];
        f32x8 enter;
        const uint32_t mask = bvh_children_along(node, beam, limit, &enter);
        size = bvh_push_in_order(cursor->stack, size, node, mask, enter);
    }
    cursor->size = 0;
    return false;
}

uint32_t WIDE_NAME(bvh_overlaps)(bvh_cursor *cursor, const aabb *box, bvh_ref *leaves,
                                 uint32_t capacity) {
    const wide3 low = wide3_splat(box->min.raw);
    const wide3 high = wide3_splat(box->max.raw);
    int size = cursor->size;
    uint32_t count = 0;
    while (size > 0 && count + BVH_WIDTH <= capacity) {
        const bvh_node *node = &cursor->nodes[cursor->stack[--size].ref];
        uint32_t mask = wide_mask_le(wide3_largest(bvh_axis_gaps(node, low, high)), wide_splat(0));
        for (; mask != 0; mask &= mask - 1) {
            /* Written to both and kept in one, which spares a branch that cannot be predicted. */
            const bvh_ref child = node->children[lowest_lane(mask)];
            leaves[count] = child;
            cursor->stack[size].ref = child;
            count += bvh_is_leaf(child);
            size += !bvh_is_leaf(child);
        }
    }
    cursor->size = size;
    return count;
}
