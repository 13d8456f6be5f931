/* A polynomial in x, y and z as it is typed, such as (x^2 + y^2)^2 - 0.5xz. */
#pragma once
#include <collide/collide.h>

#include "base/arena.h"
#include "cli/outcome.h"

/* Multiplies it out. The terms live in `memory`. */
outcome polynomial_parse(const char *text, arena *memory, const cld_term **terms, size_t *count);
