#include "cli/wire.h"

outcome wire_failed(const session *run, const failure *why) {
    return session_check(run, (cld_error){why->code, why->message});
}

outcome wire_connect(const session *run, const cld_options *options, server_link **link) {
    failure why;
    if (link_connect(session_address(run), options, link, &why) == CLD_OK) {
        return OUTCOME_OK;
    }
    return why.code == CLD_INVALID_ARGUMENT ? fail_with(OUTCOME_USAGE, "%s", why.message)
                                            : wire_failed(run, &why);
}

outcome wire_send(const session *run, server_link *link, const Collide__V1__Request *request) {
    failure why;
    uint8_t *room = NULL;
    if (link_reserve(link, collide__v1__request__get_packed_size(request), &room, &why) != CLD_OK) {
        return wire_failed(run, &why);
    }
    link_commit(link, collide__v1__request__pack(request, room));
    return OUTCOME_OK;
}

static void *take(void *memory, size_t size) {
    return arena_alloc(memory, size, 1);
}

static void leave(void *memory, void *taken) {
    (void)memory;
    (void)taken;
}

Collide__V1__Response *wire_unpack(const uint8_t *bytes, size_t size, arena *memory) {
    return collide__v1__response__unpack(&(ProtobufCAllocator){take, leave, memory}, size, bytes);
}

outcome wire_read(const session *run, link_frame frame, arena *memory,
                  Collide__V1__Response **response) {
    const Collide__V1__Response *read = *response = wire_unpack(frame.bytes, frame.size, memory);
    if (read == NULL) {
        return fail_with(OUTCOME_NO_SERVER, "%s sent something that is not a Collide response",
                         session_address(run));
    }
    if (read->kind_case != COLLIDE__V1__RESPONSE__KIND_ERROR &&
        read->kind_case != COLLIDE__V1__RESPONSE__KIND_NOTICE) {
        return OUTCOME_OK;
    }
    const cld_code code = read->error->code == 0 ? CLD_INTERNAL : (cld_code)read->error->code;
    return session_check(run, (cld_error){code, read->error->message});
}

outcome wire_call(const session *run, server_link *link, const Collide__V1__Request *request,
                  arena *memory, link_frame *frame, Collide__V1__Response **response) {
    failure why;
    TRY(wire_send(run, link, request));
    if (link_receive(link, run->timeout_ms, frame, &why) != CLD_OK) {
        return wire_failed(run, &why);
    }
    return wire_read(run, *frame, memory, response);
}
