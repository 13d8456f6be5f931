/* What the parts of unmarshal_response share. They return false once they have filled `why`, take
 * NULL for an absent message, and expect `out` to be zeroed. */
#pragma once
#include "lib/unmarshal.h"

typedef struct {
    arena *memory;
    failure *why;
} unmarshaller;

/* Zeroed; NULL if memory ran out. */
void *unmarshaller_allocate(unmarshaller *self, size_t count, size_t item_bytes);

#define RESULT_ARRAY(self, type, count)                                                            \
    ((type *)unmarshaller_allocate((self), (count), sizeof(type)))

bool unmarshaller_length(unmarshaller *self, const char *field, size_t length, size_t expected);
bool unmarshaller_rows_below(unmarshaller *self, const char *field, const uint32_t *rows,
                             size_t count, size_t limit);

/* Zeros unless there are three. */
static inline cld_vec3 unmarshal_vec3(const float *values, size_t count) {
    return count == 3 ? (cld_vec3){values[0], values[1], values[2]} : (cld_vec3){0};
}

cld_error unmarshal_error(const wire_error *in);
bool unmarshal_contacts(unmarshaller *self, const wire_contacts *in, cld_contacts *out);
bool unmarshal_hits(unmarshaller *self, const wire_hits *in, cld_hits *out);
bool unmarshal_tick_result(unmarshaller *self, const wire_tick_result *in, cld_tick_result *out);

/* An update repeats what the owner sent, the rows that were rejected included. So a shape or query
 * that makes no sense is no fault of the server's, and comes out as of unknown kind. */
cld_pose unmarshal_pose(const wire_pose *in);
bool unmarshal_shape(unmarshaller *self, const wire_shape *in, cld_shape *out);
bool unmarshal_update(unmarshaller *self, const wire_update *in, cld_update *out);
