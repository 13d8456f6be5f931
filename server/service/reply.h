/* Packs responses as frames. Each function appends one to `*out`, which may start as NULL, and
 * returns false if memory ran out. */
#pragma once
#include "base/error.h"
#include "collide.pb-c.h"
#include "service/buffer.h"

/* The type of `body` chooses the kind of response. */
bool reply_pack(buffer_pool *buffers, buffer **out, uint64_t id, const ProtobufCMessage *body);

bool reply_done(buffer_pool *buffers, buffer **out, uint64_t id);
bool reply_error(buffer_pool *buffers, buffer **out, uint64_t id, const error *err);
bool reply_notice(buffer_pool *buffers, buffer **out, const error *err);

/* The one response in `earlier`, under another id. */
bool reply_again(buffer_pool *buffers, buffer **out, uint64_t id, buffer *earlier);
