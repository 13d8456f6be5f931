/* The daemon: a service, its listeners and its connections, on one libuv loop. */
#pragma once
#include "net/endpoint.h"
#include "service/service.h"

enum { SERVER_MAX_LISTENERS = 16 };

typedef struct {
    endpoint endpoints[SERVER_MAX_LISTENERS];
    size_t endpoint_count;
    unsigned workers;
    service_limits limits;
} server_options;

/* Serves until SIGTERM or SIGINT, and then drains. An error means that it could not start. The
 * process must ignore SIGPIPE. */
status server_run(const server_options *options, error *err);
