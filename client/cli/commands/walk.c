#include "cli/command.h"
#include "cli/parse.h"
#include "cli/report.h"
#include "cli/value.h"

static json_t *describe(const cld_tick_result *result) {
    const cld_move_results *moves = &result->moves;
    const bool stands = moves->ground[0] != 0;
    json_t *row = json_object();
    json_object_set_new(row, "tick", value_count(result->number));
    json_object_set_new(row, "position", value_dvec3(moves->positions[0]));
    json_object_set_new(row, "ground", stands ? value_id(moves->ground[0]) : json_null());
    json_object_set_new(row, "ground_normal",
                        stands ? value_vec3(moves->ground_normals[0]) : json_null());
    json_t *bumped = json_array();
    for (size_t i = 0; i < moves->hits.count; i++) {
        json_array_append_new(bumped, value_id(moves->hits.bodies[i]));
    }
    json_object_set_new(row, "bumped", bumped);
    return row;
}

static outcome take_steps(session *run, const cld_moves *move, uint64_t ticks, json_t *rows) {
    for (uint64_t i = 0; i < ticks; i++) {
        const cld_tick_result *result = NULL;
        TRY(session_tick(run, &(cld_tick_input){.moves = *move}, &result));
        if (result->moves.count != 1) {
            return fail_with(OUTCOME_NO_SERVER, "%s gave %zu results for one move",
                             session_address(run), result->moves.count);
        }
        json_array_append_new(rows, describe(result));
    }
    return OUTCOME_OK;
}

static outcome walk(session *run) {
    uint64_t id = 0, ticks = 1;
    cld_dvec3 step = {0};
    TRY(parse_id("ID", run->args.operands[0], &id));
    TRY(parse_vector("the displacement", run->args.operands[1], &step));
    TRY(parse_whole("--ticks", session_option(run, OPTION_TICKS), 1, 100000, &ticks));
    TRY(session_own(run, false));
    const cld_vec3 displacement = {(float)step.x, (float)step.y, (float)step.z};
    json_t *rows = json_array();
    const outcome walked = take_steps(run, &(cld_moves){1, &id, &displacement}, ticks, rows);
    if (json_array_size(rows) > 0) {
        report_table(run, json_pack("{sO}", "moves", rows), "moves", "");
    }
    json_decref(rows);
    return walked;
}

const command command_walk = {
    .name = "walk",
    .operands = "ID DX,DY,DZ",
    .min_operands = 2,
    .max_operands = 2,
    .required = WITH(WORLD),
    .optional = WITH(TICKS) | WITH(TAKEOVER),
    .summary = "move a character, which slides and steps",
    .details = "Moves a body that was put with --character by this much, gravity included. Shows\n"
               "where it ends, what it stands on, and what it bumped into.\n",
    .examples =
        "  collide put 9 capsule:0.4,0.5 --at 0,1,0 --character --step-height 0.3 -w arena\n"
        "  collide walk 9 0.1,-0.05,0 --ticks 60 --world arena\n",
    .run = walk,
};
