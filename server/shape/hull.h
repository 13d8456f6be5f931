/* The convex hull of any points, down to a single one. */
#pragma once
#include "base/error.h"
#include "geometry/convex.h"

typedef struct {
    convex piece;
    dvec3 *vertices;    /* The piece borrows these two. Free them with `budget_free`, */
    polytope *topology; /* after a failure too. */
} hull;

status hull_build(const float *points, size_t count, budget *account, arena *scratch, hull *built,
                  error *err);
