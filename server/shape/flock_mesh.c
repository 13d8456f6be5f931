#include "shape/flock_mesh.h"

/* Left as a function, the compiler finds that this has no effect and drops the call. */
ALWAYS_INLINE void fetch_vertices(const mesh *triangles, bvh_ref leaf) {
    const uint32_t *corners = triangles->corners[bvh_leaf_first(leaf)];
#pragma GCC unroll 24
    for (int i = 0; i < 3 * BVH_WIDTH; i++) {
        __builtin_prefetch(&triangles->vertices[corners[i]]);
    }
}

/* The members at nodes take their step while the leaves' vertices are on their way. */
void mesh_flock_run(mesh_flock *search) {
    while (flock_is_searching(&search->group)) {
        flock_queue leaves;
        flock_take_leaves(&search->group, &leaves);
        for (size_t i = 0; i < leaves.count; i++) {
            fetch_vertices(search->meshes[leaves.items[i].member], leaves.items[i].ref);
        }
        flock_step(&search->group);
        if (leaves.count > 0) {
            search->visit(search, &leaves);
            flock_resume(&search->group, &leaves);
        }
    }
}
