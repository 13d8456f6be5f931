#include "relay.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/macros.h"
#include "support/test.h"

enum { CLIENT, SERVER, MAX_FORGOTTEN = 8 };

static struct sockaddr_un socket_name(const char *address) {
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    snprintf(name.sun_path, sizeof name.sun_path, "%.100s", address + strlen("unix:"));
    return name;
}

/* Shortens `*count` and returns true if the next cut falls within these bytes. */
static bool meet_cut(relay *self, int from, size_t *count, bool *unnoticed) {
    pthread_mutex_lock(&self->lock);
    relay_cut *next = self->cuts;
    const bool counted = self->cut_count > 0 && next->toward_server == (from == CLIENT);
    const bool reached = counted && next->after_bytes < *count;
    if (reached) {
        *count = next->after_bytes;
        *unnoticed = next->unnoticed;
        self->server = next->then_use != NULL ? next->then_use : self->server;
        memmove(next, next + 1, --self->cut_count * sizeof *next);
    } else if (counted) {
        next->after_bytes -= *count;
    }
    pthread_mutex_unlock(&self->lock);
    return reached;
}

/* Returns whether the server must not notice the end. */
static bool carry(relay *self, const int ends[2]) {
    for (bool unnoticed = false;;) {
        struct pollfd watched[] = {{ends[CLIENT], POLLIN, 0}, {ends[SERVER], POLLIN, 0}};
        poll(watched, 2, -1);
        const int from = watched[CLIENT].revents != 0 ? CLIENT : SERVER;
        char bytes[4096];
        const ssize_t received = recv(ends[from], bytes, sizeof bytes, 0);
        if (received <= 0) {
            return false;
        }
        size_t count = (size_t)received;
        const bool cut = meet_cut(self, from, &count, &unnoticed);
        if (send(ends[!from], bytes, count, MSG_NOSIGNAL) < 0 || cut) {
            return unnoticed;
        }
    }
}

static void *serve(void *argument) {
    relay *self = argument;
    int forgotten[MAX_FORGOTTEN];
    size_t forgotten_count = 0;
    int ends[2];
    while ((ends[CLIENT] = accept4(self->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0) {
        pthread_mutex_lock(&self->lock);
        const struct sockaddr_un name = socket_name(self->server);
        pthread_mutex_unlock(&self->lock);
        ends[SERVER] = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (connect(ends[SERVER], (const struct sockaddr *)&name, sizeof name) == 0 &&
            carry(self, ends)) {
            int *slot = &forgotten[forgotten_count++ % MAX_FORGOTTEN];
            if (forgotten_count > MAX_FORGOTTEN) {
                close(*slot);
            }
            *slot = ends[SERVER];
        } else {
            close(ends[SERVER]);
        }
        close(ends[CLIENT]);
    }
    for (size_t i = 0; i < size_min(forgotten_count, MAX_FORGOTTEN); i++) {
        close(forgotten[i]);
    }
    return NULL;
}

void relay_start(relay *self, const char *path, const char *server) {
    *self = (relay){.listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), .server = server};
    snprintf(self->address, sizeof self->address, "unix:%s", path);
    const struct sockaddr_un name = socket_name(self->address);
    unlink(path);
    assert_int_equal(bind(self->listener, (const struct sockaddr *)&name, sizeof name), 0);
    assert_int_equal(listen(self->listener, 8), 0);
    pthread_mutex_init(&self->lock, NULL);
    assert_int_equal(pthread_create(&self->thread, NULL, serve, self), 0);
}

void relay_stop(relay *self) {
    shutdown(self->listener, SHUT_RDWR);
    pthread_join(self->thread, NULL);
    close(self->listener);
    pthread_mutex_destroy(&self->lock);
}

void relay_plan(relay *self, const relay_cut *cuts, size_t count) {
    pthread_mutex_lock(&self->lock);
    for (self->cut_count = 0; self->cut_count < count; self->cut_count++) {
        self->cuts[self->cut_count] = cuts[self->cut_count];
    }
    pthread_mutex_unlock(&self->lock);
}
