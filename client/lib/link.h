/* Whole frames to and from a server at any address, `embedded:` included. It knows nothing of what
 * they hold. Not installed: link the target collide_link and include "lib/link.h". */
#pragma once
#include <collide/collide.h>

#include "lib/failure.h"

typedef struct server_link server_link;

typedef struct {
    const uint8_t *bytes; /* Without the length before them. */
    size_t size;
} link_frame;

/* `options` may be NULL. Sets `*out` only on success. */
cld_code link_connect(const char *address, const cld_options *options, server_link **out,
                      failure *why);
void link_close(server_link *self);

/* Queues one message and never waits; link_receive sends whatever did not fit at once. A broken
 * connection shows in link_receive, after the frames that came before the break. */
cld_code link_send(server_link *self, const uint8_t *bytes, size_t size, failure *why);

/* The same without a copy: fill the room that link_reserve gives, then call link_commit. */
cld_code link_reserve(server_link *self, size_t size, uint8_t **room, failure *why);
void link_commit(server_link *self, size_t size);

/* The next frame, valid until the next call. CLD_TIMEOUT if none came in `timeout_ms`, which may
 * be 0 or CLD_FOREVER. After any other failure the link is good only for closing. */
cld_code link_receive(server_link *self, int timeout_ms, link_frame *frame, failure *why);

/* Whether a whole frame has been read already, so that the descriptor will not announce it. */
bool link_has_frame(const server_link *self);

/* Has TCP end the connection when what was sent goes unacknowledged for this long. By itself it
 * would try a machine that is gone for a quarter of an hour. */
void link_expect_acknowledgement(const server_link *self, int timeout_ms);

int link_descriptor(const server_link *self);
bool link_wants_write(const server_link *self);
