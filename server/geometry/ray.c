#include "geometry/ray.h"

#include "geometry/nearest.h"

/* The stretch of a line that lies inside a convex solid, and the normal where it enters. */
typedef struct {
    double enter, leave;
    dvec3 normal;
} span;

#define WHOLE_LINE ((span){.enter = -INFINITY, .leave = INFINITY})
#define NO_SPAN ((span){.enter = INFINITY, .leave = -INFINITY})

static dvec3 point_at(const ray *line, double distance) {
    return dvec3_step(line->origin, line->direction, distance);
}

static void clip_to_plane(span *inside, const ray *line, dvec3 normal, double level) {
    const double height = dvec3_dot(normal, line->origin) - level;
    const double slope = dvec3_dot(normal, line->direction);
    if (slope > 0) {
        inside->leave = real_min(inside->leave, -height / slope);
    } else if (slope < 0 && -height / slope > inside->enter) {
        inside->enter = -height / slope;
        inside->normal = normal;
    } else if (slope == 0 && height > 0) {
        inside->leave = -INFINITY;
    }
}

static void clip_to_slab(span *inside, const ray *line, dvec3 axis, double half) {
    clip_to_plane(inside, line, axis, half);
    clip_to_plane(inside, line, dvec3_negate(axis), half);
}

/* Measured from the closest approach, so that a distant origin does not swamp the radius. */
static span span_in_ball(dvec3 origin, dvec3 direction, double radius) {
    const double speed2 = dvec3_norm2(direction);
    if (speed2 < 1e-200) {
        return dvec3_norm2(origin) <= radius * radius ? WHOLE_LINE : NO_SPAN;
    }
    const double middle = -dvec3_dot(origin, direction) / speed2;
    const dvec3 closest = dvec3_step(origin, direction, middle);
    const double room = radius * radius - dvec3_norm2(closest);
    if (room < 0) {
        return NO_SPAN;
    }
    const double half = sqrt(room / speed2);
    return (span){middle - half, middle + half, dvec3_step(closest, direction, -half)};
}

static span span_in_cylinder(const ray *line, dvec3 axis, double radius, double half_height) {
    span inside =
        span_in_ball(dvec3_step(line->origin, axis, -dvec3_dot(line->origin, axis)),
                     dvec3_step(line->direction, axis, -dvec3_dot(line->direction, axis)), radius);
    clip_to_slab(&inside, line, axis, half_height);
    return inside;
}

static span span_in_capsule(const ray *line, dvec3 from, dvec3 to, double radius) {
    const ray centred = {dvec3_sub(line->origin, dvec3_lerp(from, to, 0.5)), line->direction};
    const span parts[3] = {
        span_in_ball(dvec3_sub(line->origin, from), line->direction, radius),
        span_in_ball(dvec3_sub(line->origin, to), line->direction, radius),
        span_in_cylinder(&centred, dvec3_unit(dvec3_sub(to, from)), radius,
                         dvec3_distance(from, to) / 2),
    };
    span whole = NO_SPAN;
    for (int i = 0; i < 3; i++) {
        if (parts[i].enter <= parts[i].leave) {
            whole.enter = real_min(whole.enter, parts[i].enter);
            whole.leave = real_max(whole.leave, parts[i].leave);
        }
    }
    /* Not the first part's normal: along a seam, rounding may favour the cylinder's flat end. */
    if (radius > 0 && isfinite(whole.enter)) {
        const dvec3 at = point_at(line, whole.enter);
        whole.normal = dvec3_sub(at, dvec3_lerp(from, to, nearest_on_segment(at, from, to)));
    }
    return whole;
}

static dvec3 cone_side_normal(dvec3 toward) {
    const dvec3 out = dvec3_unit_or(dvec3_of(toward.x, 0, toward.z), dvec3_splat(0));
    return dvec3_of(out.x, 0.5, out.z);
}

/* The unit cone: x^2 + z^2 <= w^2, where w = (1 - y) / 2 runs from 0 at the apex to 1. */
static span span_in_cone(const ray *line) {
    const double shift = -dvec3_dot(line->origin, line->direction) / dvec3_norm2(line->direction);
    const dvec3 p = point_at(line, shift);
    const dvec3 d = line->direction;
    const double w = (1 - p.y) / 2;
    const double dw = -d.y / 2;
    const double a = d.x * d.x + d.z * d.z - dw * dw;
    const double b = p.x * d.x + p.z * d.z - w * dw;
    const double c = p.x * p.x + p.z * p.z - w * w;
    const double room = b * b - a * c;
    span inside = WHOLE_LINE;
    if ((room < 0 && a >= 0) || (a == 0 && b == 0 && c > 0)) {
        return NO_SPAN;
    }
    if (a != 0 || b != 0) {
        /* This form stays exact as a goes to 0, when the ray is parallel to the side. */
        const double q = -b - copysign(sqrt(real_max(room, 0)), b);
        const double first = a == 0 ? copysign(INFINITY, q) : q / a;
        const double second = q == 0 ? 0 : c / q;
        const double low = real_min(first, second) + shift;
        const double high = real_max(first, second) + shift;
        /* A steep line passes through both halves of the double cone; ours is the lower. */
        inside.enter = a >= 0 ? low : dw > 0 ? high : -INFINITY;
        inside.leave = a >= 0 ? high : dw > 0 ? INFINITY : low;
    }
    if (isfinite(inside.enter)) {
        inside.normal = cone_side_normal(point_at(line, inside.enter));
        if (dvec3_dot(inside.normal, dvec3_unit(d)) >
            1e-6) { /* At the apex, rounding picks any side. */
            inside.normal = cone_side_normal(dvec3_negate(d));
        }
    }
    clip_to_slab(&inside, line, dvec3_of(0, 1, 0), 1);
    return inside;
}

