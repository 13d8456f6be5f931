/* Trigonometry, relative motion and its bounds, and the time of impact of convex pieces. */
#include "geometry/advance.h"
#include "unit/geometry/awkward.h"
#include "unit/geometry/expect.h"
#include "unit/geometry/sample.h"

static void test_trigonometry_agrees_with_libm(void **state) {
    (void)state;
    random_source rng = {1};
    for (int i = 0; i < 20000; i++) {
        const double angle = i % 2 ? random_between(&rng, -2000, 2000)
                                   : PI / 4 * (i % 128 - 64) / 2 + awkward_gap(&rng, 0.1);
        double sine = 0;
        double cosine = 0;
        trig_sin_cos(angle, &sine, &cosine);
        EXPECT(fabs(sine - sin(angle)) <= 1e-15 && fabs(cosine - cos(angle)) <= 1e-15,
               "the sine or cosine of %.17g is off", angle);
        const double y = fabs(awkward_gap(&rng, 10));
        const double x = fabs(awkward_gap(&rng, 10));
        EXPECT(fabs(trig_angle(y, x) - atan2(y, x)) <= 1e-14, "the angle of (%g, %g) is off", x, y);
    }
}

static void test_the_spin_between_rotations_goes_the_short_way(void **state) {
    (void)state;
    for (unsigned seed = 0; seed < 5000; seed++) {
        random_source rng = {seed};
        const dquat from = awkward_rotation(&rng);
        const dquat to = awkward_rotation(&rng);
        const dvec3 spin = dquat_spin_between(from, to);
        const double agreement = dquat_dot(dquat_mul(dquat_from_spin(spin), from), to);
        EXPECT(dvec3_norm(spin) <= PI + 1e-12 && fabs(fabs(agreement) - 1) < 1e-14, "seed %u",
               seed);
    }
}

static path random_path(random_source *rng, placement start) {
    path route = {.start = start};
    route.travel = random_in_cube(rng, random_below(rng, 3));
    route.spin = awkward_direction(rng);
    route.spin =
        dvec3_scale(route.spin, random_below(rng, 3) ? awkward_magnitude(rng, 0.1, 12) : 0);
    return route;
}

static placement random_placement(random_source *rng) {
    const dvec3 position = random_in_cube(rng, 3);
    return (placement){position, awkward_rotation(rng)};
}

static pose pose_on(const path *route, double time) {
    return oracle_pose_at(&route->start, route->travel, route->spin, time);
}

/* Two bodies, and a frame fixed in each. */
typedef struct {
    path paths[2];
    pose frames[2];
} two_movers;

static dvec3 seen_from_first(const two_movers *both, dvec3 point, double time) {
    const pose bodies[2] = {pose_on(&both->paths[0], time), pose_on(&both->paths[1], time)};
    const dvec3 in_world = pose_apply(&bodies[1], pose_apply(&both->frames[1], point));
    return pose_unapply(&both->frames[0], pose_unapply(&bodies[0], in_world));
}

static void test_relative_motion_keeps_within_its_bounds(void **state) {
    (void)state;
    const double step = 1e-4;
    for (unsigned seed = 0; seed < 20000; seed++) {
        random_source rng = {seed};
        two_movers both;
        for (int k = 0; k < 2; k++) {
            const placement frame =
                seed % 2 ? random_placement(&rng) : (placement){.rotation = DQUAT_IDENTITY};
            both.paths[k] = random_path(&rng, random_placement(&rng));
            both.frames[k] = placement_pose(&frame);
        }
        const motion bodies = motion_between(&both.paths[0], &both.paths[1]);
        const motion move = motion_of_parts(&bodies, &both.frames[0], &both.frames[1]);
        const motion reversed = motion_reversed(&move);
        const double time = random_between(&rng, step, 1 - step);
        const dvec3 point = random_in_cube(&rng, 2);
        const dvec3 at = seen_from_first(&both, point, time);
        const dvec3 before = dvec3_sub(seen_from_first(&both, point, time - step), at);
        const dvec3 after = dvec3_sub(seen_from_first(&both, point, time + step), at);
        const dvec3 velocity = dvec3_scale(dvec3_sub(after, before), 0.5 / step);
        const dvec3 bend = dvec3_scale(dvec3_add(after, before), 1 / (step * step));

        const motion_state now = motion_state_at(&move, time);
        const pose back = motion_pose(&reversed, time);
        const dvec3 turning = dvec3_cross(now.spin, dvec3_sub(at, now.at.position));
        const dvec3 direction = awkward_direction(&rng);
        const double extent = dvec3_norm(point);
        EXPECT(dvec3_distance(pose_apply(&now.at, point), at) < 1e-12, "seed %u: pose", seed);
        EXPECT(dvec3_distance(pose_apply(&back, at), point) < 1e-12, "seed %u: reversed", seed);
        EXPECT(dvec3_distance(dvec3_add(now.velocity, turning), velocity) < 1e-3,
               "seed %u: velocity", seed);
        EXPECT(dvec3_norm(bend) <= motion_bend(&move, extent) + 1e-4, "seed %u: bend", seed);
        EXPECT(fabs(dvec3_dot(bend, direction)) <=
                   motion_bend_along(&move, extent, direction) + 1e-4,
               "seed %u: bend along a direction", seed);
        EXPECT(dvec3_norm(velocity) <= dvec3_norm(move.travel) + motion_swing(&move, extent) + 1e-4,
               "seed %u: swing", seed);
    }
}

