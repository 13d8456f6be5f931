#include "geometry/advance.h"

enum { EXACTING_STEPS = 32, PATIENT_STEPS = 1 << 14, MAX_STEPS = 1 << 20, PROBES_PER_STEP = 4 };

/* The height of b above a plane that is fixed in a, from now on. Each point of b follows its
 * tangent to within bend * t^2 / 2, and the lowest of those parabolas is a concave function: once
 * it is above the plane at two times, it is above it in between. */
typedef struct {
    const convex *piece;
    dvec3 down, down_drift; /* In b's frame. */
    double height, speed, bend;
    uint32_t vertex;
} approach;

typedef struct {
    double height, speed;
} tangent;

static approach approach_of(const convex *b, const motion *move, const motion_state *now,
                            dvec3 normal, double level) {
    const dmat3 *axes = &now->at.rotation;
    return (approach){
        .piece = b,
        .down = dvec3_negate(dmat3_apply_transposed(axes, normal)),
        .down_drift = dmat3_apply_transposed(axes, dvec3_cross(now->spin, normal)),
        .height = dvec3_dot(normal, now->at.position) - b->radius - level,
        .speed = dvec3_dot(normal, now->velocity),
        .bend = motion_bend_along(move, b->extent, normal),
    };
}

static tangent lowest_tangent(approach *way, double time) {
    const dvec3 point =
        convex_support(way->piece, dvec3_step(way->down, way->down_drift, time), &way->vertex);
    return (tangent){way->height - dvec3_dot(way->down, point),
                     way->speed - dvec3_dot(way->down_drift, point)};
}

static double height_at(const approach *way, tangent line, double time) {
    return line.height + time * (line.speed - 0.5 * way->bend * time);
}

/* How long b surely stays above the plane, from `clearance` above it; `limit` if that long. */
static double safe_time(approach *way, double clearance, double limit) {
    double time = limit;
    for (int probe = 0;; probe++) {
        const tangent line = lowest_tangent(way, time);
        const double height = height_at(way, line, time);
        if (height >= 0) {
            return time;
        }
        const double root = sqrt(line.speed * line.speed + 2 * way->bend * line.height);
        if (probe == PROBES_PER_STEP || height > -1e-3 * clearance || !(line.height > 0)) {
            return time * clearance / (clearance - height);
        }
        time = line.speed <= 0 ? 2 * line.height / (root - line.speed)
                               : (root + line.speed) / way->bend;
    }
}

bool convex_first_touch(const convex *a, const convex *b, const motion *move, double target,
                        double from, double until, feature_cache *cache, workspace *work,
                        touch_time *touch) {
    double aim = target + ADVANCE_TOLERANCE / 2;
    dvec3 last_normal = dvec3_splat(0);
    touch->time = from;
    for (int step = 0; step < MAX_STEPS; step++) {
        const motion_state now = motion_state_at(move, touch->time);
        proximity *near = &touch->near;
        convex_proximity(a, b, &now.at, INFINITY, cache, work, near);
        if (near->distance <= target + ADVANCE_TOLERANCE) {
            return true;
        }
        /* Something with no thickness cannot be deep in a triangle: it is just on the other side.
         */
        if (near->distance <= -aim + ADVANCE_TOLERANCE &&
            dvec3_dot(near->normal, last_normal) < -0.9) {
            *near = (proximity){-near->distance, last_normal, near->point};
            return true;
        }
        if (step == EXACTING_STEPS) {
            /* A turning piece that hovers just off the target would crawl. Aiming a little past it
             * bounds the steps, and can miss only a graze that is shallower than this. */
            aim -= real_max(2e-5, 4e-7 * real_max(a->extent, b->extent));
        } else if (step == PATIENT_STEPS) {
            aim -= 2e-6 * motion_swing(move, b->extent);
        }
        const double level = dvec3_dot(near->normal, near->point) + aim;
        approach way = approach_of(b, move, &now, near->normal, level);
        const double left = until - touch->time;
        const double safe = safe_time(&way, near->distance - aim, left);
        if (safe >= left) {
            return false;
        }
        if (touch->time + safe == touch->time) {
            break;
        }
        touch->time += safe;
        last_normal = near->normal;
    }
    work->counts.gave_up++;
    return true;
}

double convex_time_above(const convex *b, const motion *move, const motion_state *now, dvec3 normal,
                         double level, double clearance, double limit) {
    approach way = approach_of(b, move, now, normal, level);
    return safe_time(&way, clearance, limit);
}

double convex_lowest_on_path(const convex *b, const motion *move, dvec3 normal) {
    const motion_state start = motion_state_at(move, 0);
    approach way = approach_of(b, move, &start, normal, 0);
    const double first = lowest_tangent(&way, 0).height;
    return real_min(first, height_at(&way, lowest_tangent(&way, 1), 1));
}
