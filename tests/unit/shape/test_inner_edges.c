/* A mesh's inner edges, against a comparison of every edge with every other. The corners are whole
 * numbers, so that floats round nothing. */
#include "shape/mesh.h"
#include "support/random.h"
#include "support/test.h"
#include "unit/shape/shop.h"

enum { TRIANGLES = 700, MESHES = 8 };

static bool goes_on_across(const dvec3 own[3], int edge, const dvec3 other[3]) {
    const dvec3 from = own[edge];
    const dvec3 to = own[(edge + 1) % 3];
    int shared = 0;
    dvec3 beyond = from;
    for (int k = 0; k < 3; k++) {
        const bool is_end = dvec3_equal(other[k], from) || dvec3_equal(other[k], to);
        shared += is_end;
        beyond = is_end ? beyond : other[k];
    }
    const dvec3 along = dvec3_sub(to, from);
    return shared == 2 && dvec3_dot(dvec3_cross(along, dvec3_sub(own[(edge + 2) % 3], from)),
                                    dvec3_cross(along, dvec3_sub(beyond, from))) < 0;
}

static uint8_t inner_edges_of(const mesh *triangles, uint32_t triangle) {
    dvec3 own[3];
    mesh_corners(triangles, triangle, own);
    unsigned inner = 0;
    for (uint32_t i = 0; i < triangles->triangle_count; i++) {
        dvec3 other[3];
        mesh_corners(triangles, i, other);
        for (int edge = 0; edge < 3; edge++) {
            inner |= (unsigned)goes_on_across(own, edge, other) << edge;
        }
    }
    return (uint8_t)inner;
}

/* Small triangles on a lattice share many edges, some of them several times over. */
static void scatter_triangles(random_source *rng, float corners[TRIANGLES][3][3]) {
    for (int i = 0; i < TRIANGLES; i++) {
        for (int axis = 0; axis < 3; axis++) {
            const uint32_t cell = random_below(rng, 5);
            for (int k = 0; k < 3; k++) {
                corners[i][k][axis] = (float)(cell + random_below(rng, 2));
            }
        }
    }
}

static void test_inner_edges_agree_with_brute_force(void **state) {
    static float corners[TRIANGLES][3][3];
    static uint32_t indices[3 * TRIANGLES];
    for (uint32_t i = 0; i < ARRAY_COUNT(indices); i++) {
        indices[i] = i;
    }
    const mesh_spec soup = {
        &corners[0][0][0], ARRAY_COUNT(indices), indices, TRIANGLES, NULL, false};
    int with_some = 0;
    for (uint64_t seed = 0; seed < MESHES; seed++) {
        scatter_triangles(&(random_source){seed}, corners);
        const mesh *built =
            shop_build(*state, (shape_spec){SHAPE_MESH, .mesh = soup})->only_part.mesh;
        for (uint32_t i = 0; i < built->triangle_count; i++) {
            assert_int_equal(built->inner_edges[i], inner_edges_of(built, i));
            with_some += built->inner_edges[i] != 0;
        }
    }
    assert_true(with_some > MESHES * TRIANGLES / 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {SHOP_TEST(test_inner_edges_agree_with_brute_force)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
