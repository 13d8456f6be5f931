/* Shapes as they are typed. Their data lives in the session. */
#pragma once
#include "cli/model.h"

extern const char shape_help[];

outcome shape_parse(session *run, const char *text, cld_shape *out);
