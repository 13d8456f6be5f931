#include "referee.h"

#include "base/macros.h"
#include "space.h"
#include "support/test.h"

static void test_crossings_of_two_floors(void **state) {
    (void)state;
    /* Unit squares at heights 0 and 2, far from the origin, each split along x = z. */
    static const float vertices[] = {5000, 0, 0, 5001, 0, 0, 5001, 0, 1, 5000, 0, 1,
                                     5000, 2, 0, 5001, 2, 0, 5001, 2, 1, 5000, 2, 1};
    static const uint32_t indices[] = {0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7};
    static const struct {
        const char *name;
        vec from, to;
        crossings expected;
    } cases[] = {
        {"down through both", {5000.7, 3, 0.2}, {5000.7, -1, 0.2}, {2, 0.25, 2}},
        {"up through both", {5000.2, -2, 0.7}, {5000.2, 2.5, 0.7}, {2, 2 / 4.5, 1}},
        {"stops short", {5000.7, 1.9, 0.2}, {5000.7, 0.1, 0.2}, {0, 0, 0}},
        {"beside", {5001.1, 3, 0.2}, {5001.1, -1, 0.2}, {0, 0, 0}},
        {"through the seam", {5000.5, 1, 0.5}, {5000.5, -1, 0.5}, {2, 0.5, 0}},
        {"within the plane", {4999, 0, 0.2}, {5002, 0, 0.2}, {0, 0, 0}},
    };
    level floors;
    assert_true(level_from_mesh(&floors, vertices, 8, indices, 4));
    referee *judge = referee_create(&floors);
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const crossings found = referee_trace(judge, cases[i].from, cases[i].to);
        const crossings *expected = &cases[i].expected;
        if (found.count != expected->count || found.triangle != expected->triangle ||
            !(fabs(found.first - expected->first) < 1e-12)) {
            fail_msg("%s: %zu crossings, first triangle %zu at %g", cases[i].name, found.count,
                     found.triangle, found.first);
        }
    }
    referee_destroy(judge);
    level_free(&floors);
}

static void check_space(size_t triangles) {
    space_mesh mesh;
    level tunnel;
    assert_true(space_build(triangles, &mesh));
    assert_in_range(mesh.triangle_count, triangles * 98 / 100, triangles * 102 / 100);
    assert_true(level_from_mesh(&tunnel, mesh.vertices, mesh.vertex_count, mesh.indices,
                                mesh.triangle_count));
    tunnel.closed = true;
    referee *judge = referee_create(&tunnel);
    dice rng = {triangles};
    for (int i = 0; i < 2000; i++) {
        const level_spawn at = level_pick_spawn(&tunnel, &rng);
        const vec near = vec_along(at.position, at.heading, SPACE_CLEARANCE_METRES);
        const crossings out = referee_trace(judge, at.position, vec_along(near, at.heading, 100));
        assert_true(referee_is_inside(judge, at.position));
        assert_int_equal(referee_trace(judge, at.position, near).count, 0);
        assert_int_equal(out.count % 2, 1);

        const vec corner = level_corner(&tunnel, out.triangle, 0);
        const vec front = vec_cross(vec_sub(level_corner(&tunnel, out.triangle, 1), corner),
                                    vec_sub(level_corner(&tunnel, out.triangle, 2), corner));
        assert_true(vec_dot(front, at.heading) < 0);
    }
    /* The middle of the ring is between inner points, yet outside: the space is not convex. */
    assert_false(referee_is_inside(judge, (vec){0, 0, 0}));
    assert_false(referee_is_inside(judge, (vec){14, -12, 0}));
    referee_destroy(judge);
    level_free(&tunnel);
    space_free(&mesh);
}

static void test_space_is_closed_at_every_size(void **state) {
    (void)state;
    static const size_t sizes[] = {500, 1000, 5000, 50000};
    for (size_t i = 0; i < ARRAY_COUNT(sizes); i++) {
        check_space(sizes[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_crossings_of_two_floors),
        cmocka_unit_test(test_space_is_closed_at_every_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
