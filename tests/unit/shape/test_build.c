/* Building shapes: odd but valid input, errors, and what the store shares. */
#include <pthread.h>
#include <string.h>

#include "unit/geometry/awkward.h"
#include "unit/geometry/expect.h"
#include "unit/geometry/oracle.h"
#include "unit/shape/shop.h"

static const float corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1};
static const uint32_t tetrahedron[] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
static const float level[6] = {0};

#define MESH(triangles, is_solid)                                                                  \
    ((shape_spec){SHAPE_MESH, .mesh = {corners, 4, tetrahedron, (triangles), NULL, (is_solid)}})
#define FIELD(...) ((shape_spec){SHAPE_HEIGHTFIELD, .heightfield = {__VA_ARGS__}})
#define PARTS(count, ...)                                                                          \
    ((shape_spec){SHAPE_COMPOUND, .compound = {(const part_spec[]){__VA_ARGS__}, (count)}})
#define UNMOVED                                                                                    \
    {                                                                                              \
        .rotation = { 0, 0, 0, 1 }                                                                 \
    }

static void test_hulls_of_degenerate_points_have_the_right_dimension(void **state) {
    static const struct {
        const char *name;
        float points[27];
        size_t count;
        uint32_t vertices, faces;
    } cases[] = {
        {"one point", {1, 2, 3}, 1, 1, 0},
        {"one point repeated", {1, 2, 3, 1, 2, 3, 1, 2, 3}, 3, 1, 0},
        {"a line out of order", {1, 1, 1, 3, 3, 3, -2, -2, -2, 0, 0, 0}, 4, 2, 0},
        {"a line bent by rounding", {0, 0, 0, 0.1f, 0.3f, 0.7f, 0.3f, 0.9f, 2.1f}, 3, 2, 0},
        {"a square and its centre", {1, 5, 1, -1, 5, 1, 0, 5, 0, 1, 5, -1, -1, 5, -1}, 5, 4, 2},
        {"a triangle and a midpoint", {0, 0, 0, 2, 0, 2, 1, 0, 1, 0, 3, 0}, 4, 3, 1},
        {"points on an edge, on a face and inside",
         {0, 0, 0, 4, 0, 0, 0, 4, 0, 0, 0, 4, 2, 0, 0, 1, 1, 0, 1, 1, 1, 4, 0, 0},
         8,
         4,
         4},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const shape *built =
            shop_build(*state, (shape_spec){SHAPE_HULL, .hull = {cases[i].points, cases[i].count}});
        const polytope *found = built->parts->piece.topology;
        EXPECT(found->vertex_count == cases[i].vertices && found->face_count == cases[i].faces,
               "%s: %u vertices and %u faces", cases[i].name, found->vertex_count,
               found->face_count);
    }
}

/* Lattices, rings and clusters, turned and squashed so that rounding makes slivers of them. */
static dvec3 troublesome_point(random_source *rng, unsigned layout) {
    const dvec3 any = random_in_cube(rng, 1);
    const dvec3 lattice = dvec3_of(round(3 * any.x), round(3 * any.y), round(3 * any.z));
    const double angle = PI / 20 * random_below(rng, 40);
    return layout == 0   ? dvec3_scale(lattice, 1.0 / 3)
           : layout == 1 ? dvec3_of(cos(angle), round(any.y), sin(angle))
                         : dvec3_step(awkward_direction(rng), any, 2e-7);
}

static void test_hulls_of_troublesome_points_keep_their_distance(void **state) {
    enum { MAX_POINTS = 200 };
    for (unsigned seed = 0; seed < 600; seed++) {
        random_source rng = {seed};
        vec3s sent[MAX_POINTS];
        dvec3 points[MAX_POINTS];
        const uint32_t count = (uint32_t)awkward_magnitude(&rng, 4, MAX_POINTS);
        const dquat turn = awkward_rotation(&rng);
        const dvec3 squash = dvec3_of(1, seed % 2 ? 1 : fabs(awkward_gap(&rng, 1)), 1);
        for (uint32_t i = 0; i < count; i++) {
            const dvec3 point = dvec3_mul(troublesome_point(&rng, seed % 3), squash);
            sent[i] = dvec3_narrow(dquat_rotate(turn, point));
            points[i] = dvec3_from_floats(sent[i].raw);
        }
        const shape *shapes[2] = {
            shop_build(*state, (shape_spec){SHAPE_HULL, .hull = {(const float *)sent, count}}),
            shop_build(*state, spec_round(SHAPE_SPHERE, 0, 0))};
        const oracle_set all = oracle_hull(points, count);
        for (int round = 0; round < 50; round++) {
            const dvec3 way = dquat_rotate(turn, awkward_direction(&rng));
            const dvec3 spot = dvec3_scale(way, random_between(&rng, 0, 3));
            const oracle_set probe = oracle_hull(&spot, 1);
            const oracle_range truth = oracle_distance(&all, &probe);
            const placement at[2] = {{.rotation = DQUAT_IDENTITY}, {spot, DQUAT_IDENTITY}};
            const double distance = shop_contact(*state, shapes, at).distance;
            EXPECT(distance >= truth.lower - 1e-5 && distance <= truth.upper + 1e-5,
                   "seed %u, probe %d: %g, not %g", seed, round, distance, truth.upper);
        }
        shop_clear(*state);
    }
}

