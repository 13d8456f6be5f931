#include "lib/client.h"

#include <stdlib.h>
#include <string.h>

#include "base/frame.h"
#include "base/macros.h"
#include "lib/deadline.h"
#include "lib/fifo.h"
#include "lib/link.h"
#include "lib/marshal.h"
#include "lib/options.h"
#include "lib/pending.h"
#include "lib/redial.h"
#include "lib/unmarshal.h"

enum {
    KEPT_ARENA_BYTES = 128 << 20,
    UNPACKED_PER_BUFFER_BYTE = 4,
    POLL_RESULTS = 0, /* No kind of request has this number. */
    RESULT_ARENAS = CLD_REQUEST_SUBSCRIBE + 1,
};

struct cld_client {
    cld_options options;
    server_link *link; /* NULL when not connected, and then `loss` says why. */
    redialer *redial;  /* NULL unless a lost connection is to be made again. */
    uint64_t last_request;
    pending_set pending;
    fifo backlog; /* Frames that came while a blocking call waited for another. */
    arena scratch;
    /* One for each kind of call, so that a game can cast rays as it walks a tick's contacts. */
    arena results[RESULT_ARENAS];
    failure last_error, loss;
    failure notice; /* If the latest frame was one: it would explain a close. */
};

/* Points `*text` at a copy, or at NULL if memory ran out. */
static bool own_text(const char **text) {
    return *text == NULL || (*text = strdup(*text)) != NULL;
}

cld_client *cld_create(const cld_options *options) {
    cld_client *client = calloc(1, sizeof *client);
    if (client == NULL) {
        return NULL;
    }
    client->options = options_with_defaults(options);
    failure_format(&client->loss, CLD_DISCONNECTED, "not connected; call cld_connect first");
    const bool has_file = own_text(&client->options.tls_ca_file);
    if (!own_text(&client->options.tls_server_name) || !has_file) {
        cld_destroy(client);
        return NULL;
    }
    return client;
}

static void forget_connection(cld_client *client) {
    link_close(client->link);
    client->link = NULL;
    redial_destroy(client->redial);
    client->redial = NULL;
    pending_free(&client->pending);
    fifo_free(&client->backlog);
    client->notice.code = CLD_OK;
}

void cld_destroy(cld_client *client) {
    if (client == NULL) {
        return;
    }
    forget_connection(client);
    arena_free(&client->scratch);
    for (size_t i = 0; i < RESULT_ARENAS; i++) {
        arena_free(&client->results[i]);
    }
    free((char *)client->options.tls_ca_file);
    free((char *)client->options.tls_server_name);
    free(client);
}

/* Closes the connection for the reason in `last_error`. The backlog can still be polled. */
static cld_code lose_connection(cld_client *client, cld_code code) {
    link_close(client->link);
    client->link = NULL;
    client->loss = client->last_error;
    client->loss.code = CLD_DISCONNECTED;
    return code;
}

static cld_code report_loss(cld_client *client) {
    client->last_error = client->loss;
    return CLD_DISCONNECTED;
}

cld_code cld_connect(cld_client *client, const char *address) {
    forget_connection(client);
    address = address == NULL ? CLD_DEFAULT_ADDRESS : address;
    cld_code code = link_connect(address, &client->options, &client->link, &client->last_error);
    if (code == CLD_OK && !client->options.no_reconnect && strcmp(address, "embedded:") != 0) {
        link_expect_acknowledgement(client->link, client->options.timeout_ms);
        client->redial = redial_create(address);
        code = client->redial != NULL ? CLD_OK
                                      : failure_no_memory(&client->last_error, "a connection");
    }
    return code == CLD_OK ? CLD_OK : lose_connection(client, code);
}

bool cld_is_connected(const cld_client *client) {
    return client->link != NULL;
}

cld_reconnections cld_get_reconnections(const cld_client *client) {
    return client->redial == NULL ? (cld_reconnections){0} : client->redial->count;
}

void cld_set_timeout(cld_client *client, int timeout_ms) {
    client->options.timeout_ms = timeout_ms;
    client->options = options_with_defaults(&client->options);
}

const char *cld_last_error(const cld_client *client) {
    return client->last_error.message;
}

uint64_t cld_last_request(const cld_client *client) {
    return client->last_request;
}

int cld_descriptor(const cld_client *client) {
    return client->link == NULL ? -1 : link_descriptor(client->link);
}

bool cld_wants_write(const cld_client *client) {
    return client->link != NULL && link_wants_write(client->link);
}

