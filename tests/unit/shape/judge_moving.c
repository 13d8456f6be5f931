/* Judges of sweeps and rays. */
#include "shape/raycast.h"
#include "unit/geometry/awkward.h"
#include "unit/shape/trial.h"

enum { SAMPLED_TIMES = 6 };

/* A cast that starts within this of a surface is touching it. */
#define TOUCHING 1e-4

/* Two paths that are at the trial's awkward pose at one moment, which sampling could miss. */
typedef struct {
    path paths[2];
    double moment;
    bool slides; /* b starts against a plane that a lies behind, and never crosses it. */
} journey;

static path path_through(const placement *at, double moment, dvec3 travel, dvec3 spin) {
    const dquat back = dquat_from_spin(dvec3_scale(spin, -moment));
    return (path){
        {dvec3_step(at->position, travel, -moment), dquat_mul(back, at->rotation)}, travel, spin};
}

static dvec3 random_spin(random_source *rng) {
    const dvec3 axis = awkward_direction(rng);
    return dvec3_scale(axis, random_below(rng, 2) ? 0 : awkward_magnitude(rng, 0.01, 10));
}

static journey choose_journey(trial *t, bool both_move) {
    random_source *rng = &t->rng;
    const uint32_t when = random_below(rng, 6);
    journey trip = {.moment = when < 2 ? when : random_between(rng, 0, 1)};
    const double size = t->pair[random_below(rng, 2)]->size;
    const double length = random_below(rng, 8) ? size * awkward_magnitude(rng, 0.1, 100) : 0;
    const dvec3 way = random_below(rng, 3) ? awkward_direction(rng) : dvec3_negate(t->approach);
    const dvec3 travel = dquat_rotate(t->at[0].rotation, dvec3_scale(way, real_min(length, 2000)));
    const dvec3 shared = random_in_cube(rng, both_move ? size : 0);
    const dvec3 spins[2] = {both_move ? random_spin(rng) : dvec3_splat(0), random_spin(rng)};
    trip.paths[0] = path_through(&t->at[0], trip.moment, shared, spins[0]);
    trip.paths[1] = path_through(&t->at[1], trip.moment, dvec3_add(shared, travel), spins[1]);
    trip.slides = trip.moment == 0 && dvec3_norm2(spins[1]) == 0 &&
                  dvec3_dot(way, t->approach) >= 0 &&
                  figure_gap(&t->pair[0]->form, &t->b, t->approach) >= -1e-6 &&
                  figure_nearer_than(&t->pair[0]->form, &t->b, TOUCHING / 2, t->approach);
    return trip;
}

static void go_to(trial *t, const journey *trip, double time) {
    pose poses[2];
    for (int k = 0; k < 2; k++) {
        const path *route = &trip->paths[k];
        poses[k] = oracle_pose_at(&route->start, route->travel, route->spin, time);
    }
    const pose relative = pose_relative(&poses[0], &poses[1]);
    trial_move_b(t, &relative);
}

static void judge_clear_until(trial *t, const journey *trip, double end, double level) {
    for (int i = -2; end > 0 && i < SAMPLED_TIMES; i++) {
        const double share = (i + random_between(&t->rng, 0, 1)) / SAMPLED_TIMES;
        const double time = i == -2 ? 0 : i == -1 ? real_min(trip->moment, end) : end * share;
        go_to(t, trip, time);
        REQUIRE(t, !figure_nearer_than(&t->pair[0]->form, &t->b, level, t->approach),
                "nearer than %g at %.9g, but said to be clear until %.9g", level, time, end);
    }
}

static void judge_hit(trial *t, const journey *trip, const timed_contact *hit, int first,
                      double distance, double overlap) {
    const figure *a = &t->pair[0]->form;
    const double accuracy = trial_accuracy_anywhere(t);
    REQUIRE(t, hit->time >= 0 && hit->time <= 1, "a hit at time %g", hit->time);
    go_to(t, trip, hit->time);
    const pose relative = first == 0 ? t->b_in_a : pose_inverse(&t->b_in_a);
    const proximity near = shop_unswapped(&hit->touch.near, first, &relative);
    REQUIRE(t, fabs(dvec3_norm(near.normal) - 1) < 1e-6, "the hit's normal is not unit");
    REQUIRE(t, figure_nearer_than(a, &t->b, distance + accuracy, near.normal), "a false hit at %g",
            hit->time);
    if (hit->time == 0) {
        return;
    }
    REQUIRE(t,
            near.distance <= distance + accuracy && near.distance >= distance - overlap - accuracy,
            "a hit with distance %g, not %g", near.distance, distance);
    REQUIRE(t,
            figure_near_point(a, near.point, accuracy) &&
                figure_near_point(&t->b, proximity_point_on_b(&near), accuracy),
            "a hit with a point off its shape");
    REQUIRE(t,
            !t->pair[0]->convex || !t->pair[1]->convex ||
                figure_gap(a, &t->b, near.normal) >= near.distance - accuracy - trial_tilt(t),
            "a hit whose normal does not part them");
}

