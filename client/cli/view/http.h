/* An HTTP server for one user's browser. It listens on loopback, under a path that cannot be
 * guessed, and answers no other web origin. Each request has a connection and a thread of its own,
 * so a reply may block for as long as its reader does. */
#pragma once
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum { HTTP_MAX_VISITS = 64, HTTP_SECRET_BYTES = 16 };

typedef struct {
    int socket;
    bool posted;      /* Or else it is a GET. */
    const char *path; /* After the secret and its slash. */
    const uint8_t *body;
    size_t body_bytes;
} http_request;

typedef void http_handler(void *context, const http_request *request);

typedef struct {
    struct http_server *server;
    pthread_t thread;
    int socket;
    bool in_use;
    atomic_bool finished;
} http_visit;

typedef struct http_server {
    int listener;
    uint16_t port;
    char secret[2 * HTTP_SECRET_BYTES + 1];
    http_handler *handler;
    void *context;
    http_visit visits[HTTP_MAX_VISITS];
} http_server;

/* Port 0 takes a free one. Whether or not this works, the server must be closed. */
status http_listen(http_server *self, uint16_t port, http_handler *handler, void *context,
                   error *err);

/* Takes the next connection, if one comes within the time. */
void http_serve(http_server *self, int timeout_ms);

/* Hangs up on every visit, and waits for its handler. */
void http_close(http_server *self);

/* A whole reply. */
void http_reply(const http_request *request, int code, const char *type, const void *bytes,
                size_t size);
void http_refuse(const http_request *request, int code, const char *cause);

/* A reply that ends with its connection. Each is false once the reader has gone. */
bool http_begin_stream(const http_request *request);
bool http_write(const http_request *request, const void *bytes, size_t size);
bool http_is_open(const http_request *request);
