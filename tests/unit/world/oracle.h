/* Distances between convex pieces, sharing no geometry with the engine. Every answer is a pair of
 * bounds with witnesses, a plane and two points, so slow convergence cannot make one wrong. */
#pragma once
#include "geometry/vector.h"

typedef enum { SOLID_POINTS, SOLID_CYLINDER, SOLID_CONE, SOLID_ELLIPSOID } solid_kind;

typedef struct {
    solid_kind kind;
    dvec3 points[10]; /* Their hull, grown by `radius`. */
    int count;
    double radius;
    dvec3 half; /* The other kinds' half extents. */
    pose at;    /* In its shape. */
} solid;

/* Of the distance; the upper is 0 or less if they meet. */
typedef struct {
    double lower, upper;
} gap_bounds;

/* The poses are those of the shapes. Stops early once the gap is clearly more than `enough`. */
gap_bounds oracle_gap(const solid *a, const pose *at_a, const solid *b, const pose *at_b,
                      double enough);

/* The radius of a ball around the piece, and its centre in the shape. */
double oracle_ball(const solid *of, dvec3 *centre);
