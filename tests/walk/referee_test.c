/* A referee that passed everything would make the walk worthless. */
#include "referee.h"
#include "support/test.h"

/* A floor at y = 0, and on it a wall at x = 0 that ends at z = 0. */
static const triangle FACES[] = {
    {{{{-50, 0, -50}}, {{50, 0, -50}}, {{0, 0, 90}}}},
    {{{{0, -9, 0}}, {{0, 50, 0}}, {{0, -9, -50}}}},
};
static const figure CAPSULE = {false, {{0.4, 0.9, 0.4}}, {{1, 0, 0}}};
static const figure BOX = {true, {{0.4, 0.9, 0.3}}, {{0.6, 0, 0.8}}};

static void test_gaps_worked_out_by_hand(void **state) {
    (void)state;
    level room = level_of(FACES, 2);
    referee judge = {.all = &room};
    assert_float_equal(referee_gap(&judge, &CAPSULE, dvec3_of(5, 0.898, 0), 1), -0.002, 1e-7);
    assert_float_equal(referee_gap(&judge, &CAPSULE, dvec3_of(0.3, 3, 0.4), 1), 0.1, 1e-7);
    assert_float_equal(referee_gap(&judge, &BOX, dvec3_of(0.45, 3, -5), 1), -0.03, 1e-7);
    assert_float_equal(referee_gap(&judge, &BOX, dvec3_of(9, 3, -5), 1), 1, 0);
    assert_float_equal(figure_gap(&CAPSULE, dvec3_of(0, 0, 0), &CAPSULE, dvec3_of(0.3, 1.4, 0)),
                       -0.3, 1e-7);
    assert_float_equal(figure_gap(&BOX, dvec3_of(0, 0, 0), &CAPSULE, dvec3_of(0.6, 0, 0.8)), 0.2,
                       1e-7);
    const figure ball = {false, {{0.1, 0.1, 0.1}}, {{1, 0, 0}}};
    assert_true(figure_gap(&ball, dvec3_of(0, 0.1, 0), &BOX, dvec3_of(0, 0, 0)) < -0.1);
    referee_free(&judge);
    level_free(&room);
}

static void test_a_way_goes_round_a_wall_but_not_through_it(void **state) {
    (void)state;
    level room = level_of(FACES, 2);
    referee judge = {.all = &room};
    assert_true(
        referee_finds_way(&judge, &CAPSULE, dvec3_of(-0.5, 1, -0.2), dvec3_of(0.5, 1, -0.2), 2));
    assert_false(
        referee_finds_way(&judge, &CAPSULE, dvec3_of(-0.5, 1, -3), dvec3_of(0.5, 1, -3), 2));
    assert_false(referee_finds_way(&judge, &CAPSULE, dvec3_of(5, 1, 0), dvec3_of(5, -1, 0), 3));
    assert_false(referee_finds_way(&judge, &CAPSULE, dvec3_of(5, 1, 0), dvec3_of(9, 1, 0), 3));
    referee_free(&judge);
    level_free(&room);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_gaps_worked_out_by_hand),
        cmocka_unit_test(test_a_way_goes_round_a_wall_but_not_through_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
