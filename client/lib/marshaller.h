/* What the parts of marshal_request share. A failure sticks and the work goes on around the gap,
 * so only the outermost call has to check. */
#pragma once
#include "lib/marshal.h"

typedef struct {
    arena *memory;
    failure *why;
    bool failed;
} marshaller;

/* Both are NULL after a failure. */
void *marshaller_message(marshaller *self, const ProtobufCMessageDescriptor *type);
void *marshaller_pointers(marshaller *self, size_t count);

/* Whether `rows` of `items` can be sent. If not, fails and names the field. */
bool marshaller_check(marshaller *self, const char *field, const void *items, size_t rows);
void marshaller_unknown_kind(marshaller *self, const char *field, int kind);

#define WIRE_NEW(self, name) marshaller_message((self), &collide__v1__##name##__descriptor)

/* Points a repeated field at the caller's own array. Packing only reads it. */
#define BORROW(message, field, items, count)                                                       \
    ((message)->field = (void *)(items), (message)->n_##field = (items) == NULL ? 0 : (count))

/* The same for a column that must be there. */
#define REQUIRE(self, name, message, field, items, rows, width)                                    \
    (marshaller_check((self), (name), (items), (rows)),                                            \
     BORROW(message, field, items, (rows) * (width)))

wire_pose *marshal_pose(marshaller *self, const cld_pose *pose);
wire_shape *marshal_shape(marshaller *self, const cld_shape *shape);
wire_detail *marshal_detail(marshaller *self, cld_detail detail);
wire_query **marshal_queries(marshaller *self, const cld_query *queries, size_t count);
