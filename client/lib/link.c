#include "lib/link.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "base/frame.h"
#include "lib/deadline.h"
#include "lib/fifo.h"
#include "lib/options.h"
#include "lib/stream.h"

enum { READ_BYTES = 16 << 10 };

struct server_link {
    stream *peer;
    fifo input, output;
    size_t max_buffer_bytes;
    int write_errno; /* Once writing has failed. */
    char address[];
};

static cld_code open_stream(const char *address, const cld_options *options, stream **out,
                            failure *why) {
    static const char tls[] = "tls:";
    if (strcmp(address, "embedded:") == 0) {
        return stream_open_embedded(options->workers, out, why);
    }
    if (strncmp(address, tls, strlen(tls)) == 0 && strchr(address + strlen(tls), ':') != NULL) {
        return stream_open_tls(address + strlen(tls), options, out, why);
    }
    return stream_open_socket(address, options->timeout_ms, out, why);
}

cld_code link_connect(const char *address, const cld_options *options, server_link **out,
                      failure *why) {
    const cld_options chosen = options_with_defaults(options);
    if (address == NULL) {
        address = CLD_DEFAULT_ADDRESS;
    }
    const size_t address_bytes = strlen(address) + 1;
    server_link *self = calloc(1, sizeof *self + address_bytes);
    if (self == NULL) {
        return failure_no_memory(why, "a connection");
    }
    memcpy(self->address, address, address_bytes);
    self->max_buffer_bytes = chosen.max_buffer_bytes;
    const cld_code code = open_stream(address, &chosen, &self->peer, why);
    if (code != CLD_OK) {
        free(self);
        return code;
    }
    *out = self;
    return CLD_OK;
}

void link_close(server_link *self) {
    if (self != NULL) {
        self->peer->close(self->peer);
        fifo_free(&self->input);
        fifo_free(&self->output);
        free(self);
    }
}

static void flush(server_link *self) {
    fifo *output = &self->output;
    while (fifo_size(output) > 0 && self->write_errno == 0) {
        const ssize_t moved =
            self->peer->write(self->peer, output->bytes + output->start, fifo_size(output));
        if (moved == 0) {
            return;
        }
        if (moved < 0) {
            self->write_errno = (int)-moved;
        } else {
            output->start += (size_t)moved;
        }
    }
    output->start = output->end;
}

cld_code link_reserve(server_link *self, size_t size, uint8_t **room, failure *why) {
    if (size > UINT32_MAX) {
        return failure_set(why, CLD_LIMIT_EXCEEDED,
                           "a request of %zu bytes is more than a frame can hold", size);
    }
    flush(self);
    const size_t unsent = fifo_size(&self->output);
    if (unsent > 0 && unsent + size > self->max_buffer_bytes) {
        return failure_set(why, CLD_LIMIT_EXCEEDED,
                           "%zu bytes are still unsent to %s, and %zu more would pass "
                           "max_buffer_bytes, which is %zu",
                           unsent, self->address, size, self->max_buffer_bytes);
    }
    if (!fifo_reserve(&self->output, FRAME_HEADER_BYTES + size)) {
        return failure_no_memory(why, "a request");
    }
    *room = self->output.bytes + self->output.end + FRAME_HEADER_BYTES;
    return CLD_OK;
}

void link_commit(server_link *self, size_t size) {
    frame_write_length(self->output.bytes + self->output.end, (uint32_t)size);
    self->output.end += FRAME_HEADER_BYTES + size;
    flush(self);
}

cld_code link_send(server_link *self, const uint8_t *bytes, size_t size, failure *why) {
    uint8_t *room = NULL;
    const cld_code code = link_reserve(self, size, &room, why);
    if (code != CLD_OK) {
        return code;
    }
    if (size > 0) {
        memcpy(room, bytes, size);
    }
    link_commit(self, size);
    return CLD_OK;
}

static cld_code broken(const server_link *self, int cause, failure *why) {
    if (cause == EPIPE || cause == ECONNRESET) {
        return failure_set(why, CLD_DISCONNECTED, "%s closed the connection", self->address);
    }
    failure_format(why, CLD_DISCONNECTED, "lost the connection to %s", self->address);
    failure_add_errno(why, cause);
    return CLD_DISCONNECTED;
}

static cld_code check_next_length(const server_link *self, failure *why) {
    if (fifo_size(&self->input) < FRAME_HEADER_BYTES) {
        return CLD_OK;
    }
    const size_t length = frame_read_length(self->input.bytes + self->input.start);
    if (length > self->max_buffer_bytes) {
        return failure_set(why, CLD_BAD_RESPONSE,
                           "%s began a frame of %zu bytes, but max_buffer_bytes is %zu; is it a "
                           "Collide server?",
                           self->address, length, self->max_buffer_bytes);
    }
    return CLD_OK;
}

/* Watches both directions, so a server that will not read until we do cannot deadlock us. */
static cld_code await_peer(server_link *self, deadline end, failure *why) {
    const int left_ms = deadline_left_ms(end);
    if (left_ms == 0) {
        return failure_set(why, CLD_TIMEOUT, "timed out waiting for %s", self->address);
    }
    struct pollfd watch = {.fd = self->peer->descriptor,
                           .events = link_wants_write(self) ? POLLIN | POLLOUT : POLLIN};
    return poll(&watch, 1, left_ms) >= 0 || errno == EINTR ? CLD_OK : broken(self, errno, why);
}

/* The buffer grows with what arrives, never with what a length promises. */
static cld_code read_or_wait(server_link *self, deadline end, failure *why) {
    fifo *input = &self->input;
    if (!fifo_reserve(input, READ_BYTES)) {
        return failure_no_memory(why, "a response");
    }
    const ssize_t moved =
        self->peer->read(self->peer, input->bytes + input->end, input->capacity - input->end);
    if (moved > 0) {
        input->end += (size_t)moved;
        return CLD_OK;
    }
    if (moved < 0 || self->write_errno != 0) {
        return broken(self, moved < 0 ? (int)-moved : self->write_errno, why);
    }
    /* The read may have used up the sign that there is room to write. */
    flush(self);
    return await_peer(self, end, why);
}

cld_code link_receive(server_link *self, int timeout_ms, link_frame *frame, failure *why) {
    const deadline end = deadline_after(timeout_ms);
    for (;;) {
        flush(self);
        cld_code code = check_next_length(self, why);
        if (code != CLD_OK || fifo_take_frame(&self->input, &frame->bytes, &frame->size)) {
            return code;
        }
        code = read_or_wait(self, end, why);
        if (code != CLD_OK) {
            return code;
        }
    }
}

bool link_has_frame(const server_link *self) {
    return fifo_has_frame(&self->input);
}

void link_expect_acknowledgement(const server_link *self, int timeout_ms) {
    if (timeout_ms > 0) {
        setsockopt(self->peer->descriptor, IPPROTO_TCP, TCP_USER_TIMEOUT, &timeout_ms,
                   sizeof timeout_ms);
    }
}

int link_descriptor(const server_link *self) {
    return self->peer->descriptor;
}

bool link_wants_write(const server_link *self) {
    return self->peer->shows_writable && fifo_size(&self->output) > 0;
}
