/* Newton's method on the distance from a, as a function of a point of b. Around the point's foot
 * on a, the square of that distance is a gauge, whose weights follow from a's curvature. The next
 * point is the least of the gauge on b: by descent on a surface, and on a convex piece by GJK, in
 * a space that is squashed until the gauge is round. So b's corners and edges need no cases. */
#include "surface/encounter.h"

#include "geometry/gjk.h"
#include "geometry/nearest.h"

enum { MAX_STEPS = 64 };

/* How far a change of normal may move the point on b, in metres. */
#define MOST_SIDESTEP 2e-5

static double meeting_distance(dvec3 point) {
    return 1e-9 + 1e-11 * dvec3_largest(point);
}

/* False if the gauge's centre is in the piece. */
static bool least_on_convex(const counterpart *b, const gauge *measure, dvec3 *point) {
    static const dvec3 origin = {{0, 0, 0}};
    static const convex centre = {CONVEX_POINT, 1, &origin, .topology = &polytope_point};
    const dvec3 scales =
        dvec3_of(sqrt(measure->weights.x), sqrt(measure->weights.y), sqrt(measure->weights.z));
    pose squashed = pose_relative(&(pose){measure->axes, measure->centre}, b->at);
    squashed.position = dvec3_mul(squashed.position, scales);
    for (int k = 0; k < 3; k++) {
        squashed.rotation.column[k] = dvec3_mul(squashed.rotation.column[k], scales);
    }
    core_pair pair = core_pair_of(&centre, b->piece, &squashed);
    pair.noise *= convex_is_smooth(b->piece) ? 1e-2 : 1e-3;
    simplex last;
    proximity unused;
    const dvec3 toward = dmat3_apply_transposed(&measure->axes, dvec3_sub(*point, measure->centre));
    if (gjk_closest(&pair, dvec3_unit(toward), INFINITY, &last, &(tally){0}, &unused) ==
        CORES_MEET) {
        return false;
    }
    const dvec3 corners[3] = {last.points[0].difference, last.points[last.count > 1].difference,
                              last.points[last.count > 2 ? 2 : 0].difference};
    dvec3 nearest = last.count > 2 ? nearest_on_triangle(origin, corners).point
                                   : dvec3_lerp(corners[0], corners[1],
                                                nearest_on_segment(origin, corners[0], corners[1]));
    nearest = dvec3_mul(nearest, dvec3_of(1 / scales.x, 1 / scales.y, 1 / scales.z));
    *point = dvec3_add(measure->centre, dmat3_apply(&measure->axes, nearest));
    return true;
}

/* The weight of a direction in which a bends toward the point by `bend` over their distance. */
static double weight_of(double bend) {
    return -bend / real_max(1 - bend, 0.05);
}

/* The first axis is the normal. Across a border, or all around a corner, the weight stays 1. */
static gauge gauge_of(const encounter *now) {
    const surface_jet *jet = &now->a.jet;
    const unsigned held = now->a.held;
    const dvec3 n = now->normal;
    const int k =
        held == 1 || (held == 0 && dvec3_norm2(jet->first[1]) > dvec3_norm2(jet->first[0]));
    const dvec3 way = dvec3_step(jet->first[k], n, -dvec3_dot(jet->first[k], n));
    const double length = dvec3_norm(way);
    const bool is_corner = held == 3 || !(length > 1e-6 * dvec3_norm(jet->first[k]));
    const dvec3 along = is_corner ? dvec3_perpendicular(n) : dvec3_scale(way, 1 / length);
    const dvec3 across = dvec3_cross(n, along);
    gauge made = {jet->point, {{n, along, across}}, dvec3_splat(1)};
    if (is_corner) {
        return made;
    }
    const dvec3 gap = dvec3_scale(n, now->distance);
    const double own = dvec3_dot(gap, jet->second[2 * k]) / (length * length);
    const double skew = dvec3_dot(jet->first[!k], along);
    const double width = dvec3_dot(jet->first[!k], across);
    if (held != 0 || !(fabs(width) > 1e-10 * length)) {
        made.weights.y = weight_of(own);
        return made;
    }
    const double mixed = (dvec3_dot(gap, jet->second[1]) / length - skew * own) / width;
    const double other =
        (dvec3_dot(gap, jet->second[2 - 2 * k]) - skew * (skew * own + 2 * width * mixed)) /
        (width * width);
    /* The principal directions. */
    const double half = (own - other) / 2;
    const double spread = copysign(sqrt(half * half + mixed * mixed), half);
    made.axes.column[1] =
        dvec3_unit_or(dvec3_step(dvec3_scale(along, half + spread), across, mixed), along);
    made.axes.column[2] = dvec3_cross(n, made.axes.column[1]);
    made.weights.y = weight_of((own + other) / 2 + spread);
    made.weights.z = weight_of((own + other) / 2 - spread);
    return made;
}

