#include "net/endpoint.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char unix_prefix[] = "unix:";
static const char tls_prefix[] = "tls:";

static status parse_path(const char *path, endpoint *where, error *err) {
    const size_t length = strlen(path);
    if (length == 0 || length >= sizeof where->local.sun_path) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "the socket's path has %zu bytes, but must have 1 to %zu", length,
                         sizeof where->local.sun_path - 1);
    }
    where->local.sun_family = AF_UNIX;
    memcpy(where->local.sun_path, path, length + 1);
    return STATUS_OK;
}

static status look_up(const char *host, const char *port, endpoint *where, error *err) {
    if (port[0] == '\0' || port[strspn(port, "0123456789")] != '\0' ||
        strtoul(port, NULL, 10) > UINT16_MAX) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "the port is \"%s\", but must be 0 to 65535",
                         port);
    }
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    const int failure = getaddrinfo(host, port, &hints, &found);
    if (failure != 0) {
        return error_set(err, STATUS_NOT_FOUND, "cannot resolve \"%s\": %s", host,
                         gai_strerror(failure));
    }
    memcpy(where, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    return STATUS_OK;
}

status endpoint_parse(const char *text, endpoint *where, error *err) {
    memset(where, 0, sizeof *where);
    if (strncmp(text, unix_prefix, strlen(unix_prefix)) == 0) {
        return parse_path(text + strlen(unix_prefix), where, err);
    }
    const char *colon = strrchr(text, ':');
    where->tls = strncmp(text, tls_prefix, strlen(tls_prefix)) == 0 && colon != strchr(text, ':');
    text += where->tls ? strlen(tls_prefix) : 0;
    size_t length = colon == NULL ? 0 : (size_t)(colon - text);
    const bool bracketed = length >= 2 && text[0] == '[' && text[length - 1] == ']';
    if (bracketed) {
        text++;
        length -= 2;
    }
    char host[NI_MAXHOST];
    if (length == 0 || length >= sizeof host || (!bracketed && memchr(text, ':', length) != NULL)) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "an address must be HOST:PORT, [IPV6]:PORT, tls:HOST:PORT or unix:PATH");
    }
    snprintf(host, sizeof host, "%.*s", (int)length, text);
    return look_up(host, colon + 1, where, err);
}

void endpoint_format(const endpoint *where, char text[ENDPOINT_TEXT_BYTES]) {
    char host[INET6_ADDRSTRLEN];
    const char *scheme = where->tls ? tls_prefix : "";
    if (where->any.sa_family == AF_UNIX) {
        snprintf(text, ENDPOINT_TEXT_BYTES, "%s%s", unix_prefix, where->local.sun_path);
    } else if (where->any.sa_family == AF_INET) {
        inet_ntop(AF_INET, &where->ip4.sin_addr, host, sizeof host);
        snprintf(text, ENDPOINT_TEXT_BYTES, "%s%s:%u", scheme, host, ntohs(where->ip4.sin_port));
    } else {
        inet_ntop(AF_INET6, &where->ip6.sin6_addr, host, sizeof host);
        snprintf(text, ENDPOINT_TEXT_BYTES, "%s[%s]:%u", scheme, host, ntohs(where->ip6.sin6_port));
    }
}

bool endpoint_is_local(const endpoint *where) {
    switch (where->any.sa_family) {
    case AF_INET:
        return ntohl(where->ip4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    case AF_INET6:
        return IN6_IS_ADDR_LOOPBACK(&where->ip6.sin6_addr);
    default:
        return true;
    }
}

bool endpoint_lists_equal(const endpoint_list *a, const endpoint_list *b) {
    bool equal = a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++) {
        char texts[2][ENDPOINT_TEXT_BYTES];
        endpoint_format(&a->items[i], texts[0]);
        endpoint_format(&b->items[i], texts[1]);
        equal = strcmp(texts[0], texts[1]) == 0;
    }
    return equal;
}
