#include "cli/command.h"
#include "cli/parse.h"
#include "cli/query.h"
#include "cli/shape.h"

static outcome overlap(session *run) {
    cld_pose at = {.rotation.w = 1};
    cld_query query = {
        .kind = CLD_QUERY_OVERLAPS,
        .overlaps = {.count = 1, .poses = {&at.position, &at.rotation}},
        .pick = CLD_PICK_ALL,
    };
    TRY(parse_vector("the position", run->args.operands[1], &at.position));
    TRY(parse_rotation("--rotation", session_option(run, OPTION_ROTATION), &at.rotation));
    TRY(parse_size("--max-distance", session_option(run, OPTION_MAX_DISTANCE),
                   &query.overlaps.max_distance));
    TRY(shape_parse(run, run->args.operands[0], &query.overlaps.shape));
    TRY(model_check_options_used(run));
    return query_show_hits(run, query, "distance");
}

const command command_overlap = {
    .name = "overlap",
    .operands = "SHAPE X,Y,Z",
    .min_operands = 2,
    .max_operands = 2,
    .required = WITH(WORLD),
    .optional = WITH(ROTATION) | WITH(MAX_DISTANCE) | QUERY_OPTIONS | FILE_OPTIONS,
    .summary = "find the bodies in or near a shape",
    .details = "Shows every body that a shape at this position would touch, deepest first, with\n"
               "the gap or minus the depth. It changes nothing, so it is safe on a live world.\n",
    .examples =
        "  collide overlap capsule:0.4,0.5 3,1,0 --any --world arena\n"
        "  collide overlap sphere:0 3,1,0 --max-distance 5 --ignore-layers 0 --world arena\n",
    .takes_shapes = true,
    .run = overlap,
};
