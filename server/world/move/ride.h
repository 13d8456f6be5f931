/* What other bodies' movement does to a character: ground carries it, and walls shove it. Each
 * function returns how far the character gets, and leaves moving it to the caller. */
#pragma once
#include "world/move/stance.h"

/* Forgets the ground if it is gone, or if the character has been set down somewhere else. */
void ride_check_footing(const world *space, const body *rider, workspace *work);

/* Follows the ground from where it was when last stood on, and notes where it is now. */
dvec3 ride_along(const world *space, const body *rider, dvec3 up, workspace *work);

/* Keeps ahead of the large bodies that swept into it in this tick, while it was `carried`. */
dvec3 ride_ahead(const vicinity *around, dvec3 up, dvec3 carried);

void ride_note_footing(character *traits, const stance *now, dvec3 position);
