#include "cli/command.h"
#include "cli/parse.h"
#include "cli/query.h"

static outcome ray(session *run) {
    cld_dvec3 origin = {0}, towards = {0};
    double metres = 0;
    TRY(parse_vector("ORIGIN", run->args.operands[0], &origin));
    TRY(parse_vector("DIRECTION", run->args.operands[1], &towards));
    TRY(parse_positive("--length", session_option(run, OPTION_LENGTH), &metres));
    const cld_vec3 direction = {(float)towards.x, (float)towards.y, (float)towards.z};
    const float length = (float)metres;
    if (direction.x == 0 && direction.y == 0 && direction.z == 0) {
        return fail_with(OUTCOME_USAGE, "DIRECTION is '%s', which points nowhere",
                         run->args.operands[1]);
    }
    const cld_query query = {
        .kind = CLD_QUERY_RAYS,
        .rays = {1, &origin, &direction, session_has(run, OPTION_LENGTH) ? &length : NULL},
    };
    return query_show_hits(run, query, "distance");
}

const command command_ray = {
    .name = "ray",
    .operands = "ORIGIN DIRECTION",
    .min_operands = 2,
    .max_operands = 2,
    .required = WITH(WORLD),
    .optional = WITH(LENGTH) | QUERY_OPTIONS,
    .summary = "cast a ray",
    .details =
        "Shows what a ray hits first, and how many metres away. It changes nothing, so it is\n"
        "safe on a live world.\n",
    .examples = "  collide ray 0,10,0 0,-1,0 --world arena\n"
                "  collide ray -20,1,0 1,0,0 --length 50 --all --world arena --json\n"
                "  collide ray 0,1.6,0 1,0,0 --rewind 41.25 --ignore-group 7 --world arena\n",
    .run = ray,
};
