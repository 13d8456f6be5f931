/* Past a limit comes a refusal, and the service goes on. */
#include "unit/service/rig.h"

static void test_worlds_and_shapes_are_counted(void **state) {
    service_limits limits = service_default_limits();
    limits.worlds = limits.shapes = 1;
    assert_true(rig_restart(*state, &limits));
    peer *owner = rig_open(*state, OPEN(CREATE, "match", ));
    peer *other = rig_connect(*state);
    peer_expect_refusal(other, OPEN(CREATE, "", ), STATUS_LIMIT_EXCEEDED, "worlds allows 1");
    peer_call(owner, REGISTER(1, SPHERE(1)));
    peer_expect_refusal(owner, REGISTER(2, SPHERE(1)), STATUS_LIMIT_EXCEEDED, "shapes allows 1");
    peer_call(owner, REGISTER(1, SPHERE(1)));
    peer_call(owner, CLOSE());
    peer_call(other, OPEN(CREATE, "match", ));
}

static void test_connections_are_counted(void **state) {
    service_limits limits = service_default_limits();
    limits.connections = 2;
    assert_true(rig_restart(*state, &limits));
    peer *first = rig_open(*state, OPEN(CREATE, "", ));
    peer *second = rig_open(*state, OPEN(CREATE, "", ));
    peer *third = rig_connect(*state);
    peer_expect_notice(third, STATUS_LIMIT_EXCEEDED, "connections allows 2");
    peer_expect_end(third);
    peer_tick(first, TICK());
    rig_disconnect(second);
    rig_open(*state, OPEN(CREATE, "", ));
}

static void test_strangers_make_way_for_a_newcomer(void **state) {
    service_limits limits = service_default_limits();
    limits.connections = 3;
    assert_true(rig_restart(*state, &limits));
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    peer *older = rig_connect(*state);
    peer *younger = rig_connect(*state);
    rig_open(*state, OPEN(CREATE, "", ));
    peer_expect_notice(older, STATUS_LIMIT_EXCEEDED, "has yet to open a world");
    peer_expect_end(older);
    peer_call(younger, OPEN(CREATE, "", ));
    peer_tick(owner, TICK());
}

static void test_a_world_cannot_hoard_shapes(void **state) {
    service_limits limits = service_default_limits();
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    const uint64_t one =
        peer_call(owner, REGISTER(1, peer_floor(owner, 40)))->shape_info->memory_bytes;
    limits.shape_memory_bytes = one * 3 / 2;
    assert_true(rig_restart(*state, &limits));
    owner = rig_open(*state, OPEN(CREATE, "", ));
    peer_call(owner, REGISTER(1, peer_floor(owner, 40)));
    peer_call(owner, REGISTER(2, peer_floor(owner, 40))); /* Stored once. */
    peer_expect_refusal(owner, REGISTER(3, peer_floor(owner, 41)), STATUS_LIMIT_EXCEEDED,
                        "shape_memory_bytes");

    /* Shapes given inline can pass the limit in one tick, but then no more are taken. */
    peer_tick(owner, TICK(PUT(BODY(1, peer_floor(owner, 41), 0))));
    const response *reply =
        peer_call(owner, TICK(PUT(BODY(2, peer_floor(owner, 42), 100), BODY(3, SHAPE_ID(1), 200))));
    assert_int_equal(reply->tick_result->n_rejections, 1);
    expect_error(reply->tick_result->rejections[0]->error, STATUS_LIMIT_EXCEEDED,
                 "shape_memory_bytes");
    peer_tick(owner, TICK(COLUMN(uint64_t, remove, 1)));
    peer_tick(owner, TICK(PUT(BODY(2, SPHERE(1), 100))));
}

