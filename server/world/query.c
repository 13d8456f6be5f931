/* Hands each query to its kind, and answers those that give contacts. */
#include <string.h>

#include "shape/check.h"
#include "shape/depth.h"
#include "world/bodies.h"
#include "world/hits.h"
#include "world/narrowphase.h"
#include "world/pairs.h"

static void answer_with_rows(const row_sink *sink, worker *self, answer *reply) {
    if (!sink->work->out_of_memory && rows_merge(&sink, 1, self, sink->memory, &reply->contacts)) {
        reply->kind = ANSWER_CONTACTS;
    } else {
        *reply = (answer){.kind = ANSWER_ERROR};
        error_no_memory(&reply->error, "the contacts");
    }
}

static status read_operand(const world *space, const pair_operand *operand, const shape **of,
                           placement *at, error *err) {
    if (operand->shape != NULL) {
        *of = operand->shape;
        return check_pose(&operand->pose, at, err);
    }
    uint32_t index = 0;
    if (bodies_find(space, "body", operand->body, &index, err) != STATUS_OK) {
        return STATUS_NOT_FOUND;
    }
    *of = space->bodies.items[index].shape;
    *at = space->bodies.items[index].at;
    return STATUS_OK;
}

static void query_pair(const world *space, const pair_query *question, worker *self, arena *out,
                       answer *reply) {
    const pair_operand *operands[2] = {&question->a, &question->b};
    const shape *shapes[2];
    placement at[2];
    for (int i = 0; i < 2; i++) {
        if (read_operand(space, operands[i], &shapes[i], &at[i], &reply->error) != STATUS_OK) {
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
                           real_max(touch.near.distance, 0) + hold_distance(space), &cache);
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

void world_ask(const world *space, const query *question, worker *self, arena *out, answer *reply) {
    *reply = (answer){.kind = ANSWER_ERROR};
    if (question->fault != NULL) {
        reply->error = *question->fault;
    } else if (question->rewind.wanted) {
        error_format(&reply->error, STATUS_UNIMPLEMENTED, "rewind: this server keeps no history");
    } else if (question->kind == QUERY_RAYS) {
        query_rays(space, question, self, out, reply);
    } else if (question->kind == QUERY_SWEEPS) {
        query_sweeps(space, question, self, out, reply);
    } else if (question->kind == QUERY_OVERLAPS) {
        query_overlaps(space, question, self, out, reply);
    } else if (question->kind == QUERY_PAIR) {
        query_pair(space, &question->pair, self, out, reply);
    } else {
        query_touching(space, &question->touching, self, out, reply);
    }
}
