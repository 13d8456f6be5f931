/* From HOST:PORT, [IPV6]:PORT or unix:PATH to a connected socket. */
#pragma once
#include "lib/failure.h"
#include "lib/resolve.h"

/* The socket is non-blocking and closes on exec. */
cld_code dial_address(const char *address, int timeout_ms, int *socket_out, failure *why);

/* False unless it is HOST:PORT or [IPV6]:PORT. */
bool dial_split_address(const char *address, host_port *name);
