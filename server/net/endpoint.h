/* Where to listen: "HOST:PORT", "[IPV6]:PORT" or "unix:PATH", the first two perhaps after "tls:".
 */
#pragma once
#include <netinet/in.h>
#include <stdbool.h>
#include <sys/un.h>

#include "base/error.h"

enum { ENDPOINT_TEXT_BYTES = 128, ENDPOINT_LIST_CAPACITY = 16 };

typedef struct {
    union {
        struct sockaddr any;
        struct sockaddr_in ip4;
        struct sockaddr_in6 ip6;
        struct sockaddr_un local;
    };
    bool tls;
} endpoint;

typedef struct {
    endpoint items[ENDPOINT_LIST_CAPACITY];
    size_t count;
} endpoint_list;

/* A host name stands for its first address. Looking it up may block. */
status endpoint_parse(const char *text, endpoint *where, error *err);
void endpoint_format(const endpoint *where, char text[ENDPOINT_TEXT_BYTES]);

/* Whether only this machine can reach it. */
bool endpoint_is_local(const endpoint *where);

bool endpoint_lists_equal(const endpoint_list *a, const endpoint_list *b);
