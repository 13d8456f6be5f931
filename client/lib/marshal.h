/* From the API's requests to the protocol's. Values are the server's to judge: this refuses only
 * what cannot be put on the wire, such as a missing column. */
#pragma once
#include "base/arena.h"
#include "lib/failure.h"
#include "lib/wire.h"

/* `out` points into `memory` and borrows the columns of `request`. Its id is left at 0. */
cld_code marshal_request(const cld_request *request, arena *memory, wire_request *out,
                         failure *why);
