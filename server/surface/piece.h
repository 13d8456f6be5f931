/* What every kind of curved surface offers. A surface is a set of numbered pieces, each smooth and
 * with its own coordinates: u and v from 0 to 1 on a patch, and x, y and z on an algebraic solid.
 */
#pragma once
#include <stdint.h>

#include "geometry/vector.h"

typedef struct {
    uint32_t piece;
    dvec3 at;
} surface_spot;

/* A piece to second order around a spot, in two parameters. */
typedef struct {
    dvec3 point;
    dvec3 first[2];
    dvec3 second[3];        /* By the first parameter twice, by both, and by the second twice. */
    double low[2], high[2]; /* How far each can change before the piece ends. */
    double strides[2];      /* A change of each over which this may still be a fair model. */
    int dependent;          /* On an algebraic solid, the coordinate that follows the other two. */
} surface_jet;

/* Not of unit length, and 0 where an edge has collapsed or the surface is singular. */
static inline dvec3 jet_normal(const surface_jet *jet) {
    return dvec3_cross(jet->first[0], jet->first[1]);
}

/* The part of a piece between two sets of coordinates. */
typedef struct {
    uint32_t piece;
    uint32_t split; /* The coordinate that is best halved. */
    dvec3 low, high;
} surface_cell;

static inline surface_cell cell_half(const surface_cell *cell, int which) {
    surface_cell half = *cell;
    (which == 0 ? &half.high : &half.low)->raw[cell->split] =
        (cell->low.raw[cell->split] + cell->high.raw[cell->split]) / 2;
    return half;
}

enum { HULL_MAX_POINTS = 64 };

/* Points whose convex hull holds a cell. The hull closes in with the square of the cell's size. */
typedef struct {
    dvec3 points[HULL_MAX_POINTS];
    uint32_t count;      /* 0 if the cell holds no surface. */
    double thickness;    /* About how far the hull strays from the surface. */
    double spread;       /* About how far the surface's normal turns from `normal`, in radians. */
    dvec3 normal, along; /* Of any length; either may be 0. */
} cell_hull;
