/* Many beams searching hierarchies in step. Alone, a search spends most of its time waiting for the
 * next node to arrive from memory, and on branches that cannot be predicted. In a flock each member
 * takes one step in turn, without branching, and its next node is fetched while the others take
 * theirs. A member meets its leaves nearest first, in an order that the others do not affect. */
#pragma once
#include "base/macros.h"
#include "shape/bvh.h"

enum { FLOCK_SIZE = 64 };

/* A hierarchy, and the array that its leaves are runs of. That is only used to fetch them early. */
typedef struct {
    const bvh_node *nodes;
    const void *items;
    uint32_t item_bytes;
} flock_tree;

typedef struct {
    _Alignas(64) bvh_beam beam;
    float limit;
    int size; /* Of the stack, whose entries start at 1 so that popping it empty reads no further.
               */
    flock_tree tree;
    struct {
        bvh_ref refs[1 + BVH_STACK + BVH_WIDTH];
        float bounds[1 + BVH_STACK + BVH_WIDTH];
    } stack;
} flock_member;

typedef struct {
    uint32_t member;
    bvh_ref ref;
} flock_visit;

/* With a spare entry, since a visit is written to both queues and kept in one. */
typedef struct {
    size_t count;
    flock_visit items[FLOCK_SIZE + 1];
} flock_queue;

typedef struct {
    flock_queue at_nodes, at_leaves;
    flock_member members[FLOCK_SIZE];
} flock;

static inline void flock_clear(flock *group) {
    group->at_nodes.count = group->at_leaves.count = 0;
}

static inline bool flock_is_searching(const flock *group) {
    return group->at_nodes.count + group->at_leaves.count > 0;
}

/* Sets off a member whose beam has been set, to search within `limit` lengths of its travel. */
static inline void flock_launch(flock *group, uint32_t index, flock_tree tree, uint32_t root,
                                float limit) {
    flock_member *member = &group->members[index];
    member->tree = tree;
    member->limit = limit;
    member->size = 0;
    member->stack.refs[0] = root;
    group->at_nodes.items[group->at_nodes.count++] = (flock_visit){index, root};
}

/* Takes each member that is at a node on to its next node or leaf. */
WIDE_DECLARE(void, flock_step, (flock * group));
#define flock_step(...) WIDE_CALL(flock_step, __VA_ARGS__)

/* Hands over the members that are at leaves. They wait there for `flock_resume`. */
static inline void flock_take_leaves(flock *group, flock_queue *taken) {
    *taken = group->at_leaves;
    group->at_leaves.count = 0;
}

/* For a member that waits at a leaf: nothing beyond `limit` is of use any more. */
WIDE_DECLARE(void, flock_shorten, (flock_member * member, float limit));
#define flock_shorten(...) WIDE_CALL(flock_shorten, __VA_ARGS__)

/* For a member that waits at a leaf: it will not go on. */
static inline void flock_stop(flock_member *member) {
    member->size = 0;
}

WIDE_DECLARE(void, flock_resume, (flock * group, const flock_queue *taken));
#define flock_resume(...) WIDE_CALL(flock_resume, __VA_ARGS__)
