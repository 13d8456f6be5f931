/* Building curved shapes: what is refused and why, their bounds, and their memory. */
#include <string.h>

#include "unit/shape/lathe.h"
#include "unit/shape/props_curved.h"

#define SOLID(half, ...)                                                                           \
    ((shape_spec){SHAPE_IMPLICIT, .implicit = {TERMS(__VA_ARGS__), {1, half, 1}}})

static const double square[] = {0, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0, 1};

static void test_bad_shapes_are_refused_with_the_cause(void **state) {
    shop *place = *state;
    const struct {
        shape_spec spec;
        const char *naming;
    } cases[] = {
        {{SHAPE_TORUS, .torus = {NAN, 1}}, "torus.major_radius is nan"},
        {{SHAPE_NURBS, .nurbs = {0}}, "nurbs.patches is empty"},
        {SHEET(false, {KNOTS(8, 9, 0), STRAIGHT}, square, 4, NULL), "patches[0].degree_u is 8"},
        {SHEET(false, {STRAIGHT, KNOTS(2, 2, 0)}, square, 4, NULL), "count_v is 2"},
        {SHEET(false, {KNOTS(1, 2, 0, 0, 1), STRAIGHT}, square, 4, NULL), "knots_u has 3 knots"},
        {SHEET(false, {STRAIGHT, KNOTS(1, 2, 0, 2, 1, 3)}, square, 4, NULL),
         "knots_v[2] is 1, but knots must not decrease"},
        {SHEET(false, {STRAIGHT, KNOTS(1, 2, 0, 0, 1, INFINITY)}, square, 4, NULL),
         "knots_v[3] is inf"},
        {SHEET(false, {STRAIGHT, KNOTS(1, 2, 0, 0, 0, 1)}, square, 4, NULL), "knots_v repeats 0"},
        {SHEET(false, {STRAIGHT, KNOTS(1, 2, 0, 1, 1, 2)}, square, 4, NULL), "leaves no surface"},
        {SHEET(false, {STRAIGHT, STRAIGHT}, square, 3, NULL), "points has 3 points"},
        {SHEET(false, {STRAIGHT, STRAIGHT}, NUMBERS([11] = 1e9), 4, NULL), "points[11] is 1e+09"},
        {SHEET(false, {STRAIGHT, STRAIGHT}, square, 4, NUMBERS(1, 1, 0, 1)), "weights[2] is 0"},
        {SHEET(false, {STRAIGHT, STRAIGHT}, square, 4, NUMBERS(1, 1, 1e-12, 1)),
         "weights run from 1e-12"},
        {SHEET(true, {STRAIGHT, STRAIGHT}, square, 4, NULL), "patches[0] has a free border"},
        {{SHAPE_IMPLICIT, .implicit = {NULL, 0, {1, 1, 1}}}, "implicit.terms is empty"},
        {SOLID(1, {1, XX}, {1, {5, 0, 4}}), "terms[1] has degree x + y + z = 9"},
        {SOLID(1, {NAN, XX}), "terms[0].coefficient is nan"},
        {SOLID(0, {-1, ONE}), "half_extents[1] is 0"},
        {SOLID(1, {1, XX}, {1e-9, ONE}), "empty solid"},
        {SOLID(1, {-1, {0, 1, 0}}, {1.5, ONE}), "empty solid"},
        {SOLID(1, {1, XX}, {1, YY}, {1, ZZ}), "empty solid"},
        {SOLID(1, {1, {0, 7, 0}}), "repeated factor"},
        {SOLID(1, {-1, {2, 2, 2}}), "repeated factor"},
        {SOLID(1, {1, {3, 0, 0}}, {-3, {2, 1, 0}}, {3, {1, 2, 0}}, {-1, {0, 3, 0}}),
         "repeated factor"},
        {SOLID(1, {1, {4, 0, 0}}, {1, {2, 2, 0}}, {1, {2, 0, 2}}, {-0.25, XX}), "repeated factor"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        shape *built = NULL;
        error err = {0};
        const status result = shape_store_build(place->store, &cases[i].spec, &SHAPE_DEFAULT_LIMITS,
                                                &place->scratch, &built, &err);
        EXPECT(result == STATUS_INVALID_ARGUMENT && strstr(err.message, cases[i].naming) != NULL,
               "\"%s\" does not say \"%s\"", err.message, cases[i].naming);
    }
}

static void test_patches_count_against_the_limit_on_triangles(void **state) {
    shop *place = *state;
    const patch_spec ball = lathe_sphere(1, &place->tiles);
    const shape_spec spec = {SHAPE_NURBS, .nurbs = {&ball, 1, false}};
    shape *built = NULL;
    error err;
    assert_int_equal(shape_store_build(place->store, &spec, &(shape_limits){.triangles = 511},
                                       &place->scratch, &built, &err),
                     STATUS_LIMIT_EXCEEDED);
    assert_non_null(strstr(err.message, "8 pieces between their knots, but the limit is 7"));
}

static void test_bounds_are_those_of_the_true_surface(void **state) {
    term_spec ring[TORUS_TERMS];
    lathe_torus_terms(0.75, 0.25, ring);
    const struct {
        const shape *built;
        dvec3 low, high;
    } cases[] = {
        {props_bowl(*state), AT(-1, 0, -1), AT(1, 2, 1)},
        {TORUS(1, 2), AT(-3, -2, -3), AT(3, 2, 3)},
        {shop_build(*state,
                    (shape_spec){SHAPE_IMPLICIT, .implicit = {ring, TORUS_TERMS, {9, 9, 9}}}),
         AT(-1, -0.25, -1), AT(1, 0.25, 1)},
        {HOURGLASS, AT(-1, -1, -1), AT(1, 1, 1)},
        {IMPLICIT(9, 9, 9, {1, XX}, {-6, {1, 0, 0}}, {1, YY}, {1, ZZ}, {9 - 1e-6, ONE}),
         AT(2.999, -0.001, -0.001), AT(3.001, 0.001, 0.001)},
        {IMPLICIT(1, 2, 3, {1, XX}, {-1, XX}), AT(-1, -2, -3), AT(1, 2, 3)},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const shape_info info = shape_get_info(cases[i].built);
        for (int k = 0; k < 3; k++) {
            const double spare[2] = {cases[i].low.raw[k] - info.bounds_min[k],
                                     info.bounds_max[k] - cases[i].high.raw[k]};
            EXPECT(real_min(spare[0], spare[1]) > -3e-7 && real_max(spare[0], spare[1]) < 1e-3,
                   "case %zu, axis %d: %g and %g to spare", i, k, spare[0], spare[1]);
        }
    }
}

/* Closing the shop shows that the builds which ran out left nothing behind. */
static void test_memory_is_counted_and_descriptions_are_kept(void **state) {
    shop *place = *state;
    double points[12];
    term_spec terms[] = {{1, XX}, {1, {0, 1, 0}}};
    memcpy(points, square, sizeof points);
    const shape_spec specs[] = {SHEET(false, {STRAIGHT, STRAIGHT}, points, 4, NUMBERS(1, 2, 3, 4)),
                                {SHAPE_IMPLICIT, .implicit = {terms, 2, {1, 1, 1}}}};
    TORUS(2, 1); /* The store and the scratch have now grown all that they will. */
    for (size_t i = 0; i < ARRAY_COUNT(specs); i++) {
        const size_t before = place->account.used_bytes;
        shape *built = NULL;
        error err;
        for (place->account.limit_bytes = before + 1;
             shape_store_build(place->store, &specs[i], &SHAPE_DEFAULT_LIMITS, &place->scratch,
                               &built, &err) != STATUS_OK;
             place->account.limit_bytes += 64 + (place->account.limit_bytes - before) / 4) {
            assert_non_null(strstr(err.message, "not enough memory"));
        }
        place->account.limit_bytes = 0;
        assert_int_equal(shape_get_info(built).memory_bytes, place->account.used_bytes - before);
        *(i == 0 ? &points[4] : &terms[0].coefficient) = 7;
        shape_spec described;
        assert_int_equal(shape_describe(built, &place->scratch, &described, &err), STATUS_OK);
        assert_ptr_equal(shop_build(place, described), built);
        assert_ptr_not_equal(shop_build(place, specs[i]), built);
        shape_release(built);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SHOP_TEST(test_bad_shapes_are_refused_with_the_cause),
        SHOP_TEST(test_patches_count_against_the_limit_on_triangles),
        SHOP_TEST(test_bounds_are_those_of_the_true_surface),
        SHOP_TEST(test_memory_is_counted_and_descriptions_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
