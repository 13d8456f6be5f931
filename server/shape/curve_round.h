/* The faces of round pieces, in two forms: as equations, and as patches with two parameters. Where
 * a patch meets an equation, a polynomial in those parameters is zero. */
#pragma once
#include "shape/curve_trace.h"

/* The point scaled / weight. */
typedef struct {
    dvec3 scaled;
    double weight;
} weighted_point;

/* A rational Bezier patch, quadratic both ways. */
typedef struct {
    weighted_point net[3][3];
} patch;

/* The polynomial radial (x^2 + z^2) + axial y^2 + linear y + constant. */
typedef struct {
    double radial, axial, linear, constant;
} quadric;

/* A surface of revolution about Y: where `surface` is zero and `limit` is not positive. */
typedef struct {
    affine map; /* To a's frame. */
    quadric surface, limit;
    weighted_point profile[3]; /* The same face, as a curve in the XY plane. */
} round_face;

enum { MAX_ROUND_FACES = 3, PATCHES_PER_ROUND_FACE = 4 };

/* Returns how many faces the piece has; none if it is a bare polytope. */
int round_faces_of(const convex *piece, const affine *map, round_face faces[MAX_ROUND_FACES]);

patch patch_of_round_face(const round_face *face, int quarter);

/* u runs parallel to the base, and v from the apex toward it. */
patch patch_of_triangle(dvec3 apex, dvec3 base_from, dvec3 base_to);

patch patch_mapped(const patch *original, const affine *map);

/* These keep the arcs along which a patch or triangle, in a's frame, crosses a face. */
void curve_cross_patch(tracer *trace, const patch *sheet, const round_face *face);
void curve_cross_triangle(tracer *trace, const dvec3 corners[3], const round_face *face);
