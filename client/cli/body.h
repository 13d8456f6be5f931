/* What `load` and `put` share: a body's options, and putting it into the open world. */
#pragma once
#include "cli/model.h"

/* Fills all but the id and the shape. */
outcome body_parse_options(session *run, cld_body *body);

#define CHARACTER_OPTIONS (WITH(STEP_HEIGHT) | WITH(MAX_SLOPE) | WITH(SNAP_DISTANCE) | WITH(SKIN))

/* With --character, reads these options into `character`, and points the body at that. */
outcome body_parse_character(const session *run, cld_character *character, cld_body *body);

/* Reads every operand as an id. */
outcome body_parse_ids(session *run, const uint64_t **ids);

/* `model` is NULL, or the file that gives the body its shape. */
outcome body_put(session *run, cld_body body, const import_model *model,
                 const cld_tick_result **result);
