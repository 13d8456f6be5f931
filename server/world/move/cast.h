/* How far a character can go in a straight line. */
#pragma once
#include "world/move/touch.h"

/* The fraction of `way` after which it is a skin from something; 1 if it gets there. `resting` is
 * what it touches at `from`. */
double vicinity_cast(vicinity *around, dvec3 from, dvec3 way, const touches *resting);
