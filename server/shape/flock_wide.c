#include "shape/bvh_node_wide.h"
#include "shape/flock.h"

/* Where the next visits go. */
typedef struct {
    flock_visit *at_node, *at_leaf;
} queue_ends;

ALWAYS_INLINE void close_queues(flock *group, queue_ends ends) {
    group->at_nodes.count = (size_t)(ends.at_node - group->at_nodes.items);
    group->at_leaves.count = (size_t)(ends.at_leaf - group->at_leaves.items);
}

/* Masks choose between the two, since a compiler would branch on a condition. */
ALWAYS_INLINE void fetch_early(const flock_tree *tree, bvh_ref ref) {
    const uintptr_t if_leaf = -(uintptr_t)bvh_is_leaf(ref);
    const uintptr_t node = (uintptr_t)tree->nodes + ref * sizeof(bvh_node);
    const uintptr_t leaf = (uintptr_t)tree->items + (size_t)bvh_leaf_first(ref) * tree->item_bytes;
    const char *start = (const char *)(node ^ ((node ^ leaf) & if_leaf)); /* NOLINT: see above */
    const size_t step = 64 - (if_leaf & 32);
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        __builtin_prefetch(start + i * step);
    }
}

/* Queues the member for whatever is on top of a stack of that size, if anything is. */
ALWAYS_INLINE void pop(flock_member *member, uint32_t index, int size, queue_ends *ends) {
    const flock_visit next = {index, member->stack.refs[size]};
    const size_t leaf = bvh_is_leaf(next.ref);
    member->size = size - 1;
    *ends->at_node = *ends->at_leaf = next;
    ends->at_node += (size_t)(size > 0) - leaf;
    ends->at_leaf += leaf;
    fetch_early(&member->tree, next.ref);
}

void WIDE_NAME(flock_step)(flock *group) {
    const flock_queue *waiting = &group->at_nodes;
    const flock_visit *end = waiting->items + waiting->count;
    queue_ends ends = {group->at_nodes.items, group->at_leaves.items + group->at_leaves.count};
    for (const flock_visit *visit = waiting->items; visit < end; visit++) {
        const uint32_t index = visit->member;
        flock_member *member = &group->members[index];
        const bvh_node *node = &member->tree.nodes[visit->ref];
        const bvh_times times = bvh_times_along(node, &member->beam, member->limit);
        const int size = member->size;
        const int met =
            wide_sort_within(times.enter, times.leave, node->children,
                             &member->stack.bounds[size + 1], &member->stack.refs[size + 1]);
        pop(member, index, size + met, &ends);
    }
    close_queues(group, ends);
}

void WIDE_NAME(flock_shorten)(flock_member *member, float limit) {
    const int size = member->size;
    int kept = 0;
    for (int i = 1; i <= size; i++) {
        const float bound = member->stack.bounds[i];
        member->stack.refs[kept + 1] = member->stack.refs[i];
        member->stack.bounds[kept + 1] = bound;
        kept += bound <= limit * BVH_ROUNDING;
    }
    member->size = kept;
    member->limit = limit;
}

void WIDE_NAME(flock_resume)(flock *group, const flock_queue *taken) {
    queue_ends ends = {group->at_nodes.items + group->at_nodes.count,
                       group->at_leaves.items + group->at_leaves.count};
    for (const flock_visit *visit = taken->items; visit < taken->items + taken->count; visit++) {
        flock_member *member = &group->members[visit->member];
        pop(member, visit->member, member->size, &ends);
    }
    close_queues(group, ends);
}
