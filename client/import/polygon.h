/* Splits polygons into triangles by clipping ears. They may be concave or a little warped, and may
 * reach a hole along a doubled edge. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

/* `corners` holds `count` (3 or more) rows of `positions`. Writes count - 2 triangles of them, with
 * the polygon's winding. False if memory ran out. */
bool polygon_split(const double *positions, const uint32_t *corners, size_t count,
                   uint32_t *triangles, arena *scratch);
