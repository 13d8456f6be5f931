/* A libuv stream of either family. */
#pragma once
#include <uv.h>

typedef union {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_tcp_t tcp;
    uv_pipe_t pipe;
} any_socket;

/* No descriptor is made yet, so this cannot fail. */
static inline void socket_init(any_socket *socket, uv_loop_t *loop, uv_handle_type type) {
    if (type == UV_TCP) {
        uv_tcp_init(loop, &socket->tcp);
    } else {
        uv_pipe_init(loop, &socket->pipe, 0);
    }
}
