/* Rays against convex pieces and triangles. */
#include "geometry/ray.h"
#include "unit/geometry/awkward.h"
#include "unit/geometry/expect.h"
#include "unit/geometry/sample.h"

#define TOLERANCE 1e-6

static void expect_first_hit(const sample *target, const ray *line, const ray_hit *hit,
                             unsigned seed) {
    const dvec3 point = dvec3_step(line->origin, line->direction, hit->distance);
    const oracle_set spot = oracle_hull(&point, 1);
    EXPECT(oracle_distance(&target->set, &spot).lower <= TOLERANCE, "seed %u: off the piece", seed);
    EXPECT(dvec3_dot(hit->normal, line->direction) <= TOLERANCE, "seed %u: faces away", seed);
    const bool bare_line = target->piece.kind == CONVEX_SEGMENT && target->piece.radius == 0;
    EXPECT(hit->distance == 0 || bare_line ||
               oracle_gap(&target->set, &spot, hit->normal) >= -TOLERANCE,
           "seed %u: the normal does not support a piece of kind %d", seed, target->piece.kind);
}

static void test_a_ray_stops_where_it_first_meets_a_piece(void **state) {
    (void)state;
    unsigned hits = 0;
    for (unsigned seed = 0; seed < 30000; seed++) {
        random_source rng = {seed};
        sample target;
        sample_any(&target, &rng);
        const dvec3 aim = seed % 2 ? oracle_support(&target.set, awkward_direction(&rng))
                                   : random_in_cube(&rng, 0.2 * (seed % 3));
        const dvec3 direction = awkward_direction(&rng);
        const double range = awkward_magnitude(&rng, 0.1, 1000);
        const ray line = {dvec3_step(aim, direction, -range), direction};
        const double limit = range * random_between(&rng, 0.8, 2);
        ray_hit hit = {.distance = limit};
        const bool triangle = target.piece.kind == CONVEX_TRIANGLE;
        if (triangle ? ray_hit_triangle(&line, target.vertices, limit, &hit, NULL)
                     : ray_hit_convex(&line, &target.piece, limit, &hit)) {
            expect_first_hit(&target, &line, &hit, seed);
            hits++;
        }
        const dvec3 ends[2] = {line.origin, dvec3_step(line.origin, direction, hit.distance)};
        const oracle_set clear = oracle_hull(ends, 2);
        EXPECT(hit.distance == 0 || !oracle_nearer_than(&target.set, &clear, -1e-4, direction),
               "seed %u: it went through", seed);
        sample_free(&target);
    }
    assert_true(hits > 10000);
}

static void test_no_ray_passes_between_two_triangles(void **state) {
    (void)state;
    for (unsigned seed = 0; seed < 50000; seed++) {
        random_source rng = {seed};
        const double size = awkward_magnitude(&rng, 1e-3, 1e3);
        const dvec3 from = random_in_cube(&rng, size);
        const dvec3 to = random_in_cube(&rng, size);
        const dvec3 side = random_in_cube(&rng, size);
        const dvec3 left[3] = {dvec3_add(from, side), from, to};
        const dvec3 right[3] = {from, dvec3_sub(to, side), to};
        const dvec3 origin = random_in_cube(&rng, awkward_magnitude(&rng, 1e-3, 1e4));
        const ray line = {origin,
                          dvec3_sub(dvec3_lerp(from, to, random_between(&rng, 0, 1)), origin)};
        ray_hit hit;
        EXPECT(ray_hit_triangle(&line, left, 2, &hit, NULL) ||
                   ray_hit_triangle(&line, right, 2, &hit, NULL),
               "seed %u", seed);
    }
}

static void test_a_ray_almost_in_the_plane_hits_nothing_beside_a_triangle(void **state) {
    (void)state;
    const dvec3 corners[3] = {{{0, 0, 0}}, {{1, 0, 0}}, {{0, 0, 1}}};
    for (unsigned seed = 0; seed < 2000; seed++) {
        random_source rng = {seed};
        const double slope = awkward_magnitude(&rng, 1e-15, 1e-9);
        const ray line = {dvec3_of(-awkward_magnitude(&rng, 1e-4, 0.1), 0, 0.5), {{0, slope, 1}}};
        ray_hit hit;
        EXPECT(!ray_hit_triangle(&line, corners, 1, &hit, NULL), "seed %u", seed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_ray_stops_where_it_first_meets_a_piece),
        cmocka_unit_test(test_no_ray_passes_between_two_triangles),
        cmocka_unit_test(test_a_ray_almost_in_the_plane_hits_nothing_beside_a_triangle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