static status try_build(shop *place, const shape_spec *spec, const shape_limits *limits,
                        error *err) {
    shape *built = NULL;
    const status result =
        shape_store_build(place->store, spec, limits, &place->scratch, &built, err);
    shape_release(built);
    return result;
}

static void test_errors_name_their_fault(void **state) {
    shape *ball = shop_build(*state, spec_round(SHAPE_SPHERE, 100, 0));
    shape *twins = shop_build(*state, PARTS(2, {ball, UNMOVED, 0}, {ball, UNMOVED, 1}));
    const struct {
        shape_spec spec;
        const char *message;
        bool over_limit;
    } cases[] = {
        {spec_round(SHAPE_SPHERE, -2, 0), "sphere.radius is -2", false},
        {spec_round(SHAPE_CAPSULE, 1, NAN), "capsule.half_height is nan", false},
        {spec_round(SHAPE_CYLINDER, INFINITY, 1), "cylinder.radius is inf", false},
        {spec_round(SHAPE_CONE, 1, 1e9f), "cone.half_height is 1e+09", false},
        {spec_sized(SHAPE_BOX, dvec3_of(1, -3, 1)), "box.half_extents[1] is -3", false},
        {spec_sized(SHAPE_ELLIPSOID, dvec3_of(1, 1, NAN)), "ellipsoid.radii[2] is nan", false},
        {{SHAPE_HULL, .hull = {corners, 0}}, "hull.points is empty", false},
        {{SHAPE_HULL, .hull = {(const float[]){0, NAN, 0}, 1}}, "hull.points[1] is nan", false},
        {{SHAPE_HULL, .hull = {(const float[15]){0}, 5}}, "5 points, but the limit is 4", true},
        {MESH(0, false), "mesh.indices is empty", false},
        {MESH(3, true), "to vertex 1 is open", false},
        {{SHAPE_MESH, .mesh = {corners, 3, tetrahedron, 2}}, "triangle 1 uses vertex 3", false},
        {{SHAPE_MESH, .mesh = {(const float[9]){0}, 3, tetrahedron, 1}}, "has an area", false},
        {{SHAPE_MESH, .mesh = {(const float[9]){[7] = INFINITY}, 3, tetrahedron, 1}},
         "mesh.vertices[7] is inf",
         false},
        {{SHAPE_MESH, .mesh = {corners, 4, (const uint32_t[15]){0}, 5}}, "5 triangles", true},
        {FIELD(1, 6, 1, 1, level, 6), "columns and rows are 1 and 6", false},
        {FIELD(2, 3, 1, 1, level, 5), "heightfield.heights has 5 values", false},
        {FIELD(2, 3, 1, 0, level, 6), "heightfield.spacing_z is 0", false},
        {FIELD(2, 3, 1, 1, level, 6, &tetrahedron[1], 1), "heightfield.holes[0] is 2", false},
        {FIELD(2, 2, 1, 1, level, 4, tetrahedron, 1), "leaves out all 1 cells", false},
        {FIELD(2, 3, 1, 1, level, 6, NULL, 0, tetrahedron, 3), "materials has 3 values", false},
        {FIELD(2, 4, 1, 1, corners, 8), "3 cells, but the limit is 2", true},
        {PARTS(0, {ball, UNMOVED, 0}), "compound.parts is empty", false},
        {PARTS(2, {ball, UNMOVED, 0}, {.shape = ball}), "compound.parts[1].pose.rotation", false},
        {PARTS(2, {twins, UNMOVED, 0}, {twins, UNMOVED, 0}), "comes to 4", true},
        {{SHAPE_SCALED, .scaled = {ball, {1, 0, 1}}}, "scaled.scale[1] is 0", false},
        {{SHAPE_SCALED, .scaled = {ball, {1e6f, 1, 1}}}, "reaches 1e+08", false},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        error err = {0};
        const status result =
            try_build(*state, &cases[i].spec, &(shape_limits){.parts = 3, .triangles = 4}, &err);
        EXPECT(result == (cases[i].over_limit ? STATUS_LIMIT_EXCEEDED : STATUS_INVALID_ARGUMENT) &&
                   strstr(err.message, cases[i].message) != NULL,
               "expected \"%s\", but got %d, \"%s\"", cases[i].message, result, err.message);
    }
}

