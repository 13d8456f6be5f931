#include "import/import.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/macros.h"
#include "import/isolate.h"

typedef struct {
    const char *name;  /* Also its extension. */
    const char *magic; /* How its files begin, if they can be told by that. */
    reader *read;
} format;

static const format formats[] = {
    {"obj", NULL, obj_read}, {"gltf", NULL, gltf_read},  {"glb", "glTF", gltf_read},
    {"stl", NULL, stl_read}, {"ply", "ply\n", ply_read}, {"fbx", "Kaydara FBX Binary", fbx_read},
};

static bool begins_with(const source *file, const char *start) {
    return strncmp((const char *)file->bytes, start, strlen(start)) == 0;
}

static const format *find_format(const source *file) {
    const char *dot = strrchr(file->path, '.');
    const format *found = NULL;
    for (size_t i = 0; i < ARRAY_COUNT(formats); i++) {
        if (formats[i].magic != NULL && begins_with(file, formats[i].magic)) {
            return &formats[i];
        }
        if (dot != NULL && strcasecmp(dot + 1, formats[i].name) == 0) {
            found = &formats[i];
        }
    }
    return found;
}

static status import_source(const source *file, import_mesh *mesh, error *err) {
    if (file->size == 0) {
        return source_invalid(err, "the file is empty");
    }
    if (begins_with(file, "version https://git-lfs")) {
        return source_invalid(err, "the file is a Git LFS pointer; fetch it with `git lfs pull`");
    }
    const format *kind = find_format(file);
    if (kind == NULL) {
        return source_invalid(err,
                              "unknown format; expected .obj, .gltf, .glb, .stl, .ply or .fbx");
    }
    mesh->format = kind->name;
    /* Over ten times what a good file needs. A small one can still hold millions of instances. */
    const unsigned cpu_seconds = 60 + (unsigned)(file->size >> 20);
    const status result = isolate_read(kind->read, file, cpu_seconds, mesh, err);
    if (result == STATUS_OK && mesh->triangle_count == 0) {
        return source_invalid(err, "the file has no faces, so there is nothing to collide with");
    }
    return result;
}

status import_file(const char *path, import_mesh *mesh, error *err) {
    *mesh = (import_mesh){0};
    arena memory = {0};
    source file;
    status result = source_read(path, &memory, &file, err);
    if (result == STATUS_OK) {
        result = import_source(&file, mesh, err);
    }
    if (result != STATUS_OK) {
        import_mesh_free(mesh);
    }
    arena_free(&memory);
    return result;
}

void import_mesh_free(import_mesh *mesh) {
    free(mesh->vertices);
    free(mesh->indices);
    *mesh = (import_mesh){0};
}
