/* As on a polytope, the feature is the largest that faces outward. So the seam between two patches
 * that join smoothly is a face, and a free border that runs on into the next patch is an edge. */
#include "shape/curved.h"
#include "shape/site.h"

/* Patches that were meant to join smoothly often do so only to about this slope. */
#define LEVEL_SLOPE 1e-3

static site_feature feature_at(const placed_surface *on, const surface_foot *foot, dvec3 outward,
                               double reach) {
    const surface_jet *jet = &foot->jet;
    const dvec3 normal = surface_normal(on, foot);
    if (dvec3_norm2(normal) > 0 && dvec3_norm(dvec3_cross(normal, outward)) <= LEVEL_SLOPE) {
        return SITE_FACE;
    }
    const double lengths[2] = {dvec3_norm(jet->first[0]), dvec3_norm(jet->first[1])};
    bool at_border[2];
    for (int k = 0; k < 2; k++) {
        at_border[k] = real_min(-jet->low[k], jet->high[k]) * lengths[k] <= reach;
    }
    if (!at_border[0] && !at_border[1]) {
        return SITE_FACE;
    }
    for (int k = 0; k < 2; k++) {
        const bool is_level = fabs(dvec3_dot(jet->first[k], outward)) <= LEVEL_SLOPE * lengths[k];
        if (at_border[!k] && lengths[k] > reach && (is_level || !at_border[k])) {
            return SITE_EDGE;
        }
    }
    return SITE_VERTEX;
}

/* Whether the gradient vanishes within about `reach`, as at the tip of a cone. */
static bool is_singular(const part *of, dvec3 point, double reach) {
    dvec3 gradient;
    dmat3 hessian;
    point = of->stretch == NULL ? point : dmat3_apply(&of->stretch->inverse, point);
    const double value =
        polynomial_derivatives(&of->curved->form.solid->f, point, &gradient, &hessian);
    const double bend = dvec3_largest(dmat3_apply_to_extents(&hessian, dvec3_splat(1)));
    return dvec3_norm(gradient) <= reach * bend && fabs(value) <= reach * reach * bend;
}

site curved_site(const part *of, uint32_t piece, dvec3 point, dvec3 outward) {
    const curved *surface = of->curved;
    site made = {SITE_FACE, of->number, 0, of->material, {0, 0}};
    if (surface->is_torus) {
        return made;
    }
    pose map;
    const placed_surface on = curved_placed(of, &map);
    const double reach = 1e-4 * real_max(1, dvec3_largest(point) / 50);
    surface_foot feet[MAX_FEET];
    const int count = curved_feet_at(of, point, reach, NULL, feet);
    surface_spot spot = {piece, {{0.5, 0.5, 0}}};
    site_feature best = 0;
    for (int i = 0; i < count; i++) {
        /* A cap's rim is found on piece 0. */
        const bool is_cap = surface->form.solid != NULL && feet[i].spot.piece > 0;
        site_feature found = feature_at(&on, &feet[i], outward, reach);
        if (is_cap && count > 1 && found == SITE_FACE &&
            dvec3_norm(dvec3_cross(surface_normal(&on, &feet[i]), outward)) > LEVEL_SLOPE) {
            found = SITE_VERTEX;
        }
        if (found > best || (found == best && feet[i].spot.piece == piece)) {
            best = found;
            spot = feet[i].spot;
        }
    }
    made.feature = count > 0 ? best : SITE_FACE;
    if (surface->form.solid != NULL && is_singular(of, point, reach)) {
        made.feature = SITE_VERTEX;
    }
    if (surface->origins != NULL) {
        const patch_origin *origin = &surface->origins[spot.piece];
        made.element = origin->element;
        made.uv[0] = (float)patch_parameter(origin, spot.at, 0);
        made.uv[1] = (float)patch_parameter(origin, spot.at, 1);
    }
    return made;
}
