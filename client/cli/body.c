#include "cli/body.h"

#include <math.h>

#include "cli/parse.h"

/* The first of the ids, counting down, under which shapes are registered for the moment before
 * their body holds them. */
#define PASSING_SHAPE UINT64_MAX

typedef struct {
    session *run;
    uint64_t count;
} passing_shapes;

outcome body_parse_options(session *run, cld_body *body) {
    uint64_t layer = 0, group = 0;
    int motion = (int)body->motion;
    TRY(parse_pose(&run->args, OPTION_AT, OPTION_ROTATION, &body->pose));
    TRY(parse_whole("--layer", session_option(run, OPTION_LAYER), 0, 63, &layer));
    TRY(parse_whole("--group", session_option(run, OPTION_GROUP), 0, UINT32_MAX, &group));
    TRY(parse_choice("--motion", session_option(run, OPTION_MOTION), "swept, discrete, static",
                     &motion));
    TRY(parse_layers("--ignore-layers", session_option(run, OPTION_IGNORE_LAYERS), &run->memory,
                     &body->ignore_layers));
    body->layer = (uint32_t)layer;
    body->group = (uint32_t)group;
    body->motion = (cld_motion)motion;
    body->sensor = session_has(run, OPTION_SENSOR);
    return OUTCOME_OK;
}

outcome body_parse_character(const session *run, cld_character *character, cld_body *body) {
    if (!session_has(run, OPTION_CHARACTER)) {
        for (size_t i = 0; i < OPTION_COUNT; i++) {
            if ((CHARACTER_OPTIONS >> i & 1) != 0 && session_has(run, (option)i)) {
                return fail_with(OUTCOME_USAGE, "%s needs --character", option_specs[i].name);
            }
        }
        return OUTCOME_OK;
    }
    double degrees = 0;
    TRY(parse_size("--step-height", session_option(run, OPTION_STEP_HEIGHT),
                   &character->step_height));
    TRY(parse_size("--snap-distance", session_option(run, OPTION_SNAP_DISTANCE),
                   &character->snap_distance));
    TRY(parse_size("--skin", session_option(run, OPTION_SKIN), &character->skin));
    TRY(parse_positive("--max-slope", session_option(run, OPTION_MAX_SLOPE), &degrees));
    if (degrees > 90) {
        return fail_with(OUTCOME_USAGE, "--max-slope is %g, but must be at most 90", degrees);
    }
    character->max_slope = (float)(degrees / 180 * M_PI);
    body->character = character;
    return OUTCOME_OK;
}

outcome body_parse_ids(session *run, const uint64_t **ids) {
    const size_t count = run->args.operand_count;
    uint64_t *parsed = ARENA_ARRAY(&run->memory, uint64_t, count);
    if (parsed == NULL) {
        return fail_with(OUTCOME_REFUSED, "not enough memory for %zu ids", count);
    }
    for (size_t i = 0; i < count; i++) {
        TRY(parse_id("ID", run->args.operands[i], &parsed[i]));
    }
    *ids = parsed;
    return OUTCOME_OK;
}

/* Only registering tells what was repaired. An interrupted run may have left the id taken. */
static outcome pass_shape(void *context, cld_shape shape, uint64_t *id) {
    passing_shapes *passed = context;
    session *run = passed->run;
    *id = PASSING_SHAPE - passed->count;
    const cld_code stale = cld_release_shape(run->client, *id);
    TRY(session_call(run, stale == CLD_NOT_FOUND ? CLD_OK : stale));
    TRY(model_register(run, *id, shape, "building the shape at", session_address(run)));
    passed->count++;
    return OUTCOME_OK;
}

static outcome pass_and_put(passing_shapes *passed, cld_body body, const import_model *model,
                            const cld_tick_result **result) {
    if (model != NULL) {
        TRY(model_assemble(passed->run, model, pass_shape, passed, &body.shape));
    }
    if (passed->run->read_a_file) {
        uint64_t id = 0;
        TRY(pass_shape(passed, body.shape, &id));
        body.shape = (cld_shape){.id = id};
    }
    return session_tick(passed->run, &(cld_tick_input){.put = &body, .put_count = 1}, result);
}

outcome body_put(session *run, cld_body body, const import_model *model,
                 const cld_tick_result **result) {
    passing_shapes passed = {run, 0};
    const outcome put = pass_and_put(&passed, body, model, result);
    for (uint64_t i = 0; i < passed.count && put != OUTCOME_NO_SERVER; i++) {
        cld_release_shape(run->client, PASSING_SHAPE - i);
    }
    return put;
}
