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

status check_position(const char *field, const double *values, dvec3 *position, error *err) {
    if (!(fabs(values[0]) <= MAX_POSITION && fabs(values[1]) <= MAX_POSITION &&
          fabs(values[2]) <= MAX_POSITION)) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "%s is (%g, %g, %g), but each must be a number within %g of 0", field,
                         values[0], values[1], values[2], MAX_POSITION);
    }
    *position = dvec3_from_doubles(values);
    return STATUS_OK;
}

status check_rotation(const char *field, const float *values, dquat *rotation, error *err) {
    if (!dquat_from_floats(values, rotation)) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "%s is (%g, %g, %g, %g), but must be finite and not all 0", field,
                         values[0], values[1], values[2], values[3]);
    }
    return STATUS_OK;
}

status check_pose(const pose_spec *spec, placement *checked, error *err) {
    if (check_position("pose.position", spec->position, &checked->position, err) != STATUS_OK ||
        check_rotation("pose.rotation", spec->rotation, &checked->rotation, err) != STATUS_OK) {
        return STATUS_INVALID_ARGUMENT;
    }
    return STATUS_OK;
}
