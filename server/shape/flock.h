/* Many beams searching hierarchies in step. Alone, a search spends most of its time waiting for the
 * next node to arrive from memory, and on branches that cannot be predicted. In a flock each member
 * takes one step in turn, without branching, and its next node is fetched while the others take
 * theirs. A member meets its leaves nearest first, in an order that the others do not affect. */
#pragma once
#include "base/macros.h"
#include "shape/bvh.h"

enum { FLOCK_SIZE = 64 };

typedef struct {
    _Alignas(64) bvh_beam beam;
    float limit;
    const bvh_node *nodes;
    /* The stack's entries run from 1 to `size`. The one above is where the member is now. */
    int size;
    uint32_t index;
    bvh_ref refs[1 + BVH_STACK + BVH_WIDTH];
    float bounds[1 + BVH_STACK + BVH_WIDTH];
} flock_member;

/* With a spare entry, since a member is written to both queues and kept in one. */
typedef struct {
    size_t count;
    flock_member *items[FLOCK_SIZE + 1];
} flock_queue;

typedef struct {
    flock_queue at_nodes, at_leaves;
    flock_member members[FLOCK_SIZE];
} flock;

typedef struct {
    uint32_t member;
    bvh_ref leaf;
} flock_visit;

typedef struct {
    size_t count;
    flock_visit items[FLOCK_SIZE];
} flock_visits;

static inline void flock_clear(flock *group) {
    group->at_nodes.count = group->at_leaves.count = 0;
}

static inline bool flock_is_searching(const flock *group) {
    return group->at_nodes.count + group->at_leaves.count > 0;
}

/* Sets off a member whose beam has been set, to search within `limit` lengths of its travel. */
static inline void flock_launch(flock *group, uint32_t index, const bvh_node *nodes, uint32_t root,
                                float limit) {
    flock_member *member = &group->members[index];
    member->limit = limit;
    member->nodes = nodes;
    member->size = 0;
    member->index = index;
    member->refs[0] = member->refs[1] = root;
    group->at_nodes.items[group->at_nodes.count++] = member;
}

/* Takes each member that is at a node on to its next node or leaf. */
WIDE_DECLARE(void, flock_step, (flock * group));
#define flock_step(...) WIDE_CALL(flock_step, __VA_ARGS__)

/* Hands over the members that are at leaves. They wait there for `flock_resume`. */
static inline void flock_take_leaves(flock *group, flock_visits *taken) {
    taken->count = group->at_leaves.count;
    group->at_leaves.count = 0;
    for (size_t i = 0; i < taken->count; i++) {
        const flock_member *member = group->at_leaves.items[i];
        taken->items[i] = (flock_visit){member->index, member->refs[member->size + 1]};
    }
}

/* For a member that waits at a leaf: nothing beyond `limit` is of use any more. */
WIDE_DECLARE(void, flock_shorten, (flock_member * member, float limit));
#define flock_shorten(...) WIDE_CALL(flock_shorten, __VA_ARGS__)

/* For a member that waits at a leaf: it will not go on. */
static inline void flock_stop(flock_member *member) {
    member->size = 0;
}

WIDE_DECLARE(void, flock_resume, (flock * group, const flock_visits *taken));
#define flock_resume(...) WIDE_CALL(flock_resume, __VA_ARGS__)
