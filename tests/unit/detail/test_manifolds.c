#include <stdio.h>

#include "studio.h"

#define MANIFOLDS ((contact_detail){.manifolds = true})
#define ONE ((dvec3){{1, 1, 1}})
#define UP ((dvec3){{0, 1, 0}})

enum { ROUNDS = 36 };

static void expect_sound(const char *name, const model *a, const model *b,
                         const contact_columns *row) {
    const manifold_columns *m = &row->manifolds;
    double deepest = INFINITY;
    for (size_t i = 0; i < m->count; i++) {
        const dvec3 normal = dvec3_from_floats(&m->normals[3 * i]);
        const dvec3 on_a = dvec3_from_doubles(&m->points[3 * i]);
        if (!(fabs(dvec3_norm(normal) - 1) < 1e-6) || !model_some_lump_is_near(a, on_a, ACCURACY) ||
            !model_some_lump_is_near(b, dvec3_step(on_a, normal, m->distances[i]), ACCURACY)) {
            fail_msg("%s: point %zu of %zu, at distance %g, is off a surface", name, i, m->count,
                     m->distances[i]);
        }
        deepest = real_min(deepest, m->distances[i]);
    }
    if (!(fabs(deepest - row->distances[row->count - 1]) <= ACCURACY)) {
        fail_msg("%s: the deepest is %g, not %g", name, deepest, row->distances[row->count - 1]);
    }
}

/* The points with one normal: how many, and the furthest apart that two are. */
static size_t count_along(const manifold_columns *m, dvec3 normal, double *span) {
    size_t count = 0;
    *span = 0;
    for (size_t i = 0; i < m->count * m->count; i++) {
        const size_t first = i / m->count;
        const size_t second = i % m->count;
        if (dvec3_distance(dvec3_from_floats(&m->normals[3 * first]), normal) < 1e-3 &&
            dvec3_distance(dvec3_from_floats(&m->normals[3 * second]), normal) < 1e-3) {
            count += first == second;
            *span = real_max(*span, dvec3_distance(dvec3_from_doubles(&m->points[3 * first]),
                                                   dvec3_from_doubles(&m->points[3 * second])));
        }
    }
    return count;
}

static void expect_region(const char *name, const contact_columns *row, dvec3 normal, size_t count,
                          double span) {
    double found_span = 0;
    const size_t found = count_along(&row->manifolds, normal, &found_span);
    if (found != count || !(fabs(found_span - span) < 1e-3)) {
        fail_msg("%s: %zu of %zu points span %g", name, found, row->manifolds.count, found_span);
    }
}

static void test_shapes_at_rest_on_each_kind_of_floor(void **state) {
    (void)state;
    const lump halves[] = {{LUMP_BOX, {{2, 1, 4}}, spot(-2, -1, 0)},
                           {LUMP_BOX, {{2, 1, 4}}, spot(2, -1, 0)}};
    const model floors[] = {model_of_one(LUMP_BOX, dvec3_of(4, 1, 4), spot(0, -1, 0)),
                            model_of_one(LUMP_BOX_MESH, dvec3_of(4, 1, 4), spot(0, -1, 0)),
                            model_of_one(LUMP_CYLINDER, dvec3_of(4, 1, 4), spot(0, -1, 0)),
                            model_of(halves, 2, spot(0, 0, 0)), model_of_field()};
    lump table[5] = {{LUMP_BOX_MESH, {{1, 0.1, 1}}, spot(0, 1, 0)}};
    lump feet[4];
    for (int i = 0; i < 4; i++) {
        const pose_spec corner = spot(i & 1 ? 0.9 : -0.9, 0, i & 2 ? 0.9 : -0.9);
        table[i + 1] = (lump){LUMP_BOX_MESH, {{0.1, 1, 0.1}}, corner};
        feet[i] = (lump){LUMP_SPHERE, dvec3_splat(0.25), corner};
    }
    const pose_spec upright = spot(0.003, 1, 0.2);
    const pose_spec lying = turned(upright, dvec3_of(PI / 2, 0, 0));
    const struct {
        const char *name;
        model resting;
        size_t count;
        double span;
    } cases[] = {
        {"ball", model_of_one(LUMP_SPHERE, ONE, upright), 1, 0},
        {"ellipsoid", model_of_one(LUMP_SPHERE, dvec3_of(2, 1, 1), upright), 1, 0},
        {"box", model_of_one(LUMP_BOX, ONE, upright), 4, sqrt(8)},
        {"box mesh", model_of_one(LUMP_BOX_MESH, ONE, upright), 4, sqrt(8)},
        {"box on an edge",
         model_of_one(LUMP_BOX, ONE, turned(spot(0, sqrt(2), 0.2), dvec3_of(PI / 4, 0, 0))), 2, 2},
        {"hull on a corner", model_of_one(LUMP_OCTAHEDRON, ONE, upright), 1, 0},
        {"standing cylinder", model_of_one(LUMP_CYLINDER, ONE, upright), 4, 2},
        {"standing cone", model_of_one(LUMP_CONE, ONE, upright), 4, 2},
        {"lying cylinder", model_of_one(LUMP_CYLINDER, ONE, lying), 2, 2},
        {"lying capsule", model_of_one(LUMP_CAPSULE, ONE, lying), 2, 2},
        {"stretched capsule", model_of_one(LUMP_CAPSULE, dvec3_of(2, 0.5, 1), lying), 2, 1},
        {"mesh table", model_of_boxes(table, 5, upright), 4, sqrt(8)},
        {"four round feet", model_of(feet, 4, spot(0, 0.25, 0.2)), 4, 0.9 * sqrt(8)},
    };
    static const double gaps[] = {0.002, 0, -0.002, -0.01};
    for (size_t i = 0; i < ARRAY_COUNT(cases) * ARRAY_COUNT(floors) * ARRAY_COUNT(gaps); i++) {
        const size_t row = i % ARRAY_COUNT(cases);
        const size_t floor = i / ARRAY_COUNT(cases) % ARRAY_COUNT(floors);
        const double gap = gaps[i / ARRAY_COUNT(cases) / ARRAY_COUNT(floors)];
        model resting = cases[row].resting;
        resting.at.position[1] += gap;
        char name[64];
        snprintf(name, sizeof name, "%s, %g above floor %zu", cases[row].name, gap, floor);
        const contact_columns found = studio_pair(&floors[floor], &resting, MANIFOLDS);
        expect_sound(name, &floors[floor], &resting, &found);
        expect_region(name, &found, UP, cases[row].count, cases[row].span);
        if (found.manifolds.count != cases[row].count) {
            fail_msg("%s: some points have another normal", name);
        }
    }
}

