#include "unit/service/peer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/frame.h"

/* cmocka does not tell the analyzer that a failure never returns. */
#define STOP(...) (print_error(__VA_ARGS__), _fail(__FILE__, __LINE__), abort())

static void *allocate(void *context, size_t bytes) {
    peer *self = context;
    void *memory = arena_alloc(&self->memory, 1, bytes);
    if (memory == NULL) {
        STOP("out of memory\n");
    }
    return memory;
}

static void keep(void *context, void *memory) {
    (void)context;
    (void)memory;
}

static void *duplicate(peer *self, const void *source, size_t bytes) {
    return memcpy(allocate(self, bytes), source, bytes);
}

static packet new_frame(peer *self, size_t count) {
    const packet frame = {allocate(self, FRAME_HEADER_BYTES + count), FRAME_HEADER_BYTES + count};
    frame_write_length(frame.bytes, (uint32_t)count);
    return frame;
}

packet peer_frame(peer *self, const void *payload, size_t count) {
    const packet frame = new_frame(self, count);
    memcpy(frame.bytes + FRAME_HEADER_BYTES, payload, count);
    return frame;
}

packet peer_pack(peer *self, request *message) {
    message->id = ++self->last_id;
    const packet frame = new_frame(self, collide__v1__request__get_packed_size(message));
    collide__v1__request__pack(message, frame.bytes + FRAME_HEADER_BYTES);
    return frame;
}

void peer_write(peer *self, packet data) {
    self->write(self, data.bytes, data.count);
}

void peer_send(peer *self, request *message) {
    peer_write(self, peer_pack(self, message));
}

static size_t read_all(peer *self, uint8_t *bytes, size_t count) {
    size_t done = 0;
    for (size_t piece = 1; done < count && piece > 0; done += piece) {
        piece = self->read(self, bytes + done, count - done);
    }
    return done;
}

response *peer_try_receive(peer *self) {
    uint8_t header[FRAME_HEADER_BYTES] = {0};
    const size_t header_bytes = read_all(self, header, sizeof header);
    if (header_bytes == 0) {
        return NULL;
    }
    assert_int_equal(header_bytes, sizeof header);
    const size_t count = frame_read_length(header);
    uint8_t *payload = allocate(self, count);
    assert_int_equal(read_all(self, payload, count), count);
    ProtobufCAllocator allocator = {allocate, keep, self};
    response *message = collide__v1__response__unpack(&allocator, count, payload);
    assert_non_null(message);
    return message;
}

response *peer_receive(peer *self) {
    response *message = peer_try_receive(self);
    if (message == NULL) {
        STOP("the server closed the connection\n");
    }
    return message;
}

static response *exchange(peer *self, request *message) {
    peer_send(self, message);
    response *reply = peer_receive(self);
    assert_int_equal(reply->id, message->id);
    return reply;
}

response *peer_call(peer *self, request *message) {
    response *reply = exchange(self, message);
    if (reply->kind_case == COLLIDE__V1__RESPONSE__KIND_ERROR) {
        STOP("refused with code %d: %s\n", reply->error->code, reply->error->message);
    }
    return reply;
}

void expect_error(const Collide__V1__Error *actual, status code, const char *naming) {
    if (actual == NULL || actual->base.descriptor != &collide__v1__error__descriptor) {
        STOP("expected code %d naming \"%s\", but got no error\n", code, naming);
    }
    if ((status)actual->code != code || strstr(actual->message, naming) == NULL) {
        STOP("expected code %d naming \"%s\", but got %d: %s\n", code, naming, actual->code,
             actual->message);
    }
}

void peer_expect_refusal(peer *self, request *message, status code, const char *naming) {
    expect_error(exchange(self, message)->error, code, naming);
}

void peer_expect_notice(peer *self, status code, const char *naming) {
    const response *pushed = peer_receive(self);
    assert_int_equal(pushed->kind_case, COLLIDE__V1__RESPONSE__KIND_NOTICE);
    assert_int_equal(pushed->id, 0);
    expect_error(pushed->notice, code, naming);
}

void peer_expect_end(peer *self) {
    assert_null(peer_try_receive(self));
}

const char *peer_tick(peer *self, request *tick) {
    const Collide__V1__TickResult *result = peer_call(self, tick)->tick_result;
    if (result->n_rejections > 0) {
        STOP("rejected: %s\n", result->rejections[0]->error->message);
    }
    return peer_events(self, result->contacts);
}

const char *peer_events(peer *self, const Collide__V1__Contacts *contacts) {
    enum { ROW_BYTES = 64 };
    char *text = allocate(self, ROW_BYTES * contacts->n_events + 1);
    char *end = text;
    *end = '\0';
    for (size_t i = 0; i < contacts->n_events; i++) {
        const char *name = collide__v1__event__descriptor.values[contacts->events[i]].name;
        end += snprintf(end, ROW_BYTES, "%s%" PRIu64 "-%" PRIu64 " %s", i == 0 ? "" : ", ",
                        contacts->a[i], contacts->b[i], name + strlen("EVENT_"));
    }
    return text;
}

#define KEEP(self, ...) duplicate((self), (__VA_ARGS__), sizeof *(__VA_ARGS__))

request *peer_row_of_balls(peer *self, size_t count) {
    Collide__V1__Shape *ball = KEEP(self, SPHERE(0));
    ball->sphere = KEEP(self, MESSAGE(Sphere, sphere, .radius = 0.5f));
    Collide__V1__Body **bodies = allocate(self, count * sizeof *bodies);
    for (size_t i = 0; i < count; i++) {
        double *at = duplicate(self, (double[]){(double)i, 0, 0}, 3 * sizeof *at);
        bodies[i] = KEEP(self, MESSAGE(Body, body, .id = i + 1, .shape = ball));
        bodies[i]->pose = KEEP(self, MESSAGE(Pose, pose, .n_position = 3, .position = at));
    }
    request *message = KEEP(self, TICK());
    message->tick = KEEP(self, MESSAGE(Tick, tick, .n_put = count, .put = bodies));
    return message;
}

Collide__V1__Shape *peer_floor(peer *self, uint32_t side) {
    const uint32_t stride = side + 1;
    Collide__V1__Mesh *mesh = KEEP(self, MESSAGE(Mesh, mesh, ));
    mesh->vertices = allocate(self, sizeof(float[3]) * stride * stride);
    mesh->indices = allocate(self, sizeof(uint32_t[6]) * side * side);
    for (uint32_t i = 0; i < stride * stride; i++) {
        const uint32_t x = i % stride;
        const uint32_t z = i / stride;
        const float vertex[] = {(float)x, 0, (float)z};
        memcpy(mesh->vertices + mesh->n_vertices, vertex, sizeof vertex);
        mesh->n_vertices += ARRAY_COUNT(vertex);
        if (x < side && z < side) {
            const uint32_t cell[] = {i, i + stride, i + 1, i + 1, i + stride, i + stride + 1};
            memcpy(mesh->indices + mesh->n_indices, cell, sizeof cell);
            mesh->n_indices += ARRAY_COUNT(cell);
        }
    }
    return KEEP(self,
                MESSAGE(Shape, shape, .kind_case = COLLIDE__V1__SHAPE__KIND_MESH, .mesh = mesh));
}
