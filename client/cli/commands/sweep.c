#include "cli/command.h"
#include "cli/parse.h"
#include "cli/query.h"
#include "cli/shape.h"

static outcome sweep(session *run) {
    cld_pose start = {.rotation.w = 1}, end = {0};
    TRY(parse_vector("FROM", run->args.operands[1], &start.position));
    TRY(parse_vector("TO", run->args.operands[2], &end.position));
    TRY(parse_rotation("--rotation", session_option(run, OPTION_ROTATION), &start.rotation));
    end.rotation = start.rotation;
    TRY(parse_rotation("--end-rotation", session_option(run, OPTION_END_ROTATION), &end.rotation));
    cld_query query = {
        .kind = CLD_QUERY_SWEEPS,
        .sweeps = {.count = 1,
                   .starts = {&start.position, &start.rotation},
                   .ends = {&end.position, &end.rotation}},
    };
    TRY(shape_parse(run, run->args.operands[0], &query.sweeps.shape));
    TRY(model_check_options_used(run));
    return query_show_hits(run, query, "fraction");
}

const command command_sweep = {
    .name = "sweep",
    .operands = "SHAPE FROM TO",
    .min_operands = 3,
    .max_operands = 3,
    .required = WITH(WORLD),
    .optional = WITH(ROTATION) | WITH(END_ROTATION) | QUERY_OPTIONS | FILE_OPTIONS,
    .summary = "find what a moving shape would hit",
    .details = "Shows what a shape would hit first between two positions, and at what fraction of\n"
               "the way. It changes nothing, so it is safe on a live world.\n",
    .examples = "  collide sweep capsule:0.4,0.5 0,1,0 10,1,0 --world arena\n"
                "  collide sweep door.obj 3,0,0 3,0,0 --end-rotation y:90 --world arena\n",
    .takes_shapes = true,
    .run = sweep,
};
