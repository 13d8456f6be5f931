/* Just enough HTTP for probes and scrapes: one GET or HEAD on each connection, bounded in size,
 * time and number. */
#pragma once
#include <stdio.h>

#include "net/socket.h"
#include "service/chain.h"

/* Writes a plain text body, and returns the status code. */
typedef int http_page(void *context, const char *path, FILE *body);

typedef struct {
    uv_loop_t *loop;
    http_page *page;
    void *context;
    chain open; /* Oldest first. */
    size_t count;
} http_site;

/* Takes the peer that `source` offers. False if there was no memory even to turn it away. */
bool http_accept(http_site *site, uv_stream_t *source);
void http_close_all(http_site *site);
