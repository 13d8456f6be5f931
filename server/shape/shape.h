/* A built shape. It never changes, so any number of threads may read it. */
#pragma once
#include "base/list.h"
#include "shape/part.h"
#include "shape/store.h"

typedef struct {
    uint64_t low, high;
} shape_hash;

struct shape {
    const part *parts;
    uint32_t part_count;
    bool convex;     /* One convex part. */
    bool plain;      /* One part, in the shape's own frame. */
    bool solid_mesh; /* Some part is one, or is a curved solid. */
    bool curved;     /* Some part is. */
    bounds box;
    double
        swing; /* Turning by an angle about the origin moves the surface at most this times it. */
    double extent;         /* No point is further from the origin. */
    double size;           /* Half the diagonal of `box`. */
    const bvh_node *nodes; /* Over the parts, if there are several. */
    part only_part;
    dvec3 vertices[8]; /* Of a sphere, capsule or box. */

    /* What no query uses. */
    shape_spec spec; /* Whatever it points at is owned, but a hull's and a mesh's are empty. */
    LIST(void *) owned;
    mesh *own_mesh;
    struct curved *own_curved;
    char *warning;
    uint32_t depth; /* Of the compounds and scales beneath it. */
    shape_hash hash;
    _Atomic size_t references;
    shape_store *store;
};

/* Of two shapes, the one in whose frame they are best compared: a concave one, else the larger.
 * The order is total, so exchanging a and b changes no answer. */
static inline bool shape_hosts(const shape *a, const shape *b) {
    if (a->convex != b->convex) {
        return b->convex;
    }
    return a->size != b->size ? a->size > b->size : a->hash.low >= b->hash.low;
}
