#include "workload.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "require.h"

enum { KIND_SPHERE, KIND_CAPSULE, KIND_BOX, KIND_HULL };
enum { HULL_VERTICES = 32 };

static const char *header_text(const workload *work, const char *key) {
    const char *text = json_string_value(json_object_get(work->header, key));
    if (text == NULL) {
        die("%s/header.json has no \"%s\"", work->folder, key);
    }
    return text;
}

void workload_open(workload *work, const char *folder) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/header.json", folder);
    json_error_t why;
    *work = (workload){.folder = folder, .header = json_load_file(path, 0, &why)};
    if (work->header == NULL) {
        die("%s: %s", path, why.text);
    }
    work->name = header_text(work, "name");
    work->kind = header_text(work, "kind");
}

void workload_close(workload *work) {
    json_decref(work->header);
    arena_free(&work->memory);
}

size_t workload_count(const workload *work, const char *key) {
    const json_int_t count = json_integer_value(json_object_get(work->header, key));
    if (count <= 0) {
        die("%s/header.json has no count of \"%s\"", work->folder, key);
    }
    return (size_t)count;
}

void *workload_memory(workload *work, size_t count, size_t item_bytes) {
    void *memory = arena_alloc_zeroed(&work->memory, count, item_bytes);
    if (memory == NULL) {
        die("not enough memory for %s", work->name);
    }
    return memory;
}

void *workload_array(workload *work, const char *name, size_t row_bytes, size_t *rows) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.bin", work->folder, name);
    FILE *file = fopen(path, "rb");
    struct stat about;
    if (file == NULL || fstat(fileno(file), &about) != 0) {
        die("cannot open %s", path);
    }
    const size_t count = (size_t)about.st_size / row_bytes;
    void *data = workload_memory(work, count, row_bytes);
    if (count == 0 || fread(data, row_bytes, count, file) != count) {
        die("cannot read a row from %s", path);
    }
    fclose(file);
    if (rows != NULL) {
        *rows = count;
    }
    return data;
}

shape_spec workload_mesh(workload *work, const char *prefix) {
    char name[2 * NAME_MAX];
    mesh_spec read = {0};
    snprintf(name, sizeof name, "%svertices", prefix);
    read.vertices = workload_array(work, name, 3 * sizeof(float), &read.vertex_count);
    snprintf(name, sizeof name, "%striangles", prefix);
    read.indices = workload_array(work, name, 3 * sizeof(uint32_t), &read.triangle_count);
    return (shape_spec){.kind = SHAPE_MESH, .mesh = read};
}

shape_spec workload_level(workload *work) {
    char prefix[NAME_MAX];
    snprintf(prefix, sizeof prefix, "../%s/", header_text(work, "level"));
    return workload_mesh(work, prefix);
}

shape_spec *workload_shapes(workload *work, size_t *count) {
    const uint32_t *kinds = WORKLOAD_ARRAY(work, uint32_t, "shape_kind", count);
    const float *sizes = WORKLOAD_ARRAY(work, float, "shape_size", NULL);
    const float *hulls =
        kinds[0] == KIND_HULL ? WORKLOAD_ARRAY(work, float, "hull_vertices", NULL) : NULL;
    shape_spec *specs = WORKLOAD_NEW(work, shape_spec, *count);
    for (size_t i = 0; i < *count; i++) {
        const float *size = &sizes[3 * i];
        if (kinds[i] == KIND_SPHERE) {
            specs[i] = (shape_spec){.kind = SHAPE_SPHERE, .round = {size[0], 0}};
        } else if (kinds[i] == KIND_CAPSULE) {
            specs[i] = (shape_spec){.kind = SHAPE_CAPSULE, .round = {size[0], size[1]}};
        } else if (kinds[i] == KIND_BOX) {
            specs[i] = (shape_spec){.kind = SHAPE_BOX, .half_extents = {size[0], size[1], size[2]}};
        } else if (kinds[i] == KIND_HULL && hulls != NULL) {
            specs[i] = (shape_spec){.kind = SHAPE_HULL,
                                    .hull = {&hulls[3 * HULL_VERTICES * i], HULL_VERTICES}};
        } else {
            die("%s: shape %zu is of no known kind, or is a hull out of place", work->name, i);
        }
    }
    return specs;
}