void judge_first_touch(trial *t) {
    const journey trip = choose_journey(t, random_below(&t->rng, 2));
    const int host = !shape_hosts(t->shapes[0], t->shapes[1]);
    const motion move = motion_between(&trip.paths[host], &trip.paths[!host]);
    const double distance = random_below(&t->rng, 4) ? 0.005 : 0;
    timed_contact first;
    const bool hit = shape_first_touch(t->shapes[host], t->shapes[!host], &move, distance,
                                       &(contact_cache){0}, &t->place->work, &first);
    if (hit) {
        judge_hit(t, &trip, &first, host, distance, 0);
    }
    if (t->fault[0] == '\0') {
        judge_clear_until(t, &trip, hit ? first.time : 1, distance - trial_accuracy_anywhere(t));
    }
}

void judge_cast(trial *t) {
    const journey trip = choose_journey(t, false);
    const motion move = motion_between(&trip.paths[0], &trip.paths[1]);
    const double until = random_below(&t->rng, 4) ? 1 : random_between(&t->rng, 0, 1);
    timed_contact first;
    const bool hit = shape_cast(t->shapes[0], t->shapes[1], &move, until, &t->place->work, &first);
    REQUIRE(t, !hit || !trip.slides, "a slide was stopped at %g", first.time);
    REQUIRE(t, !hit || first.time <= until, "a hit at %g, after %g", first.time, until);
    if (hit) {
        judge_hit(t, &trip, &first, 0, 0, TOUCHING);
    }
    if (t->fault[0] == '\0') {
        judge_clear_until(t, &trip, hit ? first.time : until,
                          -TOUCHING - trial_accuracy_anywhere(t));
    }
}

static bool is_line(const oracle_set *set) {
    if (set->count == 0 || set->radius > 0) {
        return false;
    }
    const dvec3 along = oracle_support(set, dvec3_of(0.3, 0.5, 0.7));
    const dvec3 way = dvec3_sub(along, oracle_support(set, dvec3_of(-0.3, -0.5, -0.7)));
    bool straight = true;
    for (uint32_t i = 0; i < set->count; i++) {
        straight &= dvec3_norm(dvec3_cross(dvec3_sub(set->points[i], along), way)) <=
                    1e-5 * dvec3_norm2(way);
    }
    return straight;
}

/* Either way round, since a ray that grazes an edge meets the face behind it too. A line has no
 * sides, so any normal will do for one. */
static bool normal_supports_a_piece(const figure *form, dvec3 point, dvec3 normal,
                                    double accuracy) {
    const oracle_set spot = oracle_hull(&point, 1);
    for (const oracle_set *set = form->sets; set < form->sets + form->count; set++) {
        const double gap =
            real_max(oracle_gap(set, &spot, normal), oracle_gap(set, &spot, dvec3_negate(normal)));
        if ((gap >= -accuracy || is_line(set)) &&
            oracle_nearer_than(set, &spot, accuracy, normal)) {
            return true;
        }
    }
    for (uint32_t i = 0; i < form->mosaic_count; i++) {
        if (mosaic_has_normal(&form->mosaics[i], point, normal, accuracy)) {
            return true;
        }
    }
    return false;
}

void judge_ray(trial *t) {
    const specimen *target = t->pair[0];
    const dvec3 aim = random_below(&t->rng, 2) ? figure_some_point(&target->form, &t->rng)
                                               : figure_some_point(&t->b, &t->rng);
    const double range = awkward_sign(&t->rng) * awkward_gap(&t->rng, 3) +
                         random_below(&t->rng, 2) * awkward_magnitude(&t->rng, 0.1, 5000);
    const ray line = {dvec3_step(aim, t->approach, -range), t->approach};
    const double length = (fabs(range) + target->size) * random_between(&t->rng, 0, 4);
    const double limit = random_below(&t->rng, 4) ? length : INFINITY;
    const double accuracy = trial_accuracy(target->extent);
    shape_hit found;
    shape_hit any;
    const bool hit = shape_raycast(target->built, &line, limit, false, &found);
    REQUIRE(t, hit == shape_raycast(target->built, &line, limit, true, &any), "any hit disagrees");
    const double clear = hit ? found.hit.distance : length;
    const dvec3 ends[2] = {line.origin, dvec3_step(line.origin, line.direction, clear)};
    if (hit) {
        const dvec3 normal = found.hit.normal;
        REQUIRE(t, clear >= 0 && clear <= limit, "a ray hit at %g of %g", clear, limit);
        REQUIRE(t, figure_near_point(&target->form, ends[1], accuracy), "a ray hit off the shape");
        REQUIRE(t, fabs(dvec3_norm(normal) - 1) < 1e-6 && dvec3_dot(normal, line.direction) < 1e-4,
                "a normal that does not face the ray");
        REQUIRE(t, clear == 0 || normal_supports_a_piece(&target->form, ends[1], normal, accuracy),
                "a normal that is not the surface's");
    }
    const oracle_set passed = oracle_hull(ends, 2);
    figure_clear(&t->b);
    figure_add(&t->b, &passed);
    REQUIRE(t, clear == 0 || !figure_nearer_than(&target->form, &t->b, -accuracy, t->approach),
            "a ray went through");
}
