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

status check_position(const char *field, const double *values, dvec3 *position, error *err);
status check_rotation(const char *field, const float *values, dquat *rotation, error *err);
status check_pose(const pose_spec *spec, placement *checked, error *err);
