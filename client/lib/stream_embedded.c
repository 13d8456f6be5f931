/* The caller's thread plays the part of the daemon's loop, and an eventfd that of the socket. */
#include <errno.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/macros.h"
#include "lib/stream.h"
#include "service/service.h"

typedef struct {
    stream base;
    service *host;
    service_client *client;
} embedded;

static void embedded_wake(void *context) {
    const embedded *self = context;
    eventfd_write(self->base.descriptor, 1);
}

static ssize_t embedded_read(stream *base, uint8_t *bytes, size_t capacity) {
    embedded *self = CONTAINER_OF(base, embedded, base);
    /* Cleared before the poll, so that work that ends after it is not slept through. */
    eventfd_read(base->descriptor, &(eventfd_t){0});
    service_poll(self->host);
    const size_t moved = service_read(self->client, bytes, capacity);
    return moved == 0 && service_is_closing(self->client) ? -EPIPE : (ssize_t)moved;
}

static ssize_t embedded_write(stream *base, const uint8_t *bytes, size_t count) {
    embedded *self = CONTAINER_OF(base, embedded, base);
    const size_t moved = service_write(self->client, bytes, count);
    service_poll(self->host);
    /* No worker will announce what the service did on this thread. */
    const bool has_output = service_output_peek(self->client, &(service_span){0}, 1) > 0;
    const bool has_room = moved < count && service_wants_input(self->client);
    if (has_output || has_room || service_is_closing(self->client)) {
        embedded_wake(self);
    }
    return (ssize_t)moved;
}

static void embedded_close(stream *base) {
    embedded *self = CONTAINER_OF(base, embedded, base);
    service_destroy(self->host);
    if (base->descriptor >= 0) {
        close(base->descriptor);
    }
    free(self);
}

static cld_code embedded_start(embedded *self, unsigned workers, failure *why) {
    self->base.descriptor = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (self->base.descriptor < 0) {
        const int cause = errno;
        failure_format(why, CLD_UNREACHABLE, "cannot start the embedded engine");
        failure_add_errno(why, cause);
        return CLD_UNREACHABLE;
    }
    service_limits limits = service_default_limits();
    limits.open_timeout_ms = 0;
    const service_options options = {
        .workers = workers, .limits = &limits, .wake = embedded_wake, .context = self};
    error err;
    if (service_create(&options, &self->host, &err) != STATUS_OK) {
        self->host = NULL;
        const bool misused = err.code == STATUS_INVALID_ARGUMENT;
        return failure_set(why, misused ? CLD_INVALID_ARGUMENT : CLD_UNREACHABLE,
                           "cannot start the embedded engine: %s", err.message);
    }
    self->client = service_attach(self->host, NULL);
    return self->client == NULL ? failure_no_memory(why, "the embedded engine") : CLD_OK;
}

cld_code stream_open_embedded(unsigned workers, stream **out, failure *why) {
    embedded *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return failure_no_memory(why, "the embedded engine");
    }
    self->base = (stream){.read = embedded_read, .write = embedded_write, .close = embedded_close};
    const cld_code code = embedded_start(self, workers, why);
    if (code != CLD_OK) {
        embedded_close(&self->base);
        return code;
    }
    *out = &self->base;
    return CLD_OK;
}
