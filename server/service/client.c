#include "service/client.h"

#include <inttypes.h>

#include "service/lobby.h"
#include "service/meter.h"
#include "service/reply.h"
#include "service/room.h"

enum { ANSWERED_BYTES_A_ROUND = 64 << 10 };

void client_mark_changed(service_client *client) {
    if (chain_is_empty(&client->changed_link)) {
        chain_append(&client->host->changed_clients, &client->changed_link);
    }
}

static bool queue_notice(service_client *client, const error *reason) {
    meter_report(client->host, SERVICE_NOTICE_SENT, client->room, client, reason);
    buffer *notice = NULL;
    const bool queued = reply_notice(&client->host->buffers, &notice, reason) &&
                        outbox_push(&client->output, notice, false);
    buffer_release(&notice);
    client_mark_changed(client);
    return queued;
}

static void abandon_tasks(service_client *client) {
    CHAIN_EACH(link, &client->tasks) {
        CONTAINER_OF(link, task, client_link)->client = NULL;
        chain_remove(link);
    }
    task *current = client->current;
    client->current = NULL;
    if (current != NULL && !current->running) {
        room_withdraw(current);
    }
}

void client_dismiss(service_client *client, const error *reason) {
    if (client->closing) {
        return;
    }
    client->closing = true;
    client->host->client_count--;
    chain_remove(&client->stranger_link);
    chain_remove(&client->deferred_link);
    if (reason != NULL) {
        queue_notice(client, reason);
    }
    abandon_tasks(client);
    lobby_leave(client);
    inbox_clear(&client->input);
    holds_free(&client->inline_shapes);
    client_mark_changed(client);
}

void client_send(service_client *client, buffer **frames) {
    if (!client->closing && (*frames == NULL || !outbox_push(&client->output, *frames, false))) {
        error reason;
        error_no_memory(&reason, "a response");
        client_dismiss(client, &reason);
    }
    buffer_release(frames);
    client_mark_changed(client);
}

void client_send_update(service_client *client, const task_update *update) {
    const uint64_t limit = client->host->limits.unread_bytes;
    error reason;
    if (client->output.update_bytes > limit) {
        error_format(&reason, STATUS_LAGGING,
                     "unread updates take %zu bytes, but unread_bytes allows %" PRIu64
                     ": subscribe again",
                     client->output.update_bytes, limit);
    } else if (update->frames == NULL || !outbox_push(&client->output, update->frames, true)) {
        error_format(&reason, STATUS_LAGGING, "not enough memory for an update: subscribe again");
    } else {
        client_mark_changed(client);
        return;
    }
    client->feed = FEED_NONE;
    if (!queue_notice(client, &reason)) {
        client_dismiss(client, NULL);
    }
}

status client_submit(service_client *client, task_kind kind, const envelope *request, buffer *frame,
                     error *err) {
    task *work = task_create(client->room, kind, request, frame);
    if (work == NULL) {
        return error_no_memory(err, "a request");
    }
    work->client = client;
    work->strain = client->strain;
    work->from_owner = client->room->owner == client;
    if (kind == TASK_ASK) {
        /* Moved and not lent, because the client may be gone before the task is. */
        SWAP(work->inline_shapes, client->inline_shapes);
    }
    chain_append(&client->tasks, &work->client_link);
    client->current = work;
    room_submit(work);
    return STATUS_OK;
}

void client_collect(service_client *client, task *work) {
    const bool asks = work->kind == TASK_ASK || work->kind == TASK_ASIDE;
    if (work->outcome == TASK_MUST_WAIT || (asks && work->outcome == TASK_CONTINUES)) {
        return;
    }
    if (client->current == work) {
        client->current = NULL;
        client->strain = work->strain;
    }
    if (asks) {
        SWAP(work->inline_shapes, client->inline_shapes);
    }
    if (work->subscribed != FEED_NONE) {
        client->feed = work->subscribed;
    }
    if (work->outcome == TASK_ANSWERED) {
        client_send(client, &work->reply);
    }
}

static status enter_room(service_client *client, task_kind kind, const envelope *request,
                         buffer *frame, error *err) {
    const bool for_guests = kind == TASK_ASK || kind == TASK_SUBSCRIBE;
    const char *name =
        protobuf_c_message_descriptor_get_field(&collide__v1__request__descriptor, request->kind)
            ->name;
    if (client->room == NULL) {
        return error_set(err, STATUS_FAILED_PRECONDITION,
                         "%s needs a world, but none is open: send open first", name);
    }
    if (!for_guests && client->room->owner != client) {
        return error_set(err, STATUS_PERMISSION_DENIED,
                         "%s is for the owner of \"%s\"; a guest may only ask and subscribe", name,
                         client->room->name);
    }
    return client_submit(client, kind, request, frame, err);
}

