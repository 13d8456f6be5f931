#include <inttypes.h>

#include "base/macros.h"
#include "shape/check.h"
#include "world/bodies.h"
#include "world/broadphase.h"
#include "world/pairs.h"

enum { ROWS_PER_CHUNK = 512, PREFETCH_ROWS = 6 };

/* In radians. A sweep's cost grows with its turn. */
#define MAX_SPIN (64 * PI)

#define MAX_ODOMETER 1e6

typedef struct {
    world *space;
    const transform_columns *columns;
    transform_row *rows;
} transform_job;

/* Between 1/2 and 1/pi times the angle between two rotations, and 0 for equal ones. */
static double quaternion_distance(dquat a, dquat b) {
    const double sign = copysign(1, dquat_dot(a, b));
    const dquat apart = {dvec3_step(a.v, b.v, -sign), a.w - sign * b.w};
    return sqrt(dquat_dot(apart, apart));
}

static status check_spin(const float *values, const body *moving, dquat rotation, dvec3 *spin,
                         error *err) {
    *spin = dvec3_from_floats(values);
    if (!(dvec3_norm(*spin) <= MAX_SPIN)) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "spins is (%g, %g, %g), but must be finite and no longer than %g", spin->x,
                         spin->y, spin->z, MAX_SPIN);
    }
    if (dvec3_norm2(*spin) == 0) {
        return STATUS_OK;
    }
    const dvec3 miss =
        dquat_spin_between(dquat_mul(dquat_from_spin(*spin), moving->at.rotation), rotation);
    if (dvec3_norm(miss) > SPIN_MISMATCH) {
        return error_set(
            err, STATUS_INVALID_ARGUMENT,
            "spins is (%g, %g, %g), which ends %g from the rotation, but must end within %g",
            spin->x, spin->y, spin->z, dvec3_norm(miss), SPIN_MISMATCH);
    }
    return STATUS_OK;
}

ALWAYS_INLINE status check_row(const transform_columns *columns, size_t row, const body *moving,
                               placement *to, dvec3 *spin, error *err) {
    to->rotation = moving->at.rotation;
    *spin = dvec3_splat(0);
    if (check_position("positions", &columns->positions[3 * row], &to->position, err) !=
            STATUS_OK ||
        (columns->rotations != NULL && check_rotation("rotations", &columns->rotations[4 * row],
                                                      &to->rotation, err) != STATUS_OK)) {
        return STATUS_INVALID_ARGUMENT;
    }
    return columns->spins == NULL
               ? STATUS_OK
               : check_spin(&columns->spins[3 * row], moving, to->rotation, spin, err);
}

/* This and `sweep_body` return whether it has left its box. */
ALWAYS_INLINE bool set_body_down(world *space, uint32_t index, const placement *to, bool jumps) {
    body *moving = &space->bodies.items[index];
    const dvec3 travel = dvec3_sub(to->position, moving->at.position);
    const double turn = 2 * quaternion_distance(moving->at.rotation, to->rotation);
    moving->jumped = true;
    moving->swept = false;
    moving->moved_in = space->step;
    moving->at = *to;
    space->odometers.items[index] += dvec3_norm(travel) + turn * moving->shape->swing;
    return !broadphase_holds_ball(space, moving) &&
           broadphase_refit(space, moving, &(path){.start = moving->at},
                            jumps ? dvec3_splat(0) : travel, jumps ? 0 : turn);
}

ALWAYS_INLINE bool sweep_body(world *space, uint32_t index, const placement *to, dvec3 spin) {
    body *moving = &space->bodies.items[index];
    const double swing = moving->shape->swing;
    const bool spun = dvec3_norm2(spin) > 0;
    path *route = body_route(space, moving);
    route->start = moving->at;
    route->travel = dvec3_sub(to->position, moving->at.position);
    route->spin = swing == 0 ? dvec3_splat(0) /* A ball's turn changes nothing. */
                  : spun     ? spin
                             : dquat_spin_between(moving->at.rotation, to->rotation);
    const double turn = dvec3_norm(route->spin) + (spun ? SPIN_MISMATCH : 0);
    const double length = dvec3_norm(route->travel);
    moving->jumped = body_jumped(space, moving);
    moving->swept = turn + length > 0;
    moving->moved_in = space->step;
    moving->at = *to;
    space->odometers.items[index] += length + turn * swing;
    return broadphase_refit(space, moving, route, route->travel, turn);
}

ALWAYS_INLINE bool move_body(world *space, transform_row row, const placement *to, dvec3 spin) {
    return !row.jumps && space->bodies.items[row.body].motion == MOTION_SWEPT
               ? sweep_body(space, row.body, to, spin)
               : set_body_down(space, row.body, to, row.jumps);
}

static void move_rows(void *context, worker *self, size_t begin, size_t end) {
    (void)self;
    const transform_job *job = context;
    for (size_t i = begin; i < end; i++) {
        transform_row *row = &job->rows[i];
        if (i + PREFETCH_ROWS < end && row[PREFETCH_ROWS].body != NO_INDEX) {
            prefetch(&job->space->bodies.items[row[PREFETCH_ROWS].body], offsetof(body, added_in));
        }
        placement to;
        dvec3 spin;
        error ignored;
        row->rejected = row->body == NO_INDEX ||
                        check_row(job->columns, i, &job->space->bodies.items[row->body], &to, &spin,
                                  &ignored) != STATUS_OK;
        row->outgrew_box = !row->rejected && move_body(job->space, *row, &to, spin);
    }
}

