/* The daemon: a service, its listeners and its connections, on one libuv loop. */
#pragma once
#include <limits.h>

#include "net/endpoint.h"
#include "service/service.h"

enum { SERVER_MAX_TOKENS = 256 };

typedef struct {
    /* These are read once. */
    endpoint_list listen;
    uint64_t workers;

    /* These are read again on SIGHUP. */
    uint64_t drain_ms;
    service_limits limits;
    char tls_certificate[PATH_MAX], tls_key[PATH_MAX];
    bool allow_no_tokens; /* On a listener beyond loopback. */
    service_token tokens[SERVER_MAX_TOKENS];
    size_t token_count;
} server_options;

/* Whether it would be safe and possible to serve with these, as far as can be told without
 * listening. */
status server_check(const server_options *options, error *err);

/* Reads the options anew. After an error, `fresh` is not used. */
typedef status server_reloader(void *context, server_options *fresh, error *err);

/* Serves until SIGTERM or SIGINT, and then drains. An error means that it could not start. If a
 * request outlasts the drain, the process exits from here. It must ignore SIGPIPE. */
status server_run(const server_options *options, server_reloader *reload, void *context,
                  error *err);
