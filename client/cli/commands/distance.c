#include <string.h>

#include "cli/command.h"
#include "cli/parse.h"
#include "cli/query.h"
#include "cli/report.h"
#include "cli/shape.h"
#include "cli/value.h"

static outcome parse_operand(session *run, const char *text, option at, option rotation,
                             cld_operand *out) {
    if (text[strspn(text, "0123456789")] != '\0') {
        TRY(parse_pose(&run->args, at, rotation, &out->pose));
        return shape_parse(run, text, &out->shape);
    }
    TRY(parse_id("a body's id", text, &out->body));
    if (!session_has(run, OPTION_WORLD)) {
        return fail_with(OUTCOME_USAGE, "body %s needs --world NAME", text);
    }
    if (session_has(run, at) || session_has(run, rotation)) {
        return fail_with(OUTCOME_USAGE, "%s and %s are for shapes; body %s has its own pose",
                         option_specs[at].name, option_specs[rotation].name, text);
    }
    return OUTCOME_OK;
}

static outcome open_private_world(session *run) {
    run->address = run->address != NULL ? run->address : "embedded:";
    TRY(session_connect(run));
    return session_call(run, cld_open(run->client, &(cld_open_options){.token = run->token}, NULL));
}

static void show(const session *run, cld_contact nearest) {
    const double gap = nearest.distance;
    const cld_dvec3 on_b = {nearest.point.x + gap * nearest.normal.x,
                            nearest.point.y + gap * nearest.normal.y,
                            nearest.point.z + gap * nearest.normal.z};
    json_t *found = json_object();
    json_object_set_new(found, "distance", value_float(nearest.distance));
    json_object_set_new(found, "normal", value_vec3(nearest.normal));
    json_object_set_new(found, "point_a", value_dvec3(nearest.point));
    json_object_set_new(found, "point_b", value_dvec3(on_b));
    json_object_set_new(found, "feature_a", report_feature(nearest.on_a.feature));
    json_object_set_new(found, "feature_b", report_feature(nearest.on_b.feature));
    json_object_set_new(found, "element_a", value_count(nearest.on_a.element));
    json_object_set_new(found, "element_b", value_count(nearest.on_b.element));
    json_object_set_new(found, "material_a", value_count(nearest.on_a.material));
    json_object_set_new(found, "material_b", value_count(nearest.on_b.material));
    json_object_set_new(found, "uv_a", report_uv(nearest.on_a));
    json_object_set_new(found, "uv_b", report_uv(nearest.on_b));
    report_record(run, found);
}

static outcome distance(session *run) {
    cld_query query = {.kind = CLD_QUERY_PAIR, .pair.detail.sites = true};
    char **operands = run->args.operands;
    TRY(parse_operand(run, operands[0], OPTION_AT_A, OPTION_ROTATION_A, &query.pair.a));
    TRY(parse_operand(run, operands[1], OPTION_AT_B, OPTION_ROTATION_B, &query.pair.b));
    TRY(model_check_options_used(run));
    TRY(query_parse_rewind(run, &query.rewind));
    if (session_has(run, OPTION_REWIND) && !session_has(run, OPTION_WORLD)) {
        return fail_with(OUTCOME_USAGE, "--rewind needs --world NAME");
    }
    TRY(session_has(run, OPTION_WORLD) ? session_join(run) : open_private_world(run));
    const cld_answer *answer = NULL;
    TRY(session_ask(run, &query, &answer));
    if (answer->contacts.count == 0) {
        return fail_with(OUTCOME_REFUSED, "the server's answer has no distance");
    }
    show(run, cld_contact_at(&answer->contacts, 0));
    return OUTCOME_OK;
}

const command command_distance = {
    .name = "distance",
    .operands = "A B",
    .min_operands = 2,
    .max_operands = 2,
    .optional = WITH(WORLD) | WITH(AT_A) | WITH(ROTATION_A) | WITH(AT_B) | WITH(ROTATION_B) |
                WITH(REWIND) | FILE_OPTIONS,
    .summary = "measure the gap or depth between two bodies or shapes",
    .details =
        "Shows the gap between A and B, or minus their depth, and their closest points. Each\n"
        "is a shape, or the id of a body of --world. With no world and no server named, it\n"
        "needs no daemon.\n",
    .examples = "  collide distance sphere:1 box:1,1,1 --at-b 3,0,0\n"
                "  collide distance part.stl solid:case.obj --at-a 0,0.2,0 --rotation-a z:30\n"
                "  collide distance teapot.bpt 'implicit:2,2,2:x^4+y^4+z^4-1' --at-b 6,0,0\n"
                "  collide distance 1 100 --world arena\n",
    .takes_shapes = true,
    .run = distance,
};
