/* Descends two meshes together, for the pairs of triangles that are near each other. The bounds on
 * the way are worked out in floats, and every one is a gap along some axis: a poor choice of axis
 * costs time, but never a triangle. */
#pragma once
#include "shape/search.h"

/* Covers what a bound can lose to rounding, as a share of the sizes that went into it. */
#define PAIR_ROUNDING 3e-6

typedef struct {
    const mesh *triangles;
    /* Takes this mesh's stored coordinates to the other's. */
    mat3s map, map_sizes;
    vec3s shift;
    /* Takes them to metres, in the frame of the first mesh's part. */
    pose exact;
    mat3s to_metres;
    float least_stretch, most_stretch;
    bool stretched;
} mesh_side;

enum { SUMMIT_BITS = 8 };

/* How far the branches of one mesh rise along an axis, remembered as they are asked for. */
typedef struct {
    vec3s axis; /* In stored coordinates. */
    struct {
        bvh_ref ref;
        float height;
    } known[1 << SUMMIT_BITS];
} summits;

/* The direction between the nearest two triangles so far. Where the meshes bulge toward each other,
 * all the triangles around those two are at least as far apart along it. */
typedef struct {
    uint32_t triangles[2];
    float triangles_gap; /* Infinite until there are two. */
    bool stale;          /* What follows was worked out for other triangles, or not yet. */
    dvec3 normal;
    float origins_gap; /* Along the normal, between the two meshes' origins. */
    summits sides[2];
} divide;

typedef struct {
    const part_pair *parts;
    piece_search *search;
    mesh_side sides[2];
    float slop; /* By how many metres a bound between two nodes may be too great. */
    divide between;
} mesh_pair;

/* A leaf with its box. */
typedef struct {
    bvh_ref ref;
    vec3s centre, half;
} boxed_leaf;

/* Both visit roughly nearest first, and return false if a visit did. */

WIDE_DECLARE(bool, bvh_pair_search, (mesh_pair * pair));
#define bvh_pair_search(...) WIDE_CALL(bvh_pair_search, __VA_ARGS__)

WIDE_DECLARE(bool, bvh_pair_search_leaves, (mesh_pair * pair, const boxed_leaf leaves[2]));
#define bvh_pair_search_leaves(...) WIDE_CALL(bvh_pair_search_leaves, __VA_ARGS__)

/* The gap across the divide between a branch of each mesh. The divide must have its triangles. */
WIDE_DECLARE(float, bvh_pair_divided, (mesh_pair * pair, const bvh_ref refs[2]));
#define bvh_pair_divided(...) WIDE_CALL(bvh_pair_divided, __VA_ARGS__)
