/* The demo's checks are worth something only if they can fail. */
#include "match.h"

#include <string.h>

#include "support/test.h"

static const match *play(const level *stage, cld_motion motion, int ticks) {
    static match game;
    bool playing = match_start(&game, "embedded:", stage, motion, 1);
    for (int i = 0; playing && i < ticks; i++) {
        playing = match_tick(&game);
    }
    match_end(&game);
    if (!playing) {
        fail_msg("%s", game.fault);
    }
    return &game;
}

/* An unwelded floor and wall, open on all sides and 100 km from the origin. */
static level open_corner(void) {
    static const float vertices[] = {1e5f, 0, 0, 1e5f, 0, 30, 100030, 0, 0,
                                     1e5f, 0, 0, 1e5f, 9, 0,  1e5f,   0, 30};
    static const uint32_t indices[] = {0, 1, 2, 3, 4, 5};
    level corner;
    assert_true(level_from_mesh(&corner, vertices, 6, indices, 2));
    return corner;
}

static void test_discrete_bodies_escape_the_closed_space(void **state) {
    (void)state;
    level tunnel;
    assert_true(level_generate(&tunnel));
    const match *game = play(&tunnel, CLD_MOTION_DISCRETE, 20);
    assert_true(game->score.escaped > 0);
    assert_non_null(match_verdict(game));
    level_free(&tunnel);
}

static void test_discrete_bodies_cross_an_open_level_unreported(void **state) {
    (void)state;
    level corner = open_corner();
    const match *game = play(&corner, CLD_MOTION_DISCRETE, 20);
    assert_true(game->score.unreported > 0);
    assert_non_null(strstr(match_verdict(game), "unreported"));
    level_free(&corner);
}

static void test_swept_bodies_do_not(void **state) {
    (void)state;
    level corner = open_corner();
    const match *game = play(&corner, CLD_MOTION_SWEPT, 60);
    assert_string_equal(game->fault, "");
    assert_null(match_verdict(game));
    assert_true(game->game.respawns > 0);
    level_free(&corner);
}

/* One tick, in which a body is thrown right through each obstacle. */
static match_score throw_at_obstacles(cld_motion motion) {
    static match game;
    level tunnel;
    assert_true(level_generate(&tunnel));
    assert_true(match_start(&game, "embedded:", &tunnel, motion, 1));
    for (size_t i = 0; i < OBSTACLE_COUNT; i++) {
        const cld_pose at = obstacle_body(i).pose;
        swarm_body *body = &game.game.bodies[i];
        body->pose.position =
            vec_along(at.position, quat_rotate(at.rotation, (vec){-3, -0.1, 0}), 1);
        body->velocity = quat_rotate(at.rotation, (vec){6.0 * SWARM_TICK_HZ, 0, 0});
    }
    assert_true(match_tick(&game));
    match_end(&game);
    level_free(&tunnel);
    return game.score;
}

static void test_only_discrete_bodies_pass_obstacles_unreported(void **state) {
    (void)state;
    assert_true(throw_at_obstacles(CLD_MOTION_DISCRETE).unreported_entries >= OBSTACLE_COUNT);
    const match_score swept = throw_at_obstacles(CLD_MOTION_SWEPT);
    assert_true(swept.entries >= OBSTACLE_COUNT);
    assert_int_equal(swept.unreported_entries, 0);
}

static void test_a_match_in_which_little_happened_fails(void **state) {
    (void)state;
    level tunnel;
    assert_true(level_generate(&tunnel));
    const match *game = play(&tunnel, CLD_MOTION_SWEPT, 1);
    assert_non_null(strstr(match_verdict(game), "too few"));
    level_free(&tunnel);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_discrete_bodies_escape_the_closed_space),
        cmocka_unit_test(test_discrete_bodies_cross_an_open_level_unreported),
        cmocka_unit_test(test_swept_bodies_do_not),
        cmocka_unit_test(test_only_discrete_bodies_pass_obstacles_unreported),
        cmocka_unit_test(test_a_match_in_which_little_happened_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
