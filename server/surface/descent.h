/* The point of one piece that is locally nearest to a given one, by Newton's method. */
#pragma once
#include "surface/surface.h"

typedef struct {
    const surface_form *form;
    const pose *map; /* Its matrix may also stretch. NULL leaves the surface where it is. */
} placed_surface;

/* A squared distance from `centre`, with a weight along each of three perpendicular unit axes. */
typedef struct {
    dvec3 centre;
    dmat3 axes;
    dvec3 weights;
} gauge;

static inline gauge gauge_around(dvec3 centre) {
    return (gauge){centre, dmat3_diagonal(dvec3_splat(1)), dvec3_splat(1)};
}

typedef struct {
    surface_spot spot;
    surface_jet jet; /* Where the surface is placed. */
    /* A bit for each parameter that is stopped by the piece's border, or moves nothing. */
    unsigned held;
} surface_foot;

void surface_stand(const placed_surface *on, const surface_spot *spot, surface_foot *foot);

/* Goes downhill in the gauge, and never leaves the surface. Returns how many steps it took. */
uint32_t surface_descend(const placed_surface *on, const gauge *measure, surface_foot *foot);

/* The unit normal, to the same side all over a piece, or 0 at a singular point. */
dvec3 surface_normal(const placed_surface *on, const surface_foot *foot);
