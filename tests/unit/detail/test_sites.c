#include "studio.h"

#define SITES ((contact_detail){.sites = true})
#define ONE ((dvec3){{1, 1, 1}})

enum { VERTEX = 1, EDGE = 2, FACE = 3 };

static site_columns site_nearest(const model *target, dvec3 point) {
    const model probe =
        model_of_one(LUMP_SPHERE, dvec3_splat(0.01), spot(point.x, point.y, point.z));
    return studio_pair(&probe, target, SITES).on_b;
}

/* From how many of a lump's bounding surfaces a point of it is no distance at all. */
static uint32_t feature_at(lump_kind kind, dvec3 p) {
    const double across = sqrt(p.x * p.x + p.z * p.z);
    uint32_t extremes = 0;
    uint32_t zeros = 0;
    for (int k = 0; k < 3; k++) {
        extremes += fabs(p.raw[k]) > 1 - 1e-5;
        zeros += fabs(p.raw[k]) < 1e-5;
    }
    switch (kind) {
    case LUMP_BOX:
    case LUMP_BOX_MESH:
        return FACE + 1 - extremes;
    case LUMP_OCTAHEDRON:
    case LUMP_OCTAHEDRON_MESH:
        return FACE - zeros;
    case LUMP_CYLINDER:
    case LUMP_CONE:
        if (kind == LUMP_CONE && p.y > 1 - 1e-5) {
            return VERTEX;
        }
        return across > 1 - 1e-5 && fabs(p.y) > 1 - 1e-5 ? EDGE : FACE;
    default:
        return FACE;
    }
}

static void test_the_feature_and_part_nearest_a_point(void **state) {
    (void)state;
    for (int seed = 0; seed < 200 * (LUMP_KINDS + 1); seed++) {
        random_source random = {(uint64_t)seed};
        const model target = model_at_random(seed % (LUMP_KINDS + 1), 1, false, &random);
        const dvec3 at = random_in_cube(&random, 2);
        const model probe = model_of_one(LUMP_SPHERE, dvec3_splat(0.01), spot(at.x, at.y, at.z));
        const contact_columns row = studio_pair(&target, &probe, SITES);
        if (row.distances[0] <= 0) {
            continue;
        }
        const uint32_t index = row.on_a.parts[0];
        assert_in_range(index, 0, target.count - 1);
        assert_int_equal(row.on_a.materials[0], target.count > 1 ? 100 + index : 0);
        const lump *own = &target.lumps[index];
        const pose outer = pose_of(&target.at);
        const pose inner = pose_of(&own->at);
        const dvec3 point = dvec3_from_doubles(row.points);
        assert_true(model_lump_is_near(&target, (int)index, point, ACCURACY));
        const dvec3 p = pose_unapply(&inner, pose_unapply(&outer, point));
        const uint32_t expected = feature_at(
            own->kind, dvec3_of(p.x / own->scale.x, p.y / own->scale.y, p.z / own->scale.z));
        if (row.on_a.features[0] != expected || row.on_b.features[0] != FACE) {
            fail_msg("seed %d: feature %u, expected %u", seed, row.on_a.features[0], expected);
        }
    }
}

static void test_the_feature_that_a_shape_rests_on(void **state) {
    (void)state;
    const struct {
        const char *name;
        lump_kind kind;
        uint32_t feature;
        double tilt, height;
    } cases[] = {
        {"box", LUMP_BOX, FACE, 0, 1},
        {"tilted box", LUMP_BOX, EDGE, PI / 4, sqrt(2)},
        {"box mesh", LUMP_BOX_MESH, FACE, 0, 1},
        {"tilted box mesh", LUMP_BOX_MESH, EDGE, PI / 4, sqrt(2)},
        {"hull", LUMP_OCTAHEDRON, VERTEX, 0, 1},
        {"pointed mesh", LUMP_OCTAHEDRON_MESH, VERTEX, 0, 1},
        {"tilted pointed mesh", LUMP_OCTAHEDRON_MESH, EDGE, PI / 4, sqrt(0.5)},
        {"standing cylinder", LUMP_CYLINDER, FACE, 0, 1},
        {"tilted cylinder", LUMP_CYLINDER, EDGE, PI / 4, sqrt(2)},
        {"lying cylinder", LUMP_CYLINDER, FACE, PI / 2, 1},
        {"standing cone", LUMP_CONE, FACE, 0, 1},
        {"cone on its apex", LUMP_CONE, VERTEX, PI, 1},
    };
    const model floors[] = {model_of_field(),
                            model_of_one(LUMP_BOX, dvec3_of(4, 1, 4), spot(0, -1, 0))};
    for (size_t i = 0; i < 4 * ARRAY_COUNT(cases); i++) {
        const size_t k = i / 4;
        const pose_spec at = spot(0, cases[k].height + (i & 2 ? 0.01 : -0.01), 0);
        const model resting =
            model_of_one(cases[k].kind, ONE, turned(at, dvec3_of(cases[k].tilt, 0, 0)));
        const contact_columns row = studio_pair(&floors[i & 1], &resting, SITES);
        if (row.on_a.features[0] != FACE || row.on_b.features[0] != cases[k].feature) {
            fail_msg("%s, variant %zu: features %u and %u", cases[k].name, i % 4,
                     row.on_a.features[0], row.on_b.features[0]);
        }
    }
}