static void test_the_bounds_of_a_path_hold_the_mover(void **state) {
    (void)state;
    for (unsigned seed = 0; seed < 20000; seed++) {
        random_source rng = {seed};
        const path route = random_path(&rng, random_placement(&rng));
        const dvec3 centre = random_in_cube(&rng, seed % 2);
        const dvec3 corner = random_in_cube(&rng, 1);
        const bounds box = {centre, dvec3_abs(corner)};
        const bounds swept = path_bounds(&route, &box, bounds_extent(&box));
        const pose at = pose_on(&route, random_between(&rng, 0, 1));
        const bounds spot = {.centre = pose_apply(&at, dvec3_add(centre, corner))};
        EXPECT(bounds_gap(&swept, &spot) < 1e-12, "seed %u", seed);
    }
}

static oracle_set moved_on(sample *b, const path paths[2], double time) {
    const pose poses[2] = {pose_on(&paths[0], time), pose_on(&paths[1], time)};
    const pose relative = pose_relative(&poses[0], &poses[1]);
    return sample_at(b, &relative);
}

static void test_advancement_stops_at_the_first_touch_that_sampling_finds(void **state) {
    (void)state;
    enum { SAMPLES = 200 };
    const double accuracy = 1e-4;
    arena scratch = {0};
    workspace work = {.scratch = &scratch};
    unsigned later_hits = 0;
    for (unsigned seed = 0; seed < 3000; seed++) {
        random_source rng = {seed};
        sample a;
        sample b;
        sample_any(&a, &rng);
        sample_any(&b, &rng);
        path paths[2] = {{.start.rotation = DQUAT_IDENTITY}};
        paths[0] = seed % 2 ? random_path(&rng, paths[0].start) : paths[0];
        paths[1] = random_path(&rng, random_placement(&rng));
        paths[1].travel = dvec3_step(paths[1].travel, paths[1].start.position, -(double)(seed % 3));
        const motion move = motion_between(&paths[0], &paths[1]);
        const double target = random_below(&rng, 2) * 0.005;
        touch_time touch;
        const bool hit = convex_first_touch(&a.piece, &b.piece, &move, target, 0, 1,
                                            &(feature_cache){0}, &work, &touch);
        const double end = hit ? touch.time : 1;
        for (int i = 0; end > 0 && i <= SAMPLES; i++) {
            const oracle_set moved = moved_on(&b, paths, end * i / SAMPLES);
            EXPECT(!oracle_nearer_than(&a.set, &moved, target - accuracy, dvec3_of(1, 0, 0)),
                   "seed %u: missed a touch at %g", seed, end * i / SAMPLES);
        }
        if (hit) {
            const oracle_set moved = moved_on(&b, paths, touch.time);
            EXPECT(oracle_distance(&a.set, &moved).lower <= target + 2 * ADVANCE_TOLERANCE,
                   "seed %u: no touch at %g", seed, touch.time);
            later_hits += touch.time > 0;
        }
        sample_free(&a);
        sample_free(&b);
    }
    assert_true(later_hits > 500);
    assert_int_equal(work.counts.gave_up, 0);
    arena_free(&scratch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_trigonometry_agrees_with_libm),
        cmocka_unit_test(test_the_spin_between_rotations_goes_the_short_way),
        cmocka_unit_test(test_relative_motion_keeps_within_its_bounds),
        cmocka_unit_test(test_the_bounds_of_a_path_hold_the_mover),
        cmocka_unit_test(test_advancement_stops_at_the_first_touch_that_sampling_finds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
