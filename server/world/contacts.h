/* A tick's contacts: which pairs need a look, and what their rows then change. */
#pragma once
#include "world/state.h"

/* Readies a lane for each worker; false if memory ran out. */
bool contacts_reserve(world *space, const worker *self);

/* After an error the contacts are as they were. */
status contacts_update(world *space, contact_detail detail, worker *self, arena *out,
                       contact_columns *columns, error *err);
