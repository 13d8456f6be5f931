#include "net/connection.h"

#include <netinet/tcp.h>
#include <stdlib.h>

#include "net/endpoint.h"
#include "net/log.h"

enum {
    MAX_SPANS = 64,
    MAX_QUEUED_SPANS = 4, /* Beyond this, uv_write allocates. */
    /* A peer that keeps up never fills or empties its socket, so this much either way ends its
     * turn. Where memory is touched for the first time, that can already take a millisecond. */
    TURN_BYTES = 256 << 10,
    /* How long a closing connection may take over each piece of its last output. */
    FLUSH_MS = 10000,
    /* Closing a socket with unread input resets it, and that can destroy our last notice on its
     * way. So we end our half, and give the peer this long to end its own. */
    LINGER_MS = 1000,
};

typedef struct {
    any_socket socket;
    uv_timer_t deadline;
    uv_write_t write;
    uv_shutdown_t shutdown;
    uv_work_t handshake;
    connection_set *set;
    chain link, leaving_link;
    service_client *client; /* NULL once it has been hung up. */
    tls_channel *tls;       /* NULL for a plain socket. */
    size_t writing_bytes;   /* Of the write in progress, if any. */
    size_t read_bytes;      /* In this turn. */
    int references;         /* By its handles, and by a handshake. */
    bool shaking_hands;     /* Another thread has `tls`. */
    bool reading, has_spoken, peer_ended, we_ended;
    char peer[ENDPOINT_TEXT_BYTES];
} connection;

static void update(connection *self);

static void release(connection *self) {
    if (--self->references == 0) {
        tls_destroy(self->tls);
        free(self);
    }
}

static void on_closed(uv_handle_t *handle) {
    release(handle->data);
}

static void hang_up(connection *self) {
    if (uv_is_closing(&self->socket.handle)) {
        return;
    }
    uv_close(&self->socket.handle, on_closed);
    uv_close((uv_handle_t *)&self->deadline, on_closed);
    chain_remove(&self->link);
    self->set->leaving_count -= !chain_is_empty(&self->leaving_link);
    chain_remove(&self->leaving_link);
    if (self->shaking_hands) {
        uv_cancel((uv_req_t *)&self->handshake);
    }
    if (self->client != NULL) {
        service_detach(self->client);
        self->client = NULL;
    }
}

static void give_up(connection *self, ssize_t failure) {
    if (failure == UV_ETIMEDOUT) {
        log_about(LOG_WARNING, &(log_subject){.peer = self->peer},
                  "dropped a peer that took nothing for dead_peer_ms");
    }
    hang_up(self);
}

static void on_deadline(uv_timer_t *timer) {
    hang_up(CONTAINER_OF(timer, connection, deadline));
}

/* A client that is turned away at once still gets its handshake, so that it can be told why. */
static bool discards_input(const connection *self) {
    return service_is_closing(self->client) && (self->tls == NULL || tls_is_established(self->tls));
}

static void on_alloc(uv_handle_t *handle, size_t suggested, uv_buf_t *space) {
    (void)suggested;
    connection *self = CONTAINER_OF(handle, connection, socket);
    if (self->read_bytes >= TURN_BYTES) {
        *space = uv_buf_init(NULL, 0); /* libuv comes back once it has served the other sockets. */
    } else if (discards_input(self)) {
        *space = uv_buf_init(self->set->discarded, sizeof self->set->discarded);
    } else {
        const service_span span =
            self->tls != NULL ? tls_input_space(self->tls) : service_input_space(self->client);
        *space = (uv_buf_t){.base = (char *)span.bytes,
                            .len = size_min(span.count, TURN_BYTES - self->read_bytes)};
    }
}

/* A client's first frame is small, so it begins with a zero, as no TLS record does. Such a client
 * can be told what is wrong only in the clear. */
