/* The regions of contact are followed through the tick. Where one seems new, the step is halved:
 * a normal that only turned fast then catches up, and one that is new stays so. */
#include "shape/curved_impact.h"

#include "shape/curved_query.h"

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
    uint64_t steps_before;
    timed_contact *first;
} follower;

static const contact_regions *look(follower *self, double time, contact_regions *regions) {
    const pose then = motion_pose(self->move, time);
    contact deepest;
    shape_contact(self->a, self->b, &then, self->hold + AIRBORNE, &self->cache, self->work,
                  &deepest, regions);
    return regions;
}

/* `regions` are those at `until`. */
static bool touches_anew(follower *self, double from, double until,
                         const contact_regions *regions) {
    const double reach = self->distance + ADVANCE_TOLERANCE;
    const double travel = (until - from) * self->speed;
    const bool is_last = travel <= SHORTEST_STEP || self->looks_left == 0 ||
                         curved_is_weary(self->work, self->steps_before);
    /* One that is deeper than the step explains has only changed sides, as in crossing a sheet. */
    const double deepest_new = self->distance - IMPACT_OVERSHOOT - (is_last ? 0 : travel);
    for (const contact *region = regions->items; region < regions->items + regions->count;
         region++) {
        if (region->near.distance > reach || region->near.distance < deepest_new ||
            known_plane_like(&self->known, region->near.normal) >= 0) {
            continue;
        }
        if (is_last) {
            *self->first = (timed_contact){until, *region};
            return true;
        }
        const double middle = (from + until) / 2;
        contact_regions between;
        self->looks_left--;
        return touches_anew(self, from, middle, look(self, middle, &between)) ||
               touches_anew(self, middle, until, regions);
    }
    known_touches_update(&self->known, regions, reach);
    return false;
}

bool curved_new_touch(const shape *a, const shape *b, const motion *move, double distance,
                      double hold, double from, const known_touches *known,
                      const contact_regions *at_end, workspace *work, timed_contact *first) {
    const double speed = dvec3_norm(move->travel) + motion_swing(move, b->swing);
    follower self = {a,
                     b,
                     move,
                     distance,
                     hold,
                     speed,
                     work,
                     *known,
                     .looks_left = MAX_LOOKS,
                     .steps_before = work->curved_steps,
                     .first = first};
    /* No stride is so long that b could pass through a sheet unseen. */
    const dvec3 half = b->box.half;
    const double stride = real_min(real_min(half.x, half.y), half.z) + distance + 1e-4;
    const int count = 1 + (int)real_min((1 - from) * speed / stride, MAX_STRIDES - 1);
    for (int i = 0; i < count && !curved_is_weary(work, self.steps_before); i++) {
        const double until = from + (1 - from) * (i + 1) / count;
        contact_regions regions;
        if (touches_anew(&self, from + (1 - from) * i / count, until,
                         i + 1 == count && at_end != NULL ? at_end
                                                          : look(&self, until, &regions))) {
            return true;
        }
    }
    return false;
}
