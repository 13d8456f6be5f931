/* The whole server but its sockets: request bytes in, response bytes out.
 *
 * One thread at a time, the transport's, calls these functions. Only `service_destroy` blocks:
 * the work is done by the service's own workers, which call `wake` when they have
 * something to hand over. A transport is this loop:
 *
 *     sleep until `wake` is called, a peer is ready, or service_timeout_ms() has passed;
 *     service_poll();
 *     move bytes both ways for each ready peer, and for each service_next_changed();
 *
 * A client is two byte streams, framed as on the wire and split anywhere. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct service service;
typedef struct service_client service_client;

/* Clients learn these from Opened.limits, by the same names. */
typedef struct {
    uint64_t frame_bytes;        /* Of one request. */
    uint64_t request_bytes;      /* Of memory, to unpack one request and hold its results. */
    uint64_t unread_bytes;       /* Of output, before requests wait and a subscription ends. */
    uint64_t memory_bytes;       /* In all. 0 is no limit. */
    uint64_t world_memory_bytes; /* Without shapes, which worlds share. 0 is no limit. */
    uint64_t shape_memory_bytes; /* The shapes that one world uses. 0 is no limit. */
    uint64_t connections, worlds;
    uint64_t open_timeout_ms; /* For a new client to show that it is welcome. 0 is no limit. */
    uint64_t grace_ms;        /* How long an abandoned world can be resumed. */
    uint64_t shapes, bodies, pairs, history_ticks; /* In a world. */
    uint64_t parts, triangles;                     /* In a shape. */
    uint64_t query_work;                           /* Of one Tick or Ask, in rays. 0 is no limit. */
    uint64_t hits_per_row;
    uint64_t request_ms; /* Of processor time, for one Tick, Ask or Subscribe. 0 is no limit. */
} service_limits;

service_limits service_default_limits(void);

enum { SERVICE_MAX_NAME_BYTES = 128, SERVICE_DIGEST_BYTES = 32 };

typedef enum { SERVICE_GUEST, SERVICE_OWNER } service_role;

typedef struct {
    char name[41];
    uint8_t digest[SERVICE_DIGEST_BYTES]; /* Of its secret. */
    service_role role;
    char prefix[SERVICE_MAX_NAME_BYTES + 1]; /* Of the names of the worlds that it is for. */
} service_token;

/* False if memory ran out. */
bool service_digest(const char *secret, uint8_t digest[SERVICE_DIGEST_BYTES]);

typedef enum {
    SERVICE_WORLD_CREATED,
    SERVICE_WORLD_RESUMED,
    SERVICE_WORLD_ABANDONED,
    SERVICE_WORLD_ENDED,
    SERVICE_REQUEST_REFUSED,
    SERVICE_NOTICE_SENT,
    SERVICE_TICKS_OVERFLOW, /* Only for the first of a run of such ticks. */
    SERVICE_RECORDING_STOPPED,
} service_event_kind;

/* Something for the operator's log. Each pointer is NULL where it does not apply. */
typedef struct {
    service_event_kind kind;
    const char *world;
    void *client;      /* Its context. */
    const char *token; /* Its name. */
    const error *reason;
} service_event;

typedef struct {
    unsigned workers;             /* 1 to 256. */
    const service_limits *limits; /* Copied. NULL for the defaults. */
    /* Asks for a `service_poll`. Called from any thread, until `service_destroy` returns. */
    void (*wake)(void *context);
    /* A clock that never goes back. NULL for the system's. */
    uint64_t (*now_ms)(void *context);
    void *context;
    /* Its clients must not hold each other up. That takes several threads for each worker. */
    bool shared;
    /* Optional. Called on the transport's thread, and must not call the service. */
    void (*observe)(void *context, const service_event *event);
} service_options;

status service_create(const service_options *options, service **created, error *err);

/* Detaches every client, waits for the work in progress and ends every world. NULL is ignored. */
void service_destroy(service *host);

/* Worlds that exist keep the limits on what a world holds, which their clients were told. */
void service_set_limits(service *host, const service_limits *limits);

/* Copies them, or changes nothing. With none, as at first, anyone may do anything. A client that
 * could no longer open its world is closed. */
status service_set_tokens(service *host, const service_token *tokens, size_t count, error *err);

/* Each world that is created from now on is recorded to a file there. Empty is for none. */
void service_set_record_directory(service *host, const char *path);

/* Collects finished work, starts what was waiting for it, and ends what has run out of time. */
void service_poll(service *host);

/* How soon `service_poll` is due even without a `wake`; -1 for never. */
int64_t service_timeout_ms(const service *host);

/* Takes the next client that has new output, wants input again or began to close; NULL if there is
 * none. A transport with a single client may just look at that one. */
service_client *service_next_changed(service *host);

/* Lets the requests in progress finish, then closes each client with a DRAINING notice. */
void service_drain(service *host);

typedef struct {
    size_t clients, worlds;
    size_t memory_bytes;
    size_t allocations; /* Ever made. */
    size_t requests;    /* In progress. */
} service_stats;

service_stats service_get_stats(const service *host);

/* ---- Clients ---- */

/* NULL if memory ran out. Past the limit on connections, the oldest client that has yet to show
 * that it is welcome is closed, which may be this one. */
service_client *service_attach(service *host, void *context);

/* Frees the client, at any moment. A request that has begun still takes effect. */
void service_detach(service_client *client);

/* Closes the client with this notice, for a reason of the transport's own. */
void service_dismiss(service_client *client, const error *reason);

void *service_client_context(const service_client *client);

/* No more input is taken and no more output added: deliver what is left, then detach. */
bool service_is_closing(const service_client *client);

/* These two copy, like a socket that never blocks, and return how many bytes they moved. After a
 * short write, read and poll before writing the rest. */
size_t service_write(service_client *client, const void *bytes, size_t count);
size_t service_read(service_client *client, void *bytes, size_t capacity);

/* The peer will send no more. Its whole requests are answered, and then the client closes. */
void service_end_input(service_client *client);

/* ---- The same streams without a copy ---- */

typedef struct {
    uint8_t *bytes;
    size_t count;
} service_span;

/* False while the client is too far ahead of its responses, and once it is closing. */
bool service_wants_input(const service_client *client);

/* Where to put the next input; empty if none is wanted. Commit before any other call. */
service_span service_input_space(service_client *client);
void service_input_commit(service_client *client, size_t count);

/* Fills up to `capacity` spans with the oldest output and returns how many. They are read-only, and
 * stay valid until they are consumed or the client is detached. */
size_t service_output_peek(const service_client *client, service_span *spans, size_t capacity);
void service_output_consume(service_client *client, size_t count);
