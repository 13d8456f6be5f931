/* What a worker does for each kind of task. */
#pragma once
#include "service/decode.h"
#include "service/encode.h"
#include "service/room.h"

/* Leaves the response in `work->reply`, or returns an error to be sent instead, or changes
 * `work->outcome`. `memory` is emptied afterwards. */
typedef status serve_function(task *work, worker *self, arena *memory, error *err);

serve_function serve_greeting, serve_tick, serve_ask, serve_aside, serve_subscribe;
serve_function serve_register, serve_build, serve_install, serve_release;

decoder serve_decoder(task *work, worker *self, arena *memory, holds *inline_shapes);

status serve_check_shape_memory(const room *place, error *err);

/* Whether what has been computed so far may be told. */
status serve_check_deadline(const task *work, error *err);

/* Packs the response to a request that has taken effect. An error would say that it had not, so if
 * memory runs out there is no reply, which closes the client. */
void serve_confirm(task *work, const ProtobufCMessage *body);

/* Appends the Opened that tells a world's settings and limits. False if memory ran out. */
bool serve_pack_opened(const room *place, uint64_t id, buffer **out);

/* Packs news for one kind of subscriber, if there is any. */
void serve_publish(task *work, feed_kind feed, const Collide__V1__Update *update);

/* Says that the task must run again once a shape has been built. */
static inline status serve_later(task *work) {
    work->outcome = TASK_MUST_WAIT;
    return STATUS_OK;
}

static inline shape_limits serve_shape_limits(const room *place) {
    return (shape_limits){.parts = place->limits.parts, .triangles = place->limits.triangles};
}
