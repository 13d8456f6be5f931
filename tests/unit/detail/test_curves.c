#include <stdio.h>

#include "geometry/nearest.h"
#include "studio.h"

#define STRAY 5e-3
#define CURVES ((contact_detail){.curves = true})
#define ONE ((dvec3){{1, 1, 1}})

enum { ROUNDS = 3 };

static dvec3 point_of(const contact_curve *line, size_t index) {
    return dvec3_from_doubles(&line->points[3 * (index % line->point_count)]);
}

static size_t chords_of(const contact_curve *line) {
    return line->point_count - !line->closed;
}

static double total_length(const contact_columns *row) {
    double length = 0;
    for (const contact_curve *c = row->curves; c != NULL && c < row->curves + row->curve_count;
         c++) {
        for (size_t i = 0; i < chords_of(c); i++) {
            length += dvec3_distance(point_of(c, i), point_of(c, i + 1));
        }
    }
    return length;
}

static double distance_to_curves(const contact_columns *row, dvec3 point) {
    double least = INFINITY;
    for (size_t k = 0; k < row->curve_count; k++) {
        for (size_t i = 0; i < chords_of(&row->curves[k]); i++) {
            const dvec3 from = point_of(&row->curves[k], i);
            const dvec3 to = point_of(&row->curves[k], i + 1);
            const dvec3 nearest = dvec3_lerp(from, to, nearest_on_segment(point, from, to));
            least = real_min(least, dvec3_distance(point, nearest));
        }
    }
    return least;
}

static void expect_loops_on_both(const char *name, const model *a, const model *b,
                                 const contact_columns *row) {
    for (size_t k = 0; k < row->curve_count; k++) {
        const contact_curve *line = &row->curves[k];
        if (!line->closed) {
            fail_msg("%s: curve %zu of %zu is open", name, k, row->curve_count);
        }
        for (size_t i = 0; i < line->point_count; i++) {
            const dvec3 point = point_of(line, i);
            const dvec3 middle = dvec3_lerp(point, point_of(line, i + 1), 0.5);
            if (!model_surface_is_near(a, point, ACCURACY) ||
                !model_surface_is_near(b, point, ACCURACY)) {
                fail_msg("%s: %g, %g, %g is off a surface", name, point.x, point.y, point.z);
            }
            if (!model_surface_is_near(a, middle, STRAY) ||
                !model_surface_is_near(b, middle, STRAY)) {
                fail_msg("%s: chord %zu strays", name, i);
            }
        }
    }
}

/* Walks over a's surface from outside b to inside it, which must lead across a curve. Returns how
 * many such places it found. */
static int expect_no_crossing_missed(const char *name, const model *a, const model *b,
                                     const contact_columns *row, random_source *random) {
    int found = 0;
    for (int i = 0; i < 40; i++) {
        const int index = i % a->count;
        dvec3 ways[2];
        bool inside[2];
        for (int k = 0; k < 2; k++) {
            ways[k] = random_direction(random);
            inside[k] = model_gauge(b, model_lump_point(a, index, ways[k])) < 1;
        }
        if (inside[0] == inside[1]) {
            continue;
        }
        for (int k = 0; k < 36; k++) {
            const dvec3 middle = dvec3_unit(dvec3_add(ways[0], ways[1]));
            ways[(model_gauge(b, model_lump_point(a, index, middle)) < 1) == inside[1]] = middle;
        }
        const dvec3 point = model_lump_point(a, index, ways[0]);
        if (model_gauge(a, point) > 1 - 1e-9) {
            found++;
            if (!(distance_to_curves(row, point) <= STRAY)) {
                fail_msg("%s: a crossing is %g from any curve", name,
                         distance_to_curves(row, point));
            }
        }
    }
    return found;
}

static void check_every_pair(bool on_grid) {
    static const double sizes[] = {1, 1.0 / 512, 16};
    enum { KINDS = LUMP_KINDS + 1 };
    int evidence = 0;
    for (int seed = 0; seed < ROUNDS * KINDS * KINDS; seed++) {
        random_source random = {(uint64_t)seed};
        const double size = sizes[seed / (KINDS * KINDS) % 3];
        const model a = model_at_random(seed % KINDS, size, on_grid, &random);
        const model b = model_at_random(seed / KINDS % KINDS, size, on_grid, &random);
        const contact_columns row = studio_pair(&a, &b, CURVES);
        char name[32];
        snprintf(name, sizeof name, "seed %d", seed);
        expect_loops_on_both(name, &a, &b, &row);
        /* Where surfaces coincide, it is anyone's choice where they cross. */
        evidence +=
            on_grid ? (int)row.curve_count : expect_no_crossing_missed(name, &a, &b, &row, &random);
    }
    assert_true(evidence > ROUNDS * KINDS * KINDS / 2);
}

static void test_every_pair_in_general_poses(void **state) {
    (void)state;
    check_every_pair(false);
}

static void test_every_pair_where_features_coincide(void **state) {
    (void)state;
    check_every_pair(true);
}