static void test_supports_that_overlap_in_part(void **state) {
    (void)state;
    const dvec3 lie = dvec3_of(PI / 2, 0, 0);
    const struct {
        const char *name;
        model a, b;
        size_t count;
        double span;
    } cases[] = {
        {"box over a corner", model_of_one(LUMP_BOX, ONE, spot(0, 0, 0)),
         model_of_one(LUMP_BOX, ONE, spot(1, 1.99, 1)), 4, sqrt(2)},
        {"stacked logs", model_of_one(LUMP_CYLINDER, ONE, turned(spot(0, 0, 0), lie)),
         model_of_one(LUMP_CAPSULE, ONE, turned(spot(0, 1.99, 0.5), lie)), 2, 1.5},
        {"small box near the rim of a wide disc",
         model_of_one(LUMP_CYLINDER, dvec3_of(20, 1, 20), spot(0, -1, 0)),
         model_of_one(LUMP_BOX, dvec3_splat(0.1), spot(19.42, 0.099, 3.86)), 4, sqrt(0.08)},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const contact_columns found = studio_pair(&cases[i].a, &cases[i].b, MANIFOLDS);
        expect_sound(cases[i].name, &cases[i].a, &cases[i].b, &found);
        expect_region(cases[i].name, &found, UP, cases[i].count, cases[i].span);
    }
}

static void test_a_box_in_a_corner_has_a_set_for_each_wall(void **state) {
    (void)state;
    const lump walls[] = {{LUMP_BOX_MESH, {{1, 4, 4}}, spot(-1, 0, 0)},
                          {LUMP_BOX_MESH, {{4, 1, 4}}, spot(0, -1, 0)},
                          {LUMP_BOX_MESH, {{4, 4, 1}}, spot(0, 0, -1)}};
    const model rooms[] = {model_of(walls, 3, spot(0, 0, 0)),
                           model_of_boxes(walls, 3, spot(0, 0, 0))};
    const model box = model_of_one(LUMP_BOX, ONE, spot(0.998, 0.999, 1.001));
    for (uint64_t i = 0; i < 2; i++) {
        const body_spec bodies[] = {{.id = 1, .shape = box.shape, .pose = box.at},
                                    {.id = 2, .shape = rooms[i].shape, .pose = rooms[i].at}};
        const tick_input input = {i + 1, .put = bodies, .put_count = 2,
                                  .detail = {.stay = true, .manifolds = true}};
        const contact_columns rows = studio_tick(&input).contacts;
        expect_sound("corner", &box, &rooms[i], &rows);
        for (int k = 0; k < 3; k++) {
            expect_region("corner", &rows, dvec3_of(-(k == 0), -(k == 1), -(k == 2)), 4, sqrt(8));
        }
        assert_int_equal(rows.manifolds.count, 12);
    }
}

static void test_every_pair_brought_into_contact(void **state) {
    (void)state;
    enum { KINDS = LUMP_KINDS + 1 };
    for (int seed = 0; seed < ROUNDS * KINDS * KINDS; seed++) {
        random_source random = {(uint64_t)seed};
        const bool on_grid = seed / (KINDS * KINDS) % 2 == 1;
        const model a = model_at_random(seed % KINDS, 1, on_grid, &random);
        model b = model_at_random(seed / KINDS % KINDS, 1, on_grid, &random);
        b.at.position[1] += 8;
        const contact_columns apart = studio_pair(&a, &b, (contact_detail){0});
        const double travel =
            apart.distances[0] + random_between(&random, -0.004, seed % 4 ? 0.02 : 0.4);
        for (int k = 0; k < 3; k++) {
            b.at.position[k] -= travel * apart.normals[k];
        }
        char name[32];
        snprintf(name, sizeof name, "seed %d", seed);
        const contact_columns found = studio_pair(&a, &b, MANIFOLDS);
        expect_sound(name, &a, &b, &found);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_shapes_at_rest_on_each_kind_of_floor),
        cmocka_unit_test(test_supports_that_overlap_in_part),
        cmocka_unit_test(test_a_box_in_a_corner_has_a_set_for_each_wall),
        cmocka_unit_test(test_every_pair_brought_into_contact),
    };
    return cmocka_run_group_tests(tests, studio_open, studio_close);
}
