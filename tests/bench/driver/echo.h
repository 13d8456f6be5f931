/* What a round trip costs when nothing is computed: a tap records a client's frames and the
 * daemon's replies, and a bare libuv server then gives the same replies to the same requests. */
#pragma once
#include <pthread.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/list.h"

typedef struct {
    uint8_t *bytes; /* With the header. */
    size_t size;
} frame_copy;

typedef struct {
    frame_copy request, reply;
} exchange;

typedef struct {
    char address[32];
    int listener, to_server;
    pthread_t thread;
    LIST(exchange) exchanges;
} tap;

/* For one client that waits for each reply. `server` is "127.0.0.1:PORT". */
void tap_start(tap *self, const char *server);

/* Once the client has hung up. The exchanges stay until `tap_free`. */
void tap_stop(tap *self);
void tap_free(tap *self);

typedef struct {
    pid_t pid;
    int socket;
} echo;

/* Starts the server as a child process, on loopback TCP. It expects these exchanges in order. */
void echo_start(echo *self, const exchange *exchanges, size_t count);
void echo_stop(echo *self);

/* Returns the seconds that it took. */
double echo_round_trip(const echo *self, const exchange *next);
