/* The regions of contact are followed through the tick. Where one seems new, the step is halved:
 * a normal that only turned fast then catches up, and one that is new stays so. */
#include "shape/curved_impact.h"

/* A pair has left the surface once it is this much further off than it must be to end contact. */
#define AIRBORNE 1e-3

/* The travel, in metres, within which a touch is placed. */
#define SHORTEST_STEP 2e-6

enum { MAX_STRIDES = 64, MAX_LOOKS = 256 };

typedef struct {
    const shape *a, *b;
    const motion *move;
    double distance, hold, speed;
    workspace *work;
    known_touches known;
    contact_cache cache;
    int looks_left;
    timed_contact *first;
} follower;

static bool touches_anew(follower *self, double from, double until) {
    const pose then = motion_pose(self->move, until);
    contact deepest;
    contact_regions regions;
    shape_contact(self->a, self->b, &then, self->hold + AIRBORNE, &self->cache, self->work,
                  &deepest, &regions);
    const double reach = self->distance + ADVANCE_TOLERANCE;
    const contact *fresh = NULL;
    for (const contact *region = regions.items; region < regions.items + regions.count; region++) {
        if (fresh == NULL && region->near.distance <= reach &&
            known_plane_like(&self->known, region->near.normal) < 0) {
            fresh = region;
        }
    }
    if (fresh != NULL && (until - from) * self->speed > SHORTEST_STEP && self->looks_left-- > 0) {
        const double middle = (from + until) / 2;
        return touches_anew(self, from, middle) || touches_anew(self, middle, until);
    }
    /* One that turns up deep has only changed sides, as when b sinks through a sheet. */
    if (fresh != NULL && fresh->near.distance >= self->distance - IMPACT_OVERSHOOT) {
        *self->first = (timed_contact){until, *fresh};
        return true;
    }
    known_touches_update(&self->known, &regions, reach);
    return false;
}

bool curved_new_touch(const shape *a, const shape *b, const motion *move, double distance,
                      double hold, double from, const known_touches *known, workspace *work,
                      timed_contact *first) {
    const double speed = dvec3_norm(move->travel) + motion_swing(move, b->swing);
    follower self = {
        a, b, move, distance, hold, speed, work, *known, .looks_left = MAX_LOOKS, .first = first};
    /* No stride is so long that b could pass through a sheet unseen. */
    const dvec3 half = b->box.half;
    const double stride = real_min(real_min(half.x, half.y), half.z) + distance + 1e-4;
    const int count = 1 + (int)real_min((1 - from) * speed / stride, MAX_STRIDES - 1);
    for (int i = 0; i < count; i++) {
        if (touches_anew(&self, from + (1 - from) * i / count,
                         from + (1 - from) * (i + 1) / count)) {
            return true;
        }
    }
    return false;
}
