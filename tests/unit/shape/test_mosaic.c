/* The oracle for curved shapes is worth something only if it is right, and as sharp as it says. */
#include "unit/geometry/awkward.h"
#include "unit/geometry/expect.h"
#include "unit/shape/lathe.h"
#include "unit/shape/mosaic.h"
#include "unit/shape/shop.h"

static void expect_distance(const char *what, const mosaic *form, mosaic_side other,
                            double distance) {
    const dvec3 hint = dvec3_of(0, 1, 0);
    const mosaic_side side = {.curved = form};
    EXPECT(!mosaic_nearer_than(side, other, distance - 1e-8, hint), "%s is too near", what);
    EXPECT(mosaic_nearer_than(side, other, distance + 1.01 * MOSAIC_ERROR, hint), "%s is too far",
           what);
}

static void expect_point_at(const char *what, const mosaic *form, dvec3 point, double distance) {
    const oracle_set spot = oracle_hull(&point, 1);
    expect_distance(what, form, (mosaic_side){.convex = &spot}, distance);
}

static void test_three_forms_of_a_torus_have_its_distances(void **state) {
    arena *memory = &((shop *)*state)->tiles;
    const patch_spec patch = lathe_torus(1, 0.25, memory);
    term_spec terms[TORUS_TERMS];
    lathe_torus_terms(1, 0.25, terms);
    const mosaic forms[] = {
        mosaic_of_torus(1, 0.25, memory),
        mosaic_of_nurbs(&(nurbs_spec){&patch, 1, false}, memory),
        mosaic_of_implicit(&(implicit_spec){terms, TORUS_TERMS, {2, 2, 2}}, memory),
    };
    random_source rng = {1};
    for (size_t i = 0; i < 60; i++) {
        const mosaic *form = &forms[i % 3];
        dvec3 normal;
        const dvec3 spot = mosaic_some_point(form, &rng, &normal);
        EXPECT(fabs(hypot(hypot(spot.x, spot.z) - 1, spot.y) - 0.25) < 1e-6, "a spot is off it");
        EXPECT(mosaic_has_normal(form, spot, normal, 1e-4), "its own normal is refused");

        const dvec3 tilted = dvec3_unit(dvec3_step(normal, dvec3_perpendicular(normal), 0.15));
        EXPECT(!mosaic_has_normal(form, spot, tilted, 1e-4), "a tilted normal is taken");

        const dvec3 point = random_in_cube(&rng, 1.5), way = random_direction(&rng);
        const double distance = hypot(hypot(point.x, point.z) - 1, point.y) - 0.25;
        if (distance > 0) {
            expect_point_at("a point", form, point, distance);
        }
        const double reach = dvec3_dot(mosaic_support(form, way), way);
        EXPECT(fabs(reach - hypot(way.x, way.z) - 0.25) < 5e-7, "it reaches %g", reach);

        mosaic linked = forms[i / 3 % 3];
        linked.map =
            placement_pose(&(placement){{{1.25, 0, 0}}, dquat_from_spin(dvec3_of(PI / 2, 0, 0))});
        if (i < 9) {
            expect_distance("a linked torus", form, (mosaic_side){.curved = &linked}, 0.25);
        }
    }
}

static void test_tiles_agree_with_the_basis_functions(void **state) {
    random_source rng = {2};
    static const double knots[] = {-3, -2, -2, 0, 0.5, 0.5, 0.5, 1, 2, 4, 5, 5, 6, 7, 9, 9, 10};
    dvec3 points[9 * 9];
    double weights[9 * 9];
    for (uint32_t degree = 1; degree <= NURBS_MAX_DEGREE; degree++) {
        for (size_t i = 0; i < ARRAY_COUNT(points); i++) {
            points[i] = random_in_cube(&rng, 1);
            weights[i] = awkward_magnitude(&rng, 0.2, 5);
        }
        const patch_spec patch = {{{degree, 9, knots, degree + 10}, {3, 9, knots, 13}},
                                  (double *)points,
                                  ARRAY_COUNT(points),
                                  weights};
        const mosaic form =
            mosaic_of_nurbs(&(nurbs_spec){&patch, 1, false}, &((shop *)*state)->tiles);
        for (int i = 0; i < 8; i++) {
            const double u = i == 0 ? knots[9] : random_between(&rng, knots[degree], knots[9]);
            const dvec3 point = mosaic_patch_point(&patch, u, random_between(&rng, 0, 4));
            expect_point_at("a point of the patch", &form, point, 0);
        }
    }
}

static void test_singular_points_cut_faces_and_depth(void **state) {
    arena *memory = &((shop *)*state)->tiles;
    static const term_spec cones[] = {{1, {2, 0, 0}}, {1, {0, 0, 2}}, {-1, {0, 2, 0}}};
    const mosaic hourglass = mosaic_of_implicit(&(implicit_spec){cones, 3, {2, 1, 2}}, memory);
    expect_point_at("the apex", &hourglass, dvec3_splat(0), 0);
    expect_point_at("the side", &hourglass, dvec3_of(0.5, 0, 0), sqrt(0.125));
    expect_point_at("the cut", &hourglass, dvec3_of(0.3, 3, 0), 2);
    expect_point_at("the rim", &hourglass, dvec3_of(3.6, 5, 1.7320508),
                    hypot(hypot(3.6, 1.7320508) - 1, 4));

    const patch_spec patch = lathe_sphere(1, memory);
    const mosaic shell = mosaic_of_nurbs(&(nurbs_spec){&patch, 1, false}, memory);
    const mosaic ball = mosaic_of_nurbs(&(nurbs_spec){&patch, 1, true}, memory);
    expect_point_at("inside a shell", &shell, dvec3_of(0.2, 0.3, 0.6), 0.3);

    const dvec3 ends[2] = {{{0.2, 0.3, 0.6}}, {{2, 3, 6}}};
    const oracle_set inside = oracle_hull(ends, 1);
    EXPECT(mosaic_nearer_than((mosaic_side){.curved = &ball}, (mosaic_side){.convex = &inside},
                              MOSAIC_ERROR, dvec3_of(0, 1, 0)),
           "a solid's inside does not count");
    const oracle_set needle = oracle_hull(ends, 2);
    EXPECT(mosaic_nearer_than((mosaic_side){.curved = &shell}, (mosaic_side){.convex = &needle},
                              -1e-3, dvec3_of(0, 1, 0)),
           "a needle through a shell is not seen");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SHOP_TEST(test_three_forms_of_a_torus_have_its_distances),
        SHOP_TEST(test_tiles_agree_with_the_basis_functions),
        SHOP_TEST(test_singular_points_cut_faces_and_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
