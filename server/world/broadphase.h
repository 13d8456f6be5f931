/* Finds the pairs of bodies that are near each other. Each body has a box with room to move in, and
 * only one that has left its box searches the hierarchies, so the work follows what moved. */
#pragma once
#include "world/state.h"

/* Gives a body a new box, around `route` and with room for more ticks of the same `travel` and
 * `turn`. This and `broadphase_refit` touch only the body, so workers may call them. */
void broadphase_fit(const world *space, body *of, const path *route, dvec3 travel, double turn);

/* Does that only if the box no longer holds the route, and says whether it did. */
bool broadphase_refit(const world *space, body *of, const path *route, dvec3 travel, double turn);

/* Puts a body's new box into its hierarchy. */
void broadphase_enter(world *space, uint32_t index);

/* Adds the pairs that the new boxes make. After an error it has added none, and will try again. */
status broadphase_find_pairs(world *space, worker *self, error *err);
