#include "shape/site.h"

#include "base/macros.h"
#include "geometry/nearest.h"
#include "shape/curved.h"
#include "shape/search.h"

/* A feature is level if it slopes less than this; poses arrive as floats. */
#define LEVEL_SLOPE 1e-4

/* How far a point may be from a feature and still be on it. */
static double tolerance_at(dvec3 point) {
    return 1e-4 * real_max(1, dvec3_largest(point) / 50);
}

static bool is_level(dvec3 way, dvec3 outward) {
    const double rise = dvec3_dot(way, outward);
    return rise * rise <= LEVEL_SLOPE * LEVEL_SLOPE * dvec3_norm2(way);
}

static bool is_at(dvec3 point, dvec3 place) {
    return dvec3_distance(point, place) <= tolerance_at(point);
}

static bool is_on_edge(dvec3 point, dvec3 from, dvec3 to) {
    return is_at(point, dvec3_lerp(from, to, nearest_on_segment(point, from, to)));
}

/* The whole feature that faces `outward`, so that a box lying on another touches with a face. Where
 * the normal is a little off, the point shows that the feature is larger than it suggests. */
static site_feature polytope_feature(const convex *piece, dvec3 point, dvec3 outward) {
    const polytope *faces = piece->topology;
    uint32_t top = 0;
    const dvec3 apex = convex_support(piece, outward, &top);
    int level_edges = 0;
    bool on_edge = false;
    for (uint32_t i = faces->first_link[top]; i < faces->first_link[top + 1]; i++) {
        const dvec3 end = piece->vertices[faces->links[i].vertex];
        level_edges += is_level(dvec3_sub(end, apex), outward);
        on_edge |= is_on_edge(point, apex, end);
    }
    if (level_edges == 0 && (faces->edge_count == 0 || is_at(point, apex))) {
        return SITE_VERTEX;
    }
    return faces->face_count == 0 || (level_edges < 2 && on_edge) ? SITE_EDGE : SITE_FACE;
}

static site_feature smooth_feature(const convex *piece, dvec3 point, dvec3 outward) {
    const dmat3 *stretch = &piece->form->stretch;
    const bool is_cone = piece->kind == CONVEX_CONE;
    const dvec3 way = dmat3_apply_transposed(stretch, outward);
    const dvec3 around = dvec3_unit_or(dvec3_of(way.x, 0, way.z), dvec3_of(1, 0, 0));
    const dvec3 up_the_side =
        is_cone ? dmat3_apply(stretch, dvec3_sub(dvec3_of(0, 2, 0), around)) : stretch->column[1];
    const bool cap_is_level = (!is_cone || way.y < 0) && is_level(stretch->column[0], outward) &&
                              is_level(stretch->column[2], outward);
    if (cap_is_level || is_level(up_the_side, outward)) {
        return SITE_FACE;
    }
    if (is_cone && is_at(point, stretch->column[1])) {
        return SITE_VERTEX;
    }
    const dvec3 unit = dmat3_apply(&piece->form->inverse, point);
    dvec3 rim = dvec3_unit_or(dvec3_of(unit.x, 0, unit.z), around);
    rim.y = is_cone ? -1 : copysign(1, unit.y);
    return is_at(point, dmat3_apply(stretch, rim)) ? SITE_EDGE : SITE_FACE;
}

static site_feature convex_feature(const convex *piece, dvec3 point, dvec3 outward) {
    if (piece->radius > 0 || piece->kind == CONVEX_ELLIPSOID) {
        return SITE_FACE;
    }
    return convex_is_smooth(piece) ? smooth_feature(piece, point, outward)
                                   : polytope_feature(piece, point, outward);
}

/* Judges all the triangles at a point, since an edge or corner may have been found by way of any
 * of them. The largest feature wins, and then the triangle that faces most nearly outward. */
typedef struct {
    piece_search search;
    const part *of;
    dvec3 point, outward;
    uint32_t triangle;
    site_feature feature;
    double facing; /* Below 0 until a triangle is found. */
} mesh_survey;

static site_feature triangle_feature(const dvec3 corners[3], dvec3 point, dvec3 outward) {
    bool at_corner = false;
    bool on_edge = false;
    bool on_level_edge = false;
    for (int k = 0; k < 3; k++) {
        const dvec3 next = corners[(k + 1) % 3];
        const bool on_this = is_on_edge(point, corners[k], next);
        at_corner |= is_at(point, corners[k]);
        on_edge |= on_this;
        on_level_edge |= on_this && is_level(dvec3_sub(next, corners[k]), outward);
    }
    const dvec3 tilt = dvec3_cross(dvec3_unit(triangle_normal(corners)), outward);
    if (!on_edge || dvec3_norm(tilt) <= LEVEL_SLOPE) {
        return SITE_FACE;
    }
    return at_corner && !on_level_edge ? SITE_VERTEX : SITE_EDGE;
}

static bool survey_triangle(piece_search *search, uint32_t triangle, uint32_t unused) {
    (void)unused;
    mesh_survey *s = CONTAINER_OF(search, mesh_survey, search);
    dvec3 corners[3];
    part_corners(s->of, triangle, corners);
    if (!is_at(s->point, nearest_on_triangle(s->point, corners).point)) {
        return true;
    }
    const site_feature found = triangle_feature(corners, s->point, s->outward);
    const double facing = fabs(dvec3_dot(dvec3_unit(triangle_normal(corners)), s->outward));
    if (s->facing < 0 || found > s->feature || (found == s->feature && facing > s->facing)) {
        s->triangle = triangle;
        s->feature = found;
        s->facing = facing;
    }
    return true;
}

static site mesh_site(const part *of, uint32_t triangle, dvec3 point, dvec3 outward) {
    mesh_survey s = {{tolerance_at(point), INFINITY, survey_triangle},
                     of,
                     point,
                     outward,
                     triangle,
                     SITE_FACE,
                     -1};
    dvec3 corners[3];
    part_corners(of, triangle, corners);
    dvec3 normal = triangle_normal(corners);
    /* Nearly every ray's hit is plainly on its triangle's face, and needs no search. */
    if (dvec3_norm2(dvec3_cross(normal, outward)) >
            LEVEL_SLOPE * LEVEL_SLOPE * dvec3_norm2(normal) ||
        !is_at(point, nearest_on_triangle(point, corners).point)) {
        search_pieces_at(of, point, &s.search);
        part_corners(of, s.triangle, corners);
        normal = triangle_normal(corners);
        point = nearest_on_triangle(point, corners).point;
    }
    const dvec3 weights =
        dvec3_scale(triangle_sides(corners, normal, point), 1 / dvec3_norm2(normal));
    const uint32_t element = of->mesh->uploaded[s.triangle] >> of->mesh->element_shift;
    return (site){s.feature,
                  of->number,
                  element,
                  of->mesh->materials == NULL ? of->material : of->mesh->materials[element],
                  {(float)real_clamp(weights.z, 0, 1), (float)real_clamp(weights.x, 0, 1)}};
}

site site_of(const part *of, uint32_t piece, dvec3 point, dvec3 outward) {
    if (of->placed) {
        point = pose_unapply(&of->at, point);
        outward = dmat3_apply_transposed(&of->at.rotation, outward);
    }
    if (of->mesh != NULL) {
        return mesh_site(of, piece, point, outward);
    }
    if (of->curved != NULL) {
        return curved_site(of, piece, point, outward);
    }
    return (site){convex_feature(&of->piece, point, outward), of->number, 0, of->material, {0, 0}};
}
