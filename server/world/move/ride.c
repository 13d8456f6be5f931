#include "world/move/ride.h"

#include "shape/sweep.h"
#include "world/move/stride.h"

/* A body that is smaller than this share of a character, like a bullet, does not sweep it along. */
#define LEAST_SHOVER 0.5

/* Ground that jumps further than this times a rider's size, as a player who respawns does, leaves
 * the rider behind. */
#define LONGEST_JUMP 2

void ride_check_footing(const world *space, const body *rider, workspace *work) {
    character *traits = character_of(space, rider);
    footing *stood = &traits->stood;
    const body *ground = ride_ground(space, stood);
    bool stands = ground != NULL && !ground->sensor && bodies_pass_filters(rider, ground);
    if (!dvec3_equal(rider->at.position, stood->position)) {
        traits->has_been_clear &=
            dvec3_distance(rider->at.position, stood->position) <= rider->shape->size;
        const pose relative = placement_relative(&stood->ground, &rider->at);
        stands = stands && shape_within(ground->shape, rider->shape, &relative,
                                        2 * character_reach(traits) + body_skin(space, ground),
                                        &(contact_cache){0}, work);
    }
    stood->id = stands ? stood->id : 0;
}

static bool has_moved(const vicinity *around, const body *other) {
    return body_swept(around->space, other) ||
           (other->motion != MOTION_STATIC && body_jumped(around->space, other));
}

/* What has moved is at the end of its way already, while the rider is still at the start. */
static bool goes_along(const vicinity *around, const body *other) {
    const uint64_t ground = around->traits->stood.id;
    if (!other->is_character || other->id == ground) {
        return other->id == ground || has_moved(around, other);
    }
    const uint64_t its_ground = character_of(around->space, other)->stood.id;
    return its_ground == ground || its_ground == around->self->id;
}

static bool gives_way(const vicinity *around, const body *other) {
    return other->is_character || body_swept(around->space, other);
}

static dvec3 drift(vicinity *around, dvec3 up, dvec3 displacement) {
    stride s;
    stride_open(&s, around, up, displacement);
    stride_drift(&s, displacement);
    return s.now.at;
}

/* How far a point that is fixed to a body moves, given from the body's first position. */
static dvec3 shift_with(const placement *from, const placement *to, dvec3 arm) {
    const dquat turn = dquat_mul(to->rotation, dquat_inverse(from->rotation));
    return dvec3_add(dvec3_sub(to->position, from->position),
                     dvec3_sub(dquat_rotate(turn, arm), arm));
}

dvec3 ride_along(const world *space, const body *rider, dvec3 up, workspace *work) {
    footing *stood = &character_of(space, rider)->stood;
    const body *ground = ride_ground(space, stood);
    vicinity around;
    vicinity_open(&around, space, rider, work);
    around.ignores = goes_along;
    /* It stays upright, so it is held by the bottom of its core, which keeps a round foot's gap. */
    const outline *mover = &around.mover;
    const double bottom =
        outline_bottom(mover, up) + (mover->piece == NULL ? 0 : mover->piece->radius);
    const dvec3 foot = dvec3_step(mover->box.centre, up, bottom - dvec3_dot(up, mover->box.centre));
    const dvec3 arm = dvec3_add(dvec3_sub(rider->at.position, stood->ground.position), foot);
    const dvec3 shift = shift_with(&stood->ground, &ground->at, arm);
    stood->ground = ground->at;
    if ((!body_swept(space, ground) || body_jumped(space, ground)) &&
        dvec3_norm(shift) > LONGEST_JUMP * rider->shape->size) {
        stood->id = 0;
        return dvec3_splat(0);
    }
    return drift(&around, up, shift);
}

/* Along the normal at which they meet, as far as the body goes on from there. */
static bool shove_of(const vicinity *around, const body *shover, dvec3 carried, halfspace *ahead) {
    const body *self = around->self;
    const path own = {
        {dvec3_sub(self->at.position, carried), self->at.rotation}, carried, dvec3_splat(0)};
    const path route = body_path(around->space, shover);
    const motion move = motion_between(&route, &own);
    const double skin = around->traits->skin;
    timed_contact hit;
    if (!shape_first_touch(shover->shape, self->shape, &move, skin / 2, &(contact_cache){0},
                           around->work, &hit)) {
        return false;
    }
    const placement then = path_at(&route, hit.time);
    const dvec3 arm = dquat_rotate(then.rotation, hit.touch.near.point);
    const dvec3 onward = dvec3_step(shift_with(&then, &shover->at, arm), carried, hit.time - 1);
    ahead->normal = dquat_rotate(then.rotation, hit.touch.near.normal);
    ahead->level = dvec3_dot(ahead->normal, onward);
    return ahead->level > 0;
}

dvec3 ride_ahead(const vicinity *around, dvec3 up, dvec3 carried) {
    halfspace shoves[MAX_TOUCHES];
    int count = 0;
    double most = 0;
    for (size_t i = 0; i < around->neighbours.count && count < MAX_TOUCHES; i++) {
        const body *other = around->neighbours.items[i].of;
        if (!other->is_character && body_swept(around->space, other) &&
            other->id != around->traits->stood.id &&
            other->shape->size >= LEAST_SHOVER * around->self->shape->size &&
            shove_of(around, other, carried, &shoves[count])) {
            most = real_max(most, shoves[count++].level);
        }
    }
    /* Between bodies that close on it from both sides, no shove helps. */
    dvec3 shove;
    if (count == 0 || !halfspaces_nearest(shoves, count, dvec3_splat(0), SKIN_TOLERANCE, &shove) ||
        dvec3_norm(shove) > 4 * most) {
        return dvec3_splat(0);
    }
    vicinity fixed;
    vicinity_open(&fixed, around->space, around->self, around->work);
    fixed.ignores = gives_way;
    return drift(&fixed, up, shove);
}

void ride_note_footing(const world *space, const body *rider, const stance *now) {
    character *traits = character_of(space, rider);
    traits->stood.id = 0;
    traits->stood.position = rider->at.position;
    if (now->kind != BEARING_NONE) {
        const body *ground = now->resting.items[now->footing].owner;
        traits->stood.id = ground->id;
        traits->stood.added_in = ground->added_in;
        traits->stood.index = (uint32_t)(ground - space->bodies.items);
        traits->stood.ground = ground->at;
    }
}
