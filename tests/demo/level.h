/* Where a match is played: the generated space, or any triangles. */
#pragma once
#include "maths.h"

typedef struct {
    /* Relative to `origin`, the middle of the bounds: a mesh is most exact near its own origin. */
    cld_vec3 *vertices;
    uint32_t *indices;
    size_t vertex_count, triangle_count;
    vec origin, half_size;
    double scale; /* Of the bodies and their speeds: 1, unless the level is tiny or huge. */
    bool closed;  /* The generated space, which has obstacles, and which nothing may leave. */
} level;

typedef struct {
    vec position, heading;
} level_spawn;

/* These return false if memory ran out. The triangles, one or more, are copied. */
bool level_generate(level *out);
bool level_from_mesh(level *out, const float *vertices, size_t vertex_count,
                     const uint32_t *indices, size_t triangle_count);
void level_free(level *self);

/* In world space. */
vec level_corner(const level *self, size_t triangle, int corner);

level_spawn level_pick_spawn(const level *self, dice *rng);

/* Whether a body at `position` has flown or fallen well clear of the level. */
bool level_is_far(const level *self, vec position);
