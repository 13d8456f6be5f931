/* NURBS patches as readers make them, and their measures. Index 0 of a pair is u, and 1 is v. */
#pragma once
#include <collide/collide.h>

#include "import/source.h"

enum { PATCH_MAX_DEGREE = 7 };

typedef struct {
    uint32_t degree[2], count[2];
    double *knots[2];
    double *points;  /* 3 a row; v runs fastest. */
    double *weights; /* NULL if all are 1. */
} patch;

static inline size_t patch_point_count(const patch *surface) {
    return (size_t)surface->count[0] * surface->count[1];
}

static inline size_t patch_knot_count(const patch *surface, int way) {
    return (size_t)surface->count[way] + surface->degree[way] + 1;
}

status patch_check_degree(long long degree, error *err);

/* Makes room for a patch whose degrees and counts are set. */
status patch_allocate(patch *surface, bool rational, arena *memory, error *err);

/* A single Bézier patch over 0 to 1, whose points are still to be filled in. */
status patch_bezier(patch *surface, uint32_t degree_u, uint32_t degree_v, arena *memory,
                    error *err);

/* Checks the knots and weights. What follows needs a patch that has passed. */
status patch_check(const patch *surface, error *err);

/* Keeps the part from `low` to `high` along one way, with the same parameters. */
status patch_cut(patch *surface, int way, double low, double high, arena *memory, error *err);

cld_nurbs_patch patch_describe(const patch *surface);

/* ---- patch_measure.c ---- */

/* Widens a box to hold the surface itself, which may be much smaller than its control points. */
void patch_extend_bounds(const cld_nurbs_patch *surface, double low[3], double high[3]);
double patch_area(const cld_nurbs_patch *surface);
