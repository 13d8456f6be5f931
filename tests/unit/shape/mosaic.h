/* A curved shape as the oracle knows it: a tessellation that grows finer wherever a question needs
 * it to. Each tile lies between two convex sets, with a proved bound on its error, so no answer
 * rests on solving an equation. Nothing here is shared with the engine but vector arithmetic. */
#pragma once
#include "base/arena.h"
#include "shape/spec.h"
#include "unit/geometry/oracle.h"

/* How fine the tessellations of two shapes together can get, in metres. */
#define MOSAIC_ERROR 2e-5

enum { TILE_MAX_OUTER = (NURBS_MAX_DEGREE + 1) * (NURBS_MAX_DEGREE + 1) + 1, TILE_MAX_INNER = 20 };

typedef struct tile tile;

struct tile {
    /* The true piece is within `bulge` of the hull of `outer`. The hull of `inner`, which may have
     * no points, is within `slack` of the shape, and its corners belong to it. */
    const dvec3 *outer, *inner;
    uint32_t outer_count, inner_count;
    double radius; /* Added all round both. */
    double bulge, slack;
    double error; /* How far `outer` can be from the shape, or without `inner` its width. */
    dvec3 normal; /* Roughly the surface's; zeros if it has no one such. */
    double width; /* Of the surface, if it has a normal. */

    /* Fills `halves`, leaving out an empty one. NULL once that is done, or if the tile is exact. */
    void (*split)(tile *whole, arena *memory);
    const void *source;
    tile *halves[2];
};

typedef struct {
    tile *root;
    arena *memory;
    pose map;       /* Any affine map. */
    double stretch; /* The most that it lengthens anything. */
    bool even;      /* It lengthens everything that much. */
} mosaic;

/* All of these copy what they need into `memory`. */
mosaic mosaic_of_torus(double major_radius, double minor_radius, arena *memory);
mosaic mosaic_of_implicit(const implicit_spec *solid, arena *memory);

/* A solid one must be star-shaped around its origin. */
mosaic mosaic_of_nurbs(const nurbs_spec *nurbs, arena *memory);

/* By the recurrence of Cox and de Boor, which the tiles do not use. */
dvec3 mosaic_patch_point(const patch_spec *patch, double u, double v);

/* For those three. It fails the test if memory runs out. */
void *mosaic_allocate(arena *memory, size_t count, size_t item_bytes);

static inline mosaic mosaic_from_root(tile *root, arena *memory) {
    return (mosaic){root, memory, pose_from_offset(dvec3_splat(0)), 1, true};
}

/* ---- mosaic_ask.c ---- */

/* Where whole surfaces are equally near, a question can need millions of tiles. Past this many more
 * looks at tiles, every answer is given up and proves nothing. At first there is no limit. */
void mosaic_limit_looks(int64_t count);
bool mosaic_gave_up(void);

/* One side of a question: a mosaic, or else a convex set. */
typedef struct {
    const mosaic *curved;
    const oracle_set *convex;
} mosaic_side;

/* True only if some two pieces have a signed distance below `level`. For a level above 0 it is
 * always true if they are nearer by MOSAIC_ERROR. `hint` is a unit normal to try first. */
bool mosaic_nearer_than(mosaic_side a, mosaic_side b, double level, dvec3 hint);

/* A point of the shape that is within half a micron of the furthest along a unit direction. */
dvec3 mosaic_support(const mosaic *form, dvec3 direction);

/* No point is further from the origin. */
double mosaic_extent(const mosaic *form);

/* A point on the surface, which is often a pole, on a seam or on a border; and the normal there. */
dvec3 mosaic_some_point(const mosaic *form, random_source *rng, dvec3 *normal);

/* Whether this is the normal at `point`, either way round, or at an edge one of its normals. */
bool mosaic_has_normal(const mosaic *form, dvec3 point, dvec3 normal, double accuracy);
