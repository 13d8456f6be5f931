/* Gets a character out of what it overlaps, and back to its skin. */
#pragma once
#include "world/move/touch.h"

/* An overlap that is no deeper than this is not worth a search for a way out. */
#define SLIGHT_OVERLAP 2e-4

static inline bool touches_are_tight(const vicinity *around, const touches *resting) {
    return resting->tightest < around->traits->skin - SKIN_TOLERANCE;
}

/* Pushes it the least that gives it its skin or, where there is no room for that, the widest gap.
 * It is never pushed into anything that it was clear of. `resting` is what it touches, before and
 * after. */
void extricate_gently(vicinity *around, dvec3 *at, touches *resting);

/* For what is still caught after that: looks around for the nearest place that is clear. */
void extricate_by_search(vicinity *around, dvec3 up, dvec3 *at, touches *resting);
