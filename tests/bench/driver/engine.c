#include "engine.h"

#include "require.h"

void engine_start(engine *host) {
    *host = (engine){.self.scratch.account = &host->account};
    host->store = shape_store_create(&host->account);
    if (host->store == NULL) {
        die("not enough memory for the shape store");
    }
}

void engine_stop(engine *host) {
    for (size_t i = 0; i < host->shapes.count; i++) {
        shape_release(host->shapes.items[i]);
    }
    LIST_FREE(&host->shapes);
    shape_store_destroy(host->store);
    arena_free(&host->self.scratch);
}

shape *engine_shape(engine *host, const shape_spec *spec) {
    shape *built = NULL;
    error err;
    arena scratch = {0};
    require_ok(shape_store_build(host->store, spec, &SHAPE_DEFAULT_LIMITS, &scratch, &built, &err),
               &err);
    arena_free(&scratch);
    if (!LIST_RESERVE(&host->account, &host->shapes, 1)) {
        die("not enough memory for the list of shapes");
    }
    LIST_PUSH(&host->shapes, built);
    return built;
}

shape **engine_shapes(engine *host, const shape_spec *specs, size_t count, shape **built) {
    for (size_t i = 0; i < count; i++) {
        built[i] = engine_shape(host, &specs[i]);
    }
    return built;
}

void stage_open_with(stage *scene, engine *host, shape *level, const world_settings *settings) {
    *scene = (stage){.out.account = &host->account};
    error err;
    require_ok(world_create(settings, &WORLD_DEFAULT_LIMITS, &host->account, &scene->space, &err),
               &err);
    if (level == NULL) {
        return;
    }
    const body_spec ground = {
        .id = LEVEL_ID, .shape = level, .pose.rotation = {0, 0, 0, 1}, .motion = MOTION_STATIC};
    stage_tick(scene, &host->self, (tick_input){.put = &ground, .put_count = 1});
}

void stage_open(stage *scene, engine *host, shape *level) {
    world_settings settings = WORLD_DEFAULT_SETTINGS;
    settings.contact_distance = 0;
    stage_open_with(scene, host, level, &settings);
}

void stage_close(stage *scene) {
    world_destroy(scene->space);
    arena_free(&scene->out);
}

void require_answered(const answer *reply) {
    if (reply->kind == ANSWER_ERROR) {
        die("%s", reply->error.message);
    }
    if (reply->rejections.count > 0) {
        die("%s", reply->rejections.items[0].error.message);
    }
}

void stage_tick(stage *scene, worker *self, tick_input input) {
    input.number = ++scene->tick;
    arena_reset(&scene->out, SIZE_MAX);
    error err;
    require_ok(world_tick(scene->space, &input, self, &scene->out, &scene->result, &err), &err);
    require_ok(scene->result.overflow.code, &scene->result.overflow);
    if (scene->result.rejections.count > 0) {
        die("%s", scene->result.rejections.items[0].error.message);
    }
    for (size_t i = 0; i < input.query_count; i++) {
        require_answered(&scene->result.answers[i]);
    }
}
