/* The kernels on algebraic solids, against the plain sum of a polynomial's terms. */
#include "support/random.h"
#include "surface/descent.h"
#include "unit/geometry/expect.h"
#include "unit/surface/held.h"

enum { CASES = 600, TERMS = 9 };

typedef struct {
    monomial terms[TERMS];
    algebraic solid;
    dvec3 point; /* On its surface. */
} specimen;

static double value_at(const polynomial *f, dvec3 p) {
    double sum = 0;
    for (const monomial *t = f->terms; t < f->terms + f->term_count; t++) {
        sum += t->coefficient * pow(p.x, t->powers[0]) * pow(p.y, t->powers[1]) *
               pow(p.z, t->powers[2]);
    }
    return sum;
}

static void make_specimen(specimen *made, random_source *rng) {
    const uint32_t degree = 1 + random_below(rng, POLYNOMIAL_MAX_ORDER - 1);
    made->solid = (algebraic){{made->terms, TERMS, (int)degree}, dvec3_of(1, 1.25, 1.5)};
    for (int i = 0; i < TERMS; i++) {
        made->terms[i] = (monomial){i == 0 ? 0 : random_between(rng, -1, 1), {0}};
        for (uint32_t k = i == 0 ? 0 : 1 + random_below(rng, degree); k > 0; k--) {
            made->terms[i].powers[random_below(rng, 3)]++;
        }
    }
    made->point = random_in_cube(rng, 1);
    made->terms[0].coefficient = -value_at(&made->solid.f, made->point);
}

static void test_roots_that_crowd_together_are_all_found(void **state) {
    (void)state;
    static const double known[] = {-3, -0.5, 0.25, 0.2501, 0.2505, 0.75, 1, 2};
    univariate p = {{1}, 0};
    for (size_t k = 0; k < ARRAY_COUNT(known); k++) {
        for (int i = ++p.degree; i >= 0; i--) {
            p.of[i] = (i > 0 ? p.of[i - 1] : 0) - known[k] * p.of[i];
        }
    }
    double roots[POLYNOMIAL_MAX_ORDER];
    assert_int_equal(univariate_roots(&p, -1, 1.5, roots), 6);
    for (int i = 0; i < 6; i++) {
        EXPECT(fabs(roots[i] - known[i + 1]) < 1e-7, "root %d is %.10g", i, roots[i]);
    }
}

static void test_a_point_of_the_surface_stays_in_some_cell(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < CASES; seed++) {
        random_source rng = {seed};
        specimen s;
        make_specimen(&s, &rng);
        surface_cell cell = algebraic_whole_piece(&s.solid, 0);
        cell_hull hull = {.thickness = INFINITY};
        for (int depth = 0; hull.thickness > 1e-6; depth++) {
            algebraic_hull(&s.solid, NULL, &cell, &hull);
            EXPECT(hull.count > 0 && distance_from_hull(&hull, s.point) < 1e-8 && depth < 80,
                   "seed %d, depth %d", (int)seed, depth);
            const surface_cell first = cell_half(&cell, 0);
            cell = cell_half(&cell, s.point.raw[cell.split] > first.high.raw[cell.split]);
        }
    }
}

static void test_a_descent_stays_on_the_surface_and_ends_square_to_it(void **state) {
    (void)state;
    int on_faces = 0;
    for (uint64_t seed = 0; seed < CASES; seed++) {
        random_source rng = {seed};
        specimen s;
        make_specimen(&s, &rng);
        const placed_surface on = {&(surface_form){NULL, &s.solid, ALGEBRAIC_PIECES}, NULL};
        const gauge round = gauge_around(dvec3_add(s.point, random_in_cube(&rng, 0.5)));
        surface_foot foot;
        surface_stand(&on, &(surface_spot){0, s.point}, &foot);
        surface_descend(&on, &round, &foot);
        const dvec3 end = foot.jet.point;
        const dvec3 way = dvec3_sub(round.centre, end);
        const dvec3 room = dvec3_sub(s.solid.half, dvec3_abs(end));
        const double least_room = real_min(real_min(room.x, room.y), room.z);
        EXPECT(fabs(value_at(&s.solid.f, end)) < 1e-10 && least_room >= 0 &&
                   dvec3_norm(way) <= dvec3_distance(round.centre, s.point),
               "seed %d left the surface", (int)seed);
        dvec3 slope;
        for (int k = 0; k < 3; k++) {
            const dvec3 step = dvec3_scale(round.axes.column[k], 1e-6);
            slope.raw[k] = value_at(&s.solid.f, dvec3_add(end, step)) -
                           value_at(&s.solid.f, dvec3_sub(end, step));
        }
        on_faces += least_room > 0;
        EXPECT(least_room == 0 || dvec3_norm(dvec3_cross(way, dvec3_unit(slope))) < 1e-6,
               "seed %d ends aslant", (int)seed);
    }
    assert_true(on_faces > CASES / 2);
}

/* The blade's edge has a radius of under a millimetre. */
static void test_a_descent_goes_all_the_way_along_a_sharp_ridge(void **state) {
    (void)state;
    const monomial terms[] = {{2500, {2, 0, 0}}, {4, {0, 0, 2}}, {-1, {0, 0, 0}}};
    const algebraic blade = {.f = {.terms = terms, .term_count = 3, .degree = 2},
                             .half = {{0.04, 1, 1}}};
    const surface_form form = {.solid = &blade};
    const placed_surface on = {&form, NULL};
    const gauge round = gauge_around(dvec3_of(0, 0.9, 0.501));
    surface_foot foot;
    surface_stand(&on, &(surface_spot){0, dvec3_of(0, -0.9, 0.5)}, &foot);
    surface_descend(&on, &round, &foot);
    EXPECT(dvec3_distance(foot.jet.point, dvec3_of(0, 0.9, 0.5)) < 1e-9, "it ends at y = %g",
           foot.jet.point.y);
}

static void test_a_ray_stops_at_the_first_point_of_the_solid(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < CASES; seed++) {
        random_source rng = {seed};
        specimen s;
        make_specimen(&s, &rng);
        const dvec3 way = random_direction(&rng);
        const ray line = {dvec3_step(s.point, way, -4), way};
        const bounds box = {.half = s.solid.half};
        ray_hit hit;
        EXPECT(algebraic_raycast(&s.solid, &box, &line, INFINITY, &hit) &&
                   hit.distance < 4 + 1e-8 &&
                   value_at(&s.solid.f, dvec3_step(line.origin, way, hit.distance)) < 1e-10,
               "seed %d misses", (int)seed);
        for (int i = 0; i < 100; i++) {
            const bounds passed = {.centre = dvec3_step(line.origin, way, hit.distance * i / 100)};
            EXPECT(bounds_gap(&box, &passed) > 0 || value_at(&s.solid.f, passed.centre) > 0,
                   "seed %d passes through", (int)seed);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_roots_that_crowd_together_are_all_found),
        cmocka_unit_test(test_a_point_of_the_surface_stays_in_some_cell),
        cmocka_unit_test(test_a_descent_stays_on_the_surface_and_ends_square_to_it),
        cmocka_unit_test(test_a_descent_goes_all_the_way_along_a_sharp_ridge),
        cmocka_unit_test(test_a_ray_stops_at_the_first_point_of_the_solid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
