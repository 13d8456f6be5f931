/* Moves bytes between sockets and the service's clients, without a copy and only as fast as each
 * side takes them. */
#pragma once
#include "net/socket.h"
#include "net/tls.h"
#include "service/chain.h"
#include "service/service.h"

/* Connections that are being closed are not held to the limit on connections, but need a file
 * descriptor each. A newcomer leaves at most this many of them. */
enum { CONNECTION_MAX_LEAVING = 256 };

typedef struct {
    uv_loop_t *loop;
    service *host;
    tls_identity *identity; /* For new connections to a TLS listener. */
    uint64_t dead_peer_ms;  /* For new TCP connections. */
    chain open;
    chain leaving; /* Those whose client is closing, oldest first. */
    size_t leaving_count;
    char discarded[64 << 10]; /* Where the input of closing connections goes. */
} connection_set;

/* Takes the peer that `source` offers. False if there was no memory even to turn it away. */
bool connection_accept(connection_set *connections, uv_stream_t *source, bool tls);

/* Acts on whatever has changed in the service. Call it before the loop sleeps. */
void connection_update_all(connection_set *connections);

/* Hangs up on everyone, whatever they have yet to read. */
void connection_close_all(connection_set *connections);

/* The address of the peer whose service client has this context, or NULL on a Unix socket. */
const char *connection_peer(const void *client_context);
