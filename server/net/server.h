/* The daemon: a service, its listeners and its connections, on one libuv loop. */
#pragma once
#include "net/options.h"

/* Reads the options anew. After an error, `fresh` is not used. */
typedef status server_reloader(void *context, server_options *fresh, error *err);

/* Serves until SIGTERM or SIGINT, and then drains. An error means that it could not start. If a
 * request outlasts the drain, the process exits from here. It must ignore SIGPIPE. */
status server_run(const server_options *options, server_reloader *reload, void *context,
                  error *err);
