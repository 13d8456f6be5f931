/* What other bodies' movement does to a character: ground carries it, and walls shove it. Each
 * function returns how far the character gets, and leaves moving it to the caller. */
#pragma once
#include "world/move/stance.h"

/* NULL if there was none, or it has been removed. */
static inline const body *ride_ground(const world *space, const footing *stood) {
    const body *ground = &space->bodies.items[stood->index];
    return stood->id != 0 && ground->id == stood->id && ground->added_in == stood->added_in ? ground
                                                                                            : NULL;
}

/* Whether the ground has moved since the rider last followed it. */
static inline bool ride_is_due(const world *space, const body *rider) {
    const footing *stood = &character_of(space, rider)->stood;
    const body *ground = ride_ground(space, stood);
    return ground != NULL && !(dvec3_equal(ground->at.position, stood->ground.position) &&
                               dvec3_equal(ground->at.rotation.v, stood->ground.rotation.v));
}

/* Forgets the ground if it is gone, or if the character has been set down somewhere else. */
void ride_check_footing(const world *space, const body *rider, workspace *work);

/* If that is due: follows the ground from where it was, and notes where it is now. */
dvec3 ride_along(const world *space, const body *rider, dvec3 up, workspace *work);

/* Keeps ahead of the large bodies that swept into it in this tick, while it was `carried`. */
dvec3 ride_ahead(const vicinity *around, dvec3 up, dvec3 carried);

void ride_note_footing(const world *space, const body *rider, const stance *now);
