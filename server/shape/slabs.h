/* A box fits a smooth surface only to within its own size, so the finer two meshes are, the more
 * pairs of their boxes seem to be the nearest. Cut down to the space between two parallel planes,
 * it fits to within the surface's sag, and the pairs in doubt stay few. */
#pragma once
#include "shape/mesh.h"

enum { SLAB_STEPS = 127 };

/* For each child of a node. The planes are measured from the centre of the child's box, and
 * SLAB_STEPS would put one through a corner. */
typedef struct node_slabs {
    int8_t normal[3][BVH_WIDTH]; /* About SLAB_STEPS long. */
    int8_t low[BVH_WIDTH], high[BVH_WIDTH];
} node_slabs;

/* One for each node. Reads only the nodes, corners and vertices. Free them with `budget_free`; NULL
 * if memory ran out. */
WIDE_DECLARE(node_slabs *, slabs_build, (const mesh *triangles, budget *account));
#define slabs_build(...) WIDE_CALL(slabs_build, __VA_ARGS__)
