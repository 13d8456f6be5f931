/* What `load` and `put` share: a body's options, and putting it into the open world. */
#pragma once
#include "cli/session.h"

/* Fills all but the id and the shape. */
outcome body_parse_options(const session *run, cld_body *body);

outcome body_put(session *run, cld_body body, const cld_tick_result **result);
