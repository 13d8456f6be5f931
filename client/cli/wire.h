/* The protocol's own messages over a link, for the commands that libcollide's types would hinder.
 */
#pragma once
#include "cli/session.h"
#include "collide.pb-c.h"
#include "lib/link.h"

/* Connects to the session's server. Close the link with `link_close`. */
outcome wire_connect(const session *run, const cld_options *options, server_link **link);

outcome wire_failed(const session *run, const failure *why);
outcome wire_send(const session *run, server_link *link, const Collide__V1__Request *request);

/* The response lives in `memory`. NULL if the bytes are not one. */
Collide__V1__Response *wire_unpack(const uint8_t *bytes, size_t size, arena *memory);

/* The same for a frame from the server, which fails with the error or notice that it may be. */
outcome wire_read(const session *run, link_frame frame, arena *memory,
                  Collide__V1__Response **response);

/* Sends the request, and reads the next frame as its response. */
outcome wire_call(const session *run, server_link *link, const Collide__V1__Request *request,
                  arena *memory, link_frame *frame, Collide__V1__Response **response);
