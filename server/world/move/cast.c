#include "world/move/cast.h"

#include "shape/sweep.h"

/* A long way is gathered in stretches, which grow and shrink to hold about this many obstacles. */
enum { FEW_OBSTACLES = 64, MANY_OBSTACLES = 1024 };

/* In metres, for a character that is smaller. */
#define LEAST_STRETCH 0.5

/* One straight move, and the surfaces that it starts on and does not go into. */
typedef struct {
    dvec3 from, way;
    const touches *resting;
    uint32_t followed; /* A bit for each of those. */
} course;

/* What lies behind a surface that the character slides on cannot stop it. */
static bool is_shielded(const vicinity *around, const course *on, const obstacle *candidate) {
    for (uint32_t rest = on->followed; rest != 0; rest &= rest - 1) {
        const touch *shield = &on->resting->items[__builtin_ctz(rest)];
        if ((shield->piece == candidate->piece && shield->of == candidate->of &&
             shield->owner == around->neighbours.items[candidate->neighbour].of) ||
            obstacle_is_behind(candidate, &shield->side, SKIN_TOLERANCE / 2)) {
            return true;
        }
    }
    return false;
}

/* A whole body may curve up from where the character rests on it, so a slide would stop at once.
 * It may use up half its gap instead, and is then lifted back to its skin. */
static double cast_at_whole_body(const vicinity *around, const course *on, const neighbour *target,
                                 double until) {
    const double skin = around->traits->skin;
    double gap = skin;
    for (int i = 0; i < on->resting->count; i++) {
        if (on->resting->items[i].owner == target->of) {
            gap = real_min(gap, real_min(on->resting->items[i].near.distance, skin) / 2);
        }
    }
    const pose start = vicinity_pose_in(around, target->of, on->from);
    const motion move =
        motion_straight(&start, dquat_rotate(dquat_inverse(target->of->at.rotation), on->way));
    const shape *form = around->mover.form;
    timed_contact hit;
    const bool stopped =
        gap > SWEEP_TOUCHING / 2
            ? shape_first_touch(target->of->shape, form, &move, gap + target->padding,
                                &(contact_cache){0}, around->work, &hit)
            : shape_cast(target->of->shape, form, &move, until, around->work, &hit);
    return stopped ? real_min(hit.time, until) : until;
}

static double cast_in_covered(vicinity *around, const course *on) {
    const double skin = around->traits->skin;
    double until = 1;
    dvec3 to = dvec3_add(on->from, on->way);
    for (size_t i = 0; i < around->obstacles.count; i++) {
        obstacle *next = &around->obstacles.items[i];
        if (!obstacle_is_passed(next, on->from, to, skin - SKIN_TOLERANCE / 2) &&
            !is_shielded(around, on, next)) {
            until =
                obstacle_cast(next, &around->mover, on->from, on->way, skin, until, around->work);
            to = dvec3_step(on->from, on->way, until);
        }
    }
    for (size_t i = 0; i < around->neighbours.count; i++) {
        if (around->neighbours.items[i].is_whole) {
            until = cast_at_whole_body(around, on, &around->neighbours.items[i], until);
        }
    }
    return until;
}

static double cast_in_stretches(vicinity *around, const course *whole, double shortest) {
    const double margin = around->traits->skin + 2 * SKIN_TOLERANCE;
    course on = *whole;
    double stretch = shortest;
    for (double done = 0; done < 1 && !around->work->out_of_memory;) {
        const double span = real_min(stretch, 1 - done);
        on.from = dvec3_step(whole->from, whole->way, done);
        on.way = dvec3_scale(whole->way, span);
        const bounds box = vicinity_box(around, on.from, dvec3_add(on.from, on.way), margin);
        if (!vicinity_gather(around, &box, on.from, span > shortest ? MANY_OBSTACLES : SIZE_MAX)) {
            stretch = real_max(span / 4, shortest);
            continue;
        }
        const double fraction = cast_in_covered(around, &on);
        if (fraction < 1) {
            return done + span * fraction;
        }
        done = stretch >= 1 - done ? 1 : done + span;
        stretch *= around->obstacles.count < FEW_OBSTACLES ? 2 : 1;
    }
    return 1;
}

double vicinity_cast(vicinity *around, dvec3 from, dvec3 way, const touches *resting) {
    course on = {from, way, resting, 0};
    for (int i = 0; i < resting->count; i++) {
        on.followed |=
            (uint32_t)(dvec3_dot(resting->items[i].near.normal, way) >= -SKIN_TOLERANCE / 2) << i;
    }
    const bounds box = vicinity_box(around, from, dvec3_add(from, way), around->traits->skin);
    if (!vicinity_covers(around, &box)) {
        const double stretch = real_max(2 * around->mover.form->size, LEAST_STRETCH);
        const double length = dvec3_norm(way);
        if (length > stretch) {
            return cast_in_stretches(around, &on, stretch / length);
        }
        vicinity_cover(around, box, from);
    }
    return cast_in_covered(around, &on);
}
