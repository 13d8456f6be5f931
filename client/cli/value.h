/* Ids, numbers, vectors and names as JSON values. */
#pragma once
#include <collide/collide.h>
#include <jansson.h>

/* A decimal string, because most JSON readers round integers above 2^53. */
json_t *value_id(uint64_t id);

json_t *value_count(uint64_t count);

/* NaN and the infinities become strings. A float keeps only the digits that it has. */
json_t *value_double(double number);
json_t *value_float(float number);

json_t *value_vec3(cld_vec3 v);
json_t *value_dvec3(cld_dvec3 v);

/* Any bytes, such as a path. They are checked when they are printed. */
json_t *value_text(const char *text);
