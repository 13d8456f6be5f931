#include "cli/command.h"
#include "cli/parse.h"
#include "cli/report.h"

static outcome move(session *run) {
    uint64_t id = 0;
    cld_pose pose = {0};
    TRY(parse_id("ID", run->args.operands[0], &id));
    TRY(parse_vector("the position", run->args.operands[1], &pose.position));
    TRY(parse_rotation("--rotation", session_option(run, OPTION_ROTATION), &pose.rotation));
    const cld_transforms transforms = {
        .count = 1,
        .ids = &id,
        .positions = &pose.position,
        .rotations = session_has(run, OPTION_ROTATION) ? &pose.rotation : NULL,
        .teleports = &id,
        .teleport_count = session_has(run, OPTION_TELEPORT) ? 1 : 0,
    };
    const cld_tick_result *result = NULL;
    TRY(session_own(run, false));
    TRY(session_tick(run, &(cld_tick_input){.transforms = transforms}, &result));
    report_tick(run, result);
    return OUTCOME_OK;
}

const command command_move = {
    .name = "move",
    .operands = "ID X,Y,Z",
    .min_operands = 2,
    .max_operands = 2,
    .required = WITH(WORLD),
    .optional = WITH(ROTATION) | WITH(TELEPORT) | WITH(TAKEOVER),
    .summary = "move a body, and show what it met",
    .details = "Moves a body to a position in one tick, and shows the contact events on the way.\n"
               "Nothing stops it. Without --rotation it keeps the one that it has.\n",
    .examples = "  collide move 100 0,-5,0 --world arena\n"
                "  collide move 100 -3,1,0 --rotation y:90 --teleport --world arena\n",
    .run = move,
};
