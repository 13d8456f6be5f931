/* A listening socket, whose peers become connections. */
#pragma once
#include "net/connection.h"
#include "net/endpoint.h"

typedef struct {
    any_socket socket;
    endpoint where; /* With the real port, once it listens. */
    connection_set *connections;
    bool stalled; /* A peer is waiting for memory to come free. */
} listener;

/* Whether or not this works, the listener must be closed and the loop run before it is freed. */
status listener_open(listener *self, const endpoint *where, connection_set *connections,
                     error *err);

/* libuv offers no other peer until the stalled one is accepted, so call this now and then. */
void listener_retry(listener *self);

/* Also removes its socket file. Harmless for a zeroed or closed listener. */
void listener_close(listener *self);
