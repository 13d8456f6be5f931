/* A client that speaks the raw protocol over any byte stream, and fails the test on a surprise. */
#pragma once
#include "support/test.h"

#include <stdbool.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/macros.h"
#include "collide.pb-c.h"

typedef Collide__V1__Request request;
typedef Collide__V1__Response response;

/* Messages as expressions, which live to the end of the enclosing block. */
#define MESSAGE(Type, type, ...)                                                                   \
    (&(Collide__V1__##Type){.base = PROTOBUF_C_MESSAGE_INIT(&collide__v1__##type##__descriptor),   \
                            __VA_ARGS__})
#define COLUMN(type, field, ...)                                                                   \
    .n_##field = ARRAY_COUNT(((type[]){__VA_ARGS__})), .field = (type[]) {                         \
        __VA_ARGS__                                                                                \
    }
#define REQUEST(KIND, Type, type, ...)                                                             \
    MESSAGE(Request, request, .kind_case = COLLIDE__V1__REQUEST__KIND_##KIND,                      \
            .type = MESSAGE(Type, type, __VA_ARGS__))
#define SHAPE(KIND, Type, type, ...)                                                               \
    MESSAGE(Shape, shape, .kind_case = COLLIDE__V1__SHAPE__KIND_##KIND,                            \
            .type = MESSAGE(Type, type, __VA_ARGS__))
#define QUERY(KIND, Type, type, ...)                                                               \
    MESSAGE(Query, query, .kind_case = COLLIDE__V1__QUERY__KIND_##KIND,                            \
            .type = MESSAGE(Type, type, __VA_ARGS__))

#define OPEN(MODE, name, ...)                                                                      \
    REQUEST(OPEN, Open, open, .world = (name), .mode = COLLIDE__V1__OPEN_MODE__OPEN_MODE_##MODE,   \
            __VA_ARGS__)
#define CLOSE(...) REQUEST(CLOSE, Close, close, __VA_ARGS__)
#define GET_STATUS REQUEST(GET_STATUS, GetStatus, get_status, )
#define TICK(...) REQUEST(TICK, Tick, tick, __VA_ARGS__)
#define ASK(...) REQUEST(ASK, Ask, ask, QUERIES(__VA_ARGS__))
#define SUBSCRIBE(...) REQUEST(SUBSCRIBE, Subscribe, subscribe, __VA_ARGS__)
#define REGISTER(number, content)                                                                  \
    REQUEST(REGISTER_SHAPE, RegisterShape, register_shape, .id = (number), .shape = (content))
#define RELEASE(number) REQUEST(RELEASE_SHAPE, ReleaseShape, release_shape, .id = (number))

#define SPHERE(size) SHAPE(SPHERE, Sphere, sphere, .radius = (size))
#define SHAPE_ID(number)                                                                           \
    MESSAGE(Shape, shape, .kind_case = COLLIDE__V1__SHAPE__KIND_ID, .id = (number))
#define BODY(number, content, x)                                                                   \
    MESSAGE(Body, body, .id = (number), .shape = (content),                                        \
            .pose = MESSAGE(Pose, pose, COLUMN(double, position, x, 0, 0)))
#define PUT(...) COLUMN(Collide__V1__Body *, put, __VA_ARGS__)
#define QUERIES(...) COLUMN(Collide__V1__Query *, queries, __VA_ARGS__)
#define MOVE(number, x)                                                                            \
    .transforms = MESSAGE(Transforms, transforms, COLUMN(uint64_t, ids, number),                   \
                          COLUMN(double, positions, x, 0, 0))
#define STAY .detail = MESSAGE(Detail, detail, .stay = true)
#define RAY_ALONG_X(x)                                                                             \
    QUERY(RAYS, Rays, rays, COLUMN(double, origins, x, 0, 0), COLUMN(float, directions, 1, 0, 0))

typedef struct peer {
    /* Both block. `read` returns 0 once the server has closed the stream. */
    void (*write)(struct peer *self, const uint8_t *bytes, size_t count);
    size_t (*read)(struct peer *self, uint8_t *bytes, size_t capacity);
    uint64_t last_id;
    arena memory; /* Holds all that these functions return. */
} peer;

typedef struct {
    uint8_t *bytes;
    size_t count;
} packet;

/* A frame around any bytes, or around a request, which gets the next id. */
packet peer_frame(peer *self, const void *payload, size_t count);
packet peer_pack(peer *self, request *message);

void peer_write(peer *self, packet data);
void peer_send(peer *self, request *message);

/* NULL once the server has closed the stream. */
response *peer_try_receive(peer *self);
response *peer_receive(peer *self);

/* Sends a request whose response must come next, and must not be an error. */
response *peer_call(peer *self, request *message);

/* The same for one that must be refused, with `naming` in the message. */
void peer_expect_refusal(peer *self, request *message, status code, const char *naming);
void peer_expect_notice(peer *self, status code, const char *naming);
void peer_expect_end(peer *self);

/* Sends a tick that must have no rejections, and returns its events. */
const char *peer_tick(peer *self, request *tick);

/* As in "1-2 BEGIN, 1-2 END". */
const char *peer_events(peer *self, const Collide__V1__Contacts *contacts);

/* Puts touching balls, numbered from 1, in a row along X. */
request *peer_row_of_balls(peer *self, size_t count);

/* A square of `side` by `side` cells in the plane y = 0, from the origin on. */
Collide__V1__Shape *peer_floor(peer *self, uint32_t side);

void expect_error(const Collide__V1__Error *actual, status code, const char *naming);
