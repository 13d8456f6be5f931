/* New touches between shapes that are in contact already: a ball on a floor meets the wall. */
#pragma once
#include "shape/sweep.h"

/* A first touch is never further past its target than this. */
#define IMPACT_OVERSHOOT 1e-4

enum { KNOWN_PLANES = 4 };

/* The surfaces of `a` that b is touching, as planes in a's frame. */
typedef struct {
    struct {
        vec3s normal;
        float level;
    } planes[KNOWN_PLANES];
    int count;
} known_touches;

/* The known plane that faces the same way as `normal`, or -1. */
int known_plane_like(const known_touches *known, dvec3 normal);

/* Replaces `known` with the regions within `reach`, and with those further out that it had. */
void known_touches_update(known_touches *known, const contact_regions *regions, double reach);

/* The first touch after `from`, at `distance`, in a place that is new. A place is old if it faces
 * the same way as a known one, unless the shapes were more than `hold` apart on the way there.
 * `a` must host b. `at_end` may be NULL; it is where they touch at time 1. */
bool shape_new_touch(const shape *a, const shape *b, const motion *move, double distance,
                     double hold, double from, const known_touches *known,
                     const contact_regions *at_end, workspace *work, timed_contact *first);
