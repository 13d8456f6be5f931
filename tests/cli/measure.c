#include "cli/measure.h"

#include <math.h>
#include <string.h>

static measures measure(const cld_mesh *mesh) {
    measures found = {.triangles = mesh->triangle_count,
                      .low = {INFINITY, INFINITY, INFINITY},
                      .high = {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const float *p[3];
        for (size_t k = 0; k < 3; k++) {
            assert_in_range(mesh->indices[3 * i + k], 0, mesh->vertex_count - 1);
            p[k] = (const float *)mesh->vertices + 3 * (size_t)mesh->indices[3 * i + k];
        }
        double squared = 0;
        for (int axis = 0; axis < 3; axis++) {
            const int u = (axis + 1) % 3, v = (axis + 2) % 3;
            const double half = ((p[1][u] - p[0][u]) * (p[2][v] - p[0][v]) -
                                 (p[1][v] - p[0][v]) * (p[2][u] - p[0][u])) /
                                2;
            found.facing[axis] += half;
            squared += half * half;
            for (size_t k = 0; k < 3; k++) {
                found.low[axis] = fmin(found.low[axis], p[k][axis]);
                found.high[axis] = fmax(found.high[axis], p[k][axis]);
            }
        }
        found.area += sqrt(squared);
    }
    return found;
}

void expect_near(const char *what, const char *measured, double found, double expected) {
    if (!(fabs(found - expected) <= 1e-5 * fmax(1, fabs(expected)))) {
        fail_msg("%s: %s is %.9g, expected %.9g", what, measured, found, expected);
    }
}

void expect_bounds(const char *what, const import_model *model, const double low[3],
                   const double high[3]) {
    const cld_vec3 min = model->bounds_min, max = model->bounds_max;
    const double found[2][3] = {{min.x, min.y, min.z}, {max.x, max.y, max.z}};
    for (int axis = 0; axis < 3; axis++) {
        expect_near(what, "the model's lower bound", found[0][axis], low[axis]);
        expect_near(what, "the model's upper bound", found[1][axis], high[axis]);
    }
}

/* NULL on failure. */
static const import_model *read_model(const char *path, const import_options *options, error *err) {
    static arena memory;
    static import_model model;
    arena_reset(&memory, 0);
    const import_options plain = {0};
    return import_file(path, options != NULL ? options : &plain, &memory, &model, err) == STATUS_OK
               ? &model
               : NULL;
}

const import_model *expect_model(const char *path, const import_options *options) {
    error err;
    const import_model *model = read_model(path, options, &err);
    if (model == NULL) {
        fail_msg("%s: %s", path, err.message);
    }
    return model;
}

void expect_mesh_with(const char *what, const char *path, const import_options *options,
                      measures expected) {
    error err;
    const import_model *model = read_model(path, options, &err);
    if (model == NULL) {
        fail_msg("%s: %s", what, err.message);
    }
    assert_int_equal(model->shape.kind, CLD_SHAPE_MESH);
    expect_bounds(what, model, expected.low, expected.high);
    const measures found = measure(&model->shape.mesh);
    expect_near(what, "the triangle count", (double)found.triangles, (double)expected.triangles);
    expect_near(what, "the area", found.area, expected.area);
    for (int axis = 0; axis < 3; axis++) {
        expect_near(what, "a lower bound", found.low[axis], expected.low[axis]);
        expect_near(what, "an upper bound", found.high[axis], expected.high[axis]);
        expect_near(what, "the facing", found.facing[axis], expected.facing[axis]);
    }
}

void expect_refusal_with(const char *path, const import_options *options, const char *cause) {
    error err;
    if (read_model(path, options, &err) != NULL) {
        fail_msg("%s was read, but should be refused for '%s'", path, cause);
    }
    if (strstr(err.message, cause) == NULL) {
        fail_msg("%s: '%s' does not say '%s'", path, err.message, cause);
    }
}

void expect_no_partial_mesh(const char *name, const void *bytes, size_t size, measures whole) {
    for (size_t kept = 0; kept < size; kept++) {
        error err;
        if (read_model(scratch_write(name, bytes, kept), NULL, &err) != NULL) {
            expect_mesh("a file cut short", name, whole);
        } else if (strstr(err.message, "stopped the reader") != NULL) {
            fail_msg("%s cut to %zu bytes: %s", name, kept, err.message);
        }
    }
}
