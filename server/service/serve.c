#include "service/serve.h"

#include <inttypes.h>

#include "service/limit.h"
#include "service/reply.h"

decoder serve_decoder(task *work, worker *self, arena *memory, holds *inline_shapes) {
    return (decoder){
        .shapes = &work->room->shapes,
        .store = work->host->store,
        .limits = serve_shape_limits(work->room),
        .inline_shapes = inline_shapes,
        .max_query_work = work->room->limits.query_work,
        .full = work->kind == TASK_TICK &&
                serve_check_shape_memory(work->room, &(error){0}) != STATUS_OK,
        .memory = memory,
        .scratch = &self->scratch,
    };
}

status serve_check_shape_memory(const room *place, error *err) {
    const uint64_t limit = place->limits.shape_memory_bytes;
    if (limit != 0 && place->usage.shape_bytes > limit) {
        return error_set(
            err, STATUS_LIMIT_EXCEEDED,
            "the world's shapes come to %zu bytes, but shape_memory_bytes allows %" PRIu64,
            place->usage.shape_bytes, limit);
    }
    return STATUS_OK;
}

status serve_check_deadline(const task *work, error *err) {
    if (work->limit.missed) {
        return error_set(err, STATUS_LIMIT_EXCEEDED,
                         "the request took more processor time than request_ms, which is %" PRIu64,
                         work->room->limits.request_ms);
    }
    return STATUS_OK;
}

void serve_confirm(task *work, const ProtobufCMessage *body) {
    reply_pack(&work->host->buffers, &work->reply, work->request.id, body);
}

void serve_publish(task *work, feed_kind feed, const Collide__V1__Update *update) {
    task_update *news = &work->updates[feed];
    news->due = news->wanted;
    if (news->due) {
        reply_pack(&work->host->buffers, &news->frames, 0, &update->base);
    }
}

bool serve_pack_opened(const room *place, uint64_t id, buffer **out) {
    world_settings in_force = world_get_settings(place->space);
    Collide__V1__Settings settings = COLLIDE__V1__SETTINGS__INIT;
    settings.contact_case = COLLIDE__V1__SETTINGS__CONTACT_CONTACT_DISTANCE;
    settings.contact_distance = in_force.contact_distance;
    settings.penetration_case = COLLIDE__V1__SETTINGS__PENETRATION_PENETRATION_DEPTH;
    settings.penetration_depth = in_force.penetration_depth;
    settings.history_ticks = in_force.history_ticks;
    settings.n_up = ARRAY_COUNT(in_force.up);
    settings.up = in_force.up;
    settings.keep = place->keep;

    Collide__V1__Opened__LimitsEntry entries[LIMIT_COUNT];
    Collide__V1__Opened__LimitsEntry *limits[LIMIT_COUNT];
    pthread_mutex_lock(&place->host->limits_lock);
    for (size_t i = 0; i < LIMIT_COUNT; i++) {
        collide__v1__opened__limits_entry__init(&entries[i]);
        entries[i].key = (char *)limit_specs[i].name;
        entries[i].value =
            limit_value(limit_specs[i].per_world ? &place->limits : &place->host->limits, i);
        limits[i] = &entries[i];
    }
    pthread_mutex_unlock(&place->host->limits_lock);

    Collide__V1__Opened opened = COLLIDE__V1__OPENED__INIT;
    opened.epoch = place->epoch;
    opened.tick = world_get_stats(place->space).tick;
    opened.settings = &settings;
    opened.n_limits = LIMIT_COUNT;
    opened.limits = limits;
    opened.server_version = COLLIDE_VERSION;
    return reply_pack(&place->host->buffers, out, id, &opened.base);
}

status serve_greeting(task *work, worker *self, arena *memory, error *err) {
    (void)self;
    (void)memory;
    (void)err;
    serve_pack_opened(work->room, work->request.id, &work->reply);
    return STATUS_OK;
}