static void refuse_if_plain(connection *self, char first_byte) {
    self->has_spoken = true;
    if (self->tls != NULL && first_byte == 0) {
        tls_destroy(self->tls);
        self->tls = NULL;
        error reason;
        error_format(&reason, STATUS_PERMISSION_DENIED,
                     "this listener speaks TLS: put tls: before its address");
        service_dismiss(self->client, &reason);
    }
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *space) {
    connection *self = CONTAINER_OF(stream, connection, socket);
    const bool reads_on = count > 0 && (size_t)count == space->len;
    self->read_bytes = reads_on ? self->read_bytes + space->len : 0;
    if (count > 0 && !self->has_spoken) {
        refuse_if_plain(self, space->base[0]);
    }
    const size_t received = count > 0 && !discards_input(self) ? (size_t)count : 0;
    if (self->tls != NULL) {
        tls_input_commit(self->tls, received);
    } else {
        service_input_commit(self->client, received);
    }
    if (count == UV_EOF) {
        self->peer_ended = true;
        if (self->tls != NULL) {
            tls_end_input(self->tls);
        } else {
            service_end_input(self->client);
        }
    } else if (count < 0 && count != UV_ENOBUFS) {
        give_up(self, count);
        return;
    }
    update(self);
}

static size_t peek_output(connection *self, service_span spans[MAX_SPANS]) {
    if (self->tls == NULL) {
        return service_output_peek(self->client, spans, MAX_SPANS);
    }
    tls_encrypt(self->tls, self->client);
    spans[0] = tls_output_peek(self->tls);
    return spans[0].count > 0;
}

static void consume_output(connection *self, size_t count) {
    if (self->tls != NULL) {
        tls_output_consume(self->tls, count);
    } else {
        service_output_consume(self->client, count);
    }
}

