/* Bytes to and from a server, without ever waiting: a socket, or an engine in this process. */
#pragma once
#include <sys/types.h>

#include "lib/failure.h"

typedef struct stream stream;

struct stream {
    /* These return how many bytes moved, 0 if none can now, or minus an errno value. The peer's
     * orderly close reads as -EPIPE. */
    ssize_t (*read)(stream *self, uint8_t *bytes, size_t capacity);
    ssize_t (*write)(stream *self, const uint8_t *bytes, size_t count);
    void (*close)(stream *self);
    int descriptor;      /* Turns readable when it is worth trying again after a read gave 0. */
    bool shows_writable; /* If not, it turns readable when there is room to write, too. */
};

cld_code stream_open_socket(const char *address, int timeout_ms, stream **out, failure *why);
cld_code stream_open_embedded(unsigned workers, stream **out, failure *why);

/* `address` is without its "tls:". */
cld_code stream_open_tls(const char *address, const cld_options *options, stream **out,
                         failure *why);
