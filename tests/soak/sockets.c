#include "soak/sockets.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "net/endpoint.h"
#include "sizing/gauge.h"

enum { READ_BYTES = 64 << 10, MAX_EVENTS = 2048 };

static endpoint daemon_at;
static int poller;

void sockets_start(const char *address) {
    error err;
    require(endpoint_parse(address, &daemon_at, &err) == STATUS_OK, err.message);
    poller = epoll_create1(EPOLL_CLOEXEC);
    struct rlimit files;
    require(poller >= 0 && getrlimit(RLIMIT_NOFILE, &files) == 0, "cannot watch sockets");
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

void sockets_set_reading(line *self, bool reading) {
    if (self->connected && !self->ended && self->may_read != reading) {
        self->may_read = reading;
        epoll_ctl(poller, reading ? EPOLL_CTL_ADD : EPOLL_CTL_DEL, self->fd,
                  &(struct epoll_event){EPOLLIN, {.ptr = self}});
    }
}

static int dial(const endpoint *where) {
    const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    require(fd >= 0, "cannot make a socket: is the limit on open files below 1,200?");
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    require(connect(fd, &where->any, sizeof where->ip4) == 0, "cannot connect");
    return fd;
}

double sockets_read_metric(const char *http_address, const char *name) {
    static char page[READ_BYTES];
    endpoint where;
    error err;
    require(endpoint_parse(http_address, &where, &err) == STATUS_OK, err.message);
    const int fd = dial(&where);
    dprintf(fd, "GET /metrics HTTP/1.0\r\n\r\n");
    const ssize_t count = recv(fd, page, sizeof page - 1, MSG_WAITALL);
    close(fd);
    page[count < 0 ? 0 : count] = '\0';
    char start[128];
    snprintf(start, sizeof start, "\n%s ", name);
    const char *found = strstr(page, start);
    require(found != NULL, "a metric is missing");
    return strtod(found + strlen(start), NULL);
}

void transport_connect(line *self) {
    self->fd = dial(&daemon_at);
    sockets_set_reading(self, true);
}

void transport_disconnect(line *self) {
    close(self->fd);
}

static void receive(line *self) {
    static uint8_t bytes[READ_BYTES];
    for (ssize_t count = READ_BYTES; count == READ_BYTES;) {
        count = recv(self->fd, bytes, sizeof bytes, MSG_DONTWAIT);
        if (count > 0) {
            memcpy(line_grow(self, &self->input, (size_t)count), bytes, (size_t)count);
        } else if (count == 0 || errno != EAGAIN) {
            sockets_set_reading(self, false);
            self->ended = true;
        }
    }
}

void sockets_receive(void) {
    static struct epoll_event events[MAX_EVENTS];
    const int count = epoll_wait(poller, events, MAX_EVENTS, 0);
    for (int i = 0; i < count; i++) {
        receive(events[i].data.ptr);
    }
}

/* A failure shows when the line is read. */
void sockets_send(line *self) {
    if (self->output.count > 0) {
        const ssize_t count =
            send(self->fd, self->output.items, self->output.count, MSG_DONTWAIT | MSG_NOSIGNAL);
        line_shrink(&self->output, count < 0 ? 0 : (size_t)count);
    }
}
