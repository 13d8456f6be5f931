/* Distance and depth between convex pieces, against brute force. */
#include "geometry/gjk.h"
#include "geometry/walk.h"
#include "unit/geometry/expect.h"
#include "unit/geometry/sample.h"

#define TOLERANCE 1e-6

static double distance_to_set(const oracle_set *set, dvec3 point) {
    const oracle_set spot = oracle_hull(&point, 1);
    return oracle_distance(set, &spot).lower;
}

/* A plane and two points that agree prove a gap. They prove of a depth only that it suffices. */
static void expect_certified(const oracle_set *a, const oracle_set *b, const proximity *near,
                             double tolerance, unsigned seed) {
    const double gap = oracle_gap(a, b, near->normal);
    EXPECT(fabs(dvec3_norm(near->normal) - 1) < 1e-9, "seed %u: the normal is not unit", seed);
    EXPECT(fabs(gap - near->distance) <= tolerance,
           "seed %u: %.9g apart, but %.9g along the normal", seed, near->distance, gap);
    EXPECT(distance_to_set(a, near->point) <= tolerance, "seed %u: the point is off a", seed);
    EXPECT(distance_to_set(b, proximity_point_on_b(near)) <= tolerance,
           "seed %u: the point is off b", seed);
}

/* Walks each pair along a short path. Returns the share of separated poses that it settled. */
static double walk_pairs(bool warm) {
    unsigned apart = 0;
    unsigned settled = 0;
    for (unsigned seed = 0; seed < 2000; seed++) {
        random_source rng = {seed};
        sample a;
        sample b;
        sample_polytope(&a, &rng);
        sample_polytope(&b, &rng);
        const placement start = sample_placement(&a, &b, &rng);
        const dvec3 travel = random_in_cube(&rng, 0.03);
        const dvec3 spin = random_in_cube(&rng, 0.1 * (seed % 2));
        workspace work = {0};
        feature_cache cache = {0};
        for (int tick = 0; tick < 8; tick++) {
            const pose at = oracle_pose_at(&start, travel, spin, tick);
            const oracle_set moved = sample_at(&b, &at);
            const oracle_range truth = oracle_distance(&a.set, &moved);
            const uint64_t before = work.counts.walks_settled;
            proximity near;
            bool meet = false;
            cache = warm ? cache : (feature_cache){0};
            convex_gap(&a.piece, &b.piece, &at, INFINITY, &cache, &work, &near, &meet);
            if (meet) {
                EXPECT(truth.lower <= TOLERANCE, "seed %u: they meet across %g", seed, truth.lower);
                continue;
            }
            expect_certified(&a.set, &moved, &near, TOLERANCE, seed);
            apart++;
            settled += work.counts.walks_settled > before;
        }
        sample_free(&a);
        sample_free(&b);
    }
    assert_true(apart > 5000);
    return (double)settled / apart;
}

static void test_a_cold_walk_settles_nearly_all_pairs_alone(void **state) {
    (void)state;
    const double share = walk_pairs(false);
    EXPECT(share > 0.95, "it settled only %g", share);
}

static void test_a_warm_walk_settles_nearly_all_pairs_alone(void **state) {
    (void)state;
    const double share = walk_pairs(true);
    EXPECT(share > 0.95, "it settled only %g", share);
}

static void test_a_walk_from_anywhere_never_settles_wrongly(void **state) {
    (void)state;
    unsigned settled = 0;
    for (unsigned seed = 0; seed < 10000; seed++) {
        random_source rng = {seed};
        sample a;
        sample b;
        sample_polytope(&a, &rng);
        sample_polytope(&b, &rng);
        const placement place = sample_placement(&a, &b, &rng);
        const pose at = placement_pose(&place);
        const core_pair pair = core_pair_of(&a.piece, &b.piece, &at);
        feature on_a = feature_of(FEATURE_VERTEX, random_below(&rng, a.piece.vertex_count));
        feature on_b = feature_of(FEATURE_EDGE, random_below(&rng, b.piece.topology->edge_count));
        proximity near;
        if (walk_closest(&pair, &on_a, &on_b, &near) == CORES_APART) {
            const oracle_set moved = sample_at(&b, &at);
            expect_certified(&a.set, &moved, &near, TOLERANCE, seed);
            settled++;
        }
        sample_free(&a);
        sample_free(&b);
    }
    assert_true(settled > 2000);
}

static dvec3 edge_way(const oracle_set *set, const polytope *shape, uint32_t edge) {
    return dvec3_sub(set->points[shape->edges[edge].ends[1]],
                     set->points[shape->edges[edge].ends[0]]);
}

static double gap_across(const oracle_set *a, const oracle_set *b, dvec3 first, dvec3 second) {
    const dvec3 axis = dvec3_unit(dvec3_cross(first, second));
    return real_max(oracle_gap(a, b, axis), oracle_gap(a, b, dvec3_negate(axis)));
}

