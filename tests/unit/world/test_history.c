/* Rewinds with answers worked out by hand, and what a history costs in memory. */
#include <string.h>

#include "base/macros.h"
#include "rig.h"
#include "shape/shape.h"
#include "support/test.h"

enum { CROWD = 1000 };

static void open_with_history(rig *r, uint32_t ticks) {
    world_settings settings = WORLD_DEFAULT_SETTINGS;
    settings.history_ticks = ticks;
    rig_open_with(r, &settings, &WORLD_DEFAULT_LIMITS);
}

static query ray_along_x(uint64_t from, uint64_t to, float blend) {
    static const double origin[3] = {0, 0, 0};
    static const float direction[3] = {1, 0, 0};
    return (query){QUERY_RAYS, .rewind = {true, from, to, blend}, .rays = {1, origin, direction}};
}

/* 0 for a miss. */
static float distance_in(const answer *reply) {
    assert_int_equal(reply->kind, ANSWER_HITS);
    return reply->hits.count == 0 ? 0 : reply->hits.distances[0];
}

static float shoot(rig *r, uint64_t from, uint64_t to, float blend) {
    const query shot = ray_along_x(from, to, blend);
    const answer reply = rig_ask(r, &shot);
    return distance_in(&reply);
}

static void put_ball(rig *r, double x, body_motion motion_kind) {
    const body_spec ball = body_at(1, rig_sphere(r, 1), (dvec3){{x, 0, 0}}, motion_kind);
    rig_put(r, &ball, 1);
}

static void test_what_is_blended(void **state) {
    (void)state;
    static const uint64_t id = 1;
    static const double there[3] = {21, 0, 0};
    static const double nowhere[3] = {NAN, 0, 0};
    const transform_columns move = {1, &id, there, NULL, NULL, 0, NULL};
    const struct {
        const char *name;
        body_motion motion;
        float distance;
        tick_input change;
    } cases[] = {
        {"swept", MOTION_SWEPT, 15, {.transforms = move}},
        {"discrete", MOTION_DISCRETE, 15, {.transforms = move}},
        {"static", MOTION_STATIC, 10, {.transforms = move}},
        {"teleported", MOTION_SWEPT, 10, {.transforms = {1, &id, there, NULL, NULL, 1, &id}}},
        {"a teleport that was rejected",
         MOTION_SWEPT,
         15,
         {.transforms = {1, &id, nowhere, NULL, NULL, 1, &id}}},
        {"removed", MOTION_SWEPT, 10, {.remove = &id, .remove_count = 1}},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        rig r;
        open_with_history(&r, 8);
        put_ball(&r, 11, cases[i].motion);
        rig_tick(&r, cases[i].change);
        rig_tick(&r, (tick_input){.transforms = move});
        const float distance = shoot(&r, 1, 3, 0.5f);
        if (!(fabsf(distance - cases[i].distance) < 1e-5f)) {
            fail_msg("%s: the distance is %g, not %g", cases[i].name, distance, cases[i].distance);
        }
        rig_close(&r);
    }
}

/* So many that their tree is loaded anew in each tick, in which all move or all but the nearest. */
static void test_bodies_that_ignore_every_layer_are_seen_now_and_then(void **state) {
    (void)state;
    enum { HITBOXES = 100 };
    rig r;
    open_with_history(&r, 64);
    body_spec hitboxes[HITBOXES];
    uint64_t ids[HITBOXES];
    dvec3 places[HITBOXES];
    for (size_t i = 0; i < HITBOXES; i++) {
        ids[i] = 1 + i;
        places[i] = dvec3_of(100 + 0.5 * (double)i, 0, 0);
        hitboxes[i] = body_at(ids[i], rig_sphere(&r, 1), places[i], MOTION_DISCRETE);
        hitboxes[i].ignore_layers = UINT64_MAX;
        hitboxes[i].layer = i == 0;
    }
    assert_int_equal(rig_put(&r, hitboxes, HITBOXES).contacts.count, 0);
    for (uint64_t tick = 2; tick <= 50; tick++) {
        for (size_t i = tick > 10; i < HITBOXES; i++) {
            places[i].x += 10;
        }
        rig_tick(&r, (tick_input){.transforms = {HITBOXES, ids, places->raw}});
        for (uint64_t then = 1; then <= tick; then++) {
            query shot = ray_along_x(then, 0, 0);
            assert_float_equal(rig_ask(&r, &shot).hits.distances[0],
                               89 + 10 * (float)size_min(then, 10), 0);
            shot.filter.ignore_layers = 2;
            assert_float_equal(rig_ask(&r, &shot).hits.distances[0], 89.5f + 10 * (float)then, 0);
        }
    }
    rig_close(&r);
}

