/* Every shape is one or more parts, and a part is a convex piece, a mesh of triangular pieces or
 * a curved surface. Compounds and scales are flattened when built, so no search recurses. */
#pragma once
#include "geometry/convex.h"
#include "shape/mesh.h"

/* Takes a mesh or a curved surface to its part's frame. */
typedef struct {
    dmat3 map, inverse;
    double least; /* No length shrinks by more than this factor. */
} mesh_stretch;

typedef struct {
    convex piece;                /* Unused in a mesh or a curved surface. */
    const mesh *mesh;            /* NULL unless it is one. */
    const struct curved *curved; /* Likewise. */
    const mesh_stretch *stretch; /* NULL if there is none. */
    bounds core;                 /* In the part's frame, without the piece's radius. */
    bool placed;                 /* Whether `at` is more than the identity. */
    uint32_t number, material;   /* As sites report them. */
    pose at;                     /* In the shape. */
} part;

static inline bool part_is_convex(const part *of) {
    return of->mesh == NULL && of->curved == NULL;
}

/* Room for a piece that is made on demand. */
typedef struct {
    convex triangle;
    dvec3 corners[3];
} piece_storage;

static inline dvec3 part_vertex(const part *of, uint32_t vertex) {
    const dvec3 stored = dvec3_from_floats(of->mesh->vertices[vertex].raw);
    return of->stretch == NULL ? stored : dmat3_apply(&of->stretch->map, stored);
}

static inline void part_corners(const part *of, uint32_t triangle, dvec3 corners[3]) {
    for (int k = 0; k < 3; k++) {
        corners[k] = part_vertex(of, of->mesh->corners[triangle][k]);
    }
}

/* A convex part has just piece 0. Not for a curved part. */
static inline const convex *part_piece(const part *of, uint32_t index, piece_storage *storage) {
    if (of->mesh == NULL) {
        return &of->piece;
    }
    part_corners(of, index, storage->corners);
    storage->triangle = convex_triangle(storage->corners);
    return &storage->triangle;
}

/* Around the whole part, in its shape's frame. */
static inline bounds part_bounds(const part *of) {
    return bounds_grown(of->placed ? bounds_moved(&of->core, &of->at) : of->core, of->piece.radius);
}

/* A box in a mesh part's frame, as the mesh's hierarchy sees it. */
static inline bounds part_unstretched(const part *of, const bounds *box) {
    return of->stretch == NULL ? *box : bounds_mapped(box, &of->stretch->inverse);
}

static inline part part_of_convex(const convex *piece) {
    part made = {.piece = *piece, .at = pose_from_offset(dvec3_splat(0))};
    dvec3 low;
    dvec3 high;
    for (int k = 0; k < 3; k++) {
        const dvec3 axis = dvec3_of(k == 0, k == 1, k == 2);
        high.raw[k] = convex_reach(piece, axis) - piece->radius;
        low.raw[k] = piece->radius - convex_reach(piece, dvec3_negate(axis));
    }
    made.core = bounds_between(low, high);
    return made;
}
