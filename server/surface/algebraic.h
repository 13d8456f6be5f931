/* The solid where a polynomial is at most 0, within a box. Piece 0 of its surface is where the
 * polynomial is 0. The other six, its caps, are the solid's share of the box's sides. */
#pragma once
#include "geometry/bounds.h"
#include "geometry/ray.h"
#include "surface/piece.h"
#include "surface/polynomial.h"

enum { ALGEBRAIC_PIECES = 7 };

typedef struct {
    polynomial f;
    dvec3 half;
} algebraic;

static inline int cap_axis(uint32_t piece) {
    return (int)(piece - 1) / 2;
}

surface_cell algebraic_whole_piece(const algebraic *solid, uint32_t piece);

bool algebraic_holds(const algebraic *solid, dvec3 point);

/* Moves a spot within the box onto the surface nearby, and from a cap to piece 0 if it is outside
 * the solid. False if it finds none. */
bool algebraic_land(const algebraic *solid, surface_spot *spot);

void algebraic_jet(const algebraic *solid, const surface_spot *spot, surface_jet *jet);

/* Outward and of unit length, or 0 at a singular point. */
dvec3 algebraic_normal(const algebraic *solid, const surface_spot *spot);

/* Changes the parameters of `jet`, which is that of the spot. From a cap, it stops at the rim, on
 * piece 0. False if the surface was lost on the way. */
bool algebraic_move(const algebraic *solid, const surface_jet *jet, const double change[2],
                    surface_spot *spot);

/* Also narrows the cell to the hull, and chooses its split. `map` may be NULL. */
void algebraic_hull(const algebraic *solid, const dmat3 *map, surface_cell *cell, cell_hull *hull);

/* The first hit within `limit`. From inside, that is at 0. All of the solid is `around`. */
bool algebraic_raycast(const algebraic *solid, const bounds *around, const ray *line, double limit,
                       ray_hit *hit);
