#include "shape/site.h"

#include "geometry/nearest.h"
#include "shape/seam.h"

/* A feature is level if it slopes less than this; poses arrive as floats. */
#define LEVEL_SLOPE 1e-4

static bool is_level(dvec3 way, dvec3 outward) {
    const double rise = dvec3_dot(way, outward);
    return rise * rise <= LEVEL_SLOPE * LEVEL_SLOPE * dvec3_norm2(way);
}

/* The whole feature that faces `outward`, so that a box lying on another touches with a face. */
static site_feature polytope_feature(const convex *piece, dvec3 outward) {
    const polytope *faces = piece->topology;
    uint32_t top = 0;
    convex_support(piece, outward, &top);
    int level_edges = 0;
    for (uint32_t i = faces->first_link[top]; i < faces->first_link[top + 1]; i++) {
        level_edges += is_level(
            dvec3_sub(piece->vertices[faces->links[i].vertex], piece->vertices[top]), outward);
    }
    return level_edges == 0 ? SITE_VERTEX : level_edges == 1 ? SITE_EDGE : SITE_FACE;
}

static site_feature smooth_feature(const convex *piece, dvec3 outward) {
    const dvec3 *axes = piece->form->stretch.column;
    const dvec3 way = dmat3_apply_transposed(&piece->form->stretch, outward);
    const dvec3 around = dvec3_unit_or(dvec3_of(way.x, 0, way.z), dvec3_of(1, 0, 0));
    const bool on_cap = is_level(axes[0], outward) && is_level(axes[2], outward);
    if (piece->kind == CONVEX_CYLINDER) {
        return on_cap || is_level(axes[1], outward) ? SITE_FACE : SITE_EDGE;
    }
    const dvec3 up_the_side =
        dmat3_apply(&piece->form->stretch, dvec3_sub(dvec3_of(0, 2, 0), around));
    if (is_level(up_the_side, outward) || (on_cap && way.y < 0)) {
        return SITE_FACE;
    }
    return dvec3_dot(up_the_side, outward) > 0 ? SITE_VERTEX : SITE_EDGE;
}

static site_feature convex_feature(const convex *piece, dvec3 outward) {
    if (piece->radius > 0 || piece->kind == CONVEX_ELLIPSOID) {
        return SITE_FACE;
    }
    return convex_is_smooth(piece) ? smooth_feature(piece, outward)
                                   : polytope_feature(piece, outward);
}

static site mesh_site(const part *of, uint32_t triangle, dvec3 point, dvec3 outward) {
    bool on_face = seam_is_face_normal(of, triangle, outward);
    if (!on_face) {
        /* An edge may have been found by way of the other triangle that shares it. */
        const surroundings there = seam_survey(of, point, outward);
        triangle = there.on_surface ? there.facing : triangle;
        on_face = seam_is_face_normal(of, triangle, outward);
    }
    dvec3 corners[3];
    part_corners(of, triangle, corners);
    const dvec3 normal = triangle_normal(corners);
    const dvec3 weights =
        dvec3_scale(triangle_sides(corners, normal, point), 1 / dvec3_norm2(normal));
    const uint32_t element = of->mesh->uploaded[triangle] >> of->mesh->element_shift;
    site found = {SITE_FACE,
                  of->number,
                  element,
                  of->mesh->materials == NULL ? of->material : of->mesh->materials[element],
                  {(float)real_clamp(weights.z, 0, 1), (float)real_clamp(weights.x, 0, 1)}};
    for (int k = 0; k < 3 && !on_face; k++) {
        if (is_level(dvec3_sub(corners[(k + 1) % 3], corners[k]), outward) &&
            fabs(weights.raw[k]) < 1e-4) {
            found.feature = SITE_EDGE;
            return found;
        }
    }
    found.feature = on_face || real_max(real_max(weights.x, weights.y), weights.z) < 0.9999
                        ? SITE_FACE
                        : SITE_VERTEX;
    return found;
}

site site_of(const part *of, uint32_t piece, dvec3 point, dvec3 outward) {
    if (of->placed) {
        point = pose_unapply(&of->at, point);
        outward = dmat3_apply_transposed(&of->at.rotation, outward);
    }
    return of->mesh != NULL
               ? mesh_site(of, piece, point, outward)
               : (site){convex_feature(&of->piece, outward), of->number, 0, of->material, {0, 0}};
}
