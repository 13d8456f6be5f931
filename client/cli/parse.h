/* Numbers, vectors and rotations as they are typed. `what` names the argument in a complaint. A
 * NULL `text`, as of an option that was not given, leaves the result as it is. */
#pragma once
#include <collide/collide.h>

#include "base/arena.h"
#include "cli/options.h"

/* How many finite numbers `text` lists, between commas or spaces; 0 if it is anything else. Only
 * the first `capacity` are stored. */
size_t parse_list(const char *text, double *numbers, size_t capacity);

/* The same for a list that ends at `stop`. */
size_t parse_list_until(const char *text, char stop, double *numbers, size_t capacity);

outcome parse_whole(const char *what, const char *text, uint64_t lowest, uint64_t highest,
                    uint64_t *out);
outcome parse_id(const char *what, const char *text, uint64_t *out);
outcome parse_positive(const char *what, const char *text, double *out);
outcome parse_size(const char *what, const char *text, float *out); /* 0 or more. */
outcome parse_vector(const char *what, const char *text, cld_dvec3 *out);

/* Whole numbers with commas between. */
outcome parse_wholes(const char *what, const char *text, uint64_t lowest, uint64_t highest,
                     arena *memory, uint64_t **out, size_t *count);

/* The same for layers, which become bits. */
outcome parse_layers(const char *what, const char *text, arena *memory, uint64_t *out);

/* AXIS:DEGREES, where the axis is x, y, z or a vector, or else a quaternion X,Y,Z,W. */
outcome parse_rotation(const char *what, const char *text, cld_quat *out);

outcome parse_pose(const arguments *args, option position, option rotation, cld_pose *out);

/* `choices` is a list such as "mesh, solid, hull", and `out` counts from 0 along it. */
outcome parse_choice(const char *what, const char *text, const char *choices, int *out);
