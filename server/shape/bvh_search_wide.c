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

/* Lists the children in `near` that are leaves and stacks the rest. Returns which were leaves. */
ALWAYS_INLINE uint32_t deal_children(bvh_cursor *cursor, int *size, const bvh_node *node,
                                     uint32_t near, bvh_ref *leaves) {
    const uint32_t listed = near & wide_top_bits(node->children);
    wide_pack(node->children, listed, leaves);
    wide_pack(node->children, near ^ listed, &cursor->unordered[*size]);
    *size += __builtin_popcount(near ^ listed);
    const bvh_ref after_next =
        cursor->unordered[*size > 1 ? *size - 2 : 0] & -(uint32_t)(*size > 1);
    prefetch(&cursor->nodes[after_next], sizeof(bvh_node));
    return listed;
}

uint32_t WIDE_NAME(bvh_overlaps)(bvh_cursor *cursor, const aabb *box, bvh_ref *leaves,
                                 uint32_t capacity) {
    const wide3 low = wide3_splat(box->min.raw);
    const wide3 high = wide3_splat(box->max.raw);
    int size = cursor->size;
    uint32_t count = 0;
    while (size > 0 && count + BVH_WIDTH <= capacity) {
        const bvh_node *node = &cursor->nodes[cursor->unordered[--size]];
        const uint32_t near =
            wide_mask_le(wide3_largest(bvh_axis_gaps(node, low, high)), wide_splat(0));
        count +=
            (uint32_t)__builtin_popcount(deal_children(cursor, &size, node, near, &leaves[count]));
    }
    cursor->size = size;
    return count;
}

uint32_t WIDE_NAME(bvh_all_near)(bvh_cursor *cursor, const aabb *box, float reach, bvh_ref *leaves,
                                 float *gaps2, uint32_t capacity) {
    const wide3 low = wide3_splat(box->min.raw);
    const wide3 high = wide3_splat(box->max.raw);
    const f32x8 reach2 = wide_splat(reach * reach * BVH_ROUNDING);
    f32x8 skipped = wide_splat(cursor->least_skipped);
    int size = cursor->size;
    uint32_t count = 0;
    while (size > 0 && count + BVH_WIDTH <= capacity) {
        const bvh_node *node = &cursor->nodes[cursor->unordered[--size]];
        const f32x8 apart2 = wide3_excess2(bvh_axis_gaps(node, low, high));
        const uint32_t near = wide_mask_le(apart2, reach2) & bvh_lanes(node);
        const uint32_t listed = deal_children(cursor, &size, node, near, &leaves[count]);
        skipped = wide_if_le(apart2, reach2, skipped, wide_min(apart2, skipped));
        wide_pack(&apart2, listed, &gaps2[count]);
        count += (uint32_t)__builtin_popcount(listed);
    }
    cursor->size = size;
    cursor->least_skipped = wide_least(skipped);
    return count;
}
