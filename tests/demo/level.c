#include "level.h"

#include <stdlib.h>
#include <string.h>

#include "obstacles.h"
#include "space.h"

enum { GENERATED_TRIANGLES = 5000 };

/* Levels whose diagonals are between these lengths, in metres, get bodies of the usual size. */
static const double SMALL_LEVEL = 20;
static const double LARGE_LEVEL = 300;
/* Smaller bodies would come near the limit of the engine's accuracy. */
static const double MIN_SCALE = 0.05;
static const double FAR_MARGIN = 5;

static vec vertex_at(const float *vertices, size_t index) {
    return (vec){vertices[3 * index], vertices[3 * index + 1], vertices[3 * index + 2]};
}

static double scale_for(double diagonal) {
    if (diagonal < SMALL_LEVEL) {
        return fmax(diagonal / SMALL_LEVEL, MIN_SCALE);
    }
    return fmax(diagonal / LARGE_LEVEL, 1);
}

bool level_from_mesh(level *out, const float *vertices, size_t vertex_count,
                     const uint32_t *indices, size_t triangle_count) {
    vec low = vertex_at(vertices, indices[0]);
    vec high = low;
    *out = (level){.vertices = calloc(vertex_count, sizeof(cld_vec3)),
                   .indices = calloc(triangle_count, 3 * sizeof(uint32_t)),
                   .vertex_count = vertex_count,
                   .triangle_count = triangle_count};
    if (out->vertices == NULL || out->indices == NULL) {
        level_free(out);
        return false;
    }
    for (size_t i = 0; i < 3 * triangle_count; i++) {
        low = vec_min(low, vertex_at(vertices, indices[i]));
        high = vec_max(high, vertex_at(vertices, indices[i]));
    }
    out->half_size = vec_scale(vec_sub(high, low), 0.5);
    out->origin = vec_add(low, out->half_size);
    out->scale = scale_for(2 * vec_length(out->half_size));
    for (size_t i = 0; i < vertex_count; i++) {
        out->vertices[i] = vec_narrow(vec_sub(vertex_at(vertices, i), out->origin));
    }
    memcpy(out->indices, indices, triangle_count * 3 * sizeof(uint32_t));
    return true;
}

bool level_generate(level *out) {
    space_mesh mesh;
    if (!space_build(GENERATED_TRIANGLES, &mesh)) {
        return false;
    }
    const bool made =
        level_from_mesh(out, mesh.vertices, mesh.vertex_count, mesh.indices, mesh.triangle_count);
    out->closed = true;
    space_free(&mesh);
    return made;
}

void level_free(level *self) {
    free(self->vertices);
    free(self->indices);
    *self = (level){0};
}

vec level_corner(const level *self, size_t triangle, int corner) {
    const uint32_t index = self->indices[3 * triangle + (size_t)corner];
    return vec_add(self->origin, vec_widen(self->vertices[index]));
}

static level_spawn spawn_inside(dice *rng) {
    double unit[3];
    double point[3];
    do {
        for (int axis = 0; axis < 3; axis++) {
            unit[axis] = dice_between(rng, 0, 1);
        }
        space_inner_point(unit, point);
    } while (obstacles_near((vec){point[0], point[1], point[2]}, SPACE_CLEARANCE_METRES));
    return (level_spawn){{point[0], point[1], point[2]}, dice_direction(rng)};
}

/* Nothing says where a file's open air is, and most of its bounds may be empty. In front of some
 * triangle and aimed at it is a good guess, and makes sure of something to hit. */
static level_spawn spawn_facing_a_triangle(const level *self, dice *rng) {
    const size_t triangle = (size_t)dice_between(rng, 0, (double)self->triangle_count);
    const vec a = level_corner(self, triangle, 0);
    const vec ab = vec_sub(level_corner(self, triangle, 1), a);
    const vec ac = vec_sub(level_corner(self, triangle, 2), a);
    const double reach = sqrt(dice_between(rng, 0, 1));
    const double share = dice_between(rng, 0, 1);
    const vec target = vec_along(vec_along(a, ab, reach * share), ac, reach * (1 - share));
    const vec away = vec_unit(vec_along(vec_unit(vec_cross(ab, ac)), dice_direction(rng), 0.6));
    const double distance = dice_between(rng, 0.8, 2) * self->scale;
    return (level_spawn){vec_along(target, away, distance), vec_scale(away, -1)};
}

level_spawn level_pick_spawn(const level *self, dice *rng) {
    return self->closed ? spawn_inside(rng) : spawn_facing_a_triangle(self, rng);
}

bool level_is_far(const level *self, vec position) {
    const vec offset = vec_sub(position, self->origin);
    const double margin = FAR_MARGIN * self->scale;
    return fabs(offset.x) > self->half_size.x + margin ||
           fabs(offset.y) > self->half_size.y + margin ||
           fabs(offset.z) > self->half_size.z + margin;
}
