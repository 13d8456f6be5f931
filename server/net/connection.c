#include "net/connection.h"

#include <stdlib.h>

enum {
    MAX_SPANS = 64,
    MAX_QUEUED_SPANS = 4, /* Beyond this, uv_write allocates. */
    /* How long a closing connection may take over each piece of its last output. */
    FLUSH_MS = 10000,
    /* Closing a socket with unread input resets it, and that can destroy our last notice on its
     * way. So we end our half, and give the peer this long to end its own. */
    LINGER_MS = 1000,
    /* A machine that loses power closes nothing. Unprobed, it would own its world for good. */
    KEEPALIVE_SECONDS = 60,
};

typedef struct {
    any_socket socket;
    uv_timer_t deadline;
    uv_write_t write;
    uv_shutdown_t shutdown;
    connection_set *set;
    chain link;
    service_client *client; /* NULL once it has been hung up. */
    size_t writing_bytes;   /* Of the write in progress, if any. */
    int open_handles;
    bool reading, peer_ended, we_ended;
} connection;

static void update(connection *self);

static void on_closed(uv_handle_t *handle) {
    connection *self = handle->data;
    if (--self->open_handles == 0) {
        free(self);
    }
}

static void hang_up(connection *self) {
    if (uv_is_closing(&self->socket.handle)) {
        return;
    }
    uv_close(&self->socket.handle, on_closed);
    uv_close((uv_handle_t *)&self->deadline, on_closed);
    chain_remove(&self->link);
    if (self->client != NULL) {
        service_detach(self->client);
        self->client = NULL;
    }
}

static void on_deadline(uv_timer_t *timer) {
    hang_up(CONTAINER_OF(timer, connection, deadline));
}

static void on_alloc(uv_handle_t *handle, size_t suggested, uv_buf_t *space) {
    (void)suggested;
    connection *self = CONTAINER_OF(handle, connection, socket);
    if (service_is_closing(self->client)) {
        *space = uv_buf_init(self->set->discarded, sizeof self->set->discarded);
    } else {
        const service_span span = service_input_space(self->client);
        *space = (uv_buf_t){.base = (char *)span.bytes, .len = span.count};
    }
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *space) {
    connection *self = CONTAINER_OF(stream, connection, socket);
    if (space->base != self->set->discarded) {
        service_input_commit(self->client, count > 0 ? (size_t)count : 0);
    }
    if (count == UV_EOF) {
        self->peer_ended = true;
        service_end_input(self->client);
    } else if (count < 0 && count != UV_ENOBUFS) {
        hang_up(self);
        return;
    }
    update(self);
}

static void on_written(uv_write_t *request, int failure) {
    connection *self = CONTAINER_OF(request, connection, write);
    if (failure != 0 || self->client == NULL) {
        hang_up(self);
        return;
    }
    uv_timer_stop(&self->deadline);
    service_output_consume(self->client, self->writing_bytes);
    self->writing_bytes = 0;
    update(self);
}

static int queue_write(connection *self, const uv_buf_t *pieces, size_t count) {
    count = size_min(count, MAX_QUEUED_SPANS);
    for (size_t i = 0; i < count; i++) {
        self->writing_bytes += pieces[i].len;
    }
    return uv_write(&self->write, &self->socket.stream, pieces, (unsigned)count, on_written);
}

/* Writes until there is nothing left or the socket is full. Returns a libuv error, or 0. */
static int flush(connection *self) {
    while (self->writing_bytes == 0) {
        service_span spans[MAX_SPANS];
        uv_buf_t pieces[MAX_SPANS];
        const size_t count = service_output_peek(self->client, spans, MAX_SPANS);
        if (count == 0) {
            break;
        }
        for (size_t i = 0; i < count; i++) {
            pieces[i] = (uv_buf_t){.base = (char *)spans[i].bytes, .len = spans[i].count};
        }
        const int written = uv_try_write(&self->socket.stream, pieces, (unsigned)count);
        if (written < 0) {
            return written == UV_EAGAIN ? queue_write(self, pieces, count) : written;
        }
        service_output_consume(self->client, (size_t)written);
    }
    return 0;
}

static int set_reading(connection *self, bool wanted) {
    if (wanted == self->reading) {
        return 0;
    }
    self->reading = wanted;
    return wanted ? uv_read_start(&self->socket.stream, on_alloc, on_read)
                  : uv_read_stop(&self->socket.stream);
}

static void on_shutdown(uv_shutdown_t *request, int failure) {
    if (failure != 0) {
        hang_up(CONTAINER_OF(request, connection, shutdown));
    }
}

static void wind_down(connection *self) {
    if (self->writing_bytes > 0) {
        if (!uv_is_active((uv_handle_t *)&self->deadline)) {
            uv_timer_start(&self->deadline, on_deadline, FLUSH_MS, 0);
        }
    } else if (self->peer_ended) {
        hang_up(self);
    } else if (!self->we_ended) {
        self->we_ended = true;
        uv_timer_start(&self->deadline, on_deadline, LINGER_MS, 0);
        on_shutdown(&self->shutdown,
                    uv_shutdown(&self->shutdown, &self->socket.stream, on_shutdown));
    }
}

static void update(connection *self) {
    if (flush(self) != 0) {
        hang_up(self);
        return;
    }
    const bool closing = service_is_closing(self->client);
    if (set_reading(self, !self->peer_ended && (closing || service_wants_input(self->client))) !=
        0) {
        hang_up(self);
    } else if (closing) {
        wind_down(self);
    }
}

bool connection_accept(connection_set *connections, uv_stream_t *source) {
    connection *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return false;
    }
    self->set = connections;
    socket_init(&self->socket, connections->loop, source->type);
    uv_timer_init(connections->loop, &self->deadline);
    self->socket.handle.data = self->deadline.data = self;
    self->open_handles = 2;
    chain_init(&self->link);
    chain_append(&connections->open, &self->link);
    if (uv_accept(source, &self->socket.stream) == 0) {
        self->client = service_attach(connections->host, self);
    }
    if (self->client == NULL) {
        hang_up(self);
        return true;
    }
    if (source->type == UV_TCP) {
        uv_tcp_nodelay(&self->socket.tcp, 1);
        uv_tcp_keepalive(&self->socket.tcp, 1, KEEPALIVE_SECONDS);
    }
    update(self);
    return true;
}

void connection_update_all(connection_set *connections) {
    service_client *client = NULL;
    while ((client = service_next_changed(connections->host)) != NULL) {
        update(service_client_context(client));
    }
}

void connection_close_all(connection_set *connections) {
    CHAIN_EACH(each, &connections->open) {
        hang_up(CONTAINER_OF(each, connection, link));
    }
}
