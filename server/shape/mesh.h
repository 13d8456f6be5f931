/* Triangles in a hierarchy. They are stored in the order of its leaves, over welded vertices. */
#pragma once
#include "base/error.h"
#include "base/macros.h"
#include "shape/bvh.h"
#include "shape/spec.h"

/* A triangle without area. It collides with nothing, but a solid is not closed without it. */
typedef struct {
    uint32_t uploaded;
    vec3s corners[3];
} mesh_sliver;

typedef struct {
    bvh_node *nodes;
    struct node_slabs *slabs; /* By node. */
    vec3s *vertices;
    uint32_t (*corners)[3];
    uint32_t *uploaded;   /* Each triangle's number in what the client sent. */
    uint32_t *materials;  /* By element, or NULL. */
    uint32_t *islands;    /* One vertex of each connected set of triangles. */
    uint8_t *inner_edges; /* By triangle: bit k if another lies across the edge from corner k. */
    uint32_t vertex_count, triangle_count, island_count;
    uint32_t uploaded_count; /* With the triangles that had no area, and were left out. */
    uint32_t element_shift;  /* 1 for a heightfield, whose element is a cell of two triangles. */
    bool solid;
    bool oriented; /* For a solid: the triangles around each edge wind opposite ways. */
    bounds box;
    mesh_sliver *slivers; /* Of a solid: those that were left out, or NULL. */
} mesh;

/* `materials` are read by element. On failure, `built` is left for `mesh_free`. */
status mesh_build(const mesh_spec *spec, uint32_t element_shift, budget *account, arena *scratch,
                  mesh *built, error *err);
void mesh_free(mesh *triangles);
size_t mesh_bytes(const mesh *triangles);

/* The triangles in their uploaded order, in `memory`. False if that ran out. */
bool mesh_describe(const mesh *triangles, arena *memory, mesh_spec *spec);

static inline void mesh_corners(const mesh *triangles, uint32_t index, dvec3 corners[3]) {
    for (int k = 0; k < 3; k++) {
        corners[k] = dvec3_from_floats(triangles->vertices[triangles->corners[index][k]].raw);
    }
}

ALWAYS_INLINE void mesh_prefetch_corners(const mesh *triangles, bvh_ref leaf) {
    const uint32_t *corners = triangles->corners[bvh_leaf_first(leaf)];
    prefetch(corners, 128);
    prefetch(corners + 3 * BVH_WIDTH - 1, 1);
}

/* Neighbouring triangles share vertices and cache lines, so a sample fetches nearly all. */
ALWAYS_INLINE void mesh_prefetch_vertices(const mesh *triangles, bvh_ref leaf) {
    const uint32_t *corners = triangles->corners[bvh_leaf_first(leaf)];
#pragma GCC unroll 12
    for (int k = 0; k < 3 * BVH_WIDTH; k += 2) {
        prefetch(&triangles->vertices[corners[k]], 1);
    }
}

/* A leaf is two trips to memory away, which several leaves can make together. */
ALWAYS_INLINE void mesh_prefetch_leaves(const mesh *triangles, const bvh_ref *leaves,
                                        uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        mesh_prefetch_corners(triangles, leaves[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        mesh_prefetch_vertices(triangles, leaves[i]);
    }
}
