/* A client as its transport sees it. */
#include <inttypes.h>
#include <string.h>

#include "service/client.h"

/* The oldest stranger goes, so that connections which say nothing cannot lock clients out. Without
 * an older one, that is the newcomer itself. */
static void make_room(service *host, const service_client *newcomer) {
    service_client *oldest = CHAIN_FIRST(&host->strangers, service_client, stranger_link);
    error reason;
    error_format(&reason, STATUS_LIMIT_EXCEEDED,
                 "the server is full%s: connections allows %" PRIu64,
                 oldest == newcomer ? "" : ", and this connection has yet to open a world",
                 host->limits.connections);
    client_dismiss(oldest, &reason);
}

service_client *service_attach(service *host, void *context) {
    service_client *client = BUDGET_NEW(&host->memory, service_client);
    if (client == NULL) {
        return NULL;
    }
    client->host = host;
    client->context = context;
    client->output.account = &host->memory;
    client->inline_shapes.account = &host->memory;
    chain_init(&client->host_link);
    chain_init(&client->changed_link);
    chain_init(&client->deferred_link);
    chain_init(&client->member_link);
    chain_init(&client->stranger_link);
    chain_append(&host->strangers, &client->stranger_link);
    client->attached_ms = host_now_ms(host);
    chain_init(&client->tasks);
    chain_append(&host->clients, &client->host_link);
    host->counters.connections++;
    if (++host->client_count > host->limits.connections) {
        make_room(host, client);
    }
    client_advance(client);
    return client;
}

void service_detach(service_client *client) {
    client_dismiss(client, NULL);
    chain_remove(&client->host_link);
    chain_remove(&client->changed_link);
    outbox_free(&client->output);
    budget_free(client);
}

void service_dismiss(service_client *client, const error *reason) {
    client_dismiss(client, reason);
}

service_client *service_next_changed(service *host) {
    service_client *client = CHAIN_FIRST(&host->changed_clients, service_client, changed_link);
    if (client != NULL) {
        chain_remove(&client->changed_link);
    }
    return client;
}

void *service_client_context(const service_client *client) {
    return client->context;
}

bool service_is_closing(const service_client *client) {
    return client->closing;
}

bool service_wants_input(const service_client *client) {
    return client_may_go_on(client) && !client->input_ended && !inbox_is_full(&client->input);
}

service_span service_input_space(service_client *client) {
    if (!service_wants_input(client)) {
        return (service_span){0};
    }
    const service_span space = inbox_space(&client->input, &client->host->buffers);
    if (space.count == 0) {
        error reason;
        error_no_memory(&reason, "a frame");
        client_dismiss(client, &reason);
    }
    return space;
}

void service_input_commit(service_client *client, size_t count) {
    client->host->counters.received_bytes += count;
    inbox_commit(&client->input, count);
    client_advance(client);
}

void service_end_input(service_client *client) {
    client->input_ended = true;
    client_advance(client);
}

size_t service_output_peek(const service_client *client, service_span *spans, size_t capacity) {
    return outbox_peek(&client->output, spans, capacity);
}

void service_output_consume(service_client *client, size_t count) {
    client->host->counters.sent_bytes += count;
    outbox_consume(&client->output, count);
    client_advance(client);
}

size_t service_write(service_client *client, const void *bytes, size_t count) {
    size_t moved = 0;
    while (moved < count) {
        const service_span space = service_input_space(client);
        const size_t piece = size_min(space.count, count - moved);
        if (piece == 0) {
            break;
        }
        memcpy(space.bytes, (const uint8_t *)bytes + moved, piece);
        service_input_commit(client, piece);
        moved += piece;
    }
    return moved;
}

size_t service_read(service_client *client, void *bytes, size_t capacity) {
    size_t moved = 0;
    service_span oldest;
    while (moved < capacity && service_output_peek(client, &oldest, 1) == 1) {
        const size_t piece = size_min(oldest.count, capacity - moved);
        memcpy((uint8_t *)bytes + moved, oldest.bytes, piece);
        service_output_consume(client, piece);
        moved += piece;
    }
    return moved;
}
