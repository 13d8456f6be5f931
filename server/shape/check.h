/* Checks of the numbers that clients send. `field` names them in the error. */
#pragma once
#include "base/error.h"
#include "geometry/rotation.h"
#include "shape/spec.h"

/* How far a shape may reach from its origin, and a body from the world's, in metres. */
#define MAX_SHAPE_EXTENT 1e7
#define MAX_POSITION 1e9

/* From 0 to MAX_SHAPE_EXTENT. */
status check_size(const char *field, float value, error *err);

/* Each within MAX_SHAPE_EXTENT of 0. */
status check_coordinates(const char *field, const float *values, size_t count, error *err);

void check_explain_position(const char *field, const double *values, error *err);
void check_explain_rotation(const char *field, const float *values, error *err);

static inline status check_position(const char *field, const double *values, dvec3 *position,
                                    error *err) {
    *position = dvec3_from_doubles(values);
    if ((fabs(values[0]) <= MAX_POSITION) & (fabs(values[1]) <= MAX_POSITION) &
        (fabs(values[2]) <= MAX_POSITION)) {
        return STATUS_OK;
    }
    check_explain_position(field, values, err);
    return STATUS_INVALID_ARGUMENT;
}

static inline status check_rotation(const char *field, const float *values, dquat *rotation,
                                    error *err) {
    if (dquat_from_floats(values, rotation)) {
        return STATUS_OK;
    }
    check_explain_rotation(field, values, err);
    return STATUS_INVALID_ARGUMENT;
}

status check_pose(const pose_spec *spec, placement *checked, error *err);
