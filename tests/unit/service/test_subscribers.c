/* Subscriptions: catching up, following, and falling behind. */
#include "unit/service/rig.h"

static Collide__V1__Update *next_update(peer *guest) {
    const response *pushed = peer_receive(guest);
    assert_int_equal(pushed->kind_case, COLLIDE__V1__RESPONSE__KIND_UPDATE);
    assert_int_equal(pushed->id, 0);
    return pushed->update;
}

static void test_a_late_subscriber_hears_the_present_and_then_each_tick_once(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "match", ));
    peer_tick(owner, TICK(.number = 7, PUT(BODY(1, SPHERE(1), 0), BODY(2, SPHERE(1), 1.5))));
    peer *guest = rig_open(*state, OPEN(JOIN, "match", ));
    peer_send(guest, SUBSCRIBE());
    peer_call(owner, REGISTER(1, SPHERE(1)));
    peer_tick(owner, TICK(.number = 8, MOVE(2, 9), QUERIES(RAY_ALONG_X(-5))));
    peer_tick(owner, TICK(.number = 8, MOVE(2, 9), QUERIES(RAY_ALONG_X(-5))));
    peer_tick(owner, TICK());

    assert_int_equal(peer_receive(guest)->kind_case, COLLIDE__V1__RESPONSE__KIND_DONE);
    static const char *const expected[] = {"1-2 BEGIN, 1-2 PENETRATE", "1-2 END", ""};
    for (size_t i = 0; i < ARRAY_COUNT(expected); i++) {
        const Collide__V1__Update *update = next_update(guest);
        assert_int_equal(update->result->number, 7 + i);
        assert_string_equal(peer_events(guest, update->result->contacts), expected[i]);
        assert_int_equal(update->result->n_answers, 0);
        assert_null(update->tick);
        assert_false(update->catching_up);
    }
}

/* Sends the update's request to another world, which must then say what the first one did. */
static void replay(peer *mirror, const Collide__V1__Update *update) {
    if (update->register_shape != NULL) {
        peer_call(mirror, REGISTER(update->register_shape->id, update->register_shape->shape));
    } else if (update->release_shape != NULL) {
        peer_call(mirror, RELEASE(update->release_shape->id));
    } else {
        request *tick = TICK();
        tick->tick = update->tick;
        assert_int_equal(update->tick->number, update->result->number);
        assert_string_equal(peer_tick(mirror, tick), peer_events(mirror, update->result->contacts));
    }
}

static void test_a_scene_subscriber_can_mirror_the_world(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "match", ));
    peer_call(owner, REGISTER(1, peer_floor(owner, 20)));
    peer_call(owner, REGISTER(2, SHAPE(BOX, Box, box, COLUMN(float, half_extents, 1, 1, 1))));
    peer_call(owner, REGISTER(3, SPHERE(1)));
    peer_call(owner, REGISTER(4, SHAPE_ID(3)));
    peer_tick(owner, TICK(PUT(BODY(1, SHAPE_ID(1), 0), BODY(2, SHAPE_ID(2), 5),
                              BODY(3, SPHERE(2), -9), BODY(4, SHAPE_ID(4), -12)),
                          STAY));
    peer_call(owner, RELEASE(2));

    peer *guest = rig_open(*state, OPEN(JOIN, "match", ));
    peer *mirror = rig_open(*state, OPEN(CREATE, "mirror", ));
    peer_call(guest, SUBSCRIBE(.scene = true));
    for (bool more = true; more;) {
        const Collide__V1__Update *update = next_update(guest);
        replay(mirror, update);
        more = update->catching_up;
    }
    request *later[] = {
        REGISTER(2, peer_floor(owner, 21)),
        TICK(PUT(BODY(5, SHAPE_ID(3), -14)), MOVE(2, -50)),
        RELEASE(3),
    };
    for (size_t i = 0; i < ARRAY_COUNT(later); i++) {
        peer_call(owner, later[i]);
        replay(mirror, next_update(guest));
    }
    Collide__V1__WorldStatus **worlds = peer_call(mirror, GET_STATUS)->status->worlds;
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(worlds[i]->tick, 2);
        assert_int_equal(worlds[i]->shapes, 3);
        assert_int_equal(worlds[i]->bodies, 5);
    }
}

static void test_a_slow_subscriber_is_cut_off_and_may_start_again(void **state) {
    rig *bench = *state;
    service_limits limits = service_default_limits();
    limits.unread_bytes = 64 << 10;
    assert_true(rig_restart(bench, &limits));
    peer *owner = rig_open(bench, OPEN(CREATE, "match", ));
    peer_tick(owner, peer_row_of_balls(owner, 100));
    peer *guest = rig_open(bench, OPEN(JOIN, "match", ));
    peer_call(guest, SUBSCRIBE());
    const size_t before = service_get_stats(bench->host).memory_bytes;
    for (int i = 0; i < 1000; i++) {
        assert_int_equal(peer_call(owner, TICK(STAY))->tick_result->contacts->n_a, 99);
    }
    assert_in_range(service_get_stats(bench->host).memory_bytes, 0, before + (2 << 20));

    uint64_t number = 0;
    const response *pushed = NULL;
    while ((pushed = peer_receive(guest))->kind_case == COLLIDE__V1__RESPONSE__KIND_UPDATE) {
        assert_int_equal(pushed->update->result->number, ++number);
    }
    assert_in_range(number, 2, 20);
    expect_error(pushed->notice, STATUS_LAGGING, "unread_bytes");
    peer_call(guest, SUBSCRIBE());
    assert_int_equal(next_update(guest)->result->number, 1001);
}

static void test_a_long_catch_up_is_not_lag(void **state) {
    rig *bench = *state;
    service_limits limits = service_default_limits();
    limits.unread_bytes = 1024;
    assert_true(rig_restart(bench, &limits));
    peer *owner = rig_open(bench, OPEN(CREATE, "match", ));
    peer_tick(owner, peer_row_of_balls(owner, 100));
    peer *guest = rig_open(bench, OPEN(JOIN, "match", ));
    peer_call(guest, SUBSCRIBE());
    peer_tick(owner, TICK());
    assert_int_equal(next_update(guest)->result->contacts->n_a, 99);
    assert_int_equal(next_update(guest)->result->number, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_a_late_subscriber_hears_the_present_and_then_each_tick_once),
        RIG_TEST(test_a_scene_subscriber_can_mirror_the_world),
        RIG_TEST(test_a_slow_subscriber_is_cut_off_and_may_start_again),
        RIG_TEST(test_a_long_catch_up_is_not_lag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
