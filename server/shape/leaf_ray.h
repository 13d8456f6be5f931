/* Which of a mesh leaf's triangles a ray's line crosses, all at once and in floats. This never
 * misses a triangle, but may pass one that the exact kernel then turns down. */
#pragma once
#include "geometry/ray.h"
#include "shape/flock_mesh.h"

typedef struct {
    vec3s origin, direction; /* The direction has no component above 1. */
    float rounding;          /* Of the origin. */
} leaf_ray;

static inline leaf_ray leaf_ray_of(const ray *line) {
    return (leaf_ray){
        dvec3_narrow(line->origin),
        dvec3_narrow(dvec3_scale(line->direction, 1 / dvec3_largest(line->direction))),
        (float)(dvec3_largest(line->origin) * 4e-7)};
}

/* A bit for each triangle that passed. */
WIDE_DECLARE(uint32_t, leaf_crossed, (const mesh *triangles, bvh_ref leaf, const leaf_ray *line));
#define leaf_crossed(...) WIDE_CALL(leaf_crossed, __VA_ARGS__)

typedef struct {
    flock_visit at;
    uint32_t lanes;
} leaf_crossing;

/* The same for a flock, with `meshes` and `lines` by member. Lists the leaves where any passed. */
WIDE_DECLARE(size_t, leaves_crossed,
             (const mesh *const *meshes, const flock_visits *leaves, const leaf_ray *lines,
              leaf_crossing *crossings));
#define leaves_crossed(...) WIDE_CALL(leaves_crossed, __VA_ARGS__)
