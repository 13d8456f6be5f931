/* From unpacked messages to what the engine takes. This checks how the data is laid out, and the
 * engine checks the values. Columns are borrowed, not copied. An error's message starts with the
 * path of the field, from the message that was given. */
#pragma once
#include "collide.pb-c.h"
#include "service/catalog.h"
#include "service/holds.h"
#include "world/world.h"

typedef struct {
    const catalog *shapes;
    shape_store *store;
    shape_limits limits;
    holds *inline_shapes;
    arena *memory, *scratch;
    uint64_t query_work, max_query_work; /* So far, and in all. A maximum of 0 is none. */
    bool full;                           /* The world may have no more shapes. */
    bool must_wait;  /* It met a shape that is still being built: try again later. */
    bool saw_ragged; /* It met columns of unequal length. */
} decoder;

/* `in` may be NULL, for the defaults. */
status decode_settings(const Collide__V1__Settings *in, world_settings *settings, error *err);

/* Leaves `input->number` to the caller. Bad bodies and queries become faults, not errors. */
status decode_tick(decoder *self, const Collide__V1__Tick *in, tick_input *input, error *err);

status decode_query(decoder *self, const Collide__V1__Query *in, query *question, error *err);

/* Copies `err` to where it lasts as long as the request, as the fault of a body or a query. */
status decode_keep_fault(decoder *self, const error **fault, error *err);

/* Finds a registered shape, or builds an inline one. The result is borrowed. `field` is the path of
 * `in`, which may be NULL if the client left it out. */
status decode_shape(decoder *self, const char *field, const Collide__V1__Shape *in, shape **found,
                    error *err);

/* For any shape but an id. Builds nothing. */
status decode_shape_spec(decoder *self, const Collide__V1__Shape *in, shape_spec *spec, error *err);

/* Finds a registered shape. The result is borrowed. */
status decode_shape_id(decoder *self, const char *field, uint64_t id, shape **found, error *err);
