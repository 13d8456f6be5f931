/* Events and rejections, in cases worked out by hand. */
#include <string.h>

#include "base/macros.h"
#include "support/test.h"
#include "terrain.h"

static void expect_events(const char *name, tick_result result, const char *events) {
    if (result.overflow.code != STATUS_OK || strcmp(event_names(&result.contacts), events) != 0) {
        fail_msg("%s: \"%s\", expected \"%s\" %s", name, event_names(&result.contacts), events,
                 result.overflow.code == STATUS_OK ? "" : result.overflow.message);
    }
}

static void expect_near(const char *name, double value, double expected) {
    if (!(fabs(value - expected) <= ACCURACY)) {
        fail_msg("%s: %.7g, expected %.7g", name, value, expected);
    }
}

static dvec3 on_x(double x) {
    return dvec3_of(x, 0, 0);
}

static void put_two_balls(rig *r, double x) {
    shape *ball = rig_sphere(r, 0.5f);
    const body_spec balls[] = {body_at(1, ball, on_x(0), MOTION_SWEPT),
                               body_at(2, ball, on_x(x), MOTION_SWEPT)};
    expect_events("two balls", rig_put(r, balls, 2), x > 1.2 ? "" : "BEGIN");
}

static void test_the_life_of_a_contact(void **state) {
    (void)state;
    /* The time and distance are the first row's. */
    static const struct {
        const char *name;
        double gap;
        const char *events;
        double time, distance;
    } steps[] = {
        {"short of the contact distance", 0.15, "", 0, 0},
        {"past it", 0.05, "BEGIN", 0.5, 0.1},
        {"back, but not twice as far", 0.19, "", 0, 0},
        {"not yet deep", -0.19, "", 0, 0},
        {"deep", -0.21, "PENETRATE", 1, -0.21},
        {"more than half as deep", -0.11, "", 0, 0},
        {"less than half as deep", -0.09, "EMERGE", 1, -0.09},
        {"twice as far", 0.21, "END", 1, 0},
        {"near again", 0.11, "", 0, 0},
        {"straight in", -0.39, "BEGIN PENETRATE", 0.02, 0.1},
        {"straight out", 2, "END", 1, 0},
        {"right through", -8, "BEGIN END", 0.19, 0.1},
    };
    rig r;
    rig_open_with(&r, &(world_settings){0.1f, 0.2f, 0, {0, 1, 0}}, &WORLD_DEFAULT_LIMITS);
    put_two_balls(&r, 3);
    for (size_t i = 0; i < ARRAY_COUNT(steps); i++) {
        const tick_result result = rig_move(&r, 2, on_x(1 + steps[i].gap));
        expect_events(steps[i].name, result, steps[i].events);
        if (result.contacts.count > 0) {
            const bool ends = result.contacts.events[0] == EVENT_END;
            expect_near(steps[i].name, result.contacts.times[0], steps[i].time);
            expect_near(steps[i].name, result.contacts.distances[0], steps[i].distance);
            expect_near(steps[i].name, result.contacts.normals[0], ends ? 0 : 1);
            expect_near(steps[i].name, result.contacts.points[0], ends ? 0 : 0.5);
        }
        expect_events("at rest", rig_tick(&r, (tick_input){0}), "");
    }
    rig_close(&r);
}

static void test_which_motions_are_swept(void **state) {
    (void)state;
    /* They swap sides, so they meet if either is swept: the other waits at its new place. */
    static const struct {
        const char *name;
        body_motion motions[2];
        size_t teleports;
        double time; /* Of the BEGIN; 0 for none. */
    } cases[] = {
        {"both swept", {MOTION_SWEPT, MOTION_SWEPT}, 0, 7.0 / 16},
        {"one discrete", {MOTION_DISCRETE, MOTION_SWEPT}, 0, 0.1},
        {"one static", {MOTION_STATIC, MOTION_SWEPT}, 0, 0.1},
        {"one teleported", {MOTION_SWEPT, MOTION_SWEPT}, 1, 0.1},
        {"both teleported", {MOTION_SWEPT, MOTION_SWEPT}, 2, 0},
        {"both discrete", {MOTION_DISCRETE, MOTION_DISCRETE}, 0, 0},
    };
    static const uint64_t ids[] = {1, 2};
    static const double ends[] = {4, 0, 0, -4, 0, 0};
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        rig r;
        rig_open(&r, 0);
        shape *ball = rig_sphere(&r, 0.5f);
        const body_spec balls[] = {body_at(1, ball, on_x(-2), cases[i].motions[0]),
                                   body_at(2, ball, on_x(6), cases[i].motions[1])};
        const tick_result result = rig_tick(
            &r, (tick_input){.put = balls,
                             .put_count = 2,
                             .transforms = {2, ids, ends, NULL, NULL, cases[i].teleports, ids}});
        expect_events(cases[i].name, result, cases[i].time > 0 ? "BEGIN END" : "");
        if (cases[i].time > 0) {
            expect_near(cases[i].name, result.contacts.times[0], cases[i].time);
        }
        rig_close(&r);
    }
}

