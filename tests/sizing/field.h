/* A match of any size: rolling ground, capsules that circle at a run in and out of it and of each
 * other, and rays among them. */
#pragma once
#include <collide/collide.h>

#include "base/arena.h"

/* A side of a quarter of a million triangles, with room for 10,000 capsules. */
enum { FIELD_USUAL_CELLS = 354 };

/* Zeroed, it is empty. */
typedef struct {
    size_t row;   /* How many capsules run side by side; 0 is 100. */
    arena memory; /* Holds what the last call returned. */
} field;

/* As shape 1. */
cld_code field_register_ground(cld_client *client, uint32_t cells, const cld_shape_info **info);

/* Tick 0 also puts the ground and the capsules. */
cld_tick_input field_tick(field *self, size_t capsules, int number);

/* Shots of up to 30 m, slightly downward, from where that many capsules run. */
cld_query field_rays(field *self, size_t count, size_t capsules);

void field_free(field *self);
