/* A closed, non-convex space to play and to measure in: the inside of a ring-shaped tunnel with
 * bulging walls, about 45 m across, around the Y axis. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SPACE_MIN_TRIANGLES = 500, SPACE_CLEARANCE_METRES = 1 };

typedef struct {
    float *vertices;   /* 3 a row. */
    uint32_t *indices; /* 3 a triangle. Welded, and facing into the tunnel. */
    size_t vertex_count, triangle_count;
} space_mesh;

/* The same shape with about that many triangles, and no fewer than SPACE_MIN_TRIANGLES. Returns
 * false if memory ran out. */
bool space_build(size_t triangles, space_mesh *mesh);
void space_free(space_mesh *mesh);

/* Spreads the unit cube over the points that are SPACE_CLEARANCE_METRES or more from the walls,
 * however they are tessellated. */
void space_inner_point(const double unit[3], double point[3]);