static void test_putting_a_body_again(void **state) {
    (void)state;
    static const struct {
        const char *name;
        bool removed_first;
        float radius;
        double x;
        uint64_t ignore_layers;
        const char *events;
    } cases[] = {
        {"as it was", false, 0.5f, 1, 0, ""},
        {"on the other side", false, 0.5f, -1, 0, ""},
        {"away", false, 0.5f, -9, 0, "END"},
        {"larger", false, 1, 1, 0, "PENETRATE"},
        {"smaller", false, 0.1f, 1, 0, "END"},
        {"filtered out", false, 0.5f, 1, 1, "LOST"},
        {"removed first", true, 0.5f, 1, 0, "LOST BEGIN"},
        {"removed first, and away", true, 0.5f, 9, 0, "LOST"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        rig r;
        rig_open(&r, 0.005f);
        put_two_balls(&r, 1);
        body_spec again =
            body_at(2, rig_sphere(&r, cases[i].radius), on_x(cases[i].x), MOTION_SWEPT);
        again.ignore_layers = cases[i].ignore_layers;
        const tick_input input = {.remove = &again.id,
                                  .remove_count = cases[i].removed_first,
                                  .put = &again,
                                  .put_count = 1};
        expect_events(cases[i].name, rig_tick(&r, input), cases[i].events);
        rig_close(&r);
    }
}

static void test_a_plank_spins_through_a_ball(void **state) {
    (void)state;
    /* It ends a quarter turn on, and passes the ball only if it goes the long way round. */
    static const struct {
        const char *name;
        double angle;
        const char *events;
        size_t rejections;
    } cases[] = {
        {"the short way", 0, "", 0},
        {"the long way", -1.5 * PI, "BEGIN END", 0},
        {"twice around", -3.5 * PI, "BEGIN END", 0},
        {"a spin that ends elsewhere", -1.5 * PI + 0.02, "", 1},
    };
    const pose_spec to = pose_spec_of(on_x(0), dquat_from_spin(dvec3_of(0, 0, PI / 2)));
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        rig r;
        rig_open(&r, 0);
        const body_spec bodies[] = {
            body_at(1, rig_box(&r, 3, 0.05f, 0.05f), on_x(0), MOTION_SWEPT),
            body_at(2, rig_sphere(&r, 0.1f), dvec3_of(sqrt(2), -sqrt(2), 0), MOTION_STATIC)};
        rig_put(&r, bodies, 2);
        const float spin[] = {0, 0, (float)cases[i].angle};
        const tick_result result =
            rig_tick(&r, (tick_input){.transforms = {1, &bodies[0].id, to.position, to.rotation,
                                                     spin, 0, NULL}});
        expect_events(cases[i].name, result, cases[i].events);
        assert_int_equal(result.rejections.count, cases[i].rejections);
        if (result.contacts.count > 0) {
            expect_near(cases[i].name, result.contacts.times[0] * -cases[i].angle,
                        PI / 4 - asin(0.15 / 2));
        }
        rig_close(&r);
    }
}

