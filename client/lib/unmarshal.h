/* From the protocol's responses to the API's messages. Nothing that a server sends is trusted:
 * whatever comes out of here can be indexed by its counts. */
#pragma once
#include "base/arena.h"
#include "lib/failure.h"
#include "lib/wire.h"

/* The result lives in `memory`, of which it takes about `max_bytes` at most. */
cld_code unmarshal_unpack(const uint8_t *bytes, size_t size, size_t max_bytes, arena *memory,
                          wire_response **out, failure *why);

/* The message lives in `memory` and takes over the columns of `response`. A kind that this library
 * does not know comes out as 0. */
cld_code unmarshal_response(const wire_response *response, arena *memory, cld_message **out,
                            failure *why);
