/* From what the engine gives to messages that are ready to pack. Columns are pointed at, not
 * copied, so a message lives as long as its source and the encoder's arena. */
#pragma once
#include "base/table.h"
#include "collide.pb-c.h"
#include "world/world.h"

/* Running out of memory is remembered, so that one check before packing covers a whole message. */
typedef struct {
    arena *memory;
    bool failed;
} encoder;

/* NULL if memory ran out. */
void *encode_copy(encoder *self, const void *source, size_t bytes);

/* An array of `count` pointers to new messages. Also NULL if `count` is 0. */
void *encode_new_list(encoder *self, const ProtobufCMessageDescriptor *type, size_t count);

Collide__V1__Error encode_error(const error *err);
Collide__V1__Contacts *encode_contacts(encoder *self, const contact_columns *contacts);
Collide__V1__Answer **encode_answers(encoder *self, const answer *answers, size_t count);
Collide__V1__TickResult encode_tick_result(encoder *self, const tick_input *input,
                                           const tick_result *result);

/* The ids by which a message refers to shapes: each shape's place in `ids`, by its address. */
typedef struct {
    table places;
    const uint64_t *ids;
} shape_names;

/* 0 if it has none. */
uint64_t shape_names_find(const shape_names *names, const shape *held);

/* The shapes that these refer to must have names. */
Collide__V1__Shape *encode_shape(encoder *self, const shape_spec *spec, const shape_names *names);
Collide__V1__Body **encode_bodies(encoder *self, const body_spec *bodies, size_t count,
                                  const shape_names *names);
