/* Joins placed triangles into one mesh: it checks them, rounds them to floats and welds them. */
#pragma once
#include <collide/collide.h>

#include "base/list.h"
#include "base/table.h"
#include "import/affine.h"
#include "import/source.h"

enum { WELDER_MAX_TRIANGLES = 50 * 1000 * 1000 };

/* Triangles in their own space, which any number of nodes may place. */
typedef struct {
    double *positions; /* 3 a row. */
    size_t vertex_count;
    uint32_t *indices; /* 3 a triangle; not checked yet. */
    size_t triangle_count;
    uint32_t material;
    const uint32_t *materials; /* 1 a triangle, or NULL if all have `material`. */
} piece;

/* A zeroed one is empty. */
typedef struct {
    LIST(float) vertices;
    LIST(uint32_t) indices;
    LIST(uint32_t) materials;
    bool has_materials;
    table rows; /* Of the vertices, by a hash of the position. */
} welder;

status welder_check_count(size_t triangles, error *err);

/* Vertices that no triangle uses are left out, and so may hold anything. */
status welder_add(welder *mesh, const piece *part, const affine *transform, error *err);

/* The mesh takes over the arrays. */
cld_mesh welder_finish(welder *mesh);
