/* The depth of a point, segment, triangle or box in a small polytope, by trying every axis that can
 * part them, eight at a time. For these pairs that is several times faster than searching for the
 * axis.
 */
#pragma once
#include "base/dispatch.h"
#include "geometry/convex.h"

/* Beyond this, floats would choose the wrong axis by more than we allow. */
#define AXIS_MAX_EXTENT 20.0

/* Eight planes: the normals' x, y and z, then their levels. */
typedef struct {
    _Alignas(32) float normal[3][8];
    float level[8];
} plane_block;

typedef struct {
    _Alignas(32) float coordinates[3][8];
} vertex_block;

/* A polytope laid out for wide tests. Spare lanes repeat the first. */
typedef struct axis_table {
    uint32_t face_blocks, edge_blocks, vertex_blocks;
    const plane_block *faces;
    const plane_block (*edges)[2]; /* The faces on either side of each. */
    const vertex_block *vertices;
} axis_table;

/* 0 for a piece that is too large, flat or not a polytope. */
size_t axis_table_bytes(const convex *piece);

/* `memory` is aligned to a cache line, and holds the whole table. */
const axis_table *axis_table_build(const convex *piece, void *memory);

/* A box that may have lost dimensions, in the polytope's frame. */
typedef struct {
    vec3s centre;
    vec3s arms[3]; /* From the centre to the middle of a face, or to a segment's end. */
    int arm_count;
} axis_box;

/* The axis, from the polytope to the box and not of unit length, along which they overlap least.
 * Returns the gap along it. */
WIDE_DECLARE(float, axis_of_least_overlap,
             (const axis_table *table, const axis_box *box, vec3s *axis));
#define axis_of_least_overlap(...) WIDE_CALL(axis_of_least_overlap, __VA_ARGS__)

typedef struct {
    vec3s corners[3], normal; /* In the polytope's frame. */
} axis_triangle;

/* The same for a triangle, but any axis with a gap above `enough` will do. */
WIDE_DECLARE(float, axis_against_triangle,
             (const axis_table *table, const axis_triangle *triangle, float enough, vec3s *axis));
#define axis_against_triangle(...) WIDE_CALL(axis_against_triangle, __VA_ARGS__)

/* The vertex that floats find furthest along a direction whose length is near 1. */
WIDE_DECLARE(uint32_t, axis_furthest_vertex, (const axis_table *table, float x, float y, float z));
#define axis_furthest_vertex(...) WIDE_CALL(axis_furthest_vertex, __VA_ARGS__)
