#include "soak/sockets.h"

#include <errno.h>
#include <netinet/tcp.h>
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

void transport_connect(line *self) {
    self->fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    require(self->fd >= 0, "cannot make a socket: is the limit on open files below 1,200?");
    setsockopt(self->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    require(connect(self->fd, &daemon_at.any, sizeof daemon_at.ip4) == 0, "cannot connect");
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
