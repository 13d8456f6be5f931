/* Shapes as they are typed, and shapes from mesh files. Their data lives in the session. */
#pragma once
#include "cli/session.h"

/* In the order of SHAPE_FILE_KINDS. */
typedef enum { SHAPE_AS_MESH, SHAPE_AS_SOLID, SHAPE_AS_HULL } shape_file_kind;

#define SHAPE_FILE_KINDS "mesh, solid, hull"

typedef struct {
    cld_mesh mesh;
    const char *format;
    cld_vec3 bounds_min, bounds_max;
} mesh_file;

extern const char shape_help[];

outcome shape_read_file(session *run, const char *path, mesh_file *out);
cld_shape shape_of_mesh(cld_mesh mesh, shape_file_kind kind);
outcome shape_parse(session *run, const char *text, cld_shape *out);
