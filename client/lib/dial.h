/* From HOST:PORT, [IPV6]:PORT or unix:PATH to a connected socket. */
#pragma once
#include "lib/failure.h"

/* The socket is non-blocking and closes on exec. */
cld_code dial_address(const char *address, int timeout_ms, int *socket_out, failure *why);