static void test_triangles_keep_their_numbers_and_corners(void **state) {
    (void)state;
    enum { COUNT = 40 };
    random_source random = {1};
    vec3s vertices[3 * COUNT];
    uint32_t indices[3 * COUNT];
    uint32_t materials[COUNT];
    for (uint32_t i = 0; i < 3 * COUNT; i++) {
        const uint32_t triangle = i / 3;
        vertices[i] = dvec3_narrow(random_in_cube(&random, 1));
        indices[i] = triangle % 7 == 0 ? 0 : i; /* Some have no area, and are left out. */
        materials[triangle] = 500 + triangle;
    }
    shape *soup =
        studio_shape(&(shape_spec){SHAPE_MESH, .mesh = {(const float *)vertices, 3 * COUNT, indices,
                                                        COUNT, materials, false}});
    const model mirrored = {studio_shape(&(shape_spec){SHAPE_SCALED, .scaled = {soup, {-2, 1, 1}}}),
                            .at = spot(0, 0, 0)};
    for (int i = 0; i < 300; i++) {
        const dvec3 at = random_in_cube(&random, 2);
        const model probe = {studio_shape(&(shape_spec){.kind = SHAPE_SPHERE}),
                             .at = spot(at.x, at.y, at.z)};
        const contact_columns row = studio_pair(&mirrored, &probe, SITES);
        const uint32_t element = row.on_a.elements[0];
        assert_in_range(element, 0, COUNT - 1);
        assert_int_equal(row.on_a.materials[0], 500 + element);
        const float *uv = row.on_a.uv;
        const double weights[3] = {1.0 - uv[0] - uv[1], uv[0], uv[1]};
        dvec3 point = dvec3_splat(0);
        for (uint32_t k = 0; k < 3; k++) {
            point = dvec3_step(point, dvec3_from_floats(vertices[3 * element + k].raw), weights[k]);
        }
        point.x *= -2;
        assert_true(dvec3_distance(point, dvec3_from_doubles(row.points)) < ACCURACY);
    }
}

static void test_a_heightfield_names_its_cell(void **state) {
    (void)state;
    static const float heights[12] = {0};
    static const uint32_t materials[] = {10, 11, 12, 13, 14, 15};
    static const uint32_t holes[] = {1};
    for (uint32_t i = 0; i < 24; i++) {
        const heightfield_spec spec = {4, 3, 1, 2, heights, 12, holes, 1, materials, 6, i & 1};
        const model field = {studio_shape(&(shape_spec){SHAPE_HEIGHTFIELD, .heightfield = spec}),
                             .at = spot(0, 0, 0)};
        const uint32_t cell = i / 4;
        const uint32_t row = cell / 3;
        const site_columns found =
            site_nearest(&field, dvec3_of(cell % 3 + (i & 2 ? 0.2 : 0.8), 1, 2 * row + 1));
        const uint32_t expected = cell != 1 ? cell : i & 2 ? 0 : 2;
        assert_int_equal(found.elements[0], expected);
        assert_int_equal(found.materials[0], 10 + expected);
        assert_int_equal(found.features[0], cell == 1 ? EDGE : FACE);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_feature_and_part_nearest_a_point),
        cmocka_unit_test(test_the_feature_that_a_shape_rests_on),
        cmocka_unit_test(test_triangles_keep_their_numbers_and_corners),
        cmocka_unit_test(test_a_heightfield_names_its_cell),
    };
    return cmocka_run_group_tests(tests, studio_open, studio_close);
}
