/* Reads a mesh file (OBJ, glTF, GLB, STL, PLY or FBX) into the triangles that it shows: every
 * instance placed by its node's transform, polygons split, points and lines left out. Nothing is
 * recentred. Where the file declares a unit or an up axis, the result is in metres with Y up. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    float *vertices;   /* 3 a row, all finite and all different. */
    uint32_t *indices; /* 3 a triangle, anticlockwise from the front even under mirroring. */
    size_t vertex_count, triangle_count;
    const char *format; /* Such as "obj". Static. */
} import_mesh;

/* On success `mesh` has at least one triangle. Otherwise it is empty and `err` gives the cause,
 * without the path: STATUS_NOT_FOUND if the file cannot be opened, STATUS_LIMIT_EXCEEDED if it is
 * too big, and STATUS_INVALID_ARGUMENT for its contents. Forks a child to do the parsing. */
status import_file(const char *path, import_mesh *mesh, error *err);

void import_mesh_free(import_mesh *mesh);