static void test_a_tick_can_rewind_toward_itself(void **state) {
    (void)state;
    rig r;
    open_with_history(&r, 2);
    put_ball(&r, 11, MOTION_SWEPT);
    const query shots[] = {ray_along_x(1, 2, 0.25f), ray_along_x(2, 0, 0), ray_along_x(1, 0, 0.5f)};
    const tick_result result = rig_tick(
        &r, (tick_input){.transforms = {1, (uint64_t[]){1}, (double[]){15, 0, 0}, NULL, NULL, 0},
                         .queries = shots,
                         .query_count = ARRAY_COUNT(shots)});
    assert_float_equal(distance_in(&result.answers[0]), 11, 1e-5);
    assert_float_equal(distance_in(&result.answers[1]), 14, 1e-5);
    assert_float_equal(distance_in(&result.answers[2]), 10, 1e-5);
    rig_close(&r);
}

static void expect_error(rig *r, query question, status code, const char *words) {
    const answer reply = rig_ask(r, &question);
    assert_int_equal(reply.kind, ANSWER_ERROR);
    if (reply.error.code != code || strstr(reply.error.message, words) == NULL) {
        fail_msg("expected \"%s\", but got %d: %s", words, reply.error.code, reply.error.message);
    }
}

static void test_bad_rewinds_say_why(void **state) {
    (void)state;
    static const struct {
        query_rewind rewind;
        status code;
        const char *words;
    } cases[] = {
        {{true, 0, 0, 0}, STATUS_OUT_OF_RANGE, "from_tick is 0, but the history holds ticks 20 to"},
        {{true, 10, 20, 0}, STATUS_OUT_OF_RANGE, "from_tick is 10, but the history holds"},
        {{true, 40, 41, 0}, STATUS_OUT_OF_RANGE, "to_tick is 41, but the history holds"},
        {{true, 35, 0, 0}, STATUS_OUT_OF_RANGE, "is 35, but the ticks went from 30 to 40"},
        {{true, 20, 21, 1}, STATUS_OUT_OF_RANGE, "is 21, but the ticks went from 20 to 30"},
        {{true, 30, 20, 0}, STATUS_INVALID_ARGUMENT, "to_tick is 20, but must be 0, or 30 or more"},
        {{true, 20, 30, 1.5f}, STATUS_INVALID_ARGUMENT, "blend is 1.5, but must be from 0 to 1"},
        {{true, 20, 30, NAN}, STATUS_INVALID_ARGUMENT, "blend is nan"},
    };
    rig r;
    open_with_history(&r, 3);
    expect_error(&r, ray_along_x(0, 0, 0), STATUS_OUT_OF_RANGE, "no tick has been applied");
    for (uint64_t number = 10; number <= 40; number += 10) {
        assert_int_equal(world_tick(r.space, &(tick_input){.number = number}, r.self, &r.out,
                                    &(tick_result){0}, &(error){0}),
                         STATUS_OK);
    }
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        expect_error(&r, (query){QUERY_RAYS, .rewind = cases[i].rewind}, cases[i].code,
                     cases[i].words);
    }
    expect_error(&r, (query){QUERY_TOUCHING, .rewind = {true, 40, 0, 0}}, STATUS_INVALID_ARGUMENT,
                 "only the present");
    expect_error(&r, (query){QUERY_PAIR, .rewind = {true, 30, 0, 0}, .pair.a.body = 7},
                 STATUS_NOT_FOUND, "pair.a.body is 7, but there was no such body at tick 30");
    rig_close(&r);

    open_with_history(&r, 0);
    rig_tick(&r, (tick_input){0});
    expect_error(&r, ray_along_x(1, 0, 0), STATUS_OUT_OF_RANGE, "keeps no history");
    rig_close(&r);
}

static void idle(rig *r, int ticks) {
    while (ticks-- > 0) {
        rig_tick(r, (tick_input){0});
    }
}

static void test_a_shape_lives_as_long_as_the_history_uses_it(void **state) {
    (void)state;
    rig r;
    open_with_history(&r, 20);
    put_ball(&r, 11, MOTION_STATIC);
    const shape *ball = r.shapes.items[0];
    rig_tick(&r, (tick_input){.remove = (uint64_t[]){1}, .remove_count = 1});
    idle(&r, 18);
    assert_int_equal(ball->references, 2);
    assert_float_equal(shoot(&r, 1, 0, 0), 10, 1e-5);
    assert_float_equal(shoot(&r, 2, 0, 0), 0, 0);
    idle(&r, 8);
    assert_int_equal(ball->references, 1);
    rig_close(&r);
}

/* Balls in a row beside the x axis, but for the first, which is on it. */
typedef struct {
    rig rig;
    uint64_t ids[CROWD];
    double positions[3 * CROWD];
} parade;

static void parade_open(parade *p, uint32_t history_ticks) {
    static body_spec balls[CROWD];
    open_with_history(&p->rig, history_ticks);
    for (size_t i = 0; i < CROWD; i++) {
        const dvec3 at = {{11, 0, 10 * (double)i}};
        p->ids[i] = i + 1;
        memcpy(&p->positions[3 * i], at.raw, sizeof at.raw);
        balls[i] = body_at(p->ids[i], rig_sphere(&p->rig, 1), at, MOTION_DISCRETE);
    }
    rig_put(&p->rig, balls, CROWD);
}

