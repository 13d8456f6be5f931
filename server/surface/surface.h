/* A curved surface of either kind, for code that need not know which. */
#pragma once
#include "surface/algebraic.h"
#include "surface/bezier.h"

/* Patches, one a piece, or else an algebraic solid. */
typedef struct {
    const bezier *patches;
    const algebraic *solid;
    uint32_t piece_count;
} surface_form;

static inline surface_cell surface_whole_piece(const surface_form *form, uint32_t piece) {
    return form->solid != NULL ? algebraic_whole_piece(form->solid, piece)
                               : (surface_cell){piece, 0, {{0, 0, 0}}, {{1, 1, 0}}};
}

/* As `bezier_hull`. */
static inline void surface_hull(const surface_form *form, const dmat3 *map, dvec3 view,
                                surface_cell *cell, cell_hull *hull) {
    if (form->solid != NULL) {
        algebraic_hull(form->solid, map, cell, hull);
    } else {
        bezier_hull(&form->patches[cell->piece], map, view, cell, hull);
    }
}

/* A spot of the surface in or near a cell. If none is found, the cell's middle, and false. */
static inline bool surface_spot_in(const surface_form *form, const surface_cell *cell,
                                   surface_spot *spot) {
    const surface_spot middle = {cell->piece, dvec3_lerp(cell->low, cell->high, 0.5)};
    *spot = middle;
    if (form->solid == NULL || algebraic_land(form->solid, spot)) {
        return true;
    }
    *spot = middle;
    return false;
}
