#include "shape/bvh_node_wide.h"
#include "shape/flock.h"

/* Where the next members go. */
typedef struct {
    flock_member **at_node, **at_leaf;
} queue_ends;

ALWAYS_INLINE void close_queues(flock *group, queue_ends ends) {
    group->at_nodes.count = (size_t)(ends.at_node - group->at_nodes.items);
    group->at_leaves.count = (size_t)(ends.at_leaf - group->at_leaves.items);
}

/* Queues the member for whatever is on top of a stack of that size, if anything is. */
ALWAYS_INLINE void pop(flock_member *member, int size, queue_ends *ends) {
    const bvh_ref next = member->refs[size];
    const uint32_t leaf = bvh_is_leaf(next);
    /* For a leaf this is node 0. A compiler would branch on a condition, but not on a mask. */
    const char *node = (const char *)&member->nodes[next & (leaf - 1)];
#pragma GCC unroll 4
    for (size_t line = 0; line < sizeof(bvh_node); line += 64) {
        __builtin_prefetch(node + line);
    }
    member->size = size - 1;
    *ends->at_node = *ends->at_leaf = member;
    ends->at_node += (uint32_t)(size > 0) - leaf;
    ends->at_leaf += leaf;
}

void WIDE_NAME(flock_step)(flock *group) {
    flock_member **end = group->at_nodes.items + group->at_nodes.count;
    queue_ends ends = {group->at_nodes.items, group->at_leaves.items + group->at_leaves.count};
    for (flock_member **next = group->at_nodes.items; next < end; next++) {
        flock_member *member = *next;
        const int size = member->size;
        const bvh_node *node = &member->nodes[member->refs[size + 1]];
        const bvh_times times = bvh_times_along(node, &member->beam, member->limit);
        const int met = wide_sort_within(times.enter, times.leave, node->children,
                                         &member->bounds[size + 1], &member->refs[size + 1]);
        pop(member, size + met, &ends);
    }
    close_queues(group, ends);
}

void WIDE_NAME(flock_shorten)(flock_member *member, float limit) {
    const int size = member->size;
    int kept = 0;
    for (int first = 1; first <= size; first += BVH_WIDTH) {
        const uint32_t in_stack =
            (2u << (size - first < BVH_WIDTH ? size - first : BVH_WIDTH - 1)) - 1;
        const f32x8 bounds_here = wide_load(&member->bounds[first]);
        const uint32_t near =
            wide_mask_le(bounds_here, wide_splat(limit * BVH_ROUNDING)) & in_stack;
        wide_pack(&member->refs[first], near, &member->refs[kept + 1]);
        wide_pack(&member->bounds[first], near, &member->bounds[kept + 1]);
        kept += __builtin_popcount(near);
    }
    member->size = kept;
    member->limit = limit;
}

void WIDE_NAME(flock_resume)(flock *group, const flock_visits *taken) {
    queue_ends ends = {group->at_nodes.items + group->at_nodes.count,
                       group->at_leaves.items + group->at_leaves.count};
    for (const flock_visit *visit = taken->items; visit < taken->items + taken->count; visit++) {
        flock_member *member = &group->members[visit->member];
        pop(member, member->size, &ends);
    }
    close_queues(group, ends);
}
