#include "lib/dial.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define UNIX_PREFIX "unix:"

static bool is_port(const char *text) {
    const size_t digits = strspn(text, "0123456789");
    if (digits >= RESOLVE_PORT_BYTES || text[digits] != '\0') {
        return false;
    }
    const long port = strtol(text, NULL, 10);
    return port >= 1 && port <= 65535;
}

bool dial_split_address(const char *address, host_port *name) {
    const char *colon = strrchr(address, ':');
    if (colon == NULL || !is_port(colon + 1)) {
        return false;
    }
    const char *host = address;
    size_t length = (size_t)(colon - address);
    if (length >= 2 && host[0] == '[' && host[length - 1] == ']') {
        host += 1;
        length -= 2;
    } else if (strcspn(host, ":[]") < length) {
        return false;
    }
    if (length == 0 || length >= sizeof name->host) {
        return false;
    }
    *name = (host_port){0};
    memcpy(name->host, host, length);
    memcpy(name->port, colon + 1, strlen(colon + 1));
    return true;
}

/* These return 0 or an errno value. */
static int await_connection(int fd, deadline end) {
    int ready = 0;
    do {
        ready = poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, deadline_left_ms(end));
    } while (ready < 0 && errno == EINTR);
    if (ready <= 0) {
        return ready == 0 ? ETIMEDOUT : errno;
    }
    int result = 0;
    socklen_t size = sizeof result;
    return getsockopt(fd, SOL_SOCKET, SO_ERROR, &result, &size) == 0 ? result : errno;
}

static int connect_by(int fd, const struct sockaddr *to, socklen_t size, deadline end) {
    while (connect(fd, to, size) != 0) {
        if (errno == EINPROGRESS) {
            return await_connection(fd, end);
        }
        if (errno != EAGAIN) {
            return errno;
        }
        /* A Unix socket's backlog is full, and there is no event for its having room again. */
        if (deadline_left_ms(end) == 0) {
            return ETIMEDOUT;
        }
        poll(NULL, 0, 1);
    }
    return 0;
}

/* Without probes, a subscriber would wait for ever on a server whose machine is gone. */
static void tune_tcp(int fd) {
    enum { IDLE_SECONDS = 60, PROBE_SECONDS = 5, PROBES = 6 };
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPIDLE, &(int){IDLE_SECONDS}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPINTVL, &(int){PROBE_SECONDS}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPCNT, &(int){PROBES}, sizeof(int));
}

static int open_socket(const struct sockaddr *to, socklen_t size, deadline end, int *socket_out) {
    const int fd = socket(to->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0) {
        return errno;
    }
    const int result = connect_by(fd, to, size, end);
    if (result != 0) {
        close(fd);
        return result;
    }
    if (to->sa_family != AF_UNIX) {
        tune_tcp(fd);
    }
    *socket_out = fd;
    return 0;
}

static cld_code report(const char *address, int result, failure *why) {
    if (result == 0) {
        return CLD_OK;
    }
    const bool absent = result == ECONNREFUSED || result == ENOENT;
    failure_format(why, CLD_UNREACHABLE, absent ? "no daemon at %s" : "cannot connect to %s",
                   address);
    if (!absent) {
        failure_add_errno(why, result);
    }
    return CLD_UNREACHABLE;
}

static cld_code dial_unix(const char *address, deadline end, int *socket_out, failure *why) {
    const char *path = address + strlen(UNIX_PREFIX);
    const size_t length = strlen(path);
    struct sockaddr_un to = {.sun_family = AF_UNIX};
    if (length == 0 || length >= sizeof to.sun_path) {
        return failure_set(why, CLD_INVALID_ARGUMENT,
                           "a socket's path must have 1 to %zu bytes, but that of \"%s\" has %zu",
                           sizeof to.sun_path - 1, address, length);
    }
    memcpy(to.sun_path, path, length + 1);
    return report(address, open_socket((struct sockaddr *)&to, sizeof to, end, socket_out), why);
}

/* Each candidate gets an equal share of the time left, so that a silent one cannot use it all. */
static deadline share_of(deadline end, const struct addrinfo *candidates) {
    int count = 1;
    for (; candidates->ai_next != NULL; candidates = candidates->ai_next) {
        count++;
    }
    return end.never ? end : deadline_after(deadline_left_ms(end) / count);
}

static cld_code dial_tcp(const char *address, deadline end, int *socket_out, failure *why) {
    host_port name;
    if (!dial_split_address(address, &name)) {
        return failure_set(
            why, CLD_INVALID_ARGUMENT,
            "the address \"%s\" is not HOST:PORT, [IPV6]:PORT, tls:HOST:PORT, unix:PATH or "
            "embedded:, with a port from 1 to 65535",
            address);
    }
    struct addrinfo *found = NULL;
    const int unresolved = resolve_host(&name, end, &found);
    if (unresolved != 0) {
        return failure_set(why, CLD_UNREACHABLE, "cannot find the host of %s: %s", address,
                           gai_strerror(unresolved));
    }
    int result = EADDRNOTAVAIL;
    for (const struct addrinfo *to = found; to != NULL && result != 0; to = to->ai_next) {
        const int tried = open_socket(to->ai_addr, to->ai_addrlen, share_of(end, to), socket_out);
        /* A refusal says more than that the host's other family has no route. */
        if (tried == 0 || result != ECONNREFUSED) {
            result = tried;
        }
    }
    freeaddrinfo(found);
    return report(address, result, why);
}

cld_code dial_address(const char *address, int timeout_ms, int *socket_out, failure *why) {
    const deadline end = deadline_after(timeout_ms);
    return strncmp(address, UNIX_PREFIX, strlen(UNIX_PREFIX)) == 0
               ? dial_unix(address, end, socket_out, why)
               : dial_tcp(address, end, socket_out, why);
}
