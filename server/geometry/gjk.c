#include "geometry/gjk.h"

#include "geometry/nearest.h"

enum { MAX_ITERATIONS = 200 };

/* Each `reduce` keeps the least part of the simplex that holds its point nearest to the origin,
 * and returns that point. */

static dvec3 keep_segment(simplex *s, core_point from, core_point to, double fraction) {
    s->count = fraction == 0 || fraction == 1 ? 1 : 2;
    s->points[0] = fraction == 1 ? to : from;
    s->points[1] = to;
    s->weights[0] = s->count == 1 ? 1 : 1 - fraction;
    s->weights[1] = fraction;
    return dvec3_lerp(from.difference, to.difference, fraction);
}

static dvec3 reduce_segment(simplex *s) {
    const core_point *p = s->points;
    return keep_segment(s, p[0], p[1],
                        nearest_on_segment(dvec3_splat(0), p[0].difference, p[1].difference));
}

static dvec3 reduce_triangle(simplex *s) {
    const core_point *p = s->points;
    const dvec3 corners[3] = {p[0].difference, p[1].difference, p[2].difference};
    const triangle_spot spot = nearest_on_triangle(dvec3_splat(0), corners);
    if (spot.edge != TRIANGLE_INSIDE) {
        return keep_segment(s, p[spot.edge], p[(spot.edge + 1) % 3], spot.fraction);
    }
    return spot.point;
}

static dvec3 reduce_tetrahedron(simplex *s) {
    /* The newest point came from beyond the old triangle, so only its own faces can be nearer. */
    const core_point *p = s->points;
    const dvec3 apex = p[3].difference;
    const dvec3 edges[3] = {dvec3_sub(p[0].difference, apex), dvec3_sub(p[1].difference, apex),
                            dvec3_sub(p[2].difference, apex)};
    simplex best = {.count = 0};
    dvec3 nearest = dvec3_splat(0);
    double least = INFINITY;
    for (int k = 0; k < 3; k++) {
        const int next = (k + 1) % 3;
        const dvec3 normal = dvec3_cross(edges[k], edges[next]);
        if (dvec3_dot(normal, apex) * dvec3_dot(normal, edges[(k + 2) % 3]) < 0) {
            continue;
        }
        simplex face = {{p[k], p[next], p[3]}, .count = 3};
        const dvec3 point = reduce_triangle(&face);
        if (dvec3_norm2(point) < least) {
            least = dvec3_norm2(point);
            nearest = point;
            best = face;
        }
    }
    if (best.count > 0) {
        *s = best;
    }
    return nearest;
}

static dvec3 point_on_a(const simplex *s) {
    const core_point *p = s->points;
    if (s->count < 3) {
        return s->count == 1 ? p[0].on_a : dvec3_lerp(p[0].on_a, p[1].on_a, s->weights[1]);
    }
    const dvec3 corners[3] = {p[0].difference, p[1].difference, p[2].difference};
    const dvec3 sides = triangle_sides(corners, triangle_normal(corners), dvec3_splat(0));
    const dmat3 on_a = {{p[2].on_a, p[0].on_a, p[1].on_a}};
    return dmat3_apply(&on_a, dvec3_scale(sides, 1 / (sides.x + sides.y + sides.z)));
}

dvec3 gjk_common_point(const simplex *last) {
    const core_point *p = last->points;
    dvec3 sum = dvec3_splat(0);
    double total = 0;
    /* A corner weighs as much as the tetrahedron of the origin and the other three. */
    for (int i = 0; last->count == 4 && i < 4; i++) {
        const dvec3 base = dvec3_cross(p[(i + 1) % 4].difference, p[(i + 2) % 4].difference);
        const double weight = fabs(dvec3_dot(base, p[(i + 3) % 4].difference));
        sum = dvec3_step(sum, p[i].on_a, weight);
        total += weight;
    }
    return total > 0 ? dvec3_scale(sum, 1 / total) : point_on_a(last);
}

/* How far from b's nearest point a step along `axis` from a's ends. This shrinks only as the root
 * of the doubt in the distance, so across a wide gap it is the last thing to settle. */
static double drift(dvec3 nearest, double length, dvec3 axis) {
    return dvec3_distance(nearest, dvec3_scale(dvec3_unit(axis), length));
}

core_verdict gjk_closest(core_pair *pair, dvec3 axis, double reach, simplex *last, tally *counts,
                         proximity *found) {
    counts->gjk_runs++;
    last->points[0] = core_support(pair, axis);
    last->count = 1;
    dvec3 nearest = last->points[0].difference;
    double lower = dvec3_dot(nearest, axis) / dvec3_norm(axis);
    double upper = dvec3_norm(nearest);
    const double max_drift = 2e-5 + 1e3 * pair->noise;
    for (int iteration = 0;; iteration++) {
        if (lower > reach && lower > 0) {
            *found = (proximity){.distance = lower, .normal = dvec3_unit(axis)};
            return CORES_BEYOND;
        }
        if (upper <= 10 * pair->noise) {
            return CORES_MEET;
        }
        if (iteration == MAX_ITERATIONS ||
            (upper - lower <= pair->noise && drift(nearest, upper, axis) <= max_drift)) {
            counts->gave_up += upper - lower > 1e4 * pair->noise;
            break;
        }
        const core_point next = core_support(pair, nearest);
        const double proved = dvec3_dot(next.difference, nearest) / upper;
        if (proved > lower || upper - proved <= pair->noise) {
            lower = proved;
            axis = nearest;
        }
        if (upper - proved <= pair->noise || (lower > reach && lower > 0)) {
            continue;
        }
        simplex grown = *last;
        grown.points[grown.count++] = next;
        const dvec3 closer = grown.count == 2   ? reduce_segment(&grown)
                             : grown.count == 3 ? reduce_triangle(&grown)
                                                : reduce_tetrahedron(&grown);
        const double length = dvec3_norm(closer);
        if (length > upper + 1e-4 * pair->noise || (grown.count == 4 && 2 * lower > upper)) {
            /* Rounding has taken over. If that is only because the simplex is a sliver, its
             * nearest point alone makes a sound one to go on from. */
            if (last->count == 1 || upper - lower <= 1e2 * pair->noise) {
                break;
            }
            last->points[0] = (core_point){nearest, point_on_a(last)};
            last->count = 1;
            continue;
        }
        *last = grown;
        nearest = closer;
        upper = length;
    }
    /* Without a plane between them, the nearest point found says little about the normal. */
    if (lower <= 0) {
        return CORES_MEET;
    }
    const double astray = drift(nearest, upper, axis);
    if (astray > max_drift &&
        upper - dvec3_dot(core_support(pair, nearest).difference, nearest) / upper < astray) {
        axis = nearest;
    }
    *found = (proximity){upper, dvec3_unit(axis), point_on_a(last)};
    return CORES_APART;
}