static span span_in_smooth(const ray *line, const convex *piece) {
    const smooth_form *form = piece->form;
    const ray unit = {dmat3_apply(&form->inverse, line->origin),
                      dmat3_apply(&form->inverse, line->direction)};
    const dvec3 top = dvec3_of(0, form->half_height, 0);
    span inside = piece->kind == CONVEX_CYLINDER ? span_in_cylinder(&unit, dvec3_of(0, 1, 0), 1, 1)
                  : piece->kind == CONVEX_CONE   ? span_in_cone(&unit)
                                               : span_in_capsule(&unit, dvec3_negate(top), top, 1);
    inside.normal = dmat3_apply_transposed(&form->inverse, inside.normal);
    return inside;
}

static span span_in_box(const ray *line, dvec3 half) {
    span inside = WHOLE_LINE;
    for (int k = 0; k < 3; k++) {
        clip_to_slab(&inside, line, dvec3_of(k == 0, k == 1, k == 2), half.raw[k]);
    }
    return inside;
}

static span span_in_hull(const ray *line, const convex *piece) {
    const double least_area = 1e-5 * piece->extent * piece->extent;
    span inside = WHOLE_LINE;
    for (uint32_t f = 0; f < piece->topology->face_count && inside.enter <= inside.leave; f++) {
        dvec3 corners[3];
        convex_face_corners(piece, f, corners);
        dvec3 normal = triangle_normal(corners);
        if (dvec3_dot(normal, dvec3_sub(piece->centre, corners[0])) > 0) {
            normal = dvec3_negate(normal);
        }
        /* Rounding tilts a sliver, whose own plane may then cut into the hull. */
        uint32_t vertex = piece->topology->faces[f].corners[0];
        const bool sliver = dvec3_norm2(normal) < least_area * least_area;
        normal = sliver ? dvec3_unit(normal) : normal;
        const dvec3 highest = sliver ? convex_support(piece, normal, &vertex) : corners[0];
        clip_to_plane(&inside, line, normal, dvec3_dot(normal, highest));
    }
    return inside;
}

static bool hit_flat_hull(const ray *line, const convex *piece, double limit, ray_hit *hit) {
    for (uint32_t f = 0; f < piece->topology->face_count; f++) {
        dvec3 corners[3];
        convex_face_corners(piece, f, corners);
        if (ray_hit_triangle(line, corners, limit, hit, NULL)) {
            return true;
        }
    }
    return false;
}

bool ray_hit_convex(const ray *line, const convex *piece, double limit, ray_hit *hit) {
    const dvec3 *v = piece->vertices;
    span inside;
    if (piece->kind == CONVEX_POINT) {
        inside = span_in_ball(dvec3_sub(line->origin, v[0]), line->direction, piece->radius);
    } else if (piece->kind == CONVEX_SEGMENT) {
        inside = span_in_capsule(line, v[0], v[1], piece->radius);
    } else if (piece->kind == CONVEX_BOX) {
        inside = span_in_box(line, v[7]);
    } else if (convex_is_smooth(piece)) {
        inside = span_in_smooth(line, piece);
    } else if (piece->topology->flat) {
        return hit_flat_hull(line, piece, limit, hit);
    } else {
        inside = span_in_hull(line, piece);
    }
    if (inside.enter > inside.leave || inside.leave < 0 || inside.enter > limit) {
        return false;
    }
    const dvec3 back = dvec3_unit(dvec3_negate(line->direction));
    *hit = inside.enter < 0 ? (ray_hit){0, back}
                            : (ray_hit){inside.enter + 0.0, dvec3_unit_or(inside.normal, back)};
    return true;
}

bool ray_hit_triangle(const ray *line, const dvec3 corners[3], double limit, ray_hit *hit,
                      double *margin) {
    const dvec3 first = dvec3_sub(corners[1], corners[0]);
    const dvec3 second = dvec3_sub(corners[2], corners[0]);
    const dvec3 offset = dvec3_sub(line->origin, corners[0]);
    const dvec3 normal = dvec3_cross(first, second);
    const dvec3 lever = dvec3_cross(offset, line->direction);
    const double slope = dvec3_dot(normal, line->direction);
    const double sign = copysign(1, slope);
    const double area = fabs(slope);
    const double u = -sign * dvec3_dot(second, lever);
    const double v = sign * dvec3_dot(first, lever);
    const double least = real_min(real_min(u, v), area - u - v);
    const double size = real_max(dvec3_largest(first), dvec3_largest(second));
    const double noise =
        1e-14 * size * (size + dvec3_largest(offset)) * dvec3_largest(line->direction);
    const double height = -sign * dvec3_dot(normal, offset);
    /* A ray in the triangle's plane has no side to hit; a closed surface stops it at a neighbour.
     */
    if (least < -noise || area <= 4 * noise || height < -noise * size || height > limit * area) {
        return false;
    }
    const double distance = real_max(height / area, 0);
    /* All but in the plane, the widening is a large part of what the ray sees of the triangle. */
    if (area < 1e8 * noise) {
        const dvec3 point = point_at(line, distance);
        if (dvec3_distance(nearest_on_triangle(point, corners).point, point) >
            1e-6 + 1e-9 * dvec3_largest(offset)) {
            return false;
        }
    }
    *hit = (ray_hit){distance, dvec3_unit(dvec3_scale(normal, -sign))};
    if (margin != NULL) {
        *margin = least / area;
    }
    return true;
}
