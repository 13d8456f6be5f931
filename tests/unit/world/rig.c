#include "rig.h"

#include <stdio.h>
#include <stdlib.h>

static void require(bool holds, const char *complaint) {
    if (!holds) {
        fprintf(stderr, "rig: %s\n", complaint);
        abort();
    }
}

void rig_open_with(rig *r, const world_settings *settings, const world_limits *limits) {
    *r = (rig){.world_account = {.parent = &r->account},
               .alone = {.scratch = {.account = &r->account}},
               .self = &r->alone,
               .out = {.account = &r->account}};
    r->store = shape_store_create(&r->account);
    require(r->store != NULL, "no memory for the store");
    error err;
    require(world_create(settings, limits, &r->world_account, &r->space, &err) == STATUS_OK,
            err.message);
}

void rig_open(rig *r, float contact_distance) {
    world_settings settings = WORLD_DEFAULT_SETTINGS;
    settings.contact_distance = contact_distance;
    rig_open_with(r, &settings, &WORLD_DEFAULT_LIMITS);
}

void rig_close(rig *r) {
    world_destroy(r->space);
    for (size_t i = 0; i < r->shapes.count; i++) {
        shape_release(r->shapes.items[i]);
    }
    LIST_FREE(&r->shapes);
    shape_store_destroy(r->store);
    arena_free(&r->alone.scratch);
    arena_free(&r->out);
    require(r->account.used_bytes == 0, "some memory was not given back");
}

shape *rig_shape(rig *r, const shape_spec *spec) {
    shape *built = NULL;
    error err;
    require(shape_store_build(r->store, spec, &SHAPE_DEFAULT_LIMITS, &r->alone.scratch, &built,
                              &err) == STATUS_OK,
            err.message);
    require(LIST_RESERVE(&r->account, &r->shapes, 1), "no memory for a shape");
    return LIST_PUSH(&r->shapes, built);
}

shape *rig_sphere(rig *r, float radius) {
    return rig_shape(r, &(shape_spec){SHAPE_SPHERE, .round = {radius, 0}});
}

shape *rig_box(rig *r, float x, float y, float z) {
    return rig_shape(r, &(shape_spec){SHAPE_BOX, .half_extents = {x, y, z}});
}

status rig_try_tick(rig *r, tick_input input, tick_result *result) {
    error err;
    input.number = world_get_stats(r->space).tick + 1;
    arena_reset(&r->out, SIZE_MAX);
    return world_tick(r->space, &input, r->self, &r->out, result, &err);
}

tick_result rig_tick(rig *r, tick_input input) {
    tick_result result;
    require(rig_try_tick(r, input, &result) == STATUS_OK, "a tick was refused");
    return result;
}

tick_result rig_put(rig *r, const body_spec *bodies, size_t count) {
    return rig_tick(r, (tick_input){.put = bodies, .put_count = count});
}

tick_result rig_move(rig *r, uint64_t id, dvec3 to) {
    return rig_tick(r, (tick_input){.transforms = {.count = 1, .ids = &id, .positions = to.raw}});
}

answer rig_ask(rig *r, const query *question) {
    answer reply;
    world_ask(r->space, question, r->self, &r->out, &reply);
    return reply;
}

const char *event_names(const contact_columns *contacts) {
    static const char *const names[] = {"?",      "BEGIN", "IMPACT", "PENETRATE",
                                        "EMERGE", "STAY",  "END",    "LOST"};
    static char text[256];
    size_t length = 0;
    text[0] = '\0';
    for (size_t i = 0; i < contacts->count && length < sizeof text; i++) {
        length += (size_t)snprintf(text + length, sizeof text - length, "%s%s", i == 0 ? "" : " ",
                                   names[contacts->events[i]]);
    }
    return text;
}

uint64_t number_from_environment(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    char *end = NULL;
    if (text == NULL) {
        return otherwise;
    }
    const uint64_t number = strtoull(text, &end, 10);
    require(end != text && *end == '\0', "an environment variable is not a number");
    return number;
}
