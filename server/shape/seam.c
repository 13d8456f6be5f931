#include "shape/seam.h"

#include "base/macros.h"
#include "geometry/nearest.h"

/* Vertices are floats, so a flat surface is flat to about this slope. */
#define FLAT_SLOPE 1e-4

typedef struct {
    piece_search search;
    const part *of;
    dvec3 point, outward;
    double best_facing;
    surroundings found;
} survey;

static bool survey_triangle(piece_search *search, uint32_t triangle, uint32_t unused) {
    (void)unused;
    survey *s = CONTAINER_OF(search, survey, search);
    dvec3 corners[3];
    part_corners(s->of, triangle, corners);
    if (dvec3_distance(nearest_on_triangle(s->point, corners).point, s->point) > search->reach) {
        return true;
    }
    s->found.on_surface = true;
    for (int k = 0; k < 3; k++) {
        const dvec3 way = dvec3_sub(corners[k], s->point);
        s->found.rises |= dvec3_dot(way, s->outward) > search->reach + FLAT_SLOPE * dvec3_norm(way);
    }
    const double facing = fabs(dvec3_dot(dvec3_unit(triangle_normal(corners)), s->outward));
    if (facing > s->best_facing) {
        s->best_facing = facing;
        s->found.facing = triangle;
    }
    return true;
}

surroundings seam_survey(const part *of, dvec3 point, dvec3 outward) {
    const double reach = SEAM_TOLERANCE + 2e-7 * dvec3_largest(point);
    survey s = {{reach, INFINITY, survey_triangle}, of, point, outward, .best_facing = -1};
    search_pieces_at(of, point, &s.search);
    return s.found;
}

bool seam_is_face_normal(const part *of, uint32_t triangle, dvec3 outward) {
    dvec3 corners[3];
    part_corners(of, triangle, corners);
    const dvec3 normal = triangle_normal(corners);
    return dvec3_norm2(dvec3_cross(normal, outward)) <=
           FLAT_SLOPE * FLAT_SLOPE * dvec3_norm2(normal);
}

static bool blocked(const part *of, uint32_t piece, dvec3 point, dvec3 outward) {
    return of->mesh != NULL && !seam_is_face_normal(of, piece, outward) &&
           seam_survey(of, point, outward).rises;
}

bool seam_is_ghost(const part_pair *pair, const contact *touch) {
    const proximity *near = &touch->near;
    return blocked(pair->a, touch->piece_a, near->point, near->normal) ||
           (pair->b->mesh != NULL &&
            blocked(pair->b, touch->piece_b,
                    pose_unapply(&pair->b_in_a, proximity_point_on_b(near)),
                    dvec3_negate(dmat3_apply_transposed(&pair->b_in_a.rotation, near->normal))));
}

double piece_reach(const part *of, uint32_t piece, dvec3 direction) {
    if (of->mesh == NULL) {
        return convex_reach(&of->piece, direction);
    }
    dvec3 c[3];
    part_corners(of, piece, c);
    return real_max(real_max(dvec3_dot(direction, c[0]), dvec3_dot(direction, c[1])),
                    dvec3_dot(direction, c[2]));
}

bool seam_is_behind(const part_pair *pair, uint32_t piece_a, uint32_t piece_b,
                    const contact *known) {
    const dvec3 normal = known->near.normal;
    double lowest = dvec3_dot(normal, known->near.point) + known->near.distance;
    if (pair->b != known->part_b || piece_b != known->piece_b) {
        const dvec3 down = dvec3_negate(dmat3_apply_transposed(&pair->b_in_a.rotation, normal));
        lowest = dvec3_dot(normal, pair->b_in_a.position) - piece_reach(pair->b, piece_b, down);
    }
    return lowest - piece_reach(pair->a, piece_a, normal) >= known->near.distance - SEAM_TOLERANCE;
}