cld_code cld_send(cld_client *client, const cld_request *request, uint64_t *id) {
    if (client->link == NULL) {
        return report_loss(client);
    }
    failure *why = &client->last_error;
    arena_reset(&client->scratch, KEPT_ARENA_BYTES);
    wire_request message;
    cld_code code = marshal_request(request, &client->scratch, &message, why);
    if (code != CLD_OK) {
        return code;
    }
    message.id = client->last_request + 1;
    keeper *kept = client->redial == NULL ? NULL : &client->redial->kept;
    if (kept != NULL) {
        keeper_sign(kept, &message);
    }
    const size_t size = collide__v1__request__get_packed_size(&message);
    uint8_t *room = NULL;
    code = link_reserve(client->link, size, &room, why);
    if (code == CLD_OK && kept != NULL && !journal_reserve(&kept->unanswered, size)) {
        code = failure_no_memory(why, "a request");
    }
    if (code == CLD_OK) {
        code = pending_add(&client->pending, message.id, request, why);
    }
    if (code != CLD_OK) {
        return code;
    }
    link_commit(client->link, collide__v1__request__pack(&message, room));
    if (kept != NULL) {
        journal_add(&kept->unanswered, &message, room, size);
    }
    client->last_request = message.id;
    if (id != NULL) {
        *id = message.id;
    }
    return CLD_OK;
}

/* After any other notice, the server closed the connection on purpose. */
static bool may_redial(const cld_client *client) {
    const cld_code notice = client->notice.code;
    return client->redial != NULL &&
           (notice == CLD_OK || notice == CLD_LAGGING || notice == CLD_INVALID_ARGUMENT ||
            redial_absorbs(client->redial, notice));
}

/* The time that it takes does not count against the call. */
static cld_code reconnect(cld_client *client, deadline *end, failure *why) {
    const int64_t start_ns = deadline_now_ns();
    link_close(client->link);
    client->link = NULL;
    client->notice.code = CLD_OK;
    const cld_code code = redial(client->redial, &client->options, &client->link, why);
    end->at_ns += deadline_now_ns() - start_ns;
    return code;
}

static cld_code await_frame(cld_client *client, deadline end, link_frame *frame, failure *why) {
    if (client->redial != NULL && keeper_owes_refusal(&client->redial->kept)) {
        return keeper_refusal(&client->redial->kept, frame, why);
    }
    return link_receive(client->link, deadline_left_ms(end), frame, why);
}

static cld_code read_frame(cld_client *client, deadline *end, link_frame *frame) {
    if (client->link == NULL) {
        return report_loss(client);
    }
    failure why;
    cld_code code = CLD_OK;
    while ((code = await_frame(client, *end, frame, &why)) == CLD_DISCONNECTED) {
        if (client->notice.code != CLD_OK) {
            const failure cause = why;
            failure_format(&why, code, "%.250s: %.252s", cause.message, client->notice.message);
        }
        if (!may_redial(client) || reconnect(client, end, &why) != CLD_OK) {
            break;
        }
        if (client->redial->kept.world.subscribed) {
            code = keeper_lagging_notice(&client->redial->kept, frame, &why);
            break;
        }
    }
    if (code == CLD_OK) {
        return CLD_OK;
    }
    client->last_error = why;
    return code == CLD_TIMEOUT ? code : lose_connection(client, code);
}

/* Any failure ends the connection: events would be missing from all that follows. */
static cld_code open_frame(cld_client *client, link_frame frame, arena *memory,
                           cld_message **message) {
    const size_t max_bytes =
        UNPACKED_PER_BUFFER_BYTE *
        size_min(client->options.max_buffer_bytes, SIZE_MAX / UNPACKED_PER_BUFFER_BYTE);
    wire_response *response = NULL;
    arena_reset(memory, KEPT_ARENA_BYTES);
    cld_code code = unmarshal_unpack(frame.bytes, frame.size, max_bytes, memory, &response,
                                     &client->last_error);
    if (code == CLD_OK) {
        code = unmarshal_response(response, memory, message, &client->last_error);
    }
    return code == CLD_OK ? CLD_OK : lose_connection(client, code);
}

static cld_code show_keeper(cld_client *client, arena *memory, link_frame *frame,
                            cld_message **message) {
    keeper *kept = &client->redial->kept;
    bool changed = false;
    cld_code code = keeper_correct(kept, *message, frame, &changed, &client->last_error);
    if (code == CLD_OK && changed) {
        code = open_frame(client, *frame, memory, message);
    }
    if (code == CLD_OK) {
        code = keeper_follow(kept, *message, &client->last_error);
    }
    if (code == CLD_OK && (*message)->request != 0) {
        redial_note_progress(client->redial);
    }
    return code == CLD_OK ? CLD_OK : lose_connection(client, code);
}