static status route(service_client *client, const envelope *request, buffer *frame, error *err) {
    switch (request->kind) {
    case COLLIDE__V1__REQUEST__KIND_TICK:
        return enter_room(client, TASK_TICK, request, frame, err);
    case COLLIDE__V1__REQUEST__KIND_ASK:
        return enter_room(client, TASK_ASK, request, frame, err);
    case COLLIDE__V1__REQUEST__KIND_SUBSCRIBE:
        return enter_room(client, TASK_SUBSCRIBE, request, frame, err);
    case COLLIDE__V1__REQUEST__KIND_REGISTER_SHAPE:
        return enter_room(client, TASK_REGISTER, request, frame, err);
    case COLLIDE__V1__REQUEST__KIND_RELEASE_SHAPE:
        return enter_room(client, TASK_RELEASE, request, frame, err);
    default:
        return lobby_serve(client, request, frame, err);
    }
}

static void handle_frame(service_client *client) {
    buffer_pool *buffers = &client->host->buffers;
    service_span payload;
    buffer *frame = inbox_take_frame(&client->input, &payload);
    envelope request;
    error err;
    const bool readable = scan_envelope(payload, &request, &err) == STATUS_OK;
    client->host->counters.requests[readable ? request.kind : 0]++;
    if (!readable || route(client, &request, frame, &err) != STATUS_OK) {
        meter_report(client->host, SERVICE_REQUEST_REFUSED, client->room, client, &err);
        buffer *refusal = NULL;
        if (readable || request.id != 0) {
            reply_error(buffers, &refusal, request.id, &err);
        } else {
            reply_notice(buffers, &refusal, &err);
        }
        client_send(client, &refusal);
    }
    buffer_release(&frame);
}

static uint64_t max_frame_bytes(const service_client *client) {
    const uint64_t limit = client->host->limits.frame_bytes;
    return client->has_opened ? limit : size_min(limit, CLIENT_SMALL_FRAME_BYTES);
}

/* Closes a client that has no request left to handle and will get no other. */
static void close_if_over(service_client *client) {
    const service *host = client->host;
    uint32_t length = 0;
    error reason;
    if (!chain_is_empty(&client->tasks)) {
        return;
    }
    if (host->draining) {
        error_format(&reason, STATUS_DRAINING,
                     "the server is stopping: rebuild the world on another");
        client_dismiss(client, &reason);
    } else if (inbox_next_length(&client->input, &length) && length > max_frame_bytes(client)) {
        error_format(&reason, STATUS_LIMIT_EXCEEDED,
                     "a frame has %" PRIu32 " bytes, but frame_bytes allows %" PRIu64 "%s", length,
                     max_frame_bytes(client), client->has_opened ? "" : " until a world is open");
        client_dismiss(client, &reason);
    } else if (client->input_ended && !inbox_has_frame(&client->input)) {
        client_dismiss(client, NULL);
    }
}

bool client_may_go_on(const service_client *client) {
    uint32_t length = 0;
    inbox_next_length(&client->input, &length);
    return !client->closing && !client->host->draining && length <= max_frame_bytes(client);
}

/* Requests that need no worker are answered on the spot, so a flood of them would keep the
 * transport from everyone else. Returns whether the rest of this client's must wait for a poll. */
static bool defer_if_greedy(service_client *client) {
    service *host = client->host;
    if (client->round != host->round) {
        client->round = host->round;
        client->answered_bytes = 0;
    }
    const bool greedy = client->answered_bytes >= ANSWERED_BYTES_A_ROUND;
    if (greedy && chain_is_empty(&client->deferred_link)) {
        chain_append(&host->deferred_clients, &client->deferred_link);
        host->options.wake(host->options.context);
    }
    return greedy;
}

void client_advance(service_client *client) {
    while (client_may_go_on(client) && client->current == NULL &&
           client->output.held_bytes <= client->host->limits.unread_bytes &&
           inbox_has_frame(&client->input) && !defer_if_greedy(client)) {
        const size_t held_bytes = client->output.held_bytes;
        handle_frame(client);
        client->answered_bytes += client->output.held_bytes - held_bytes;
        client_mark_changed(client);
    }
    close_if_over(client);
}
