#include "oracle.h"

enum { MAX_STEPS = 200 };

/* Of the piece without its radius. */
static dvec3 furthest(const solid *of, dvec3 way) {
    if (of->kind == SOLID_POINTS) {
        dvec3 best = of->points[0];
        for (int i = 1; i < of->count; i++) {
            best = dvec3_dot(of->points[i], way) > dvec3_dot(best, way) ? of->points[i] : best;
        }
        return best;
    }
    if (of->kind == SOLID_ELLIPSOID) {
        return dvec3_mul(of->half, dvec3_unit(dvec3_mul(of->half, way)));
    }
    const dvec3 rim =
        dvec3_scale(dvec3_unit_or(dvec3_of(way.x, 0, way.z), dvec3_splat(0)), of->half.x);
    const dvec3 low = dvec3_of(rim.x, -of->half.y, rim.z);
    const dvec3 high =
        of->kind == SOLID_CONE ? dvec3_of(0, of->half.y, 0) : dvec3_of(rim.x, of->half.y, rim.z);
    return dvec3_dot(high, way) > dvec3_dot(low, way) ? high : low;
}

static dvec3 furthest_at(const solid *of, const pose *at, dvec3 way) {
    return pose_apply(at, furthest(of, dmat3_apply_transposed(&at->rotation, way)));
}

/* The origin's projection on the span of `apex` and `count` edges from it, if it falls inside. */
static bool project(dvec3 apex, const dvec3 *edges, int count, dvec3 *point) {
    double weights[3] = {0, 0, 0};
    if (count == 1) {
        weights[0] = -dvec3_dot(apex, edges[0]) / dvec3_norm2(edges[0]);
    } else {
        const dvec3 third = count == 3 ? edges[2] : dvec3_cross(edges[0], edges[1]);
        const dmat3 inverse = dmat3_inverse(&(dmat3){{edges[0], edges[1], third}});
        const dvec3 solved = dmat3_apply(&inverse, dvec3_negate(apex));
        for (int k = 0; k < count; k++) {
            weights[k] = solved.raw[k];
        }
    }
    *point = apex;
    for (int k = 0; k < count; k++) {
        *point = dvec3_step(*point, edges[k], weights[k]);
    }
    return weights[0] >= 0 && weights[1] >= 0 && weights[2] >= 0 &&
           weights[0] + weights[1] + weights[2] <= 1;
}

/* Tries every face that has the new corner, and keeps the nearest. */
static dvec3 add_corner(dvec3 corners[4], int *count, dvec3 apex) {
    dvec3 nearest = apex;
    int kept = 0;
    for (int face = 1; face < 1 << *count; face++) {
        dvec3 edges[3];
        dvec3 point;
        int used = 0;
        for (int i = 0; i < *count; i++) {
            if (face >> i & 1) {
                edges[used++] = dvec3_sub(corners[i], apex);
            }
        }
        if (project(apex, edges, used, &point) && dvec3_norm2(point) < dvec3_norm2(nearest)) {
            nearest = point;
            kept = face;
        }
    }
    *count = 0;
    for (int i = 0; i < 3; i++) {
        if (kept >> i & 1) {
            corners[(*count)++] = corners[i];
        }
    }
    corners[(*count)++] = apex;
    return nearest;
}

gap_bounds oracle_gap(const solid *a, const pose *at_a, const solid *b, const pose *at_b,
                      double enough) {
    const pose of_a = pose_compose(at_a, &a->at);
    const pose of_b = pose_compose(at_b, &b->at);
    const double radii = a->radius + b->radius;
    dvec3 corners[4] = {0};
    int count = 0;
    dvec3 nearest = dvec3_sub(of_b.position, of_a.position);
    gap_bounds gap = {-radii, INFINITY};
    for (int step = 0; step < MAX_STEPS && count < 4 && gap.upper - gap.lower > 1e-7; step++) {
        const dvec3 way = dvec3_unit(nearest);
        const dvec3 corner =
            dvec3_sub(furthest_at(b, &of_b, dvec3_negate(way)), furthest_at(a, &of_a, way));
        gap.lower = real_max(gap.lower, dvec3_dot(corner, way) - radii);
        if (gap.lower > enough && gap.lower > 0.5 * gap.upper) {
            break;
        }
        nearest = add_corner(corners, &count, corner);
        gap.upper = real_min(gap.upper, dvec3_norm(nearest) - radii);
    }
    return gap;
}

double oracle_ball(const solid *of, dvec3 *centre) {
    dvec3 middle = dvec3_splat(0);
    double radius = dvec3_norm(of->half);
    for (int i = 0; i < of->count; i++) {
        middle = dvec3_step(middle, of->points[i], 1.0 / of->count);
    }
    for (int i = 0; i < of->count; i++) {
        radius = real_max(radius, dvec3_distance(middle, of->points[i]));
    }
    *centre = pose_apply(&of->at, middle);
    return radius + of->radius;
}
