#include "cli/body.h"
#include "cli/command.h"
#include "cli/parse.h"
#include "cli/report.h"
#include "cli/shape.h"

static outcome put(session *run) {
    cld_body body = {0};
    cld_character character = {0};
    const cld_tick_result *result = NULL;
    TRY(parse_id("ID", run->args.operands[0], &body.id));
    TRY(body_parse_options(run, &body));
    TRY(body_parse_character(run, &character, &body));
    TRY(shape_parse(run, run->args.operands[1], &body.shape));
    TRY(model_check_options_used(run));
    TRY(session_own(run, true));
    TRY(body_put(run, body, NULL, &result));
    report_tick(run, result);
    return OUTCOME_OK;
}

const command command_put = {
    .name = "put",
    .operands = "ID SHAPE",
    .min_operands = 2,
    .max_operands = 2,
    .required = WITH(WORLD),
    .optional = WITH(AT) | WITH(ROTATION) | WITH(MOTION) | WITH(LAYER) | WITH(GROUP) |
                WITH(SENSOR) | WITH(IGNORE_LAYERS) | WITH(CHARACTER) | CHARACTER_OPTIONS |
                WITH(HISTORY_TICKS) | WITH(TAKEOVER) | FILE_OPTIONS,
    .summary = "add or replace a body",
    .details = "Adds a body, or replaces the one with that id, and shows the contact events that\n"
               "follow. A new world is created if need be, and kept until it is destroyed.\n",
    .examples = "  collide put 100 sphere:0.5 --at 0,5,0 --world arena\n"
                "  collide put 101 box:10,0.5,10 --at 0,-0.5,0 --motion static --world arena\n"
                "  collide put 102 hull:rock.obj --rotation y:45 --world arena\n",
    .takes_shapes = true,
    .run = put,
};