/* Every face's normal, and every edge across every edge. */
static double widest_axis(const oracle_set sets[2], const polytope *shapes[2]) {
    double widest = -INFINITY;
    for (int side = 0; side < 2; side++) {
        for (uint32_t f = 0; f < shapes[side]->face_count; f++) {
            const uint32_t *edges = shapes[side]->faces[f].edges;
            widest = real_max(widest, gap_across(&sets[0], &sets[1],
                                                 edge_way(&sets[side], shapes[side], edges[0]),
                                                 edge_way(&sets[side], shapes[side], edges[1])));
        }
    }
    for (uint32_t i = 0; i < shapes[0]->edge_count; i++) {
        for (uint32_t k = 0; k < shapes[1]->edge_count; k++) {
            widest =
                real_max(widest, gap_across(&sets[0], &sets[1], edge_way(&sets[0], shapes[0], i),
                                            edge_way(&sets[1], shapes[1], k)));
        }
    }
    return widest;
}

static void test_depth_of_polytopes_is_that_of_the_best_axis(void **state) {
    (void)state;
    arena scratch = {0};
    workspace work = {.scratch = &scratch};
    unsigned overlaps = 0;
    for (unsigned seed = 0; seed < 6000; seed++) {
        random_source rng = {seed};
        sample a;
        sample b;
        sample_polytope(&a, &rng);
        sample_polytope(&b, &rng);
        const placement place = sample_placement(&a, &b, &rng);
        const pose at = placement_pose(&place);
        const oracle_set sets[2] = {a.set, sample_at(&b, &at)};
        proximity near;
        convex_proximity(&a.piece, &b.piece, &at, INFINITY, &(feature_cache){0}, &work, &near);
        expect_certified(&sets[0], &sets[1], &near, TOLERANCE, seed);
        if (near.distance < 0) {
            const double best =
                widest_axis(sets, (const polytope *[]){a.piece.topology, b.piece.topology});
            EXPECT(fabs(near.distance - best) <= TOLERANCE, "seed %u: %.9g, but the axes give %.9g",
                   seed, near.distance, best);
            overlaps++;
        }
        sample_free(&a);
        sample_free(&b);
    }
    assert_true(overlaps > 1000);
    arena_free(&scratch);
}

static void test_no_direction_parts_round_pieces_sooner(void **state) {
    (void)state;
    const double accuracy = 1e-4;
    arena scratch = {0};
    workspace work = {.scratch = &scratch};
    for (unsigned seed = 0; seed < 5000; seed++) {
        random_source rng = {seed};
        sample a;
        sample b;
        sample_any(&a, &rng);
        sample_any(&b, &rng);
        const placement place = sample_placement(&a, &b, &rng);
        const pose at = placement_pose(&place);
        const oracle_set moved = sample_at(&b, &at);
        proximity near;
        convex_proximity(&a.piece, &b.piece, &at, INFINITY, &(feature_cache){0}, &work, &near);
        expect_certified(&a.set, &moved, &near, accuracy, seed);
        const double best = oracle_best_gap(&a.set, &moved, 64, &rng);
        EXPECT(best <= near.distance + accuracy, "seed %u: %.9g, but sampling gives %.9g", seed,
               near.distance, best);

        const double reach = random_between(&rng, 0, 0.5);
        proximity bound;
        if (!convex_proximity(&a.piece, &b.piece, &at, reach, &(feature_cache){0}, &work, &bound)) {
            EXPECT(bound.distance > reach && bound.distance <= near.distance + TOLERANCE,
                   "seed %u: %g is no bound on %g", seed, bound.distance, near.distance);
        }
        sample_free(&a);
        sample_free(&b);
    }
    arena_free(&scratch);
}

static void test_cores_that_meet_have_a_point_in_common(void **state) {
    (void)state;
    unsigned met = 0;
    for (unsigned seed = 0; seed < 5000; seed++) {
        random_source rng = {seed};
        sample pieces[2];
        sample_polytope(&pieces[0], &rng);
        sample_polytope(&pieces[1], &rng);
        const placement place = sample_placement(&pieces[0], &pieces[1], &rng);
        const pose at = placement_pose(&place);
        core_pair pair = core_pair_of(&pieces[0].piece, &pieces[1].piece, &at);
        simplex last;
        proximity unused;
        if (gjk_closest(&pair, core_centre_line(&pair), INFINITY, &last, &(tally){0}, &unused) ==
            CORES_MEET) {
            const dvec3 point = gjk_common_point(&last);
            const oracle_set moved = sample_at(&pieces[1], &at);
            EXPECT(distance_to_set(&pieces[0].set, point) <= TOLERANCE &&
                       distance_to_set(&moved, point) <= TOLERANCE,
                   "seed %u: the point is not in both", seed);
            met++;
        }
        sample_free(&pieces[0]);
        sample_free(&pieces[1]);
    }
    assert_true(met > 500);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_cold_walk_settles_nearly_all_pairs_alone),
        cmocka_unit_test(test_a_warm_walk_settles_nearly_all_pairs_alone),
        cmocka_unit_test(test_a_walk_from_anywhere_never_settles_wrongly),
        cmocka_unit_test(test_depth_of_polytopes_is_that_of_the_best_axis),
        cmocka_unit_test(test_no_direction_parts_round_pieces_sooner),
        cmocka_unit_test(test_cores_that_meet_have_a_point_in_common),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
