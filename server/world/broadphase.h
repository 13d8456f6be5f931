/* Finds the pairs of bodies that are near each other. Each body has a box with room to move in, and
 * only one that has left its box searches the hierarchies, so the work follows what moved. */
#pragma once
#include "world/state.h"

static inline double contact_room(const world *space, const body *of) {
    return begin_distance(space) / 2 + THRESHOLD_SLACK + (of->is_character ? of->leeway : 0);
}

ALWAYS_INLINE bool fat_holds(const aabb *fat, bounds box, double room) {
    const dvec3 half = dvec3_add(box.half, dvec3_splat(room));
    const dvec3 low = dvec3_sub(box.centre, half);
    const dvec3 high = dvec3_add(box.centre, half);
    return (fat->min.x <= low.x) & (fat->min.y <= low.y) & (fat->min.z <= low.z) &
           (high.x <= fat->max.x) & (high.y <= fat->max.y) & (high.z <= fat->max.z);
}

/* Whether its box holds it where it stands, however it is turned. */
ALWAYS_INLINE bool broadphase_holds_ball(const world *space, const body *of) {
    return of->fat_fits & fat_holds(&of->fat, (bounds){of->at.position, dvec3_splat(of->extent)},
                                    contact_room(space, of));
}

/* Gives a body a new box, around `route` and with room for more ticks of the same `travel` and
 * `turn`. This and `broadphase_refit` touch only the body, so workers may call them. */
void broadphase_fit(const world *space, body *of, const path *route, dvec3 travel, double turn);

/* Does that only if the box no longer holds the route, and says whether it did. */
bool broadphase_refit(const world *space, body *of, const path *route, dvec3 travel, double turn);

/* Puts a body's new box into its hierarchy. */
void broadphase_enter(world *space, uint32_t index);

/* The same for several. If they are many, the hierarchy is made anew. */
void broadphase_enter_all(world *space, const uint32_t *indices, size_t count, arena *scratch);

/* Adds the pairs that the new boxes make. After an error it has added none, and will try again. */
status broadphase_find_pairs(world *space, worker *self, error *err);