static void test_query_work_is_counted_for_each_request(void **state) {
    service_limits limits = service_default_limits();
    limits.query_work = 102;
    assert_true(rig_restart(*state, &limits));
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    Collide__V1__Query *ray = RAY_ALONG_X(-5);
    Collide__V1__Query *touching = QUERY(TOUCHING, Touching, touching, );
    Collide__V1__Query *queries[] = {ray, touching, touching, ray, ray};
    request *tick = TICK(PUT(BODY(1, SPHERE(1), 0)), .n_queries = 5, .queries = queries);
    request *ask = REQUEST(ASK, Ask, ask, .n_queries = 5, .queries = queries);
    Collide__V1__Answer **answers[2] = {peer_call(owner, tick)->tick_result->answers};
    answers[1] = peer_call(owner, ask)->answers->answers;
    for (size_t i = 0; i < ARRAY_COUNT(answers); i++) {
        assert_int_equal(answers[i][1]->kind_case, COLLIDE__V1__ANSWER__KIND_CONTACTS);
        expect_error(answers[i][2]->error, STATUS_LIMIT_EXCEEDED, "query_work allows 102");
        assert_int_equal(answers[i][3]->hits->n_rows, 1);
        expect_error(answers[i][4]->error, STATUS_LIMIT_EXCEEDED, "103 rays");
    }
}

/* Registers 65,536 balls in one place as shape 5, in a kilobyte. */
static void register_heap(peer *owner) {
    peer_call(owner, REGISTER(1, SPHERE(1)));
    for (uint64_t id = 2; id <= 5; id++) {
        Collide__V1__Part *part = MESSAGE(Part, part, .shape = id - 1);
        Collide__V1__Part *parts[16];
        for (size_t i = 0; i < ARRAY_COUNT(parts); i++) {
            parts[i] = part;
        }
        peer_call(owner, REGISTER(id, SHAPE(COMPOUND, Compound, compound,
                                            .n_parts = ARRAY_COUNT(parts), .parts = parts)));
    }
}

static void test_a_runaway_request_is_stopped(void **state) {
    service_limits limits = service_default_limits();
    limits.request_ms = 10;
    assert_true(rig_restart(*state, &limits));
    peer *owner = rig_open(*state, OPEN(CREATE, "match", ));
    peer *guest = rig_open(*state, OPEN(JOIN, "match", ));
    register_heap(owner);
    Collide__V1__Operand *heap = MESSAGE(Operand, operand, .shape = SHAPE_ID(5));
    request *ask = ASK(QUERY(PAIR, Pair, pair, .a = heap, .b = heap, .separation = true));
    peer_expect_refusal(guest, ask, STATUS_LIMIT_EXCEEDED, "request_ms, which is 10");
    peer_expect_refusal(owner, ask, STATUS_LIMIT_EXCEEDED, "request_ms");
    peer_tick(owner, TICK());

    peer_send(owner, TICK(PUT(BODY(1, SHAPE_ID(5), 0), BODY(2, SHAPE_ID(5), 1))));
    peer_expect_notice(owner, STATUS_LIMIT_EXCEEDED, "request_ms");
    peer_expect_notice(guest, STATUS_LIMIT_EXCEEDED, "world has ended");
    peer_expect_refusal(rig_connect(*state), OPEN(RESUME, "match", ), STATUS_NOT_FOUND, "no such");
}

static void test_a_small_frame_cannot_unpack_into_much_memory(void **state) {
    enum { COUNT = 100000 };
    service_limits limits = service_default_limits();
    limits.request_bytes = 1 << 20;
    assert_true(rig_restart(*state, &limits));
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    static Collide__V1__Body *bodies[COUNT];
    Collide__V1__Body *empty = MESSAGE(Body, body, );
    for (size_t i = 0; i < COUNT; i++) {
        bodies[i] = empty;
    }
    peer_expect_refusal(owner, TICK(.n_put = COUNT, .put = bodies), STATUS_LIMIT_EXCEEDED,
                        "request_bytes");
    assert_int_equal(peer_call(owner, TICK())->tick_result->number, 1);
}

