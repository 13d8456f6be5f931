#include "shape/check.h"

status check_size(const char *field, float value, error *err) {
    if (!(value >= 0 && value <= MAX_SHAPE_EXTENT)) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "%s is %g, but must be from 0 to %g", field,
                         value, MAX_SHAPE_EXTENT);
    }
    return STATUS_OK;
}

status check_coordinates(const char *field, const float *values, size_t count, error *err) {
    for (size_t i = 0; i < count; i++) {
        if (!(fabsf(values[i]) <= MAX_SHAPE_EXTENT)) {
            return error_set(err, STATUS_INVALID_ARGUMENT,
                             "%s[%zu] is %g, but must be a number within %g of 0", field, i,
                             values[i], MAX_SHAPE_EXTENT);
        }
    }
    return STATUS_OK;
}

void check_explain_position(const char *field, const double *values, error *err) {
    error_format(err, STATUS_INVALID_ARGUMENT,
                 "%s is (%g, %g, %g), but each must be a number within %g of 0", field, values[0],
                 values[1], values[2], MAX_POSITION);
}

void check_explain_rotation(const char *field, const float *values, error *err) {
    error_format(err, STATUS_INVALID_ARGUMENT,
                 "%s is (%g, %g, %g, %g), but must be finite and not all 0", field, values[0],
                 values[1], values[2], values[3]);
}

status check_pose(const pose_spec *spec, placement *checked, error *err) {
    if (check_position("pose.position", spec->position, &checked->position, err) != STATUS_OK ||
        check_rotation("pose.rotation", spec->rotation, &checked->rotation, err) != STATUS_OK) {
        return STATUS_INVALID_ARGUMENT;
    }
    return STATUS_OK;
}
