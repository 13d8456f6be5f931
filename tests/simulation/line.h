/* A client's end of a connection: two queues of bytes, and the requests that await a response. */
#pragma once
#include "simulation/stage.h"
#include "unit/service/peer.h"

typedef LIST(uint8_t) byte_queue;

typedef struct {
    uint64_t id;
    Collide__V1__Request__KindCase kind; /* Not set for a push. */
    uint64_t failures;                   /* The stage's, when it was sent. */
    uint64_t answered, rewind;           /* Of an Ask: the match's last tick then, and its own. */
    bool scene;                          /* Of a Subscribe. */
} awaited;

typedef struct {
    stage *scene;
    byte_queue output, input;
    LIST(awaited) awaiting;
    uint64_t last_id, connected_ms, failures;
    bool connected;
    bool ended; /* By the server: nothing follows `input`. */

    /* The transport's. */
    service_client *client;
    int fd;
    bool may_read, may_write;
} line;

/* Each program has its own transport, which also moves the bytes. */
void transport_connect(line *self);
void transport_disconnect(line *self);

void line_connect(line *self, stage *scene);

/* Harmless if it is not connected. */
void line_disconnect(line *self);

/* Returns where to write `count` more bytes. */
uint8_t *line_grow(line *self, byte_queue *queue, size_t count);
void line_shrink(byte_queue *queue, size_t count);

awaited *line_send(line *self, request *message);

/* The next response, which stays in the queue; NULL until it is whole. */
response *line_peek(line *self);

/* Removes it, and returns the request that it answers, which must be the oldest that can be. */
awaited line_take(line *self, const response *message);

/* Fails unless the server had cause to end the connection with this notice, or with none. */
void line_excuse_end(line *self, const Collide__V1__Error *notice);