static void on_written(uv_write_t *request, int failure) {
    connection *self = CONTAINER_OF(request, connection, write);
    if (failure != 0 || self->client == NULL) {
        give_up(self, failure);
        return;
    }
    uv_timer_stop(&self->deadline);
    consume_output(self, self->writing_bytes);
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

/* Writes until there is nothing left, the socket is full or the turn is over. A queued write calls
 * back only after the other sockets have been served. Returns a libuv error, or 0. */
static int flush(connection *self) {
    size_t allowed_bytes = TURN_BYTES;
    while (self->writing_bytes == 0) {
        service_span spans[MAX_SPANS];
        uv_buf_t pieces[MAX_SPANS] = {0};
        const size_t count = peek_output(self, spans);
        if (count == 0) {
            break;
        }
        size_t left_bytes = allowed_bytes;
        for (size_t i = 0; i < count; i++) {
            pieces[i] = (uv_buf_t){.base = (char *)spans[i].bytes,
                                   .len = size_min(spans[i].count, left_bytes)};
            left_bytes -= pieces[i].len;
        }
        if (left_bytes == 0) {
            return queue_write(self, pieces, count);
        }
        const int written = uv_try_write(&self->socket.stream, pieces, (unsigned)count);
        if (written < 0) {
            return written == UV_EAGAIN ? queue_write(self, pieces, count) : written;
        }
        allowed_bytes -= (size_t)written;
        consume_output(self, (size_t)written);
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

static void shake_hands(uv_work_t *request) {
    tls_shake_hands(CONTAINER_OF(request, connection, handshake)->tls);
}

static void on_hands_shaken(uv_work_t *request, int failure) {
    (void)failure;
    connection *self = CONTAINER_OF(request, connection, handshake);
    self->shaking_hands = false;
    if (self->client != NULL) {
        update(self);
    }
    release(self);
}

/* Returns a libuv error, or 0. */
static int go_on_with_handshake(connection *self) {
    if (service_is_closing(self->client) && !uv_is_active((uv_handle_t *)&self->deadline)) {
        uv_timer_start(&self->deadline, on_deadline, LINGER_MS, 0);
    }
    if (self->writing_bytes > 0 || !tls_can_shake_hands(self->tls)) {
        return set_reading(self, !self->peer_ended && tls_wants_input(self->tls));
    }
    self->shaking_hands = true;
    self->references++;
    uv_queue_work(self->set->loop, &self->handshake, shake_hands, on_hands_shaken);
    return set_reading(self, false);
}

/* Returns a libuv error, or 0. */
static int move_bytes(connection *self) {
    if (self->tls != NULL) {
        tls_decrypt(self->tls, self->client);
    }
    const int failure = flush(self);
    if (self->tls != NULL && tls_failure(self->tls) != NULL) {
        /* A load balancer's check hangs up without a word, again and again. */
        log_about(self->peer_ended ? LOG_DEBUG : LOG_WARNING, &(log_subject){.peer = self->peer},
                  "TLS failed: %s", tls_failure(self->tls));
        return UV_EPROTO;
    }
    if (failure != 0) {
        return failure;
    }
    if (self->tls != NULL && !tls_is_established(self->tls)) {
        return go_on_with_handshake(self);
    }
    if (service_is_closing(self->client)) {
        const int trouble = set_reading(self, !self->peer_ended);
        wind_down(self);
        return trouble;
    }
    const bool has_room =
        self->tls != NULL ? tls_wants_input(self->tls) : service_wants_input(self->client);
    return set_reading(self, !self->peer_ended && has_room);
}

static void update(connection *self) {
    const int failure = self->shaking_hands ? 0 : move_bytes(self);
    if (failure != 0) {
        give_up(self, failure);
    } else if (self->client != NULL && service_is_closing(self->client) &&
               chain_is_empty(&self->leaving_link)) {
        chain_append(&self->set->leaving, &self->leaving_link);
        self->set->leaving_count++;
    }
}

/* A machine that loses power closes nothing, and would own its world for good. Probes find that out
 * on a quiet connection, and the one timeout bounds both them and output that is never taken. */
static void watch_for_death(connection *self) {
    const unsigned timeout_ms = (unsigned)self->set->dead_peer_ms;
    const unsigned probe_seconds = (unsigned)size_max(timeout_ms / 4000, 1);
    uv_os_fd_t fd = -1;
    uv_tcp_keepalive(&self->socket.tcp, 1, probe_seconds);
    uv_fileno(&self->socket.handle, &fd);
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPINTVL, &probe_seconds, sizeof probe_seconds);
    setsockopt(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &timeout_ms, sizeof timeout_ms);
}

static void prepare_tcp(connection *self) {
    uv_tcp_nodelay(&self->socket.tcp, 1);
    watch_for_death(self);
    endpoint peer = {0};
    if (uv_tcp_getpeername(&self->socket.tcp, &peer.any, &(int){sizeof peer.ip6}) == 0) {
        endpoint_format(&peer, self->peer);
    }
}

/* A burst is accepted before the loop next looks at what has changed, so this looks first. */
static void hurry_the_leaving(connection_set *connections) {
    connection_update_all(connections);
    while (connections->leaving_count > CONNECTION_MAX_LEAVING) {
        hang_up(CONTAINER_OF(connections->leaving.next, connection, leaving_link));
    }
}

bool connection_accept(connection_set *connections, uv_stream_t *source, bool tls) {
    hurry_the_leaving(connections);
    connection *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return false;
    }
    self->set = connections;
    socket_init(&self->socket, connections->loop, source->type);
    uv_timer_init(connections->loop, &self->deadline);
    self->socket.handle.data = self->deadline.data = self;
    self->references = 2;
    chain_init(&self->link);
    chain_init(&self->leaving_link);
    chain_append(&connections->open, &self->link);
    self->tls = tls ? tls_create(connections->identity) : NULL;
    if (uv_accept(source, &self->socket.stream) == 0 && tls == (self->tls != NULL)) {
        if (source->type == UV_TCP) {
            prepare_tcp(self);
        }
        self->client = service_attach(connections->host, self);
    }
    if (self->client == NULL) {
        hang_up(self);
        return true;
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

const char *connection_peer(const void *client_context) {
    const connection *self = client_context;
    return self->peer[0] != '\0' ? self->peer : NULL;
}