/* Across a tiny gap, the line between the points is mostly rounding, and a face's normal is not. */
static void take_face_normal(const surface_foot *foot, double gap, dvec3 *normal) {
    const dvec3 own = dvec3_unit_or(jet_normal(&foot->jet), dvec3_splat(0));
    const double agreement = dvec3_dot(own, *normal);
    if (foot->held == 0 && fabs(agreement) >= 0.9999 &&
        gap * dvec3_norm(dvec3_cross(own, *normal)) <= MOST_SIDESTEP) {
        *normal = dvec3_scale(own, copysign(1, agreement));
    }
}

static void drop_foot(const placed_surface *a, encounter *now) {
    const gauge round = gauge_around(now->b.jet.point);
    now->effort += surface_descend(a, &round, &now->a);
    const dvec3 gap = dvec3_sub(now->b.jet.point, now->a.jet.point);
    now->distance = dvec3_norm(gap);
    if (now->distance <= meeting_distance(now->a.jet.point)) {
        now->distance = 0;
        return;
    }
    now->normal = dvec3_scale(gap, 1 / now->distance);
    take_face_normal(&now->a, now->distance, &now->normal);
}

static void step_to_least(const placed_surface *a, const counterpart *b, const gauge *measure,
                          encounter *now) {
    if (b->piece == NULL) {
        now->effort += surface_descend(&b->surface, measure, &now->b);
    } else if (!least_on_convex(b, measure, &now->b.jet.point)) {
        now->b.jet.point = now->a.jet.point;
        now->distance = 0;
        return;
    }
    drop_foot(a, now);
}

void encounter_solve(const placed_surface *a, const counterpart *b, encounter *found) {
    surface_stand(a, &found->a.spot, &found->a);
    found->normal = dvec3_splat(0);
    found->effort = 0;
    if (b->piece == NULL) {
        surface_stand(&b->surface, &found->b.spot, &found->b);
    } else {
        found->b.held = 0;
        found->b.jet.point = pose_apply(b->at, b->piece->centre);
        if (b->piece->kind == CONVEX_POINT) {
            drop_foot(a, found);
            return;
        }
    }
    gauge measure = gauge_around(found->a.jet.point);
    step_to_least(a, b, &measure, found);
    const double size = dvec3_largest(found->a.jet.point) + found->distance + 1e-3;
    double caution = 0; /* At 1, the gauge is round, and a step cannot lose ground. */
    for (int i = 0; i < MAX_STEPS && found->distance > b->enough; i++) {
        measure = gauge_of(found);
        const double least =
            b->piece == NULL ? -INFINITY : real_min(1e-4 * found->distance / size, 1);
        for (int k = 1; k < 3; k++) {
            const double weight = real_max(measure.weights.raw[k], least);
            measure.weights.raw[k] = caution == 0 ? weight : fabs(weight) + caution;
        }
        encounter next = *found;
        step_to_least(a, b, &measure, &next);
        found->effort = next.effort;
        const double moved = dvec3_distance(next.b.jet.point, found->b.jet.point);
        const double gain = found->distance - next.distance;
        const bool settled =
            next.a.held == found->a.held && (moved <= 1e-7 * size || fabs(gain) <= 1e-13 * size);
        if (gain >= -1e-13 * size) {
            *found = next;
            caution = caution > 1e-3 * found->distance / size ? caution / 4 : 0;
        } else if (caution >= 1) {
            break;
        } else {
            caution = real_max(8 * caution, real_min(found->distance / (moved + 1e-30), 1) / 16);
        }
        if (settled) {
            break;
        }
    }
    if (b->piece == NULL && found->a.held != 0 && found->distance > 0) {
        take_face_normal(&found->b, found->distance, &found->normal);
    }
}
