#include "geometry/closed_form.h"

#include "geometry/nearest.h"

/* `fallback` is the normal to use if the points coincide. */
static proximity between_points(dvec3 on_a, dvec3 on_b, double noise, const dvec3 *fallback) {
    const dvec3 gap = dvec3_sub(on_b, on_a);
    const double distance = dvec3_norm(gap);
    if (distance > noise) {
        return (proximity){distance, dvec3_scale(gap, 1 / distance), on_a};
    }
    const dvec3 across = dvec3_cross(fallback[0], fallback[1]);
    const dvec3 longer = fallback[dvec3_norm2(fallback[1]) > dvec3_norm2(fallback[0])];
    const bool parallel =
        dvec3_norm(across) <= 1e-8 * dvec3_norm(fallback[0]) * dvec3_norm(fallback[1]);
    return (proximity){0, parallel ? dvec3_perpendicular(longer) : dvec3_unit(across), on_a};
}

static proximity between_segments(const core_pair *pair) {
    const dvec3 *own = pair->b->vertices;
    const dvec3 a[2] = {pair->a->vertices[0], pair->a->vertices[pair->a->vertex_count - 1]};
    const dvec3 b[2] = {pose_apply(pair->b_in_a, own[0]),
                        pose_apply(pair->b_in_a, own[pair->b->vertex_count - 1])};
    const dvec3 ways[2] = {dvec3_sub(a[1], a[0]), dvec3_sub(b[1], b[0])};
    double on_a = 0;
    double on_b = 0;
    nearest_between_segments(a, b, &on_a, &on_b);
    proximity near = between_points(dvec3_step(a[0], ways[0], on_a),
                                    dvec3_step(b[0], ways[1], on_b), pair->noise, ways);
    /* So small a gap is mostly rounding, but it must be at right angles to a segment's middle. */
    const double fractions[2] = {on_a, on_b};
    const int longer = dvec3_norm2(ways[1]) > dvec3_norm2(ways[0]);
    for (int i = 0; i < 2 && near.distance < 1e5 * pair->noise; i++) {
        const int side = i == 0 ? !longer : longer;
        const dvec3 along = dvec3_unit(ways[side]);
        if (fractions[side] > 0 && fractions[side] < 1) {
            near.normal = dvec3_unit_or(
                dvec3_step(near.normal, along, -dvec3_dot(near.normal, along)), near.normal);
        }
    }
    return near;
}

static proximity box_to_point(dvec3 half, dvec3 point, double noise) {
    const dvec3 clamped = dvec3_min(dvec3_max(point, dvec3_negate(half)), half);
    const dvec3 gap = dvec3_sub(point, clamped);
    const double distance = dvec3_norm(gap);
    if (distance > noise) {
        return (proximity){distance, dvec3_scale(gap, 1 / distance), clamped};
    }
    const dvec3 out = dvec3_sub(dvec3_abs(point), half);
    const int axis = out.y >= out.x && out.y >= out.z ? 1 : out.x >= out.z ? 0 : 2;
    proximity inside = {.distance = out.raw[axis], .point = point};
    inside.normal.raw[axis] = copysign(1, point.raw[axis]);
    inside.point.raw[axis] = copysign(half.raw[axis], point.raw[axis]);
    return inside;
}

static proximity triangle_to_point(const dvec3 corners[3], dvec3 point, double noise) {
    const dvec3 edges[2] = {dvec3_sub(corners[1], corners[0]), dvec3_sub(corners[2], corners[0])};
    return between_points(nearest_on_triangle(point, corners).point, point, 10 * noise, edges);
}

static proximity piece_to_point(const convex *piece, dvec3 point, double noise) {
    return piece->kind == CONVEX_BOX ? box_to_point(piece->vertices[7], point, noise)
                                     : triangle_to_point(piece->vertices, point, noise);
}

bool closed_form_proximity(const core_pair *pair, proximity *found) {
    const convex *a = pair->a;
    const convex *b = pair->b;
    if (a->kind <= CONVEX_SEGMENT && b->kind <= CONVEX_SEGMENT) {
        *found = between_segments(pair);
    } else if (b->kind == CONVEX_POINT && a->kind <= CONVEX_BOX) {
        *found = piece_to_point(a, pose_apply(pair->b_in_a, b->vertices[0]), pair->noise);
    } else if (a->kind == CONVEX_POINT && b->kind <= CONVEX_BOX) {
        const proximity in_b =
            piece_to_point(b, pose_unapply(pair->b_in_a, a->vertices[0]), pair->noise);
        *found = (proximity){in_b.distance,
                             dvec3_negate(dmat3_apply(&pair->b_in_a->rotation, in_b.normal)),
                             a->vertices[0]};
    } else {
        return false;
    }
    return true;
}

/* A core that dips into the middle of a triangle leaves along the triangle's normal. The proof is
 * a line from its lowest point up to as far above the plane: if that lies further inside every
 * edge than the depth, no shorter move takes it off the triangle. */
bool closed_form_depth(core_pair *pair, proximity *found) {
    const dvec3 *corners = pair->a->vertices;
    const dvec3 normal = dvec3_unit_or(triangle_normal(corners), dvec3_splat(0));
    const dvec3 centre = pose_apply(pair->b_in_a, pair->b->centre);
    const double signed_height = dvec3_dot(normal, dvec3_sub(centre, corners[0]));
    const dvec3 up = signed_height < 0 ? dvec3_negate(normal) : normal;
    const dvec3 down = dvec3_negate(dmat3_apply_transposed(&pair->b_in_a->rotation, up));
    const dvec3 lowest = pose_apply(pair->b_in_a, convex_support(pair->b, down, &pair->vertex_b));
    const double depth = dvec3_dot(up, dvec3_sub(corners[0], lowest));
    const double height = fabs(signed_height);
    if (depth <= 0 || depth > height || !triangle_holds(corners, normal, lowest, depth) ||
        !triangle_holds(corners, normal, dvec3_lerp(lowest, centre, 2 * depth / (depth + height)),
                        depth)) {
        return false;
    }
    *found = (proximity){-depth, up, dvec3_step(lowest, up, depth)};
    return true;
}
