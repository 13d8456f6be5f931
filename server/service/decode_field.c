#include "service/decode_field.h"

#include <string.h>

status decode_rows(const column_layout *columns, size_t column_count, size_t *rows, error *err) {
    const column_layout *first = &columns[0];
    *rows = first->count / first->width;
    if (first->count % first->width != 0) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "%s has %zu numbers, but must have a multiple of %zu", first->name,
                         first->count, first->width);
    }
    for (const column_layout *column = first + 1; column < columns + column_count; column++) {
        if (column->count != *rows * column->width && !(column->optional && column->count == 0)) {
            return error_set(err, STATUS_INVALID_ARGUMENT,
                             "%s has %zu numbers, but must have %zu%s: %zu for each row of %s",
                             column->name, column->count, *rows * column->width,
                             column->optional ? " or none" : "", column->width, first->name);
        }
    }
    return STATUS_OK;
}

status decode_batch(decoder *self, const column_layout *columns, size_t column_count, size_t *rows,
                    error *err) {
    const status outcome = decode_rows(columns, column_count, rows, err);
    self->saw_ragged |= outcome != STATUS_OK;
    return outcome;
}

status decode_vector(const char *field, const float *numbers, size_t count, float vector[3],
                     error *err) {
    if (count != 3) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "%s has %zu numbers, but must have 3", field,
                         count);
    }
    memcpy(vector, numbers, 3 * sizeof *numbers);
    return STATUS_OK;
}

status decode_pose(const Collide__V1__Pose *in, pose_spec *decoded, error *err) {
    *decoded = (pose_spec){.rotation = {0, 0, 0, 1}};
    if (in == NULL) {
        return STATUS_OK;
    }
    if (in->n_position == 3) {
        memcpy(decoded->position, in->position, sizeof decoded->position);
    } else if (in->n_position != 0) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "pose.position has %zu numbers, but must have 3 or none", in->n_position);
    }
    if (in->n_rotation == 4) {
        memcpy(decoded->rotation, in->rotation, sizeof decoded->rotation);
    } else if (in->n_rotation != 0) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "pose.rotation has %zu numbers, but must have 4 or none", in->n_rotation);
    }
    return STATUS_OK;
}

contact_detail decode_detail(const Collide__V1__Detail *in) {
    return in == NULL ? (contact_detail){0}
                      : (contact_detail){in->stay, in->sites, in->manifolds, in->curves};
}

status decode_settings(const Collide__V1__Settings *in, world_settings *settings, error *err) {
    *settings = WORLD_DEFAULT_SETTINGS;
    if (in == NULL) {
        return STATUS_OK;
    }
    if (in->contact_case != COLLIDE__V1__SETTINGS__CONTACT__NOT_SET) {
        settings->contact_distance = in->contact_distance;
    }
    if (in->penetration_case != COLLIDE__V1__SETTINGS__PENETRATION__NOT_SET) {
        settings->penetration_depth = in->penetration_depth;
    }
    settings->history_ticks = in->history_ticks;
    return in->n_up == 0 ? STATUS_OK
                         : decode_vector("settings.up", in->up, in->n_up, settings->up, err);
}
