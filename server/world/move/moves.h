/* Applies a tick's moves. Characters go one after another, so no number of workers changes a bit.
 */
#pragma once
#include "world/rejections.h"
#include "world/state.h"

/* What became of one row. */
typedef struct {
    uint32_t body;   /* NO_INDEX if it was rejected. */
    dvec3 transform; /* How far a transform swept it, before any of this. */
    dvec3 carried;
} move_row;

/* Makes the columns, and one `move_row` for each row in `scratch`. False if memory ran out. */
bool moves_reserve(const move_columns *columns, arena *scratch, arena *out, move_row **rows,
                   move_results *results);

void moves_apply(world *space, const move_columns *columns, move_row *rows, worker *self,
                 move_results *results, rejections *refused);
