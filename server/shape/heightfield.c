#include "shape/heightfield.h"

#include <inttypes.h>
#include <string.h>

#include "shape/check.h"

static status check_spacing(const char *name, float spacing, uint32_t samples, error *err) {
    if (!(spacing >= 1e-6 && (double)spacing * (samples - 1) <= MAX_SHAPE_EXTENT)) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "heightfield.%s is %g, but must be from %g to %g", name, spacing, 1e-6,
                         MAX_SHAPE_EXTENT / (samples - 1));
    }
    return STATUS_OK;
}

static status check_field(const heightfield_spec *field, size_t max_triangles, error *err) {
    if (field->columns < 2 || field->rows < 2) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "heightfield.columns and rows are %" PRIu32 " and %" PRIu32
                         ", but each must be 2 or more",
                         field->columns, field->rows);
    }
    const size_t samples = (size_t)field->columns * field->rows;
    const size_t cells = (size_t)(field->columns - 1) * (field->rows - 1);
    if (field->height_count != samples) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "heightfield.heights has %zu values, but columns times rows is %zu",
                         field->height_count, samples);
    }
    if (cells > max_triangles / 2) {
        return error_set(err, STATUS_LIMIT_EXCEEDED,
                         "heightfield has %zu cells, but the limit is %zu", cells,
                         max_triangles / 2);
    }
    if (field->material_count != 0 && field->material_count != cells) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "heightfield.materials has %zu values, but there are %zu cells",
                         field->material_count, cells);
    }
    for (size_t i = 0; i < field->hole_count; i++) {
        if (field->holes[i] >= cells) {
            return error_set(err, STATUS_INVALID_ARGUMENT,
                             "heightfield.holes[%zu] is %" PRIu32 ", but there are only %zu cells",
                             i, field->holes[i], cells);
        }
    }
    if (check_spacing("spacing_x", field->spacing_x, field->columns, err) != STATUS_OK ||
        check_spacing("spacing_z", field->spacing_z, field->rows, err) != STATUS_OK) {
        return STATUS_INVALID_ARGUMENT;
    }
    return check_coordinates("heightfield.heights", field->heights, samples, err);
}

status heightfield_triangulate(const heightfield_spec *field, size_t max_triangles, arena *scratch,
                               mesh_spec *triangles, error *err) {
    if (check_field(field, max_triangles, err) != STATUS_OK) {
        return err->code;
    }
    const uint32_t across = field->columns;
    const uint32_t cells = (across - 1) * (field->rows - 1);
    float *vertices = ARENA_ARRAY(scratch, float, 3 * field->height_count);
    uint32_t *indices = ARENA_ARRAY(scratch, uint32_t, 6 * (size_t)cells);
    if (vertices == NULL || indices == NULL) {
        return error_no_memory(err, "the heightfield");
    }
    for (uint32_t i = 0; i < field->height_count; i++) {
        const uint32_t row = i / across;
        vertices[3 * i] = (float)(i % across) * field->spacing_x;
        vertices[3 * i + 1] = field->heights[i];
        vertices[3 * i + 2] = (float)row * field->spacing_z;
    }
    for (uint32_t cell = 0; cell < cells; cell++) {
        const uint32_t near = cell + cell / (across - 1);
        const uint32_t far = near + across;
        const uint32_t splits[2][6] = {{near, far, far + 1, near, far + 1, near + 1},
                                       {near, far, near + 1, near + 1, far, far + 1}};
        memcpy(&indices[6 * cell], splits[field->flip_diagonals], sizeof splits[0]);
    }
    uint32_t holes = 0;
    for (size_t i = 0; i < field->hole_count; i++) {
        uint32_t *hole = &indices[6 * field->holes[i]];
        holes += hole[1] != 0;
        memset(hole, 0, 6 * sizeof *hole);
    }
    if (holes == cells) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "heightfield.holes leaves out all %" PRIu32 " cells", cells);
    }
    *triangles = (mesh_spec){.vertices = vertices,
                             .vertex_count = field->height_count,
                             .indices = indices,
                             .triangle_count = 2 * (size_t)cells,
                             .materials = field->material_count > 0 ? field->materials : NULL};
    return STATUS_OK;
}