/* Sends the poses of the first `sent`, of which the first `moving` are at 10 + the tick's number.
 */
static status parade_step(parade *p, size_t sent, size_t moving) {
    for (size_t i = 0; i < moving; i++) {
        p->positions[3 * i] = 11 + (double)world_get_stats(p->rig.space).tick;
    }
    const transform_columns columns = {.count = sent, .ids = p->ids, .positions = p->positions};
    return rig_try_tick(&p->rig, (tick_input){.transforms = columns}, &(tick_result){0});
}

static size_t bytes_after(uint32_t history_ticks, size_t sent, size_t moving) {
    static parade p;
    parade_open(&p, history_ticks);
    for (int tick = 0; tick < 400; tick++) {
        assert_int_equal(parade_step(&p, sent, moving), STATUS_OK);
    }
    const size_t bytes = p.rig.world_account.used_bytes;
    rig_close(&p.rig);
    return bytes;
}

static void test_memory_follows_what_changed(void **state) {
    (void)state;
    const size_t per_change = 128;
    assert_in_range(bytes_after(128, 0, 0) - bytes_after(0, 0, 0), 1, 24 * CROWD);
    assert_in_range(bytes_after(128, 300, 300) - bytes_after(128, 0, 0), 300 * 128 * 56,
                    300 * 128 * per_change);
    /* A pose that is sent again is no change. */
    assert_in_range(bytes_after(128, CROWD, 0) - bytes_after(1, CROWD, 0), 1, 128 * per_change);
}

static void test_memory_goes_back_when_bodies_rest(void **state) {
    (void)state;
    static parade p;
    parade_open(&p, 128);
    for (int tick = 0; tick < 128; tick++) {
        parade_step(&p, CROWD, CROWD);
    }
    const size_t busy = p.rig.world_account.used_bytes;
    idle(&p.rig, 3 * 128);
    assert_in_range(p.rig.world_account.used_bytes, 1, busy / 4);
    rig_close(&p.rig);
}

static void test_a_steady_tick_allocates_nothing(void **state) {
    (void)state;
    static parade p;
    parade_open(&p, 32);
    shape *ball = rig_sphere(&p.rig, 1);
    size_t allocations = 0;
    for (uint64_t tick = 2; tick < 400; tick++) {
        /* Each tick a bullet comes, ten fly and one goes. */
        const size_t flying = 100 + tick % 10;
        const uint64_t gone = p.ids[flying];
        const body_spec fired = body_at(p.ids[flying] = CROWD + tick, ball,
                                        dvec3_from_doubles(&p.positions[3 * flying]), MOTION_SWEPT);
        for (size_t i = 0; i < 110; i++) {
            p.positions[3 * i] += 0.1;
        }
        const query shot = ray_along_x(tick - 1, tick, 0.5f);
        const tick_result result =
            rig_tick(&p.rig, (tick_input){.remove = &gone,
                                          .remove_count = 1,
                                          .put = &fired,
                                          .put_count = 1,
                                          .transforms = {200, p.ids, p.positions, NULL, NULL, 0},
                                          .queries = &shot,
                                          .query_count = 1});
        assert_float_equal(distance_in(result.answers), (9.85 + 0.1 * (double)tick), 1e-4);
        allocations = tick < 200 ? p.rig.account.allocations : allocations;
    }
    assert_int_equal(p.rig.account.allocations, allocations);
    rig_close(&p.rig);
}

static void test_running_out_refuses_the_tick_and_loses_nothing(void **state) {
    (void)state;
    static parade p;
    parade_open(&p, 64);
    p.rig.world_account.limit_bytes = p.rig.world_account.used_bytes + (3 << 20);
    status code = STATUS_OK;
    for (int tick = 0; tick < 60 && code == STATUS_OK; tick++) {
        code = parade_step(&p, CROWD, CROWD);
    }
    assert_int_equal(code, STATUS_LIMIT_EXCEEDED);
    const uint64_t last = world_get_stats(p.rig.space).tick;
    assert_true(last > 8);
    for (uint64_t tick = 1; tick <= last; tick++) {
        assert_float_equal(shoot(&p.rig, tick, 0, 0), (9 + tick), 1e-5);
    }
    /* A tick that changes nothing always fits, and in time makes room. */
    idle(&p.rig, 80);
    assert_int_equal(parade_step(&p, CROWD, CROWD), STATUS_OK);
    rig_close(&p.rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_what_is_blended),
        cmocka_unit_test(test_bodies_that_ignore_every_layer_are_seen_now_and_then),
        cmocka_unit_test(test_a_tick_can_rewind_toward_itself),
        cmocka_unit_test(test_bad_rewinds_say_why),
        cmocka_unit_test(test_a_shape_lives_as_long_as_the_history_uses_it),
        cmocka_unit_test(test_memory_follows_what_changed),
        cmocka_unit_test(test_memory_goes_back_when_bodies_rest),
        cmocka_unit_test(test_a_steady_tick_allocates_nothing),
        cmocka_unit_test(test_running_out_refuses_the_tick_and_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
