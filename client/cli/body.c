#include "cli/body.h"

#include "cli/parse.h"

/* The id under which a mesh is registered for the moment before its body holds it. */
#define PASSING_SHAPE UINT64_MAX

outcome body_parse_options(const session *run, cld_body *body) {
    uint64_t layer = 0, group = 0;
    int motion = (int)body->motion;
    TRY(parse_pose(&run->args, OPTION_AT, OPTION_ROTATION, &body->pose));
    TRY(parse_whole("--layer", session_option(run, OPTION_LAYER), 0, 63, &layer));
    TRY(parse_whole("--group", session_option(run, OPTION_GROUP), 0, UINT32_MAX, &group));
    TRY(parse_choice("--motion", session_option(run, OPTION_MOTION), "swept, discrete, static",
                     &motion));
    body->layer = (uint32_t)layer;
    body->group = (uint32_t)group;
    body->motion = (cld_motion)motion;
    body->sensor = session_has(run, OPTION_SENSOR);
    return OUTCOME_OK;
}

outcome body_put(session *run, cld_body body, const cld_tick_result **result) {
    const cld_tick_input tick = {.put = &body, .put_count = 1};
    if (body.shape.kind != CLD_SHAPE_MESH) {
        return session_tick(run, &tick, result);
    }
    /* Only registering tells what was repaired. An interrupted run may have left the id taken. */
    const cld_code stale = cld_release_shape(run->client, PASSING_SHAPE);
    TRY(session_call(run, stale == CLD_NOT_FOUND ? CLD_OK : stale));
    const cld_shape_info *info = NULL;
    TRY(session_call(run, cld_register_shape(run->client, PASSING_SHAPE, body.shape, &info)));
    for (size_t i = 0; i < info->warning_count; i++) {
        complain("warning: %s", info->warnings[i]);
    }
    body.shape = (cld_shape){.id = PASSING_SHAPE};
    const outcome put = session_tick(run, &tick, result);
    if (put != OUTCOME_NO_SERVER) {
        cld_release_shape(run->client, PASSING_SHAPE);
    }
    return put;
}
