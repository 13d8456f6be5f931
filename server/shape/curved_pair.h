/* What the searches of a curved part against another share. Each part is a tree of nodes, which is
 * grown as far as a search goes: through the stored boxes and on into ever smaller cells. */
#pragma once
#include "shape/curved.h"
#include "shape/search.h"
#include "surface/encounter.h"

typedef enum {
    NODE_GROUP,  /* Of a hierarchy: several pieces or triangles. */
    NODE_PIECE,  /* The stored box over all the cells of one piece. */
    NODE_BRANCH, /* One over some of them. */
    /* The rest are small enough to start Newton's method from. */
    NODE_LEAF,
    NODE_CELL,
    NODE_FLAT, /* A triangle, or a convex part's core. */
} node_kind;

/* In its part's frame. */
typedef struct curved_node {
    node_kind kind;
    uint32_t index; /* Of a hierarchy's node, a stored box or a triangle. */
    bool has_box;
    int child_count; /* Below 0 until the children are made. */
    struct curved_node *children;
    const convex *hull;       /* NULL if the box is as tight. */
    const surface_cell *cell; /* Of a leaf or a cell. */
    double size, thickness, spread;
    dvec3 centre, half, axes[3];
    /* For the search in hand: the plane that this node was last held against, how far it may
     * reach past that, and whether a closer look has been taken. */
    uint32_t plane;
    bool is_judged;
    double rise;
} curved_node;

typedef struct {
    const part *of;
    const pose *map; /* To the part's frame, or NULL. */
    pose own_map;
    convex core;
    curved_node root;
} curved_side;

/* `map`, unless it is NULL, is applied to the frame of a part that is not convex. */
void curved_side_start(curved_side *side, const part *of, const pose *map);

/* Searches are limited in steps, each a pair of nodes or this much of an encounter's effort. */
enum { EFFORT_PER_STEP = 4 };

/* a is curved. It points into itself, and its nodes live in the workspace's scratch. */
typedef struct {
    curved_side sides[2];
    pose b_in_a;
    workspace *work;
    double finest; /* No cell is halved once it is this thin. */
    int kept_nodes;
    uint32_t planes, steps;
} curved_pair;

void curved_pair_start(curved_pair *pair, const part_pair *parts, workspace *work);

static inline bool node_is_small(const curved_node *node) {
    return node->kind >= NODE_LEAF;
}

/* Which of two nodes to divide next: 0 or 1, or -1 if they are too thin for that to help. */
int curved_pair_choose(curved_node *const nodes[2], double finest);

/* Past a limit, children last only until they are handed back with this. */
typedef struct {
    bool passing;
    arena_mark mark;
} node_loan;

/* Gives a node its children, up to BVH_WIDTH. `view` is as for `bezier_hull`, in a's frame. */
node_loan curved_pair_divide(curved_pair *pair, int side, curved_node *node, dvec3 view);
void curved_pair_return(curved_pair *pair, curved_node *node, const node_loan *loan);

/* A gap between two nodes along a unit axis from a to b, in a's frame. */
typedef struct {
    double gap;
    dvec3 axis;
} node_gap;

/* A lower bound on their distance. `hint` is a unit axis to start from, and it may stop once it is
 * over `enough`. */
node_gap curved_pair_gap(curved_pair *pair, curved_node *const nodes[2], dvec3 hint, double enough);

/* How far a node reaches along a unit direction in its part's frame. */
ALWAYS_INLINE double node_reach(const curved_node *node, dvec3 direction) {
    if (node->hull != NULL) {
        return convex_reach(node->hull, direction);
    }
    return dvec3_dot(direction, node->centre) +
           node->half.x * fabs(dvec3_dot(direction, node->axes[0])) +
           node->half.y * fabs(dvec3_dot(direction, node->axes[1])) +
           node->half.z * fabs(dvec3_dot(direction, node->axes[2]));
}

/* The node's hull, or else its box as one. */
convex node_hull(const curved_node *node, dvec3 corners[8]);

/* Sets the spots to start from in two small nodes. False if no surface was found there. */
bool curved_pair_spots(const curved_pair *pair, curved_node *const nodes[2], encounter *start);

/* The same, but where their hulls are closest, which in a long cell is far from its middle. */
bool curved_pair_closest_spots(const curved_pair *pair, curved_node *const nodes[2],
                               encounter *start);

/* A curved side in a's frame. `map` is room for b's. */
placed_surface curved_pair_placed(const curved_pair *pair, int side, pose *map);

/* Goes from the spots to where those pieces are locally closest, without b's radius, or only until
 * they are within `enough`. */
void curved_pair_approach(const curved_pair *pair, double enough, encounter *found);

static inline void curved_pair_solve(const curved_pair *pair, encounter *found) {
    curved_pair_approach(pair, 0, found);
}

/* Goes on from there across the seams of either part, to where the whole parts are. */
void curved_pair_follow(const curved_pair *pair, encounter *found);

contact curved_pair_contact(const curved_pair *pair, const encounter *found);

/* Puts up to BVH_WIDTH numbers in the order of their keys. */
static inline void order_by(const double *keys, int count, int order[BVH_WIDTH]) {
    for (int i = 0; i < count; i++) {
        int place = i;
        for (; place > 0 && keys[order[place - 1]] > keys[i]; place--) {
            order[place] = order[place - 1];
        }
        order[place] = i;
    }
}
