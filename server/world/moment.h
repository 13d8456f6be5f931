/* The world as a query sees it: now, or rewound. A moment copies nothing, and makes up each body of
 * the past only when a search comes upon it. */
#pragma once
#include "world/state.h"

typedef enum { HOLDS_PRESENT, HOLDS_MOVED, HOLDS_RESTED } tree_kind;

/* One of the hierarchies that together hold each body once. */
typedef struct {
    const box_tree *boxes;
    tree_kind kind;
    float margin; /* Its bodies may be this far outside their boxes. */
} moment_tree;

typedef struct {
    const world *space;
    bool rewound;
    uint64_t from, to; /* Steps. */
    double blend;
    const uint32_t *moved; /* The tracks of the items of the tree that holds the moved. */
    /* None is empty. The level is first: it stops most rays before they reach most bodies. */
    moment_tree trees[WORLD_TREES + 2];
    size_t tree_count;
} moment;

status moment_open(const world *space, const query *question, moment *opened, error *err);

/* A body of the past. It has only an id, a shape, a layer, a group, `sensor` and a pose. */
typedef struct {
    body seen;
    const placement *from, *to;
} stand_in;

const body *moment_past_body(const moment *when, tree_kind kind, uint32_t item, stand_in *spare);
void moment_blend(const moment *when, stand_in *spare);

/* The body that an item of a tree stands for; NULL if it stands for none at this moment. Its pose
 * is known only after `moment_pose`, which leaves time to filter it, and for its samples to load.
 */
static inline const body *moment_body(const moment *when, tree_kind kind, uint32_t item,
                                      stand_in *spare) {
    return when->rewound ? moment_past_body(when, kind, item, spare)
                         : &when->space->bodies.items[item];
}

/* Around it, however it is turned. This costs much less than its pose. */
static inline aabb moment_box(const moment *when, const stand_in *past) {
    return aabb_around(&(bounds){dvec3_lerp(past->from->position, past->to->position, when->blend),
                                 dvec3_splat(past->seen.shape->extent + THRESHOLD_SLACK)});
}

static inline void moment_pose(const moment *when, const body *found, stand_in *spare) {
    if (found == &spare->seen) {
        moment_blend(when, spare);
    }
}

/* Both at once, by id. `field` names it in the error. */
status moment_find(const moment *when, const char *field, uint64_t id, stand_in *spare,
                   const body **found, error *err);
