#include "shape/flock_mesh.h"

/* A leaf is two trips to memory away. Its corners come while the leaves before it are tested, and
 * its vertices while the members at nodes take their step. */
void mesh_flock_run(mesh_flock *search) {
    flock_visits lists[2];
    flock_visits *ready = &lists[0];
    flock_visits *coming = &lists[1];
    ready->count = 0;
    while (flock_is_searching(&search->group) || ready->count > 0) {
        flock_step(&search->group);
        flock_take_leaves(&search->group, coming);
        for (size_t i = 0; i < coming->count; i++) {
            mesh_prefetch_corners(search->meshes[coming->items[i].member], coming->items[i].leaf);
        }
        if (ready->count > 0) {
            search->visit(search, ready);
            flock_resume(&search->group, ready);
        }
        for (size_t i = 0; i < coming->count; i++) {
            mesh_prefetch_vertices(search->meshes[coming->items[i].member], coming->items[i].leaf);
        }
        SWAP(ready, coming);
    }
}
