/* Reads a model file into what it shows: triangles, curved surfaces or a height map. Every instance
 * is placed by its node's transform, polygons are split, and points and lines are left out. Nothing
 * is recentred. Where the file declares a unit or an up axis, the result is in metres with Y up. */
#pragma once
#include <collide/collide.h>

#include "base/arena.h"
#include "base/error.h"

typedef enum {
    IMPORT_UP_X,
    IMPORT_UP_Y,
    IMPORT_UP_Z,
    IMPORT_UP_MINUS_X,
    IMPORT_UP_MINUS_Y,
    IMPORT_UP_MINUS_Z,
} import_up;

/* Zeros take the file as it declares itself. */
typedef struct {
    double scale[3]; /* Metres to one of the file's units, along each axis of the result. */
    bool overrides_up;
    import_up up;
    const char *node;    /* Take only the nodes of this name, and what is under them. */
    bool share;          /* Keep large repeated meshes as instances. */
    uint32_t columns;    /* Of a raw height map that is not square. */
    bool flip_diagonals; /* Of a height map. */
} import_options;

typedef struct {
    const char *text; /* The names one after another, each with its NUL. */
    size_t count, bytes;
} import_names;

typedef struct {
    size_t mesh; /* Among the shared ones. */
    cld_vec3 scale;
    cld_pose pose;
} import_instance;

typedef struct {
    const char *format; /* Such as "obj". Static. */
    /* A mesh, NURBS or a heightfield. A mesh's vertices are finite and all different, and its
     * triangles run anticlockwise from the front even under mirroring. It leaves out the instances,
     * and only then may be empty. */
    cld_shape shape;
    const cld_mesh *shared;
    const import_instance *instances;
    size_t shared_count, instance_count;

    size_t triangle_count, mirrored_count; /* With those of the instances. */
    cld_vec3 bounds_min, bounds_max;
    import_names materials; /* The first has the number 1; 0 is no material. */
    import_names nodes;     /* All in the file, chosen or not. */
} import_model;

/* The model lives in `memory`. On failure `err` gives the cause, without the path: STATUS_NOT_FOUND
 * if the file cannot be opened, STATUS_LIMIT_EXCEEDED if it is too big, and STATUS_INVALID_ARGUMENT
 * for its contents. Forks a child to do the parsing. */
status import_file(const char *path, const import_options *options, arena *memory,
                   import_model *model, error *err);

/* For callers that can use nothing but triangles. */
status import_triangles(const char *path, arena *memory, cld_mesh *mesh, error *err);
