/* Where a curved piece and another piece, curved or convex, are locally closest. Every step leaves
 * a point on each, so even a search that stops early gives a true upper bound. */
#pragma once
#include "geometry/proximity.h"
#include "surface/descent.h"

/* A convex piece's core at a pose, or else a surface. */
typedef struct {
    const convex *piece;
    const pose *at;
    placed_surface surface;
    double enough; /* The search stops once it is this near. */
} counterpart;

typedef struct {
    surface_foot a, b; /* Of a convex b, only the point is set. */
    double distance;   /* 0 if they meet, and then there is no normal. */
    dvec3 normal;      /* From a to b. */
    uint32_t effort;   /* The steps of descent that the last solve took. */
} encounter;

/* Starts from the spots in `found`. All is in the frame that both are placed in. */
void encounter_solve(const placed_surface *a, const counterpart *b, encounter *found);