static void test_loops_worked_out_by_hand(void **state) {
    (void)state;
    const lump halves[] = {{LUMP_BOX, {{1, 1, 2}}, spot(-1, -1, 0)},
                           {LUMP_BOX, {{1, 1, 2}}, spot(1, -1, 0)}};
    const model paving = model_of(halves, 2, spot(0, 0, 0));
    const model field = model_of_field();
    const model ball = model_of_one(LUMP_SPHERE, ONE, spot(0, 0, 0));
    const model planet = model_of_one(LUMP_SPHERE, dvec3_splat(1000), spot(0, -1000, 0));
    const model plain = model_of_one(LUMP_BOX, dvec3_splat(1000), spot(0, -1000, 0));
    const model grain = model_of_one(LUMP_SPHERE, dvec3_splat(1e-3), spot(0, 0, 0));
    const struct {
        const char *name;
        model a, b;
        size_t loops;
        double length;
    } cases[] = {
        {"equator through samples", field, ball, 1, 2 * PI},
        {"box on the grid lines", field, model_of_one(LUMP_BOX, ONE, spot(0, 0, 0)), 1, 8},
        {"edges in the surface", field, model_of_one(LUMP_OCTAHEDRON_MESH, ONE, spot(0, 0, 0)), 1,
         4 * sqrt(2)},
        {"cone", field, model_of_one(LUMP_CONE, ONE, spot(0, 0, 0)), 1, PI},
        {"barely dipping", field, model_of_one(LUMP_SPHERE, ONE, spot(0.2, 0.9998, 0.1)), 1,
         2 * PI * 0.02},
        {"across abutting parts", paving,
         model_of_one(LUMP_SPHERE, dvec3_splat(0.5), spot(0, 0, 0)), 1, PI},
        {"rod through a ball", ball,
         model_of_one(LUMP_CYLINDER, dvec3_of(0.6, 2, 0.6), spot(0, 0, 0)), 2, 2.4 * PI},
        {"almost the same ball", ball, model_of_one(LUMP_SPHERE, ONE, spot(1e-3, 0, 0)), 1, 2 * PI},
        {"ball within a ball", ball, grain, 0, 0},
        {"grain in a planet", planet, grain, 1, 2e-3 * PI},
        {"grain in a plain", plain, grain, 1, 2e-3 * PI},
        {"two planets", planet, model_of_one(LUMP_SPHERE, dvec3_splat(1000), spot(0, 200, 0)), 1,
         1600 * PI},
        {"long wire, half sunk", plain,
         model_of_one(LUMP_CYLINDER, dvec3_of(1e-3, 500, 1e-3),
                      turned(spot(0, 0, 0), dvec3_of(PI / 2, 0, 0))),
         1, 2000},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const contact_columns row = studio_pair(&cases[i].a, &cases[i].b, CURVES);
        expect_loops_on_both(cases[i].name, &cases[i].a, &cases[i].b, &row);
        const double length = total_length(&row);
        if (row.curve_count != cases[i].loops ||
            !(fabs(length - cases[i].length) <= 0.02 * cases[i].length)) {
            fail_msg("%s: %zu loops, %g long", cases[i].name, row.curve_count, length);
        }
    }
}

static void test_a_curve_ends_at_an_open_border(void **state) {
    (void)state;
    const model field = model_of_field();
    const model box = model_of_one(LUMP_BOX, ONE, spot(4, 0.25, 0.1));
    const contact_columns row = studio_pair(&field, &box, CURVES);
    assert_int_equal(row.curve_count, 1);
    assert_false(row.curves[0].closed);
    assert_int_equal(row.curves[0].point_count, 4);
    assert_true(fabs(point_of(row.curves, 0).x - 4) < ACCURACY);
    assert_true(fabs(point_of(row.curves, 3).x - 4) < ACCURACY);
    assert_true(fabs(total_length(&row) - 4) < ACCURACY);
}

static void test_a_loop_crosses_a_cracked_seam(void **state) {
    (void)state;
    static const float vertices[] = {0,     0,     -4, 0,     0, 4, -4, 0, 0,
                                     2e-5f, 1e-5f, -3, 2e-5f, 0, 3, 4,  0, 0};
    static const uint32_t indices[] = {0, 1, 2, 3, 4, 5};
    const shape_spec spec = {SHAPE_MESH, .mesh = {vertices, 6, indices, 2, NULL, false}};
    const model ground = {studio_shape(&spec), .at = spot(0, 0, 0)};
    const model ball = model_of_one(LUMP_SPHERE, ONE, spot(0.1, 0.5, 0));
    const contact_columns row = studio_pair(&ground, &ball, CURVES);
    assert_int_equal(row.curve_count, 1);
    assert_true(row.curves[0].closed);
}

static void test_a_tick_reports_curves_far_from_the_origin(void **state) {
    (void)state;
    const model ball = model_of_one(LUMP_SPHERE, ONE, spot(1e6, 0.5, 0));
    const model slab =
        model_of_one(LUMP_BOX_MESH, dvec3_of(3, 1, 3), turned(spot(1e6, -1, 0), dvec3_of(0, 1, 0)));
    const body_spec bodies[] = {{.id = 1, .shape = ball.shape, .pose = ball.at},
                                {.id = 2, .shape = slab.shape, .pose = slab.at}};
    const contact_columns rows =
        studio_tick(&(tick_input){1, .put = bodies, .put_count = 2, .detail = CURVES}).contacts;
    assert_int_equal(rows.curve_count, 1);
    assert_int_equal(rows.curves[0].row, rows.count - 1);
    expect_loops_on_both("tick", &ball, &slab, &rows);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_loops_worked_out_by_hand),
        cmocka_unit_test(test_a_curve_ends_at_an_open_border),
        cmocka_unit_test(test_a_loop_crosses_a_cracked_seam),
        cmocka_unit_test(test_a_tick_reports_curves_far_from_the_origin),
        cmocka_unit_test(test_every_pair_in_general_poses),
        cmocka_unit_test(test_every_pair_where_features_coincide),
    };
    return cmocka_run_group_tests(tests, studio_open, studio_close);
}
