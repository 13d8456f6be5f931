/* Listening sockets. */
#pragma once
#include "net/endpoint.h"
#include "net/socket.h"

/* Takes the peer that `source` offers. False if there was no memory even to turn it away. */
typedef bool listener_accept(void *context, uv_stream_t *source, bool tls);

typedef struct {
    any_socket socket;
    endpoint where; /* With the real port, once it listens. */
    listener_accept *accept;
    void *context;
    bool stalled; /* A peer is waiting for memory to come free. */
} listener;

/* A zeroed list is empty. */
typedef struct {
    listener items[ENDPOINT_LIST_CAPACITY];
    size_t count;
} listener_list;

/* Whether or not this works, the list must be closed and the loop run before it is freed. */
status listeners_open(listener_list *list, uv_loop_t *loop, const endpoint_list *places,
                      listener_accept *accept, void *context, error *err);

/* libuv offers no other peer until a stalled one is accepted, so call this now and then. */
void listeners_retry(listener_list *list);

/* Also removes their socket files. Harmless for a closed list. */
void listeners_close(listener_list *list);
