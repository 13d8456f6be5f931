/* The daemon: a service, its listeners and its connections, on one libuv loop. */
#pragma once
#include "net/endpoint.h"
#include "service/service.h"

typedef struct {
    /* These are read once. */
    endpoint_list listen;
    uint64_t workers;

    /* These are read again on SIGHUP. */
    uint64_t drain_ms;
    service_limits limits;
} server_options;

/* Reads the options anew. After an error, `fresh` is not used. */
typedef status server_reloader(void *context, server_options *fresh, error *err);

/* Serves until SIGTERM or SIGINT, and then drains. An error means that it could not start. The
 * process must ignore SIGPIPE. */
status server_run(const server_options *options, server_reloader *reload, void *context,
                  error *err);
