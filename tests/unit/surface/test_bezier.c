/* The kernels on patches, against the textbook formula for a point of one. */
#include "support/random.h"
#include "surface/encounter.h"
#include "unit/geometry/expect.h"
#include "unit/surface/held.h"

enum { CASES = 400, SAMPLES = 12 };

typedef struct {
    homogeneous net[BEZIER_MAX_POINTS];
    bezier patch;
    surface_cell cell;
} specimen;

/* A wavy sheet, sometimes with one edge drawn into a point. */
static void make_specimen(specimen *made, random_source *rng) {
    const int rows = 2 + (int)random_below(rng, BEZIER_MAX_ORDER - 1);
    const int columns = random_below(rng, 2) ? rows : 2 + (int)random_below(rng, 3);
    const bool collapsed = random_below(rng, 4) == 0;
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < columns; j++) {
            const dvec3 point =
                dvec3_of((double)i / rows, random_between(rng, -0.2, 0.2), (double)j / columns);
            made->net[i * columns + j] = homogeneous_of(
                collapsed && i == 0 ? dvec3_of(0, 0, 0.4) : point, random_between(rng, 0.5, 2));
        }
    }
    made->patch = (bezier){made->net, {rows, columns}};
    made->cell = (surface_cell){.high = dvec3_of(1, 1, 0)};
    for (uint32_t halvings = random_below(rng, 10); halvings > 0; halvings--) {
        made->cell.split = random_below(rng, 2);
        made->cell = cell_half(&made->cell, (int)random_below(rng, 2));
    }
}

static double bernstein(int order, int index, double t) {
    double value = pow(t, index) * pow(1 - t, order - 1 - index);
    for (int k = 1; k <= index; k++) {
        value *= (double)(order - k) / k;
    }
    return value;
}

static dvec3 point_at(const bezier *patch, double u, double v) {
    dvec3 sum = dvec3_splat(0);
    double weight = 0;
    for (int i = 0; i < patch->order[0] * patch->order[1]; i++) {
        const double share = bernstein(patch->order[0], i / patch->order[1], u) *
                             bernstein(patch->order[1], i % patch->order[1], v);
        sum = dvec3_step(sum, homogeneous_scaled(patch->net[i]), share);
        weight += homogeneous_weight(patch->net[i]) * share;
    }
    return dvec3_scale(sum, 1 / weight);
}

/* Often on the cell's border. */
static dvec3 some_place(const surface_cell *cell, random_source *rng) {
    dvec3 at = dvec3_splat(0);
    for (int k = 0; k < 2; k++) {
        const double fraction = real_clamp(random_between(rng, -0.2, 1.2), 0, 1);
        at.raw[k] = cell->low.raw[k] + (cell->high.raw[k] - cell->low.raw[k]) * fraction;
    }
    return at;
}

static void test_a_jet_foretells_the_points_around_it(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < CASES; seed++) {
        random_source rng = {seed};
        specimen s;
        make_specimen(&s, &rng);
        const dvec3 at = some_place(&s.cell, &rng);
        const dvec3 d = random_in_cube(&rng, 1e-4);
        surface_jet jet;
        bezier_jet(&s.patch, at, &jet);
        const double factors[5] = {d.x, d.y, d.x * d.x / 2, d.x * d.y, d.y * d.y / 2};
        dvec3 foretold = jet.point;
        for (int k = 0; k < 5; k++) {
            foretold = dvec3_step(foretold, k < 2 ? jet.first[k] : jet.second[k - 2], factors[k]);
        }
        const double off = dvec3_distance(foretold, point_at(&s.patch, at.x + d.x, at.y + d.y));
        EXPECT(off < 2e-9, "seed %d: off by %g", (int)seed, off);
    }
}

static void test_a_cell_is_within_its_bounds(void **state) {
    (void)state;
    int proofs = 0;
    for (uint64_t seed = 0; seed < CASES; seed++) {
        random_source rng = {seed};
        specimen s;
        make_specimen(&s, &rng);
        cell_hull hull;
        bezier_hull(&s.patch, NULL, dvec3_splat(0), &s.cell, &hull);
        const dvec3 up = dvec3_unit(dvec3_add(dvec3_of(0, 2, 0), random_direction(&rng)));
        double top = -INFINITY;
        for (int i = 0; i < SAMPLES; i++) {
            const dvec3 at = some_place(&s.cell, &rng);
            const dvec3 point = point_at(&s.patch, at.x, at.y);
            EXPECT(distance_from_hull(&hull, point) < 1e-8, "seed %d: outside", (int)seed);
            top = real_max(top, dvec3_dot(up, point));
        }
        const surface_spot *summit = &(surface_spot){0, some_place(&s.cell, &rng)};
        EXPECT(!bezier_stays_below(&s.patch, &s.cell, up, top - 1e-9, summit), "seed %d",
               (int)seed);
        proofs += bezier_stays_below(&s.patch, &s.cell, up, top + 0.01, summit);
    }
    assert_true(proofs > CASES / 2);
}

static void test_a_ray_at_a_point_of_a_cell_gets_no_further(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 4 * CASES; seed++) {
        random_source rng = {seed};
        specimen s;
        make_specimen(&s, &rng);
        const dvec3 aim = some_place(&s.cell, &rng);
        const dvec3 way = random_direction(&rng);
        const ray line = {dvec3_step(point_at(&s.patch, aim.x, aim.y), way, -3), way};
        double distance = INFINITY;
        dvec3 at;
        EXPECT(bezier_raycast(&s.patch, &s.cell, &line, &distance, &at) && distance < 3 + 1e-6 &&
                   dvec3_distance(point_at(&s.patch, at.x, at.y),
                                  dvec3_step(line.origin, way, distance)) < 1e-9,
               "seed %d: %g", (int)seed, distance);
    }
}

static void test_newton_ends_where_no_small_move_is_nearer(void **state) {
    (void)state;
    dvec3 corners[8];
    const convex box = convex_box(dvec3_of(0.3, 0.1, 0.2), corners);
    for (uint64_t seed = 0; seed < CASES; seed++) {
        random_source rng = {seed};
        specimen s;
        make_specimen(&s, &rng);
        const surface_form form = {&s.patch, NULL, 1};
        const pose at = {dquat_to_matrix(random_rotation(&rng)),
                         dvec3_add(dvec3_of(0.4, 0.9, 0.4), random_in_cube(&rng, 0.3))};
        encounter found = {.a.spot.at = some_place(&s.cell, &rng)};
        encounter_solve(&(placed_surface){&form, NULL}, &(counterpart){.piece = &box, .at = &at},
                        &found);
        for (int i = 0; i < SAMPLES; i++) {
            const dvec3 near =
                dvec3_step(found.a.spot.at, random_direction(&rng), i == 0 ? 0 : 1e-4);
            const dvec3 point = pose_unapply(
                &at, point_at(&s.patch, real_clamp(near.x, 0, 1), real_clamp(near.y, 0, 1)));
            const double distance =
                dvec3_norm(dvec3_max(dvec3_sub(dvec3_abs(point), corners[7]), dvec3_splat(0)));
            EXPECT(distance > found.distance - 1e-8 && (i > 0 || distance < found.distance + 1e-8),
                   "seed %d: %.10g, but %.10g nearby", (int)seed, found.distance, distance);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_jet_foretells_the_points_around_it),
        cmocka_unit_test(test_a_cell_is_within_its_bounds),
        cmocka_unit_test(test_a_ray_at_a_point_of_a_cell_gets_no_further),
        cmocka_unit_test(test_newton_ends_where_no_small_move_is_nearer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
