/* What a tick's characters bumped into, as the protocol's hits. */
#pragma once
#include "world/hit_columns.h"
#include "world/move/stride.h"

typedef LIST(hit) bump_list;

/* These return false if memory ran out. Rows must be noted in order. */
bool bumps_note(bump_list *list, const stride *s, uint32_t row, arena *out);
bool bumps_write(const bump_list *list, arena *out, hit_columns *columns);
