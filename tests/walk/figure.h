/* Characters and triangles as the referee measures them, with none of the engine's kernels. */
#pragma once
#include "geometry/vector.h"

typedef struct {
    dvec3 corners[3];
} triangle;

/* An upright capsule, or a box that is turned about Y. */
typedef struct {
    bool is_box;
    dvec3 half;  /* Of the box, or of the box around the capsule. */
    dvec3 front; /* The box's X axis. */
} figure;

enum { BOX_TRIANGLES = 12 };

void figure_box_triangles(const figure *box, dvec3 at, triangle *faces);

bool triangle_is_crossed(const triangle *face, dvec3 from, dvec3 to);
double triangle_distance(const triangle *face, dvec3 point);

/* Negative if they overlap. A box's gap is the widest along any separating axis, which is exact
 * for an overlap and otherwise never too wide. */
double figure_gap_to_triangle(const figure *of, dvec3 at, const triangle *face);
double figure_gap(const figure *a, dvec3 at_a, const figure *b, dvec3 at_b);
