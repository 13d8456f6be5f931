/* Stands between one client at a time and a daemon, on Unix sockets, and breaks the connection
 * where it is told to. */
#pragma once
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

enum { RELAY_MAX_CUTS = 4 };

typedef struct {
    bool toward_server;   /* Which way the bytes are counted. */
    size_t after_bytes;   /* That many more get through. */
    bool unnoticed;       /* The server's side stays open, as when a network fails. */
    const char *then_use; /* The server from then on, or NULL for the same. */
} relay_cut;

typedef struct {
    char address[128];
    int listener;
    pthread_t thread;
    pthread_mutex_t lock;
    const char *server;
    relay_cut cuts[RELAY_MAX_CUTS];
    size_t cut_count;
} relay;

/* `path` is for its own socket, and `server` is an address "unix:PATH". */
void relay_start(relay *self, const char *path, const char *server);

/* The client must have hung up. */
void relay_stop(relay *self);

/* Replaces the cuts that are still to come. Each counts from the one before. */
void relay_plan(relay *self, const relay_cut *cuts, size_t count);
