#include "import/import.h"

#include <string.h>
#include <strings.h>

#include "base/macros.h"
#include "import/isolate.h"

typedef struct {
    const char *name, *extension;
    const char *magic; /* How its files begin, if they can be told by that. */
    reader *read;
} format;

static const format formats[] = {
    {"obj", "obj", NULL, obj_read},         {"gltf", "gltf", NULL, gltf_read},
    {"glb", "glb", "glTF", gltf_read},      {"stl", "stl", NULL, stl_read},
    {"ply", "ply", "ply\n", ply_read},      {"fbx", "fbx", "Kaydara FBX Binary", fbx_read},
    {"bpt", "bpt", NULL, bpt_read},         {"newell", "newell", NULL, newell_read},
    {"geomdl", "json", NULL, geomdl_read},  {"png", "png", "\x89PNG", png_heights_read},
    {"raw", "raw", NULL, raw_heights_read}, {"raw", "r8", NULL, raw_heights_read},
    {"raw", "r16", NULL, raw_heights_read}, {"raw", "r32", NULL, raw_heights_read},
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
        if (dot != NULL && strcasecmp(dot + 1, formats[i].extension) == 0) {
            found = &formats[i];
        }
    }
    return found;
}

static status import_source(const source *file, const import_options *options, arena *memory,
                            import_model *model, error *err) {
    if (file->size == 0) {
        return source_invalid(err, "the file is empty");
    }
    if (begins_with(file, "version https://git-lfs")) {
        return source_invalid(err, "the file is a Git LFS pointer; fetch it with `git lfs pull`");
    }
    const format *kind = find_format(file);
    if (kind == NULL) {
        return source_invalid(err, "unknown format; expected .obj, .gltf, .glb, .stl, .ply, .fbx, "
                                   ".bpt, .newell, .json, .png, .raw, .r8, .r16 or .r32");
    }
    /* Over ten times what a good file needs. A small one can still hold millions of instances. */
    const isolate_job job = {kind->read, file, options, 60 + (unsigned)(file->size >> 20)};
    const status result = isolate_read(&job, memory, model, err);
    model->format = kind->name;
    return result;
}

status import_file(const char *path, const import_options *options, arena *memory,
                   import_model *model, error *err) {
    arena bytes = {0};
    source file;
    status result = source_read(path, &bytes, &file, err);
    if (result == STATUS_OK) {
        result = import_source(&file, options, memory, model, err);
    }
    if (result != STATUS_OK) {
        *model = (import_model){0};
    }
    arena_free(&bytes);
    return result;
}

status import_triangles(const char *path, arena *memory, cld_mesh *mesh, error *err) {
    import_model model;
    if (import_file(path, &(import_options){0}, memory, &model, err) != STATUS_OK) {
        return err->code;
    }
    if (model.shape.kind != CLD_SHAPE_MESH) {
        return source_invalid(err, "the file holds %s, but this needs triangles",
                              model.shape.kind == CLD_SHAPE_NURBS ? "surfaces" : "a height map");
    }
    *mesh = model.shape.mesh;
    return STATUS_OK;
}
