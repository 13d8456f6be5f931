/* Applies a tick's removals, puts and transforms. */
#pragma once
#include "world/rejections.h"
#include "world/state.h"

/* Makes all the room that the calls below need, so that they cannot fail. */
bool bodies_reserve(world *space, const tick_input *input);

void bodies_remove(world *space, const uint64_t *ids, size_t count, rejections *refused);
void bodies_put(world *space, const body_spec *specs, size_t count, arena *scratch,
                rejections *refused);

/* What became of one row of the transforms. */
typedef struct {
    uint32_t body; /* NO_INDEX if the row names none, or one that was named before. */
    bool jumps, rejected, outgrew_box;
} transform_row;

/* `rows` is working space, one for each. */
void bodies_transform(world *space, const transform_columns *columns, transform_row *rows,
                      worker *self, rejections *refused);

/* Moves a character on by `shift`, along a way of that `length`. Its whole way in this tick stays
 * within `stray` of the straight one. */
void bodies_drive(world *space, uint32_t index, dvec3 shift, double length, double stray);

/* The fields in which a body may be named once a tick. */
typedef enum {
    MENTION_PUT,
    MENTION_TELEPORT,
    MENTION_TRANSFORM,
    MENTION_MOVE,
    MENTION_KINDS
} mention;

static inline uint64_t mention_stamp(const world *space, mention field) {
    return space->step * MENTION_KINDS + field;
}

status bodies_find(const world *space, const char *field, uint64_t id, uint32_t *index, error *err);
