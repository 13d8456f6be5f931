/* One connection: its two streams, its place in a room, and the request that it is waiting for. */
#pragma once
#include "service/inbox.h"
#include "service/outbox.h"
#include "service/task.h"

struct service_client {
    service *host;
    void *context;
    chain host_link, changed_link;
    inbox input;
    outbox output;
    bool input_ended, closing;

    /* Until an Open or GetStatus succeeds it has little time, and until an Open only small frames.
     */
    chain stranger_link;
    uint64_t attached_ms;
    credential shown;
    bool has_opened;

    /* Its share of the transport's thread and of the workers. */
    chain deferred_link;
    uint64_t round;
    size_t answered_bytes; /* In that round, without a worker. */
    unsigned strain;

    room *room; /* NULL until it opens a world. */
    chain member_link;
    feed_kind feed;

    task *current;       /* Its later requests wait for this one. */
    chain tasks;         /* That one, and its shapes that are being built. */
    holds inline_shapes; /* Of its last Ask. */
};

/* Of a request that is unpacked on the transport's thread, which must never be kept long. */
enum { CLIENT_SMALL_FRAME_BYTES = 16 << 10 };

/* False once no further request of its will be handled. */
bool client_may_go_on(const service_client *client);

/* Handles requests until one has to wait for something. */
void client_advance(service_client *client);

/* Queues frames that `reply.h` packed, and releases them. NULL stands for frames that did not fit
 * in memory; since a request may not go unanswered, that closes the client. */
void client_send(service_client *client, buffer **frames);

/* Passes an update on, or ends the subscription if the client has fallen behind. */
void client_send_update(service_client *client, const task_update *update);

/* Takes the client out of its room and closes it, after a notice unless `reason` is NULL. */
void client_dismiss(service_client *client, const error *reason);

/* Makes the request the client's current task. The client must be in a room. */
status client_submit(service_client *client, task_kind kind, const envelope *request, buffer *frame,
                     error *err);

/* Gives the client what its task came back with. */
void client_collect(service_client *client, task *work);

/* Has `service_next_changed` report it. */
void client_mark_changed(service_client *client);
