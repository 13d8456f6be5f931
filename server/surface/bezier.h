/* Rational Bezier patches with positive weights, which lie in the hull of their control points. */
#pragma once
#include "base/macros.h"
#include "geometry/ray.h"
#include "surface/piece.h"

enum { BEZIER_MAX_ORDER = 8, BEZIER_MAX_POINTS = BEZIER_MAX_ORDER * BEZIER_MAX_ORDER };

typedef double real_pair __attribute__((vector_size(2 * sizeof(double))));

/* A point times its weight, and that weight. */
typedef struct {
    real_pair xy, zw;
} homogeneous;

static inline homogeneous homogeneous_of(dvec3 point, double weight) {
    return (homogeneous){{point.x * weight, point.y * weight}, {point.z * weight, weight}};
}

static inline dvec3 homogeneous_scaled(homogeneous h) {
    return dvec3_of(h.xy[0], h.xy[1], h.zw[0]);
}

static inline double homogeneous_weight(homogeneous h) {
    return h.zw[1];
}

static inline dvec3 homogeneous_point(homogeneous h) {
    return dvec3_scale(homogeneous_scaled(h), 1 / homogeneous_weight(h));
}

static inline homogeneous homogeneous_lerp(homogeneous from, homogeneous to, double fraction) {
    return (homogeneous){from.xy * (1 - fraction) + to.xy * fraction,
                         from.zw * (1 - fraction) + to.zw * fraction};
}

typedef struct {
    const homogeneous *net; /* v runs fastest. */
    int order[2];           /* The degree plus one, in u and in v. */
} bezier;

/* Calls an inlined `function(patch, rows, columns, ...)`, unrolled for the commonest orders. */
#define BEZIER_UNROLLED(function, patch, ...)                                                      \
    ((patch)->order[0] == 4 && (patch)->order[1] == 4 ? function((patch), 4, 4, __VA_ARGS__)       \
     : (patch)->order[0] == 3 && (patch)->order[1] == 3                                            \
         ? function((patch), 3, 3, __VA_ARGS__)                                                    \
         : function((patch), (patch)->order[0], (patch)->order[1], __VA_ARGS__))

void bezier_jet(const bezier *patch, dvec3 at, surface_jet *jet);

/* The unit normal, which at a collapsed edge is the one beside it. */
dvec3 bezier_normal(const bezier *patch, dvec3 at);

/* The control points of the part of the patch within a cell. */
void bezier_restrict(const bezier *patch, const surface_cell *cell, homogeneous *net);

/* Also chooses the cell's split: that which best flattens it as seen along the unit `view`, or in
 * every way if that is 0. `map` may be NULL. */
void bezier_hull(const bezier *patch, const dmat3 *map, dvec3 view, surface_cell *cell,
                 cell_hull *hull);

/* True only if no point of the cell is further along `direction` than `level`. It is quickest if
 * `summit` is where the surface is highest, but that may be any spot of any piece. */
bool bezier_stays_below(const bezier *patch, const surface_cell *cell, dvec3 direction,
                        double level, const surface_spot *summit);

/* Lowers `limit` to the first hit in the cell, if that is sooner, and says where it is. A hit just
 * outside the cell may be given as well. */
bool bezier_raycast(const bezier *patch, const surface_cell *cell, const ray *line, double *limit,
                    dvec3 *at);
