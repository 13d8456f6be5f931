/* Hands each query to its kind, and answers those that give contacts. */
#include <string.h>

#include "shape/check.h"
#include "shape/depth.h"
#include "world/bodies.h"
#include "world/hits.h"
#include "world/narrowphase.h"
#include "world/pairs.h"

enum { JOBS_AT_ONCE = 512 };

static void answer_with_rows(const row_sink *sink, worker *self, answer *reply) {
    if (!sink->work->out_of_memory && rows_merge(&sink, 1, self, sink->memory, &reply->contacts)) {
        reply->kind = ANSWER_CONTACTS;
    } else {
        *reply = (answer){.kind = ANSWER_ERROR};
        error_no_memory(&reply->error, "the contacts");
    }
}

static status read_operand(const moment *when, const pair_operand *operand, const shape **of,
                           placement *at, error *err) {
    if (operand->shape != NULL) {
        *of = operand->shape;
        return check_pose(&operand->pose, at, err);
    }
    stand_in spare;
    const body *found = NULL;
    if (moment_find(when, "body", operand->body, &spare, &found, err) != STATUS_OK) {
        return STATUS_NOT_FOUND;
    }
    *of = found->shape;
    *at = found->at;
    return STATUS_OK;
}

static void query_pair(const moment *when, const pair_query *question, worker *self, arena *out,
                       answer *reply) {
    const pair_operand *operands[2] = {&question->a, &question->b};
    const shape *shapes[2];
    placement at[2];
    for (int i = 0; i < 2; i++) {
        if (read_operand(when, operands[i], &shapes[i], &at[i], &reply->error) != STATUS_OK) {
            error_prefix(&reply->error, "pair.%c.", "ab"[i]);
            return;
        }
    }
    const bool host = !shape_hosts(shapes[0], shapes[1]);
    const row_subject about = {{operands[host]->body, operands[!host]->body},
                               {shapes[host], shapes[!host]},
                               {&at[host], &at[!host]},
                               host,
                               0};
    const pose relative = placement_relative(about.at[0], about.at[1]);
    workspace work = {.scratch = &self->scratch};
    row_sink sink = {out, &work, question->detail, {0}};
    contact_cache cache = {0};
    contact touch;
    if (shape_contact(about.shapes[0], about.shapes[1], &relative, INFINITY, &cache, &work, &touch,
                      NULL)) {
        contact in_world;
        contact_to_world(&touch, about.at[0], &in_world);
        rows_add(&sink, &about, EVENT_STAY, 1, &in_world);
        rows_describe_last(&sink, &about, touch.near.distance,
                           real_max(touch.near.distance, 0) + hold_distance(when->space), &cache);
        if (question->separation) {
            const dvec3 way =
                shape_separation(about.shapes[0], about.shapes[1], &relative, &touch, &work);
            const dvec3 of_b = dquat_rotate(about.at[0]->rotation, host ? dvec3_negate(way) : way);
            memcpy(reply->separation, dvec3_narrow(dvec3_add(of_b, dvec3_splat(0))).raw,
                   sizeof reply->separation);
            reply->has_separation = true;
        }
    }
    answer_with_rows(&sink, self, reply);
}

static void report_body(const world *space, uint32_t index, const table *reported, row_sink *sink) {
    for (uint32_t at = space->bodies.items[index].first_pair; at != NO_INDEX;
         at = pairs_next(space, at, index)) {
        const uint32_t *both = space->gates.items[at].bodies;
        const uint64_t other = space->bodies.items[both[both[0] == index]].id;
        if (space->gates.items[at].touching && table_get(reported, other) == TABLE_MISSING) {
            narrowphase_report(space, at, EVENT_STAY, true, sink);
        }
    }
}

static void query_touching(const world *space, const touching_query *question, worker *self,
                           arena *out, answer *reply) {
    const arena_mark mark = arena_save(&self->scratch);
    workspace work = {.scratch = &self->scratch};
    row_sink sink = {out, &work, question->detail, {0}};
    rejections refused = {&reply->rejections, out, false};
    table reported;
    work.out_of_memory = !table_reserve_in(&reported, &self->scratch, question->body_count);
    for (size_t row = 0; row < question->body_count && !work.out_of_memory; row++) {
        uint32_t index = 0;
        error err;
        if (bodies_find(space, "bodies", question->bodies[row], &index, &err) != STATUS_OK) {
            rejections_add(&refused, "touching", row, &err);
        } else if (table_get(&reported, question->bodies[row]) == TABLE_MISSING) {
            report_body(space, index, &reported, &sink);
            table_put(&reported, question->bodies[row], 0);
        }
    }
    for (uint32_t i = 0; question->body_count == 0 && i < space->pairs.count; i++) {
        if (space->gates.items[i].touching) {
            narrowphase_report(space, i, EVENT_STAY, true, &sink);
        }
    }
    work.out_of_memory |= refused.out_of_memory;
    answer_with_rows(&sink, self, reply);
    arena_restore(&self->scratch, mark);
}

static status check_query(const query *question, error *err) {
    if (question->fault != NULL) {
        *err = *question->fault;
        return err->code;
    }
    if (question->kind == QUERY_TOUCHING && question->rewind.wanted) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "rewind is set, but touching tells only the present contacts");
    }
    return question->kind == QUERY_OVERLAPS
               ? check_size("overlaps.max_distance", question->overlaps.max_distance, err)
               : STATUS_OK;
}

/* Answers a query, unless it is for hits: then it returns true, and `job` is still to be done. */
static bool start_query(const world *space, const query *question, worker *self, arena *out,
                        answer *reply, hit_job *job) {
    *reply = (answer){.kind = ANSWER_ERROR};
    *job = (hit_job){.question = question, .reply = reply};
    if (check_query(question, &reply->error) != STATUS_OK ||
        moment_open(space, question, &job->when, &reply->error) != STATUS_OK) {
        return false;
    }
    switch (question->kind) {
    case QUERY_RAYS:
        job->kind = &query_rays;
        job->rows = question->rays.count;
        break;
    case QUERY_SWEEPS:
        job->kind = &query_sweeps;
        job->rows = question->sweeps.count;
        break;
    case QUERY_OVERLAPS:
        job->kind = &query_overlaps;
        job->rows = question->overlaps.count;
        break;
    case QUERY_PAIR:
        query_pair(&job->when, &question->pair, self, out, reply);
        break;
    case QUERY_TOUCHING:
        query_touching(space, &question->touching, self, out, reply);
        break;
    }
    return job->kind != NULL;
}

void world_ask_all(const world *space, const query *questions, size_t count, worker *self,
                   arena *out, answer *replies) {
    hit_job jobs[JOBS_AT_ONCE];
    for (size_t next = 0; next < count;) {
        size_t waiting = 0;
        for (; next < count && waiting < JOBS_AT_ONCE; next++) {
            waiting +=
                start_query(space, &questions[next], self, out, &replies[next], &jobs[waiting]);
        }
        hits_answer(jobs, waiting, self, out);
    }
}