static uint32_t body_of_row(world *space, size_t row, uint64_t id) {
    row_guess *guess = &space->row_guesses.items[row];
    if (!guess_holds(space, row, id)) {
        *guess = (row_guess){id, table_get(&space->body_of_id, id)};
    }
    return guess->body;
}

static void find_bodies(world *space, const transform_columns *columns, transform_row *rows) {
    uint64_t *mentions = space->mentions.items;
    for (size_t i = 0; i < columns->teleport_count; i++) {
        const uint32_t index = table_get(&space->body_of_id, columns->teleports[i]);
        if (index != TABLE_MISSING) {
            mentions[index] = mention_stamp(space, MENTION_TELEPORT);
        }
    }
    for (size_t i = 0; i < columns->count; i++) {
        const uint32_t index = body_of_row(space, i, columns->ids[i]);
        rows[i] = (transform_row){.body = NO_INDEX};
        if (index != TABLE_MISSING && mentions[index] != mention_stamp(space, MENTION_TRANSFORM)) {
            rows[i].body = index;
            rows[i].jumps = mentions[index] == mention_stamp(space, MENTION_TELEPORT);
            mentions[index] = mention_stamp(space, MENTION_TRANSFORM);
        }
    }
    space->row_guesses.count = columns->count;
}

static void explain(const world *space, const transform_columns *columns, size_t row,
                    uint32_t index, error *err) {
    placement to;
    dvec3 spin;
    if (index != NO_INDEX) {
        check_row(columns, row, &space->bodies.items[index], &to, &spin, err);
    } else if (bodies_find(space, "ids", columns->ids[row], &index, err) == STATUS_OK) {
        error_format(err, STATUS_INVALID_ARGUMENT,
                     "ids is %" PRIu64 ", but an earlier row names that body", columns->ids[row]);
    }
}

static void check_teleports(world *space, const transform_columns *columns, rejections *refused) {
    for (size_t i = 0; i < columns->teleport_count; i++) {
        uint32_t index = 0;
        error err;
        if (bodies_find(space, "teleports", columns->teleports[i], &index, &err) != STATUS_OK) {
            rejections_add(refused, "teleports", i, &err);
        } else if (space->mentions.items[index] == mention_stamp(space, MENTION_TRANSFORM)) {
            space->mentions.items[index] = 0;
        } else {
            error_format(&err, STATUS_INVALID_ARGUMENT,
                         "teleports is %" PRIu64 ", but must be one of the ids, named once",
                         columns->teleports[i]);
            rejections_add(refused, "teleports", i, &err);
        }
    }
}

/* A large sum would swallow small moves, and the body's pairs would sleep through them. */
static void wind_back_odometer(world *space, uint32_t index) {
    if (space->odometers.items[index] > MAX_ODOMETER) {
        space->odometers.items[index] = 0;
        for (uint32_t at = space->bodies.items[index].first_pair; at != NO_INDEX;
             at = pairs_next(space, at, index)) {
            space->gates.items[at].wake_at = -INFINITY;
        }
    }
}

void bodies_transform(world *space, const transform_columns *columns, transform_row *rows,
                      worker *self, rejections *refused) {
    find_bodies(space, columns, rows);
    worker_for(self, columns->count, ROWS_PER_CHUNK, move_rows,
               &(transform_job){space, columns, rows});
    /* Those that have left their boxes are first listed where the moved ones will be. */
    uint32_t *outgrown = space->moved.items + space->moved.count;
    size_t outgrown_count = 0;
    for (size_t i = 0; i < columns->count; i++) {
        outgrown[outgrown_count] = rows[i].body;
        outgrown_count += rows[i].outgrew_box;
    }
    broadphase_enter_all(space, outgrown, outgrown_count, &self->scratch);
    for (size_t i = 0; i < outgrown_count; i++) {
        wind_back_odometer(space, outgrown[i]);
    }
    for (size_t i = 0; i < columns->count; i++) {
        if (rows[i].rejected) {
            error err;
            explain(space, columns, i, rows[i].body, &err);
            rejections_add(refused, "transforms", i, &err);
            continue;
        }
        LIST_PUSH(&space->moved, rows[i].body);
    }
    check_teleports(space, columns, refused);
}

void bodies_drive(world *space, uint32_t index, dvec3 shift, double length, double stray) {
    body *moving = &space->bodies.items[index];
    const bool sweeps = moving->motion == MOTION_SWEPT;
    path route = body_path(space, moving);
    moving->jumped = !sweeps || body_jumped(space, moving);
    moving->moved_in = space->step;
    moving->swept = sweeps;
    moving->at.position = dvec3_add(moving->at.position, shift);
    moving->leeway = (float)(body_skin(space, moving) + stray);
    if (sweeps) {
        route.travel = dvec3_sub(moving->at.position, route.start.position);
        *body_route(space, moving) = route;
    } else {
        route.start = moving->at;
    }
    space->odometers.items[index] += length;
    LIST_PUSH(&space->moved, index);
    if (broadphase_refit(space, moving, &route, sweeps ? route.travel : shift,
                         dvec3_norm(route.spin))) {
        broadphase_enter(space, index);
        wind_back_odometer(space, index);
    }
}
