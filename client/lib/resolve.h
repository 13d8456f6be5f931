/* Host names to socket addresses, within a deadline. */
#pragma once
#include <netdb.h>

#include "lib/deadline.h"

enum { RESOLVE_HOST_BYTES = 256, RESOLVE_PORT_BYTES = 6 };

typedef struct {
    char host[RESOLVE_HOST_BYTES], port[RESOLVE_PORT_BYTES];
} host_port;

/* Returns as getaddrinfo does, and EAI_AGAIN if time ran out. */
int resolve_host(const host_port *name, deadline end, struct addrinfo **found);