enum { VARIETY = 12 };

/* Some differ from the one before in only one field. */
static shape_spec varied_spec(shape *inner, part_spec parts[2], size_t number) {
    parts[0] = parts[1] = (part_spec){inner, UNMOVED, (uint32_t)number};
    const shape_spec specs[VARIETY] = {
        spec_round(SHAPE_CYLINDER, 1, 2),
        spec_round(SHAPE_CONE, 1, 2),
        spec_sized(SHAPE_BOX, dvec3_of(1, 0, 3)),
        {SHAPE_HULL, .hull = {corners, 4}},
        MESH(4, false),
        MESH(4, true),
        FIELD(2, 3, 1, 1, level, 6),
        FIELD(2, 3, 1, 1, level, 6, .flip_diagonals = true),
        {SHAPE_COMPOUND, .compound = {parts, 2}},
        {SHAPE_COMPOUND, .compound = {parts, 2}},
        {SHAPE_SCALED, .scaled = {inner, {1, 2, 3}}},
        {SHAPE_SCALED, .scaled = {inner, {1, 2, -3}}},
    };
    return specs[number];
}

static void test_the_store_shares_equal_content_and_nothing_else(void **state) {
    shop *place = *state;
    shape *inner = shop_build(place, MESH(3, false));
    const shape *built[VARIETY];
    part_spec parts[2];
    for (size_t i = 0; i < VARIETY; i++) {
        built[i] = shop_build(place, varied_spec(inner, parts, i));
        for (size_t k = 0; k < i; k++) {
            EXPECT(built[k] != built[i], "shapes %zu and %zu are taken for one", k, i);
        }
    }
    const size_t used_bytes = place->account.used_bytes;
    for (size_t i = 0; i < VARIETY; i++) {
        assert_ptr_equal(shop_build(place, varied_spec(inner, parts, i)), built[i]);
    }
    float copy[ARRAY_COUNT(corners)];
    memcpy(copy, corners, sizeof copy);
    assert_ptr_equal(shop_build(place, (shape_spec){SHAPE_HULL, .hull = {copy, 4}}), built[3]);
    assert_int_equal(place->account.used_bytes, used_bytes);
}

static void test_a_build_that_runs_out_of_memory_says_so(void **state) {
    shop *place = *state;
    shape *inner = shop_build(place, spec_round(SHAPE_CAPSULE, 1, 1));
    for (size_t i = 0; i < VARIETY; i++) {
        part_spec parts[2];
        const shape_spec spec = varied_spec(inner, parts, i);
        error err;
        assert_int_equal(try_build(place, &spec, &SHAPE_DEFAULT_LIMITS, &err), STATUS_OK);
        const size_t used_bytes = place->account.used_bytes;
        place->account.limit_bytes = used_bytes + 1;
        while (try_build(place, &spec, &SHAPE_DEFAULT_LIMITS, &err) != STATUS_OK) {
            assert_non_null(strstr(err.message, "not enough memory"));
            assert_int_equal(place->account.used_bytes, used_bytes);
            place->account.limit_bytes += 64;
        }
        place->account.limit_bytes = 0;
    }
}

/* Returns NULL unless a shape that it holds was not the one handed out again. */
static void *build_and_release(void *store) {
    arena scratch = {0};
    bool shared = true;
    for (int round = 0; round < 2000; round++) {
        const shape_spec spec = MESH(1 + (size_t)round % 3, false);
        shape *built[2] = {NULL, NULL};
        error err;
        for (int k = 0; k < 2; k++) {
            shape_store_build(store, &spec, &SHAPE_DEFAULT_LIMITS, &scratch, &built[k], &err);
        }
        shared &= built[0] != NULL && built[0] == built[1];
        shape_release(built[0]);
        shape_release(built[1]);
    }
    arena_free(&scratch);
    return shared ? NULL : store;
}

static void test_threads_share_the_store(void **state) {
    const shop *place = *state;
    pthread_t threads[3];
    for (size_t i = 0; i < ARRAY_COUNT(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, build_and_release, place->store), 0);
    }
    for (size_t i = 0; i < ARRAY_COUNT(threads); i++) {
        void *fault = NULL;
        pthread_join(threads[i], &fault);
        assert_null(fault);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SHOP_TEST(test_hulls_of_degenerate_points_have_the_right_dimension),
        SHOP_TEST(test_hulls_of_troublesome_points_keep_their_distance),
        SHOP_TEST(test_errors_name_their_fault),
        SHOP_TEST(test_the_store_shares_equal_content_and_nothing_else),
        SHOP_TEST(test_a_build_that_runs_out_of_memory_says_so),
        SHOP_TEST(test_threads_share_the_store),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
