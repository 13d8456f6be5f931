/* Which of a mesh leaf's triangles a gliding sphere or capsule may touch, and how soon, all at once
 * and in floats. This never misses a triangle, but may pass one that the exact kernel turns down.
 */
#pragma once
#include "geometry/glide.h"
#include "shape/flock_mesh.h"

typedef struct {
    vec3s centre, arm; /* The core's ends are at the centre, plus and minus the arm. */
    vec3s travel;
    float reach; /* With room for the rounding of the rest. */
} leaf_glider;

/* `margin` is added to the radius. */
static inline leaf_glider leaf_glider_of(const glider *mover, double margin) {
    const dvec3 centre = dvec3_lerp(mover->ends[0], mover->ends[1], 0.5);
    const dvec3 arm = dvec3_sub(mover->ends[1], centre);
    const double size = mover->radius + margin + dvec3_largest(arm) + dvec3_largest(mover->travel);
    return (leaf_glider){
        dvec3_narrow(centre), dvec3_narrow(arm), dvec3_narrow(mover->travel),
        (float)(mover->radius + margin + 2e-6 * size + 1.2e-7 * dvec3_largest(centre))};
}

typedef struct {
    flock_visit at;
    uint32_t lanes;
    float times[BVH_WIDTH]; /* Lower bounds. */
} leaf_approach;

/* Lists the leaves where some triangle passed within the member's limit. `movers` are by member. */
WIDE_DECLARE(size_t, leaves_approached,
             (const mesh_flock *search, const flock_visits *leaves, const leaf_glider *movers,
              bool capsules, leaf_approach *approaches));
#define leaves_approached(...) WIDE_CALL(leaves_approached, __VA_ARGS__)
