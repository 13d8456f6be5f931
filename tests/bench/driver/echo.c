#include "echo.h"

#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include "base/frame.h"
#include "measure.h"
#include "require.h"

enum { MOST_FRAME_BYTES = 1 << 18 };

static struct sockaddr_in loopback(uint16_t port) {
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static int listen_anywhere(uint16_t *port) {
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, size) != 0 || listen(listener, 1) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0) {
        die("cannot listen on loopback");
    }
    *port = ntohs(address.sin_port);
    return listener;
}

static int without_delay(int connection) {
    if (setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) != 0) {
        die("cannot set up a connection on loopback");
    }
    return connection;
}

static int dial(uint16_t port) {
    const struct sockaddr_in address = loopback(port);
    const int connection = without_delay(socket(AF_INET, SOCK_STREAM, 0));
    if (connect(connection, (const struct sockaddr *)&address, sizeof address) != 0) {
        die("cannot connect to port %u", port);
    }
    return connection;
}

static bool receive_all(int from, uint8_t *bytes, size_t size) {
    return recv(from, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

static void send_all(int to, const uint8_t *bytes, size_t size) {
    if (send(to, bytes, size, MSG_NOSIGNAL) != (ssize_t)size) {
        die("cannot send on loopback");
    }
}

/* False if the sender has hung up. */
static bool pass_frame(int from, int to, frame_copy *copy) {
    uint8_t header[FRAME_HEADER_BYTES];
    if (!receive_all(from, header, sizeof header)) {
        return false;
    }
    copy->size = sizeof header + frame_read_length(header);
    copy->bytes = REQUIRE_ARRAY(uint8_t, copy->size);
    memcpy(copy->bytes, header, sizeof header);
    if (!receive_all(from, copy->bytes + sizeof header, copy->size - sizeof header)) {
        die("a frame was cut short");
    }
    send_all(to, copy->bytes, copy->size);
    return true;
}

static void *record(void *context) {
    tap *self = context;
    const int client = without_delay(accept(self->listener, NULL, NULL));
    for (exchange next; pass_frame(client, self->to_server, &next.request);) {
        if (!pass_frame(self->to_server, client, &next.reply) ||
            !LIST_RESERVE(NULL, &self->exchanges, 1)) {
            die("cannot record the daemon's reply");
        }
        LIST_PUSH(&self->exchanges, next);
    }
    close(client);
    return NULL;
}

void tap_start(tap *self, const char *server) {
    uint16_t port = 0;
    *self = (tap){.listener = listen_anywhere(&port),
                  .to_server = dial((uint16_t)strtoul(strrchr(server, ':') + 1, NULL, 10))};
    snprintf(self->address, sizeof self->address, "127.0.0.1:%u", port);
    if (pthread_create(&self->thread, NULL, record, self) != 0) {
        die("cannot start a thread");
    }
}

void tap_stop(tap *self) {
    pthread_join(self->thread, NULL);
    close(self->listener);
    close(self->to_server);
}

void tap_free(tap *self) {
    for (size_t i = 0; i < self->exchanges.count; i++) {
        free(self->exchanges.items[i].request.bytes);
        free(self->exchanges.items[i].reply.bytes);
    }
    LIST_FREE(&self->exchanges);
}

typedef struct {
    uv_tcp_t connection;
    const exchange *next, *end;
    size_t received;
    char buffer[MOST_FRAME_BYTES];
} echo_server;

static void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    echo_server *server = handle->data;
    *buffer = uv_buf_init(server->buffer, sizeof server->buffer);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer) {
    (void)buffer;
    echo_server *server = stream->data;
    if (count < 0 || server->next == server->end) {
        _exit(count != UV_EOF);
    }
    server->received += (size_t)count;
    if (server->received == server->next->request.size) {
        const frame_copy *reply = &server->next++->reply;
        const uv_buf_t bytes = uv_buf_init((char *)reply->bytes, (unsigned)reply->size);
        server->received = 0;
        if (uv_try_write(stream, &bytes, 1) != (int)reply->size) {
            _exit(1);
        }
    }
}

_Noreturn static void serve(int connection, const exchange *exchanges, size_t count) {
    static echo_server server;
    uv_loop_t loop;
    server.next = exchanges;
    server.end = exchanges + count;
    server.connection.data = &server;
    if (uv_loop_init(&loop) == 0 && uv_tcp_init(&loop, &server.connection) == 0 &&
        uv_tcp_open(&server.connection, connection) == 0 &&
        uv_read_start((uv_stream_t *)&server.connection, lend_buffer, on_read) == 0) {
        uv_run(&loop, UV_RUN_DEFAULT);
    }
    _exit(1);
}

void echo_start(echo *self, const exchange *exchanges, size_t count) {
    uint16_t port = 0;
    const int listener = listen_anywhere(&port);
    self->socket = dial(port);
    const int far_end = without_delay(accept(listener, NULL, NULL));
    close(listener);
    self->pid = fork();
    if (self->pid < 0) {
        die("cannot start the echo server");
    }
    if (self->pid == 0) {
        close(self->socket);
        serve(far_end, exchanges, count);
    }
    close(far_end);
}

void echo_stop(echo *self) {
    int outcome = 0;
    close(self->socket);
    if (waitpid(self->pid, &outcome, 0) != self->pid || outcome != 0) {
        die("the echo server failed");
    }
}

double echo_round_trip(const echo *self, const exchange *next) {
    /* A client would have just written its request, so that is in the cache. */
    static uint8_t buffer[MOST_FRAME_BYTES];
    if (next->request.size > sizeof buffer || next->reply.size > sizeof buffer) {
        die("a frame is over %zu bytes", sizeof buffer);
    }
    memcpy(buffer, next->request.bytes, next->request.size);
    const double start = wall_seconds();
    send_all(self->socket, buffer, next->request.size);
    if (!receive_all(self->socket, buffer, next->reply.size)) {
        die("the echo server hung up");
    }
    return wall_seconds() - start;
}
