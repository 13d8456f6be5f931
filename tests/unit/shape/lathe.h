/* Curved shapes for tests: NURBS made from a curve in the XY plane, and the torus as a polynomial.
 */
#pragma once
#include "base/arena.h"
#include "geometry/vector.h"
#include "shape/spec.h"

enum { OUTLINE_MAX_POINTS = 16 };

typedef struct {
    uint32_t degree, count;
    double knots[OUTLINE_MAX_POINTS + NURBS_MAX_DEGREE + 1];
    dvec3 points[OUTLINE_MAX_POINTS];
    double weights[OUTLINE_MAX_POINTS];
} outline;

/* Anticlockwise, in quarters of a turn from +X. */
outline outline_arc(dvec3 centre, double radius, int first_quarter, uint32_t quarters);

/* With even knots, clamped at both ends. Z is left at 0. */
outline outline_spline(uint32_t degree, const double (*points)[2], uint32_t count);

/* These stretch the result by `size`. The outline is u. */
patch_spec lathe_turn(const outline *profile, uint32_t quarters, dvec3 size, arena *memory);
patch_spec lathe_draw(const outline *profile, dvec3 size, arena *memory); /* Along Z, -1 to 1. */

patch_spec lathe_sphere(double radius, arena *memory);
patch_spec lathe_torus(double major_radius, double minor_radius, arena *memory);

enum { TORUS_TERMS = 10 };

void lathe_torus_terms(double major_radius, double minor_radius, term_spec terms[TORUS_TERMS]);
