#include "service/reply.h"

#include <assert.h>
#include <string.h>

#include "base/frame.h"
#include "service/encode.h"
#include "service/scan.h"

enum {
    RESPONSE_ID_FIELD = 1,
    MAX_FIELD_START_BYTES = 11, /* A one-byte tag and a varint. */
    MAX_ENVELOPE_BYTES = FRAME_HEADER_BYTES + 2 * MAX_FIELD_START_BYTES,
    MAX_BODY_BYTES = INT32_MAX - MAX_ENVELOPE_BYTES, /* What protobuf libraries can parse. */
};

static void put_varint(buffer *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
        out->bytes[out->count++] = (uint8_t)(value | 0x80);
    }
    out->bytes[out->count++] = (uint8_t)value;
}

/* The envelope is written here because protobuf-c would pack the body first and then move all of it
 * to make room for its length. Returns where the frame starts. */
static size_t begin_frame(buffer *out, uint64_t id) {
    const size_t start = out->count;
    out->count += FRAME_HEADER_BYTES;
    if (id != 0) {
        put_varint(out, RESPONSE_ID_FIELD << 3 | PROTOBUF_C_WIRE_TYPE_VARINT);
        put_varint(out, id);
    }
    return start;
}

static void end_frame(buffer *out, size_t start) {
    frame_write_length(out->bytes + start, (uint32_t)(out->count - start - FRAME_HEADER_BYTES));
}

static bool pack_as(buffer_pool *buffers, buffer **out, uint64_t id, uint32_t field,
                    const ProtobufCMessage *body) {
    const size_t body_bytes = protobuf_c_message_get_packed_size(body);
    if (body_bytes > MAX_BODY_BYTES ||
        !buffer_reserve(buffers, out, MAX_ENVELOPE_BYTES + body_bytes)) {
        return false;
    }
    buffer *frames = *out;
    const size_t start = begin_frame(frames, id);
    put_varint(frames, field << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
    put_varint(frames, body_bytes);
    frames->count += protobuf_c_message_pack(body, frames->bytes + frames->count);
    end_frame(frames, start);
    return true;
}

bool reply_pack(buffer_pool *buffers, buffer **out, uint64_t id, const ProtobufCMessage *body) {
    const ProtobufCMessageDescriptor *response = &collide__v1__response__descriptor;
    const ProtobufCFieldDescriptor *field = response->fields;
    while (field->descriptor != body->descriptor) {
        field++;
        assert(field < response->fields + response->n_fields);
    }
    return pack_as(buffers, out, id, field->id, body);
}

bool reply_done(buffer_pool *buffers, buffer **out, uint64_t id) {
    const Collide__V1__Done done = COLLIDE__V1__DONE__INIT;
    return reply_pack(buffers, out, id, &done.base);
}

bool reply_error(buffer_pool *buffers, buffer **out, uint64_t id, const error *err) {
    const Collide__V1__Error body = encode_error(err);
    return pack_as(buffers, out, id, COLLIDE__V1__RESPONSE__KIND_ERROR, &body.base);
}

bool reply_notice(buffer_pool *buffers, buffer **out, const error *err) {
    const Collide__V1__Error body = encode_error(err);
    return pack_as(buffers, out, 0, COLLIDE__V1__RESPONSE__KIND_NOTICE, &body.base);
}

bool reply_again(buffer_pool *buffers, buffer **out, uint64_t id, buffer *earlier) {
    const service_span response = {earlier->bytes + FRAME_HEADER_BYTES,
                                   earlier->count - FRAME_HEADER_BYTES};
    const service_span rest = scan_skip_varint(response, RESPONSE_ID_FIELD);
    if (!buffer_reserve(buffers, out, MAX_ENVELOPE_BYTES + rest.count)) {
        return false;
    }
    buffer *frames = *out;
    const size_t start = begin_frame(frames, id);
    memcpy(frames->bytes + frames->count, rest.bytes, rest.count);
    frames->count += rest.count;
    end_frame(frames, start);
    return true;
}
