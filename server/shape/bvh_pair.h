/* Descends two hierarchies together, for the pairs of leaves that are near each other. */
#pragma once
#include "shape/bvh.h"

typedef struct {
    const bvh_node *nodes;
    /* Takes this hierarchy's coordinates to the other's. */
    mat3s map, map_sizes;
    vec3s shift;
    float least_stretch; /* From its coordinates to metres. */
} bvh_side;

typedef struct {
    bvh_ref ref;
    vec3s centre, half;
} bvh_branch;

typedef struct {
    bvh_branch sides[2];
    float bound;
} bvh_branch_pair;

typedef struct {
    bvh_side sides[2];
    int size;
    float least_skipped;
    bvh_branch_pair stack[2 * BVH_STACK];
} bvh_pair_cursor;

/* The next two leaves whose boxes are within `reach` metres, roughly nearest first. */
WIDE_DECLARE(bool, bvh_next_pair, (bvh_pair_cursor * cursor, float reach, bvh_branch_pair *leaves));
#define bvh_next_pair(...) WIDE_CALL(bvh_next_pair, __VA_ARGS__)
