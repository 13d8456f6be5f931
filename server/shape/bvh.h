/* A hierarchy of boxes, eight to a node, so that one wide test covers all of a node's children.
 * Meshes, compounds and the broadphase share the node and the searches. Node 0 is the root. */
#pragma once
#include <stdint.h>

#include "base/arena.h"
#include "base/dispatch.h"
#include "base/macros.h"
#include "geometry/bounds.h"

enum { BVH_WIDTH = 8, BVH_MAX_DEPTH = 36, BVH_STACK = BVH_MAX_DEPTH * (BVH_WIDTH - 1) + 1 };

/* Covers the rounding of a few float operations. */
#define BVH_ROUNDING 1.000001f

/* A node's number, or a leaf: a run of one to eight items. */
typedef uint32_t bvh_ref;

/* Unused lanes hold empty boxes. Only a tree that changes keeps `parent` and `height`. */
typedef struct {
    _Alignas(64) float min[3][BVH_WIDTH];
    float max[3][BVH_WIDTH];
    bvh_ref children[BVH_WIDTH];
    uint32_t count, parent, height;
} bvh_node;

static inline bvh_ref bvh_leaf(uint32_t first, uint32_t count) {
    return UINT32_C(1) << 31 | first << 3 | (count - 1);
}

static inline bool bvh_is_leaf(bvh_ref ref) {
    return ref >> 31;
}

static inline uint32_t bvh_leaf_first(bvh_ref leaf) {
    return leaf << 1 >> 4;
}

static inline uint32_t bvh_leaf_count(bvh_ref leaf) {
    return (leaf & 7) + 1;
}

static inline aabb bvh_child_box(const bvh_node *node, uint32_t lane) {
    return (aabb){{{node->min[0][lane], node->min[1][lane], node->min[2][lane]}},
                  {{node->max[0][lane], node->max[1][lane], node->max[2][lane]}}};
}

static inline void bvh_set_child_box(bvh_node *node, uint32_t lane, const aabb *box) {
    for (int k = 0; k < 3; k++) {
        node->min[k][lane] = box->min.raw[k];
        node->max[k][lane] = box->max.raw[k];
    }
}

#define AABB_EMPTY ((aabb){{{INFINITY, INFINITY, INFINITY}}, {{-INFINITY, -INFINITY, -INFINITY}}})

static inline void bvh_clear_node(bvh_node *node) {
    *node = (bvh_node){.count = 0};
    for (uint32_t lane = 0; lane < BVH_WIDTH; lane++) {
        bvh_set_child_box(node, lane, &AABB_EMPTY);
    }
}

/* An item to be indexed. The builder reorders these so that every leaf is a run of them. */
typedef struct {
    _Alignas(16) vec3s min;
    float unused;
    vec3s max;
    uint32_t number;
} bvh_item;

/* Free the nodes with `budget_free`. NULL if memory ran out. */
bvh_node *bvh_build(bvh_item *items, uint32_t count, uint32_t leaf_size, budget *account);

typedef struct {
    bvh_ref ref;
    float bound;
} bvh_entry;

/* A search in progress. It yields leaves roughly nearest first, and its limit may shrink. */
typedef struct {
    const bvh_node *nodes;
    int size;
    float least_skipped; /* The squared gap to the nearest box that was left out. */
    union {
        bvh_entry stack[BVH_STACK];
        bvh_ref unordered[BVH_STACK + BVH_WIDTH];
    };
} bvh_cursor;

static inline void bvh_start(bvh_cursor *cursor, const bvh_node *nodes, bvh_ref root) {
    cursor->nodes = nodes;
    cursor->size = 1;
    cursor->least_skipped = INFINITY;
    cursor->stack[0] = (bvh_entry){root, 0};
}

/* A box that slides along a line. With no size, it is a ray. */
typedef struct {
    float enter_origin[3], leave_origin[3];
    float slowness[3];                      /* Minus 1 over the travel. */
    uint8_t enter_plane[3], leave_plane[3]; /* The offsets of those sides in a node, in floats. */
} bvh_beam;

ALWAYS_INLINE bvh_beam bvh_beam_of(const bounds *start, dvec3 travel) {
    bvh_beam beam;
#pragma GCC unroll 3
    for (uint32_t k = 0; k < 3; k++) {
        /* The leading side enters a box first. It is rounded outward, as in `aabb_around`. */
        const double centre = start->centre.raw[k];
        const double half = start->half.raw[k];
        const double lead = copysign(half + (fabs(centre) + half) * 1.2e-7 + 1e-9, travel.raw[k]);
        const uint32_t back = signbit(travel.raw[k]) != 0;
        beam.slowness[k] = -1 / (float)(travel.raw[k] + copysign(1e-30, travel.raw[k]));
        beam.enter_origin[k] = (float)(centre + lead);
        beam.leave_origin[k] = (float)(centre - lead);
        beam.enter_plane[k] = (uint8_t)(BVH_WIDTH * (k + 3 * back));
        beam.leave_plane[k] = (uint8_t)(BVH_WIDTH * (k + 3 - 3 * back));
    }
    return beam;
}

/* Within `limit` lengths of its travel. */
static inline bool bvh_beam_meets(const bvh_beam *beam, const aabb *box, float limit) {
    float enter = 0;
    float leave = limit;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const float sides[2] = {box->min.raw[k], box->max.raw[k]};
        const bool back = beam->enter_plane[k] > beam->leave_plane[k];
        const float in = (beam->enter_origin[k] - sides[back]) * beam->slowness[k];
        const float out = (beam->leave_origin[k] - sides[!back]) * beam->slowness[k];
        enter = in > enter ? in : enter;
        leave = out < leave ? out : leave;
    }
    return enter <= leave * BVH_ROUNDING;
}

/* The next leaf whose box is within `reach` of `box`. */
WIDE_DECLARE(bool, bvh_next_near,
             (bvh_cursor * cursor, const aabb *box, float reach, bvh_ref *leaf));
#define bvh_next_near(...) WIDE_CALL(bvh_next_near, __VA_ARGS__)

/* The next leaf whose box the beam meets within `limit` lengths of its travel. */
WIDE_DECLARE(bool, bvh_next_along,
             (bvh_cursor * cursor, const bvh_beam *beam, float limit, bvh_ref *leaf));
#define bvh_next_along(...) WIDE_CALL(bvh_next_along, __VA_ARGS__)

/* Up to `capacity` more leaves whose boxes overlap `box`, in no order. The capacity is 8 or more,
 * and 0 means that there are no more. */
WIDE_DECLARE(uint32_t, bvh_overlaps,
             (bvh_cursor * cursor, const aabb *box, bvh_ref *leaves, uint32_t capacity));
#define bvh_overlaps(...) WIDE_CALL(bvh_overlaps, __VA_ARGS__)

/* The same for the leaves within `reach`, with their squared gaps. With no order to keep it has no
 * branch to guess, so it beats `bvh_next_near` where the reach hardly shrinks. */
WIDE_DECLARE(uint32_t, bvh_all_near,
             (bvh_cursor * cursor, const aabb *box, float reach, bvh_ref *leaves, float *gaps2,
              uint32_t capacity));
#define bvh_all_near(...) WIDE_CALL(bvh_all_near, __VA_ARGS__)
