#include "import/welder.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The row of the vertex at `position`, which is added if it is new. Room must be reserved. */
static uint32_t weld(welder *mesh, const float position[3]) {
    uint32_t bits[3];
    memcpy(bits, position, sizeof bits);
    uint64_t key = ((uint64_t)bits[0] << 32 | bits[1]) ^ bits[2] * UINT64_C(0x9e3779b97f4a7c15);
    /* Two positions can share a hash, so the later one takes the next free key. */
    for (key |= 1;; key += 2) {
        uint32_t row = table_get(&mesh->rows, key);
        if (row == TABLE_MISSING) {
            row = (uint32_t)(mesh->vertices.count / 3);
            table_put(&mesh->rows, key, row);
            for (int axis = 0; axis < 3; axis++) {
                LIST_PUSH(&mesh->vertices, position[axis]);
            }
            return row;
        }
        const float *known = mesh->vertices.items + 3 * (size_t)row;
        if (known[0] == position[0] && known[1] == position[1] && known[2] == position[2]) {
            return row;
        }
    }
}

static status add_corner(welder *mesh, const piece *part, uint32_t vertex, const affine *transform,
                         error *err) {
    if (vertex >= part->vertex_count) {
        return source_invalid(err, "a triangle uses vertex %" PRIu32 ", but there are only %zu",
                              vertex, part->vertex_count);
    }
    const double *local = part->positions + 3 * (size_t)vertex;
    double placed[3];
    affine_apply(transform, local, placed);
    float position[3];
    for (int axis = 0; axis < 3; axis++) {
        if (!(fabs(placed[axis]) <= FLT_MAX)) {
            return source_invalid(err, "the vertex (%g, %g, %g) has no finite position", local[0],
                                  local[1], local[2]);
        }
        position[axis] = (float)placed[axis] + 0.0f; /* Makes -0 hash as 0 does. */
    }
    if (!LIST_RESERVE(NULL, &mesh->vertices, 3) || !LIST_RESERVE(NULL, &mesh->indices, 1) ||
        !table_reserve(&mesh->rows, 1)) {
        return error_no_memory(err, "the mesh");
    }
    LIST_PUSH(&mesh->indices, weld(mesh, position));
    return STATUS_OK;
}

status welder_check_count(size_t triangles, error *err) {
    return triangles <= WELDER_MAX_TRIANGLES
               ? STATUS_OK
               : error_set(err, STATUS_LIMIT_EXCEEDED, "the file places more than %d triangles",
                           WELDER_MAX_TRIANGLES);
}

status welder_add(welder *mesh, const piece *part, const affine *transform, error *err) {
    if (!LIST_RESERVE(NULL, &mesh->materials, part->triangle_count)) {
        return error_no_memory(err, "the mesh");
    }
    for (size_t i = 0; i < part->triangle_count; i++) {
        const uint32_t material = part->materials != NULL ? part->materials[i] : part->material;
        LIST_PUSH(&mesh->materials, material);
        mesh->has_materials |= material != 0;
    }
    const bool mirrors = affine_mirrors(transform);
    const size_t order[3] = {0, mirrors ? 2 : 1, mirrors ? 1 : 2};
    status result = STATUS_OK;
    for (size_t i = 0; i < 3 * part->triangle_count && result == STATUS_OK; i++) {
        result = add_corner(mesh, part, part->indices[i - i % 3 + order[i % 3]], transform, err);
    }
    return result;
}

cld_mesh welder_finish(welder *mesh) {
    table_free(&mesh->rows);
    if (!mesh->has_materials) {
        LIST_FREE(&mesh->materials);
    }
    return (cld_mesh){.vertices = (const cld_vec3 *)mesh->vertices.items,
                      .vertex_count = mesh->vertices.count / 3,
                      .indices = mesh->indices.items,
                      .triangle_count = mesh->indices.count / 3,
                      .materials = mesh->materials.items};
}
