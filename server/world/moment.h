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
    moment_tree trees[4];
    size_t tree_count;
} moment;

status moment_open(const world *space, const query_rewind *rewind, moment *opened, error *err);

/* A body of the past is written to `stand_in`: only its id, shape, pose, layer, group and sensor.
 */
const body *moment_past_body(const moment *when, tree_kind kind, uint32_t item, body *stand_in);

/* The body that an item of a tree stands for; NULL if it stands for none at this moment. */
static inline const body *moment_body(const moment *when, tree_kind kind, uint32_t item,
                                      body *stand_in) {
    return when->rewound ? moment_past_body(when, kind, item, stand_in)
                         : &when->space->bodies.items[item];
}

/* The same by id. `field` names it in the error. */
status moment_find(const moment *when, const char *field, uint64_t id, body *stand_in,
                   const body **found, error *err);
