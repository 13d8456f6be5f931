#include "net/listener.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/macros.h"
#include "net/log.h"

static void on_peer(uv_stream_t *stream, int failure) {
    listener *self = CONTAINER_OF(stream, listener, socket);
    if (failure != 0) {
        log_about(LOG_ERROR, &(log_subject){0}, "cannot accept a connection: %s",
                  uv_strerror(failure));
        return;
    }
    self->stalled = !self->accept(self->context, stream, self->where.tls);
}

/* A daemon that was killed leaves its socket file behind, and nothing answers there. */
static bool is_stale_socket(const endpoint *where) {
    struct stat file;
    if (lstat(where->local.sun_path, &file) != 0 || !S_ISSOCK(file.st_mode)) {
        return false;
    }
    const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (probe < 0) {
        return false;
    }
    const bool refused =
        connect(probe, &where->any, sizeof where->local) != 0 && errno == ECONNREFUSED;
    close(probe);
    return refused;
}

static int bind_socket(listener *self) {
    const endpoint *where = &self->where;
    if (where->any.sa_family != AF_UNIX) {
        const unsigned flags = where->any.sa_family == AF_INET6 ? UV_TCP_IPV6ONLY : 0;
        return uv_tcp_bind(&self->socket.tcp, &where->any, flags);
    }
    if (is_stale_socket(where)) {
        unlink(where->local.sun_path);
    }
    return uv_pipe_bind(&self->socket.pipe, where->local.sun_path);
}

static const char *explain(int failure, bool is_unix) {
    if (failure == UV_EADDRINUSE) {
        return is_unix ? "another daemon is listening there, or a file is in the way"
                       : "the port is in use, perhaps by another collided";
    }
    /* libuv reports a missing folder as EACCES. */
    return failure == UV_EACCES && is_unix ? "its folder is missing or not writable"
                                           : uv_strerror(failure);
}

static status open_one(listener *self, uv_loop_t *loop, error *err) {
    const bool is_unix = self->where.any.sa_family == AF_UNIX;
    socket_init(&self->socket, loop, is_unix ? UV_NAMED_PIPE : UV_TCP);
    int failure = bind_socket(self);
    if (failure == 0) {
        failure = uv_listen(&self->socket.stream, SOMAXCONN, on_peer);
    }
    if (failure == 0 && !is_unix) {
        int size = sizeof self->where.ip6;
        failure = uv_tcp_getsockname(&self->socket.tcp, &self->where.any, &size);
    }
    if (failure != 0) {
        char text[ENDPOINT_TEXT_BYTES];
        endpoint_format(&self->where, text);
        return error_set(err, STATUS_FAILED_PRECONDITION, "cannot listen on %s: %s", text,
                         explain(failure, is_unix));
    }
    return STATUS_OK;
}

status listeners_open(listener_list *list, uv_loop_t *loop, const endpoint_list *places,
                      listener_accept *accept, void *context, error *err) {
    status outcome = STATUS_OK;
    for (; outcome == STATUS_OK && list->count < places->count; list->count++) {
        listener *self = &list->items[list->count];
        *self =
            (listener){.where = places->items[list->count], .accept = accept, .context = context};
        outcome = open_one(self, loop, err);
    }
    return outcome;
}

void listeners_retry(listener_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].stalled) {
            on_peer(&list->items[i].socket.stream, 0);
        }
    }
}

void listeners_close(listener_list *list) {
    for (; list->count > 0; list->count--) {
        uv_close(&list->items[list->count - 1].socket.handle, NULL);
    }
}
