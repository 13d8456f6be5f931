/* Telling a mesh's true edges and corners from the seams between its triangles. This goes by
 * position alone, so unwelded vertices and T-junctions are seams too. */
#pragma once
#include "shape/search.h"

/* How far from a plane a point may be and still count as in it. */
#define SEAM_TOLERANCE 1e-5

/* What lies around a point of a mesh, seen from a direction. */
typedef struct {
    bool on_surface;
    bool rises;      /* A triangle there goes on past the plane through the point. */
    uint32_t facing; /* Of the triangles there, the one whose normal is nearest the direction. */
} surroundings;

/* `point` and the unit `outward` are in the part's frame. */
surroundings seam_survey(const part *of, dvec3 point, dvec3 outward);

/* Whether `outward` is the normal of that triangle, on either side. */
bool seam_is_face_normal(const part *of, uint32_t triangle, dvec3 outward);

/* Whether a contact between two pieces owes its normal to a seam: seen alone, a triangle has an
 * edge there, but its neighbour is in the way. */
bool seam_is_ghost(const part_pair *pair, const contact *touch);

/* How far a piece reaches along a unit direction in its part's frame. */
double piece_reach(const part *of, uint32_t piece, dvec3 direction);

/* Whether the two pieces are no deeper along a known contact's normal than that contact is. They
 * then add nothing to it. */
bool seam_is_behind(const part_pair *pair, uint32_t piece_a, uint32_t piece_b,
                    const contact *known);
