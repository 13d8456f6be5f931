#include "sizing/field.h"

#include <math.h>
#include <string.h>

#include "base/macros.h"
#include "sizing/gauge.h"

enum { GROUND = 1, USUAL_ROW = 100 };

static void *take(field *self, size_t count, size_t item_bytes) {
    void *items = arena_alloc(&self->memory, count, item_bytes);
    require(items != NULL, "out of memory");
    return items;
}

cld_code field_register_ground(cld_client *client, uint32_t cells, const cld_shape_info **info) {
    const uint32_t stride = cells + 1;
    field mesh = {0};
    cld_vec3 *vertices = take(&mesh, stride * stride, sizeof *vertices);
    uint32_t *indices = take(&mesh, 6 * cells * cells, sizeof *indices);
    size_t count = 0;
    for (uint32_t i = 0; i < stride * stride; i++) {
        const uint32_t x = i % stride;
        const uint32_t z = i / stride;
        vertices[i] =
            (cld_vec3){(float)x, 0.3f * sinf(0.4f * (float)x) * cosf(0.3f * (float)z), (float)z};
        if (x < cells && z < cells) {
            const uint32_t cell[] = {i, i + stride, i + 1, i + 1, i + stride, i + stride + 1};
            memcpy(indices + count, cell, sizeof cell);
            count += ARRAY_COUNT(cell);
        }
    }
    const cld_code outcome = cld_register_shape(
        client, GROUND, cld_shape_mesh(vertices, stride * stride, indices, count / 3), info);
    field_free(&mesh);
    return outcome;
}

static cld_dvec3 on_circle(const field *self, size_t capsule, double angle) {
    const size_t width = self->row == 0 ? USUAL_ROW : self->row;
    const size_t row = capsule / width;
    return (cld_dvec3){5 + 3.0 * (double)(capsule % width) + 1.5 * cos(angle), 1.1,
                       5 + 3.0 * (double)row + 1.5 * sin(angle)};
}

cld_tick_input field_tick(field *self, size_t capsules, int number) {
    arena_reset(&self->memory, SIZE_MAX);
    const size_t put_count = number == 0 ? capsules + 1 : 0;
    cld_body *bodies = take(self, put_count, sizeof *bodies);
    uint64_t *ids = take(self, capsules, sizeof *ids);
    cld_dvec3 *positions = take(self, capsules, sizeof *positions);
    cld_quat *rotations = take(self, capsules, sizeof *rotations);
    for (size_t i = 0; i < capsules; i++) {
        const double angle = 0.05 * number + (double)(i * i % 97);
        ids[i] = i + 1;
        positions[i] = on_circle(self, i, angle);
        rotations[i] = (cld_quat){0, (float)sin(angle / 2), 0, (float)cos(angle / 2)};
    }
    for (size_t i = 0; i < put_count; i++) {
        bodies[i] =
            i == 0
                ? (cld_body){capsules + 1, .shape.id = GROUND, .motion = CLD_MOTION_STATIC}
                : (cld_body){i, cld_shape_capsule(0.4f, 0.5f), .pose.position = positions[i - 1]};
    }
    return (cld_tick_input){.put = bodies,
                            .put_count = put_count,
                            .transforms = {capsules, ids, positions, .rotations = rotations}};
}

cld_query field_rays(field *self, size_t count, size_t capsules) {
    arena_reset(&self->memory, SIZE_MAX);
    cld_dvec3 *origins = take(self, count, sizeof *origins);
    cld_vec3 *directions = take(self, count, sizeof *directions);
    float *lengths = take(self, count, sizeof *lengths);
    for (size_t i = 0; i < count; i++) {
        const double angle = 2.4 * (double)i;
        origins[i] = on_circle(self, i * 7919 % capsules, angle);
        directions[i] = (cld_vec3){(float)cos(angle), -0.05f, (float)sin(angle)};
        lengths[i] = 30;
    }
    return (cld_query){CLD_QUERY_RAYS, .rays = {count, origins, directions, lengths}};
}

void field_free(field *self) {
    arena_free(&self->memory);
}