static void test_a_ball_in_a_room(void **state) {
    (void)state;
    static const struct {
        const char *name;
        extension beyond;
        dvec3 from, to;
        const char *events;
        double last_time;
    } cases[] = {
        {"along the floor to the wall",
         {0, {0, 2}},
         {{2.5, 0.5, 0}},
         {{4.502, 0.5, 0}},
         "IMPACT",
         2 / 2.002},
        {"through the wall", {0, {0, 2}}, {{2.5, 0.5, 0}}, {{9, 0.5, 0}}, "IMPACT END", 1},
        {"down the wall to the floor",
         {0, {0, 2}},
         {{4.5, 1.5, 0}},
         {{4.5, 0.498, 0}},
         "IMPACT",
         1 / 1.002},
        {"a leap from floor to wall",
         {0, {0, 2}},
         {{2.5, 0.5, 0}},
         {{4.502, 1.5, 0}},
         "IMPACT",
         2 / 2.002},
        {"up to the ceiling", {2, {-9, 0}}, {{0, 0.5, 0}}, {{1, 1.502, 0}}, "IMPACT", 1 / 1.002},
        {"out of the corner", {0, {0, 2}}, {{4.5, 0.5, 0}}, {{0, 0.5, 3}}, "", 0},
        {"onto a slope of 14 degrees", {0, {4, 1}}, {{4, 0.5, 0}}, {{4.94, 0.5, 0}}, "", 0},
        {"landing just before the wall",
         {0, {0, 2}},
         {{2.5, 0.501, 0}},
         {{4.502, 0.499, 0}},
         "BEGIN IMPACT",
         2 / 2.002},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        rig r;
        rig_open(&r, 0);
        const body_spec bodies[] = {
            body_at(1, terrain_floor(&r, FLOOR_WELDED, &cases[i].beyond), on_x(0), MOTION_STATIC),
            body_at(2, rig_sphere(&r, 0.5f), cases[i].from, MOTION_SWEPT)};
        rig_put(&r, bodies, 2);
        const tick_result result = rig_move(&r, 2, cases[i].to);
        expect_events(cases[i].name, result, cases[i].events);
        if (result.contacts.count > 0) {
            expect_near(cases[i].name, result.contacts.times[result.contacts.count - 1],
                        cases[i].last_time);
        }
        rig_close(&r);
    }
}

static void test_a_room_that_turns_meets_a_ball_at_rest(void **state) {
    (void)state;
    rig r;
    rig_open(&r, 0);
    const body_spec bodies[] = {
        body_at(1, terrain_floor(&r, FLOOR_WELDED, &(extension){0, {0, 2}}), on_x(0), MOTION_SWEPT),
        body_at(2, rig_sphere(&r, 0.5f), dvec3_of(4, 0.499, -3), MOTION_STATIC)};
    expect_events("put", rig_put(&r, bodies, 2), "BEGIN");
    const pose_spec to = pose_spec_of(on_x(0), dquat_from_spin(dvec3_of(0, 0.25, 0)));
    const tick_result result = rig_tick(
        &r,
        (tick_input){.transforms = {1, &bodies[0].id, to.position, to.rotation, NULL, 0, NULL}});
    expect_events("turned", result, "IMPACT PENETRATE");
    const double angle = acos(4.0 / 5) - acos(4.5 / 5);
    expect_near("time", result.contacts.times[0], angle / 0.25);
    expect_near("normal", result.contacts.normals[2], sin(angle));
    rig_close(&r);
}

static void test_a_second_mention_is_rejected_even_after_a_bad_first(void **state) {
    (void)state;
    rig r;
    rig_open_with(&r, &WORLD_DEFAULT_SETTINGS, &WORLD_DEFAULT_LIMITS);
    put_two_balls(&r, 3);
    body_spec put[2];
    put[0] = put[1] = body_at(7, rig_sphere(&r, 1), on_x(50), MOTION_SWEPT);
    put[0].layer = 64;
    const transform_columns jump = {.count = 1,
                                    .ids = (uint64_t[]){1},
                                    .positions = (double[]){-9, 0, 0},
                                    .teleport_count = 2,
                                    .teleports = (uint64_t[]){1, 1}};
    const rejection_list refused =
        rig_tick(&r, (tick_input){.put = put, .put_count = 2, .transforms = jump}).rejections;
    assert_int_equal(refused.count, 3);
    assert_string_equal(refused.items[1].field, "put");
    assert_string_equal(refused.items[2].field, "teleports");
    assert_int_equal(refused.items[2].row, 1);
    rig_close(&r);
}

