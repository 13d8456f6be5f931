/* The small fields that shapes, ticks and queries have in common. */
#pragma once
#include "service/decode.h"

typedef struct {
    const char *name;
    size_t count; /* Of numbers. */
    size_t width; /* Numbers a row. */
    bool optional;
} column_layout;

/* Checks that the first column has whole rows, counts them, and checks that the others agree. */
status decode_rows(const column_layout *columns, size_t column_count, size_t *rows, error *err);

/* The same for the columns of a tick or a query, where a failure sets `saw_ragged`. */
status decode_batch(decoder *self, const column_layout *columns, size_t column_count, size_t *rows,
                    error *err);

status decode_vector(const char *field, const float *numbers, size_t count, float vector[3],
                     error *err);

/* For these two, `in` may be NULL. */
status decode_pose(const Collide__V1__Pose *in, pose_spec *decoded, error *err);
contact_detail decode_detail(const Collide__V1__Detail *in);
