/* Newton's method between two parts, one of them curved. */
#include "geometry/gjk.h"
#include "geometry/nearest.h"
#include "shape/curved_pair.h"
#include "shape/seam.h"

enum { MAX_SEAMS = 24 };

static void draw_spot(const curved_pair *pair, int side, dvec3 toward, surface_foot *foot) {
    pose map;
    const placed_surface on = curved_pair_placed(pair, side, &map);
    const gauge round = gauge_around(toward);
    surface_stand(&on, &foot->spot, foot);
    surface_descend(&on, &round, foot);
}

bool curved_pair_spots(const curved_pair *pair, curved_node *const nodes[2], encounter *start) {
    bool found = surface_spot_in(&pair->sides[0].of->curved->form, nodes[0]->cell, &start->a.spot);
    if (nodes[1]->cell != NULL) {
        found &= surface_spot_in(&pair->sides[1].of->curved->form, nodes[1]->cell, &start->b.spot);
        /* b moves first, and would follow a far middle of a out of its own cell. */
        if (found && nodes[0]->size > 4 * nodes[1]->size) {
            draw_spot(pair, 0, pose_apply(&pair->b_in_a, nodes[1]->centre), &start->a);
        }
    } else {
        start->b.spot = (surface_spot){.piece = nodes[1]->index};
    }
    return found;
}

bool curved_pair_closest_spots(const curved_pair *pair, curved_node *const nodes[2],
                               encounter *start) {
    if (!curved_pair_spots(pair, nodes, start)) {
        return false;
    }
    dvec3 corners[2][8];
    const convex hulls[2] = {node_hull(nodes[0], corners[0]), node_hull(nodes[1], corners[1])};
    core_pair cores = core_pair_of(&hulls[0], &hulls[1], &pair->b_in_a);
    simplex last;
    proximity near;
    /* Where hulls cross, their deepest points may be far from the crossing. */
    if (gjk_closest(&cores, core_centre_line(&cores), INFINITY, &last, &(tally){0}, &near) ==
        CORES_MEET) {
        near = (proximity){.point = gjk_common_point(&last)};
    }
    draw_spot(pair, 0, near.point, &start->a);
    if (nodes[1]->cell != NULL) {
        draw_spot(pair, 1, proximity_point_on_b(&near), &start->b);
    }
    return true;
}

placed_surface curved_pair_placed(const curved_pair *pair, int side, pose *map) {
    const curved_side *own = &pair->sides[side];
    if (side == 0) {
        return (placed_surface){&own->of->curved->form, own->map};
    }
    *map = own->map == NULL ? pair->b_in_a : pose_compose(&pair->b_in_a, own->map);
    return (placed_surface){&own->of->curved->form, map};
}

void curved_pair_approach(const curved_pair *pair, double enough, encounter *found) {
    const part *of_b = pair->sides[1].of;
    const placed_surface a = curved_pair_placed(pair, 0, NULL);
    counterpart b = {.at = &pair->b_in_a, .enough = enough};
    piece_storage storage;
    pose map;
    if (of_b->curved != NULL) {
        b.surface = curved_pair_placed(pair, 1, &map);
    } else {
        b.piece = part_piece(of_b, found->b.spot.piece, &storage);
    }
    encounter_solve(&a, &b, found);
}

/* Tries again with one side's spot replaced. */
static bool gains_from(const curved_pair *pair, int side, const surface_spot *spot,
                       encounter *best) {
    encounter tried;
    tried.a.spot = side == 0 ? *spot : best->a.spot;
    tried.b.spot = side == 1 ? *spot : best->b.spot;
    curved_pair_solve(pair, &tried);
    const double noise = 1e-13 * (dvec3_largest(best->a.jet.point) + best->distance);
    const bool gains = tried.distance < best->distance - noise;
    if (gains) {
        *best = tried;
    }
    return gains;
}

typedef struct {
    piece_search search;
    const curved_pair *pair;
    dvec3 point, outward; /* In the mesh's frame. */
    encounter *best;
} triangle_search;

static bool triangle_gains_nothing(piece_search *search, uint32_t triangle, uint32_t unused) {
    (void)unused;
    const triangle_search *self = CONTAINER_OF(search, triangle_search, search);
    return triangle == self->best->b.spot.piece ||
           piece_reach(self->pair->sides[1].of, triangle, self->outward) <=
               dvec3_dot(self->outward, self->point) + 1e-9 ||
           !gains_from(self->pair, 1, &(surface_spot){.piece = triangle}, self->best);
}

static bool crosses_seam(const curved_pair *pair, int side, encounter *best) {
    const part *of = pair->sides[side].of;
    const surface_foot *foot = side == 0 ? &best->a : &best->b;
    if (of->mesh == NULL && foot->held == 0 &&
        (of->curved == NULL || of->curved->form.solid == NULL || foot->jet.strides[0] > 0)) {
        return false;
    }
    const dvec3 point = side == 0 ? foot->jet.point : pose_unapply(&pair->b_in_a, foot->jet.point);
    const double reach = SEAM_TOLERANCE + 2e-7 * dvec3_largest(point);
    if (of->mesh != NULL) {
        const dvec3 outward =
            dvec3_negate(dmat3_apply_transposed(&pair->b_in_a.rotation, best->normal));
        triangle_search self = {
            {reach, INFINITY, triangle_gains_nothing}, pair, point, outward, best};
        return !search_pieces_at(of, point, &self.search);
    }
    surface_foot feet[MAX_FEET];
    const int count = curved_feet_at(of, point, reach, &foot->spot, feet);
    for (int i = 0; i < count; i++) {
        if (gains_from(pair, side, &feet[i].spot, best)) {
            return true;
        }
    }
    return false;
}

void curved_pair_follow(const curved_pair *pair, encounter *found) {
    for (int i = 0; i < MAX_SEAMS && found->distance > 0 &&
                    (crosses_seam(pair, 0, found) || crosses_seam(pair, 1, found));
         i++) {
    }
}

contact curved_pair_contact(const curved_pair *pair, const encounter *found) {
    const part *of_b = pair->sides[1].of;
    return (contact){{found->distance - of_b->piece.radius, found->normal, found->a.jet.point},
                     pair->sides[0].of,
                     of_b,
                     found->a.spot.piece,
                     found->b.spot.piece};
}
