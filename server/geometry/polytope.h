/* Which vertices, edges and faces of a convex polytope meet. Faces are triangles, so one larger
 * face is several in a plane. A flat polytope has a single layer of faces, and open edges. The
 * positions are kept apart, so that all boxes and all triangles share their topology. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

#define POLYTOPE_NONE UINT32_MAX

typedef struct {
    uint32_t vertex, edge;
} polytope_link;

typedef struct {
    uint32_t ends[2];
    uint32_t faces[2];    /* POLYTOPE_NONE on an open side. */
    uint32_t opposite[2]; /* Each face's third vertex; on an open side, one of the ends. */
} polytope_edge;

typedef struct {
    uint32_t corners[3];
    uint32_t edges[3]; /* Edge k runs from corner k to the next. */
} polytope_face;

typedef struct {
    uint32_t vertex_count, edge_count, face_count;
    bool flat;
    const uint32_t *first_link; /* Vertex v's links end where those of v + 1 begin. */
    const polytope_link *links;
    const polytope_edge *edges;
    const polytope_face *faces;
} polytope;

extern const polytope polytope_point, polytope_segment, polytope_triangle;

/* Bit k of a corner's number is set when it is on the positive side of axis k. */
extern const polytope polytope_box;

typedef enum { POLYTOPE_BUILT, POLYTOPE_NO_MEMORY, POLYTOPE_NOT_A_SURFACE } polytope_outcome;

/* Joins up triangles that cover a polytope once. Free the result with `budget_free`. */
polytope_outcome polytope_build(const uint32_t *corners, uint32_t face_count, uint32_t vertex_count,
                                bool flat, budget *account, polytope **built);
