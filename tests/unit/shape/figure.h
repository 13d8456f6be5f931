/* A shape as the oracle knows it: a plain list of convex sets and mosaics, all of which are tried.
 */
#pragma once
#include "geometry/bounds.h"
#include "unit/shape/mosaic.h"

enum { FIGURE_MAX_SETS = 64, FIGURE_MAX_POINTS = 256, FIGURE_MAX_MOSAICS = 4 };

/* It points into itself, so copy it with `figure_add_mapped`. */
typedef struct {
    uint32_t count, point_count, mosaic_count;
    oracle_set sets[FIGURE_MAX_SETS];
    bounds boxes[FIGURE_MAX_SETS];
    dvec3 points[FIGURE_MAX_POINTS];
    mosaic mosaics[FIGURE_MAX_MOSAICS];
} figure;

static inline void figure_clear(figure *form) {
    form->count = form->point_count = form->mosaic_count = 0;
}

void figure_add(figure *form, const oracle_set *set);
void figure_add_mosaic(figure *form, mosaic curved);
void figure_add_mapped(figure *form, const figure *other, const pose *rigid);
void figure_add_scaled(figure *form, const figure *other, dvec3 scale);

/* Whether some two sets have a signed distance below `level`. With a mosaic, it may take
 * MOSAIC_ERROR more to tell. */
bool figure_nearer_than(const figure *a, const figure *b, double level, dvec3 hint);
bool figure_near_point(const figure *form, dvec3 point, double reach);

dvec3 figure_support(const figure *form, dvec3 direction);

/* How far all of b is beyond all of a along a unit normal. */
double figure_gap(const figure *a, const figure *b, dvec3 normal);

/* A vertex, the middle of an edge, or some other point of the figure. */
dvec3 figure_some_point(const figure *form, random_source *rng);
