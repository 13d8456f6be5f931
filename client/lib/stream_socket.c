#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/dial.h"
#include "lib/stream.h"

/* The socket never blocks, so no signal can interrupt these. */
static ssize_t outcome(ssize_t moved) {
    if (moved >= 0) {
        return moved;
    }
    return errno == EAGAIN ? 0 : -errno;
}

static ssize_t socket_read(stream *self, uint8_t *bytes, size_t capacity) {
    const ssize_t moved = recv(self->descriptor, bytes, capacity, 0);
    return moved == 0 ? -EPIPE : outcome(moved);
}

static ssize_t socket_write(stream *self, const uint8_t *bytes, size_t count) {
    return outcome(send(self->descriptor, bytes, count, MSG_NOSIGNAL));
}

static void socket_close(stream *self) {
    close(self->descriptor);
    free(self);
}

cld_code stream_open_socket(const char *address, int timeout_ms, stream **out, failure *why) {
    int descriptor = -1;
    const cld_code code = dial_address(address, timeout_ms, &descriptor, why);
    if (code != CLD_OK) {
        return code;
    }
    stream *self = malloc(sizeof *self);
    if (self == NULL) {
        close(descriptor);
        return failure_no_memory(why, "a connection");
    }
    *self = (stream){.read = socket_read,
                     .write = socket_write,
                     .close = socket_close,
                     .descriptor = descriptor,
                     .shows_writable = true};
    *out = self;
    return CLD_OK;
}
