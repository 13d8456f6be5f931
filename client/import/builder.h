/* Gathers what a reader finds into one mesh: it places, checks and welds. A zeroed builder
 * is empty. */
#pragma once
#include "base/list.h"
#include "base/table.h"
#include "import/affine.h"
#include "import/source.h"

enum { BUILDER_MAX_TRIANGLES = 50 * 1000 * 1000 };

/* Triangles in their own space, which any number of nodes may place. */
typedef struct {
    double *positions; /* 3 a row. */
    size_t vertex_count;
    uint32_t *indices; /* 3 a triangle; not checked yet. */
    size_t triangle_count;
} piece;

typedef struct {
    LIST(float) vertices;
    LIST(uint32_t) indices;
    table rows; /* Of the vertices, by a hash of the position. */
} builder;

/* Vertices that no triangle uses are left out, and so may hold anything. */
status builder_place(builder *mesh, const piece *part, const affine *transform, error *err);
void builder_free(builder *mesh);
