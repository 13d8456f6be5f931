/* Flocks whose members search meshes. */
#pragma once
#include "shape/flock.h"
#include "shape/mesh.h"

typedef struct mesh_flock {
    /* Tests each member's leaf, and may shorten or stop its search. Embed the struct in whatever
     * this needs. */
    void (*visit)(struct mesh_flock *search, const flock_visits *leaves);
    const mesh *meshes[FLOCK_SIZE];
    flock group;
} mesh_flock;

static inline void mesh_flock_launch(mesh_flock *search, uint32_t index, const mesh *triangles,
                                     float limit) {
    search->meshes[index] = triangles;
    flock_launch(&search->group, index, triangles->nodes, 0, limit);
}

/* Returns when every member has finished. */
void mesh_flock_run(mesh_flock *search);
