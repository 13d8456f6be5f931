/* New touches where a shape is curved. */
#pragma once
#include "shape/impact.h"

/* As `shape_new_touch`. A touch that slides along a curve keeps being the same one, however far its
 * normal turns. */
bool curved_new_touch(const shape *a, const shape *b, const motion *move, double distance,
                      double hold, double from, const known_touches *known,
                      const contact_regions *at_end, workspace *work, timed_contact *first);
