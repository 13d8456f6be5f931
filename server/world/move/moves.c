#include "world/move/moves.h"

#include <inttypes.h>
#include <string.h>

#include "base/deadline.h"
#include "shape/check.h"
#include "world/bodies.h"
#include "world/move/bumps.h"
#include "world/move/extricate.h"
#include "world/move/ride.h"

typedef struct {
    world *space;
    const move_columns *columns;
    move_row *rows;
    dvec3 up;
    workspace work;
    bump_list bumps;
    move_results *results;
    rejections *refused;
} move_job;

bool moves_reserve(const move_columns *columns, arena *scratch, arena *out, move_row **rows,
                   move_results *results) {
    const size_t count = columns->count;
    if (count == 0) {
        return true;
    }
    *rows = ARENA_ARRAY(scratch, move_row, count);
    *results = (move_results){.count = count,
                              .positions = ARENA_ZEROED(out, double, 3 * count),
                              .ground = ARENA_ZEROED(out, uint64_t, count),
                              .ground_normals = ARENA_ZEROED(out, float, 3 * count)};
    return *rows != NULL && results->positions != NULL && results->ground != NULL &&
           results->ground_normals != NULL;
}

static status check_row(const move_job *job, size_t row, uint32_t *index, error *err) {
    const uint64_t id = job->columns->ids[row];
    if (bodies_find(job->space, "ids", id, index, err) != STATUS_OK) {
        return err->code;
    }
    uint64_t *mentioned = &job->space->mentions.items[*index];
    if (*mentioned == mention_stamp(job->space, MENTION_MOVE)) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "ids is %" PRIu64 ", but an earlier row names that body", id);
    }
    *mentioned = mention_stamp(job->space, MENTION_MOVE);
    const body *named = &job->space->bodies.items[*index];
    if (!named->is_character) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "ids is %" PRIu64 ", but that body was not put as a character", id);
    }
    const float *values = &job->columns->displacements[3 * row];
    if (check_coordinates("displacements", values, 3, err) != STATUS_OK) {
        return err->code;
    }
    dvec3 end = dvec3_add(named->at.position, dvec3_from_floats(values));
    return check_position("the position plus displacements", end.raw, &end, err);
}

static void find_characters(move_job *job) {
    for (size_t i = 0; i < job->columns->count; i++) {
        move_row *row = &job->rows[i];
        error err;
        *row = (move_row){0};
        if (check_row(job, i, &row->body, &err) != STATUS_OK) {
            rejections_add(job->refused, "moves", i, &err);
            row->body = NO_INDEX;
            continue;
        }
        const body *named = &job->space->bodies.items[row->body];
        row->transform =
            body_swept(job->space, named) ? body_route(job->space, named)->travel : dvec3_splat(0);
        ride_check_footing(job->space, named, &job->work);
    }
}

/* Without memory to see what is in the way, it is safest to stay. */
ALWAYS_INLINE bool carry(move_job *job, move_row *row, dvec3 shift) {
    if (job->work.out_of_memory || dvec3_norm2(shift) == 0) {
        return false;
    }
    bodies_drive(job->space, row->body, shift, dvec3_norm(shift), 0);
    row->carried = dvec3_add(row->carried, shift);
    return true;
}

static void carry_on_ground(move_job *job, move_row *row) {
    const body *rider = &job->space->bodies.items[row->body];
    if (ride_is_due(job->space, rider)) {
        const arena_mark mark = arena_save(job->work.scratch);
        carry(job, row, ride_along(job->space, rider, job->up, &job->work));
        arena_restore(job->work.scratch, mark);
    }
}

/* Being carried goes on all through the tick, as the ground's own travel does, and bends nothing.
 */
static void follow_waypoints(move_job *job, const move_row *row, const stride *s) {
    if (s->waypoint_count == 1 && dvec3_norm2(row->transform) == 0) {
        bodies_drive(job->space, row->body, s->now.at, dvec3_norm(s->now.at), 0);
        return;
    }
    dvec3 points[TRAIL_POINTS] = {dvec3_negate(row->transform), dvec3_splat(0)};
    memcpy(&points[2], s->waypoints, (size_t)s->waypoint_count * sizeof(dvec3));
    character *traits = character_of(job->space, s->around->self);
    double stray = 0;
    const double length =
        trail_through(&traits->way, points, 2 + (uint32_t)s->waypoint_count, &stray);
    traits->bent_in = traits->way.count > 0 ? job->space->step : 0;
    bodies_drive(job->space, row->body, s->now.at, length - dvec3_norm(row->transform), stray);
}

static void report(move_job *job, size_t index, const body *moved, const stance *now) {
    move_results *results = job->results;
    memcpy(&results->positions[3 * index], moved->at.position.raw, sizeof(dvec3));
    if (now->kind != BEARING_NONE) {
        const vec3s normal = dvec3_narrow(dvec3_add(now->normal, dvec3_splat(0))); /* No -0. */
        results->ground[index] = now->resting.items[now->footing].owner->id;
        memcpy(&results->ground_normals[3 * index], normal.raw, sizeof normal);
    }
}

static void walk(move_job *job, size_t index) {
    move_row *row = &job->rows[index];
    const body *walker = &job->space->bodies.items[row->body];
    const dvec3 displacement = dvec3_from_floats(&job->columns->displacements[3 * index]);
    vicinity around;
    stride s;
    vicinity_open(&around, job->space, walker, &job->work);
    stride_open(&s, &around, job->up, displacement);
    if (carry(job, row, ride_ahead(&around, job->up, row->carried))) {
        vicinity_open(&around, job->space, walker, &job->work);
        stride_open(&s, &around, job->up, displacement);
    }
    stride_walk(&s, displacement);
    if (job->work.out_of_memory) {
        error err;
        error_no_memory(&err, "the surroundings of the character");
        rejections_add(job->refused, "moves", index, &err);
        return;
    }
    job->refused->out_of_memory |= !bumps_note(&job->bumps, &s, (uint32_t)index, job->refused->out);
    if (s.waypoint_count > 0) {
        follow_waypoints(job, row, &s);
    }
    character *traits = character_of(job->space, walker);
    traits->has_been_clear |= s.now.resting.tightest >= -SLIGHT_OVERLAP;
    ride_note_footing(job->space, walker, &s.now);
    report(job, index, walker, &s.now);
}

void moves_apply(world *space, const move_columns *columns, move_row *rows, worker *self,
                 move_results *results, rejections *refused) {
    if (columns->count == 0) {
        return;
    }
    move_job job = {space,
                    columns,
                    rows,
                    dvec3_unit(dvec3_from_floats(space->settings.up)),
                    {.scratch = &self->scratch},
                    .results = results,
                    .refused = refused};
    find_characters(&job);
    /* All ride before any walks, or those at the front of a train would be in the others' way. */
    for (size_t i = 0; i < columns->count; i++) {
        if (rows[i].body != NO_INDEX) {
            carry_on_ground(&job, &rows[i]);
        }
    }
    for (size_t i = 0; i < columns->count; i++) {
        if (rows[i].body != NO_INDEX && !deadline_has_passed()) {
            const arena_mark mark = arena_save(&self->scratch);
            job.work.out_of_memory = false;
            carry_on_ground(&job, &rows[i]); /* Again, if that is a character who has walked. */
            walk(&job, i);
            arena_restore(&self->scratch, mark);
        }
    }
    refused->out_of_memory |= !bumps_write(&job.bumps, refused->out, &results->hits);
    tally_add(&space->kernels, &job.work.counts);
}