static void test_bad_rows_are_rejected_alone_and_in_order(void **state) {
    (void)state;
    static const struct {
        const char *field;
        uint32_t row;
        status code;
    } expected[] = {
        {"remove", 0, STATUS_NOT_FOUND},           {"remove", 1, STATUS_NOT_FOUND},
        {"put", 0, STATUS_INVALID_ARGUMENT},       {"put", 1, STATUS_INVALID_ARGUMENT},
        {"put", 2, STATUS_INVALID_ARGUMENT},       {"put", 3, STATUS_INVALID_ARGUMENT},
        {"put", 5, STATUS_LIMIT_EXCEEDED},         {"transforms", 0, STATUS_INVALID_ARGUMENT},
        {"transforms", 1, STATUS_NOT_FOUND},       {"transforms", 3, STATUS_INVALID_ARGUMENT},
        {"teleports", 0, STATUS_INVALID_ARGUMENT}, {"teleports", 1, STATUS_NOT_FOUND},
    };
    rig r;
    world_limits limits = WORLD_DEFAULT_LIMITS;
    limits.bodies = 3;
    rig_open_with(&r, &WORLD_DEFAULT_SETTINGS, &limits);
    put_two_balls(&r, 3);
    body_spec put[6];
    for (uint64_t i = 0; i < 6; i++) {
        put[i] = body_at(10 * i, rig_sphere(&r, 1), on_x(50), MOTION_SWEPT);
    }
    put[1].layer = 64;
    put[2].pose.position[2] = INFINITY;
    put[3].pose.rotation[3] = 0;
    const double positions[] = {NAN, 0, 0, 0, 0, 0, 1, 0, 0, 9, 0, 0};
    const tick_result result =
        rig_tick(&r, (tick_input){.remove = (uint64_t[]){0, 40},
                                  .remove_count = 2,
                                  .put = put,
                                  .put_count = 6,
                                  .transforms = {4, (uint64_t[]){1, 99, 2, 2}, positions, NULL,
                                                 NULL, 2, (uint64_t[]){40, 99}}});
    expect_events("the good row", result, "BEGIN");
    assert_int_equal(result.rejections.count, ARRAY_COUNT(expected));
    for (size_t i = 0; i < ARRAY_COUNT(expected); i++) {
        assert_string_equal(result.rejections.items[i].field, expected[i].field);
        assert_int_equal(result.rejections.items[i].row, expected[i].row);
        assert_int_equal(result.rejections.items[i].error.code, expected[i].code);
    }
    assert_int_equal(world_get_stats(r.space).bodies, 3);
    rig_close(&r);
}

static void test_a_world_that_comes_to_rest_recovers_from_overflow(void **state) {
    (void)state;
    enum { BALLS = 10 };
    rig r;
    world_limits limits = WORLD_DEFAULT_LIMITS;
    limits.pairs = 20;
    rig_open_with(&r, &WORLD_DEFAULT_SETTINGS, &limits);
    put_two_balls(&r, 1);
    body_spec balls[BALLS];
    uint64_t ids[BALLS];
    dvec3 ends[BALLS];
    for (int i = 0; i < BALLS; i++) {
        ids[i] = 10 + (uint64_t)i;
        balls[i] =
            body_at(ids[i], rig_sphere(&r, 0.5f), dvec3_of(10 * i + 10, 10, 0), MOTION_SWEPT);
        ends[i] = dvec3_of(-10 * i - 10, 10, 0);
    }
    const tick_result crossing = rig_tick(
        &r, (tick_input){.remove = (uint64_t[]){1},
                         .remove_count = 1,
                         .put = balls,
                         .put_count = BALLS,
                         .transforms = {.count = BALLS, .ids = ids, .positions = (double *)ends}});
    assert_int_equal(crossing.overflow.code, STATUS_LIMIT_EXCEEDED);
    expect_events("all far apart", rig_tick(&r, (tick_input){0}), "LOST");
    rig_close(&r);
}

static void test_a_body_that_has_travelled_far_can_still_creep(void **state) {
    (void)state;
    rig r;
    rig_open(&r, 0);
    put_two_balls(&r, 3);
    for (int trip = 0; trip < 4000; trip++) {
        const dvec3 to = trip % 2 == 0 ? dvec3_splat(1e9) : on_x(1.001);
        const uint64_t id = 2;
        rig_tick(&r, (tick_input){.transforms = {1, &id, to.raw, NULL, NULL, 1, &id}});
    }
    size_t rows = 0;
    for (int step = 1; step <= 20; step++) {
        rows += rig_move(&r, 2, on_x(1.001 - step * 1e-4)).contacts.count;
    }
    assert_int_equal(rows, 1);
    rig_close(&r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_life_of_a_contact),
        cmocka_unit_test(test_which_motions_are_swept),
        cmocka_unit_test(test_putting_a_body_again),
        cmocka_unit_test(test_a_plank_spins_through_a_ball),
        cmocka_unit_test(test_a_ball_in_a_room),
        cmocka_unit_test(test_a_room_that_turns_meets_a_ball_at_rest),
        cmocka_unit_test(test_a_second_mention_is_rejected_even_after_a_bad_first),
        cmocka_unit_test(test_bad_rows_are_rejected_alone_and_in_order),
        cmocka_unit_test(test_a_world_that_comes_to_rest_recovers_from_overflow),
        cmocka_unit_test(test_a_body_that_has_travelled_far_can_still_creep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
