/* What `load` and `put` share: a body's options, and putting it into the open world. */
#pragma once
#include "cli/model.h"

/* Fills all but the id and the shape. */
outcome body_parse_options(const session *run, cld_body *body);

/* `model` is NULL, or the file whose instances belong to the body too. */
outcome body_put(session *run, cld_body body, const import_model *model,
                 const cld_tick_result **result);
