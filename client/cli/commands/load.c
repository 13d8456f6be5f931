#include "cli/body.h"
#include "cli/command.h"
#include "cli/model.h"
#include "cli/parse.h"
#include "cli/report.h"
#include "cli/value.h"

/* The protocol cannot list bodies, but asking about one that is not there says so. Of the ids after
 * the number of bodies, the first is nearly always free, and at most that number are taken. */
static outcome find_free_id(session *run, uint64_t *id) {
    enum { BATCH = 64 };
    const cld_world_status *world = NULL;
    TRY(session_find_world(run, &world));
    const uint64_t bodies = world != NULL ? world->bodies : 0;
    *id = bodies + 1;
    for (size_t count = 1; *id <= 2 * bodies; count = BATCH) {
        cld_query probes[BATCH];
        for (size_t i = 0; i < count; i++) {
            probes[i] = (cld_query){.kind = CLD_QUERY_PAIR,
                                    .pair = {.a.body = *id + i, .b.shape = cld_shape_sphere(0)}};
        }
        const cld_answers *answers = NULL;
        TRY(session_call(run, cld_ask(run->client, probes, count, &answers)));
        for (size_t i = 0; i < count; i++, ++*id) {
            if (i < answers->answer_count && answers->answers[i].error.code == CLD_NOT_FOUND) {
                return OUTCOME_OK;
            }
        }
    }
    return OUTCOME_OK;
}

static outcome load(session *run) {
    cld_body body = {.motion = CLD_MOTION_STATIC};
    int use = MODEL_AS_MESH;
    import_model model;
    TRY(parse_id("--id", session_option(run, OPTION_ID), &body.id));
    TRY(parse_choice("--as", session_option(run, OPTION_AS), MODEL_USES, &use));
    TRY(body_parse_options(run, &body));
    TRY(model_read(run, run->args.operands[0], (model_use)use, true, &model));

    TRY(session_own(run, true));
    if (body.id == 0) {
        TRY(find_free_id(run, &body.id));
    }
    const cld_tick_result *result = NULL;
    TRY(body_put(run, body, &model, &result));

    json_t *loaded = json_object();
    json_object_set_new(loaded, "world", value_text(session_option(run, OPTION_WORLD)));
    json_object_set_new(loaded, "body", value_id(body.id));
    json_object_set_new(loaded, "tick", value_count(result->number));
    model_report_size(&model, loaded);
    model_report_materials(&model, loaded);
    report_record(run, loaded);
    return OUTCOME_OK;
}

const command command_load = {
    .name = "load",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .required = WITH(WORLD),
    .optional = WITH(ID) | WITH(AS) | WITH(AT) | WITH(ROTATION) | WITH(LAYER) | WITH(GROUP) |
                WITH(SENSOR) | WITH(IGNORE_LAYERS) | WITH(HISTORY_TICKS) | WITH(TAKEOVER) |
                FILE_OPTIONS,
    .summary = "add a file to a world, as a static body",
    .details = "Adds a file to a world as a static body, with an id that is free. A new world is\n"
               "created if need be, and kept until it is destroyed.\n" MODEL_FORMATS,
    .examples = "  collide load level.glb --world arena\n"
                "  collide load statue.stl --world arena --as solid --scale 0.001 --up z\n"
                "  collide load hills.png --world arena --scale 2,50,2 --at -128,0,-128\n"
                "  collide load level.glb --world arena --id 1    # again, after an edit\n",
    .run = load,
};
