/* A convex piece: a core, and all that lies within `radius` of it. A sphere's core is a point and a
 * capsule's a segment. Every shape is made of these, and the kernels know nothing else. */
#pragma once
#include "geometry/polytope.h"
#include "geometry/vector.h"

typedef enum {
    /* Polytopes, which have `vertices` and `topology`. */
    CONVEX_POINT,
    CONVEX_SEGMENT,
    CONVEX_TRIANGLE,
    CONVEX_BOX, /* Centred and square to the axes, so vertex 7 holds its half extents. */
    CONVEX_HULL,
    /* The hull of `vertices`, where working out its topology would not pay. */
    CONVEX_CLOUD,
    /* Smooth cores: a shape of radius 1 along Y, mapped by `form`. */
    CONVEX_CYLINDER,
    CONVEX_CONE,
    CONVEX_ELLIPSOID, /* With a half height, a stretched capsule. */
} convex_kind;

typedef struct {
    dmat3 stretch, inverse;
    double half_height;
} smooth_form;

typedef struct {
    convex_kind kind;
    uint32_t vertex_count;
    const dvec3 *vertices;
    union {
        const polytope *topology;
        const smooth_form *form;
    };
    double radius;
    double extent;                  /* No point of the core is further from the origin. */
    dvec3 centre;                   /* Some point well inside the core. */
    const struct axis_table *table; /* Optional. */
} convex;

/* These borrow their vertices, which `convex_box` fills in. */
convex convex_polytope(convex_kind kind, const polytope *topology, const dvec3 *vertices);
convex convex_box(dvec3 half_extents, dvec3 vertices[8]);
convex convex_cloud(const dvec3 *vertices, uint32_t count);
convex convex_smooth(convex_kind kind, const smooth_form *form);

static inline convex convex_triangle(const dvec3 corners[3]) {
    const double extent2 = real_max(real_max(dvec3_norm2(corners[0]), dvec3_norm2(corners[1])),
                                    dvec3_norm2(corners[2]));
    const dvec3 sum = dvec3_add(dvec3_add(corners[0], corners[1]), corners[2]);
    return (convex){.kind = CONVEX_TRIANGLE,
                    .vertex_count = 3,
                    .vertices = corners,
                    .topology = &polytope_triangle,
                    .extent = sqrt(extent2),
                    .centre = dvec3_scale(sum, 1.0 / 3)};
}

static inline bool convex_is_polytope(const convex *piece) {
    return piece->kind <= CONVEX_HULL;
}

static inline bool convex_is_smooth(const convex *piece) {
    return piece->kind >= CONVEX_CYLINDER;
}

static inline void convex_face_corners(const convex *piece, uint32_t face, dvec3 corners[3]) {
    for (int k = 0; k < 3; k++) {
        corners[k] = piece->vertices[piece->topology->faces[face].corners[k]];
    }
}

dvec3 convex_support_slow(const convex *piece, dvec3 direction, uint32_t *vertex);

/* The point of the core that is furthest along `direction`. `vertex` holds a valid vertex to start
 * from, such as 0 or the last answer, and receives the one found; a smooth core leaves it. */
static inline dvec3 convex_support(const convex *piece, dvec3 direction, uint32_t *vertex) {
    const dvec3 *v = piece->vertices;
    switch (piece->kind) {
    case CONVEX_POINT:
        return v[0];
    case CONVEX_SEGMENT:
        *vertex = dvec3_dot(direction, dvec3_sub(v[1], v[0])) > 0;
        return v[*vertex];
    case CONVEX_BOX:
        *vertex = (uint32_t)((direction.x > 0) | (direction.y > 0) << 1 | (direction.z > 0) << 2);
        return v[*vertex];
    default:
        return convex_support_slow(piece, direction, vertex);
    }
}

/* How far the whole piece reaches along a unit direction. */
static inline double convex_reach(const convex *piece, dvec3 direction) {
    uint32_t vertex = 0;
    return dvec3_dot(direction, convex_support(piece, direction, &vertex)) + piece->radius;
}
