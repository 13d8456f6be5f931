/* Turns NURBS patches and tori into rational Bezier patches, exactly. */
#pragma once
#include "shape/curved.h"

/* The Bezier patches in one patch, and the control points in each. */
size_t patch_piece_count(const patch_spec *spec);
size_t patch_piece_points(const patch_spec *spec);

/* The arrays have room for that many. */
void patch_split(const patch_spec *spec, uint32_t element, bezier *pieces, patch_origin *origins,
                 homogeneous *points);

enum { TORUS_PIECES = 16, TORUS_POINTS = 9 * TORUS_PIECES };

void torus_split(const torus_spec *spec, bezier pieces[TORUS_PIECES],
                 homogeneous points[TORUS_POINTS]);