static void test_a_tick_may_have_no_room_for_its_rejections(void **state) {
    enum { MOST = 4000 };
    service_limits limits = service_default_limits();
    limits.request_bytes = 1 << 20;
    assert_true(rig_restart(*state, &limits));
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    static Collide__V1__Body *bodies[MOST];
    Collide__V1__Body *shapeless = MESSAGE(Body, body, .id = 1);
    for (size_t i = 0; i < MOST; i++) {
        bodies[i] = shapeless;
    }
    const Collide__V1__Error *overflow = NULL;
    for (size_t count = 500; overflow == NULL && count <= MOST; count += 100) {
        overflow = peer_call(owner, TICK(.n_put = count, .put = bodies))->tick_result->overflow;
    }
    expect_error(overflow, STATUS_LIMIT_EXCEEDED, "all the rejections");
    assert_string_equal(peer_tick(owner, peer_row_of_balls(owner, 2)), "1-2 BEGIN");
}

static void test_a_burst_does_not_keep_its_buffers(void **state) {
    rig *bench = *state;
    peer *owner = rig_open(bench, OPEN(CREATE, "", ));
    peer *burst[20];
    for (size_t i = 0; i < ARRAY_COUNT(burst); i++) {
        burst[i] = rig_connect(bench);
        peer_write(burst[i], (packet){(uint8_t[]){0}, 1});
    }
    const size_t at_peak = service_get_stats(bench->host).memory_bytes;
    for (size_t i = 0; i < ARRAY_COUNT(burst); i++) {
        rig_disconnect(burst[i]);
    }
    for (int i = 0; i < 2; i++) {
        peer_tick(owner, TICK());
        rig_pass_time(bench, 10000);
    }
    assert_true(service_get_stats(bench->host).memory_bytes < at_peak / 4);
}

/* Whether every request worked. One that does not must say that memory ran out. */
static bool play(peer *owner) {
    request *script[] = {
        OPEN(CREATE, "match", ),
        REGISTER(1, peer_floor(owner, 20)),
        peer_row_of_balls(owner, 300),
        ASK(RAY_ALONG_X(-5)),
        TICK(PUT(BODY(1000, SHAPE_ID(1), 0)), STAY),
        GET_STATUS,
        SUBSCRIBE(.scene = true),
    };
    for (size_t i = 0; i < ARRAY_COUNT(script); i++) {
        peer_send(owner, script[i]);
        const response *reply = peer_try_receive(owner);
        if (reply == NULL) {
            return false;
        }
        if (reply->kind_case == COLLIDE__V1__RESPONSE__KIND_ERROR ||
            reply->kind_case == COLLIDE__V1__RESPONSE__KIND_NOTICE) {
            expect_error(reply->error, STATUS_LIMIT_EXCEEDED, "memory");
            return false;
        }
    }
    return true;
}

static void test_memory_may_run_out_anywhere(void **state) {
    service_limits limits = service_default_limits();
    size_t failures = 0;
    for (limits.memory_bytes = 64;; limits.memory_bytes += limits.memory_bytes / 50 + 64) {
        assert_true(limits.memory_bytes < 256 << 20);
        if (rig_restart(*state, &limits)) {
            peer *owner = rig_connect(*state);
            if (rig_client(owner) != NULL && play(owner)) {
                break;
            }
            failures++;
        }
    }
    assert_true(failures > 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_worlds_and_shapes_are_counted),
        RIG_TEST(test_connections_are_counted),
        RIG_TEST(test_strangers_make_way_for_a_newcomer),
        RIG_TEST(test_a_world_cannot_hoard_shapes),
        RIG_TEST(test_query_work_is_counted_for_each_request),
        RIG_TEST(test_a_runaway_request_is_stopped),
        RIG_TEST(test_a_small_frame_cannot_unpack_into_much_memory),
        RIG_TEST(test_a_tick_may_have_no_room_for_its_rejections),
        RIG_TEST(test_a_burst_does_not_keep_its_buffers),
        RIG_TEST(test_memory_may_run_out_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