static cld_code receive(cld_client *client, deadline *end, arena *memory, link_frame *frame,
                        cld_message **message) {
    do {
        cld_code code = read_frame(client, end, frame);
        if (code == CLD_OK) {
            code = open_frame(client, *frame, memory, message);
        }
        if (code != CLD_OK) {
            return code;
        }
        const cld_error *error = &(*message)->error;
        client->notice.code = CLD_OK;
        if ((*message)->kind == CLD_MESSAGE_NOTICE) {
            failure_format(&client->notice, error->code, "%s", error->message);
        }
    } while (client->redial != NULL && redial_absorbs(client->redial, client->notice.code));
    return client->redial == NULL ? CLD_OK : show_keeper(client, memory, frame, message);
}

static bool is_unknown_push(const cld_message *message) {
    return message->request == 0 && message->kind != CLD_MESSAGE_UPDATE &&
           message->kind != CLD_MESSAGE_NOTICE;
}

static cld_code settle(cld_client *client, const cld_message *message) {
    if (message->request == 0) {
        return CLD_OK;
    }
    const cld_code code = pending_settle(&client->pending, message, &client->last_error);
    return code == CLD_OK ? CLD_OK : lose_connection(client, code);
}

static cld_code keep_for_poll(cld_client *client, link_frame frame) {
    fifo *backlog = &client->backlog;
    const size_t limit = client->options.max_buffer_bytes;
    if (fifo_size(backlog) + frame.size > limit) {
        failure_format(&client->last_error, CLD_DISCONNECTED,
                       "closed the connection, as the messages that wait for cld_poll passed "
                       "max_buffer_bytes, which is %zu",
                       limit);
        return lose_connection(client, CLD_DISCONNECTED);
    }
    if (!fifo_reserve(backlog, FRAME_HEADER_BYTES + frame.size)) {
        return lose_connection(client, failure_no_memory(&client->last_error, "unread messages"));
    }
    frame_write_length(backlog->bytes + backlog->end, (uint32_t)frame.size);
    memcpy(backlog->bytes + backlog->end + FRAME_HEADER_BYTES, frame.bytes, frame.size);
    backlog->end += FRAME_HEADER_BYTES + frame.size;
    return CLD_OK;
}

/* A server that never stops pushing must not keep a call from timing out. */
static cld_code check_time(cld_client *client, deadline end) {
    if (deadline_left_ms(end) != 0) {
        return CLD_OK;
    }
    return failure_set(&client->last_error, CLD_TIMEOUT, "timed out among other messages");
}

static cld_code await_response(cld_client *client, uint64_t id, arena *memory,
                               cld_message **message) {
    deadline end = deadline_after(client->options.timeout_ms);
    for (;;) {
        link_frame frame;
        cld_code code = receive(client, &end, memory, &frame, message);
        if (code != CLD_OK) {
            return code;
        }
        if ((*message)->request == id) {
            return settle(client, *message);
        }
        code = is_unknown_push(*message) ? CLD_OK : keep_for_poll(client, frame);
        if (code == CLD_OK) {
            code = check_time(client, end);
        }
        if (code != CLD_OK) {
            return code;
        }
    }
}

cld_code client_call(cld_client *client, const cld_request *request, const cld_message **response) {
    uint64_t id = 0;
    cld_message *message = NULL;
    cld_code code = cld_send(client, request, &id);
    if (code == CLD_OK) {
        code = await_response(client, id, &client->results[request->kind], &message);
    }
    if (code != CLD_OK) {
        return code;
    }
    if (message->kind == CLD_MESSAGE_ERROR) {
        return failure_set(&client->last_error, message->error.code, "%s", message->error.message);
    }
    *response = message;
    return CLD_OK;
}

static cld_code next_message(cld_client *client, deadline end, cld_message **message) {
    arena *memory = &client->results[POLL_RESULTS];
    link_frame frame;
    if (fifo_take_frame(&client->backlog, &frame.bytes, &frame.size)) {
        return open_frame(client, frame, memory, message);
    }
    for (;;) {
        cld_code code = receive(client, &end, memory, &frame, message);
        if (code != CLD_OK || !is_unknown_push(*message)) {
            return code;
        }
        /* CLD_TIMEOUT tells the game that it may sleep, so never with a frame in hand. */
        code = link_has_frame(client->link) ? CLD_OK : check_time(client, end);
        if (code != CLD_OK) {
            return code;
        }
    }
}

cld_code cld_poll(cld_client *client, int timeout_ms, const cld_message **message) {
    cld_message *next = NULL;
    cld_code code = next_message(client, deadline_after(timeout_ms), &next);
    if (code == CLD_OK) {
        code = settle(client, next);
    }
    *message = code == CLD_OK ? next : NULL;
    return code;
}
