/* Checks a request's bytes before protobuf-c sees them. Left alone, it would keep unknown fields
 * and enum values, accept bad UTF-8, cut strings at a NUL, and take quadratic time to merge a
 * sub-message that repeats. */
#pragma once
#include "base/arena.h"
#include "collide.pb-c.h"
#include "service/service.h"

typedef struct {
    service_span whole;
    uint64_t id;
    Collide__V1__Request__KindCase kind;
    service_span body; /* The message that `kind` names. */
} envelope;

/* Looks only at the outermost fields, so its time does not depend on the frame's size. Even after
 * an error, `id` is the request's if that could be read, and else 0. */
status scan_envelope(service_span frame, envelope *request, error *err);

/* Checks all the rest, then unpacks the request into `memory`, whose budget is the cap. */
status scan_unpack(const envelope *request, arena *memory, Collide__V1__Request **message,
                   error *err);

/* What follows the message's first field if that is the varint `number`, and else all of it. */
service_span scan_skip_varint(service_span message, uint32_t number);
