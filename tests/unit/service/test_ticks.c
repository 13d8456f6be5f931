/* Ticks and queries: numbering, resending, bad rows, and what a steady tick costs. */
#include <math.h>

#include "unit/service/rig.h"

#define TWO_BALLS PUT(BODY(1, SPHERE(1), 0), BODY(2, SPHERE(1), 5))
#define RAGGED_RAY                                                                                 \
    QUERY(RAYS, Rays, rays, COLUMN(double, origins, 0, 0, 0), COLUMN(float, directions, 1, 0))

static void test_numbers_only_go_up(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    assert_int_equal(peer_call(owner, TICK())->tick_result->number, 1);
    assert_int_equal(peer_call(owner, TICK(.number = 10))->tick_result->number, 10);
    peer_expect_refusal(owner, TICK(.number = 9), STATUS_FAILED_PRECONDITION, "number is 9");
    assert_int_equal(peer_call(owner, TICK())->tick_result->number, 11);
    peer_tick(owner, TICK(.number = UINT64_MAX));
    peer_expect_refusal(owner, TICK(), STATUS_FAILED_PRECONDITION, "18446744073709551615");
}

static void test_the_last_tick_may_be_sent_again(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    peer_tick(owner, TICK(TWO_BALLS));
    const Collide__V1__TickResult *first = peer_call(owner, TICK(MOVE(2, 2)))->tick_result;
    peer_expect_refusal(owner, TICK(.number = 2, MOVE(2, 9)), STATUS_FAILED_PRECONDITION,
                        "other content");
    owner->last_id = UINT64_C(1) << 60; /* The same result must fit behind a longer id. */
    const Collide__V1__TickResult *again =
        peer_call(owner, TICK(.number = 2, MOVE(2, 2)))->tick_result;
    assert_string_equal(peer_events(owner, again->contacts), "1-2 BEGIN");
    assert_true(again->contacts->times[0] == first->contacts->times[0]);
    assert_int_equal(again->compute_microseconds, first->compute_microseconds);
    assert_string_equal(peer_tick(owner, TICK(.number = 3, STAY)), "1-2 STAY");
}

static void test_columns_of_unequal_length_refuse_the_whole_tick(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    const struct {
        request *message;
        const char *naming;
    } cases[] = {
        {TICK(TWO_BALLS, .transforms = MESSAGE(Transforms, transforms, COLUMN(uint64_t, ids, 1))),
         "transforms.positions has 0 numbers, but must have 3"},
        {TICK(TWO_BALLS, .transforms = MESSAGE(Transforms, transforms, COLUMN(float, spins, 1))),
         "transforms.spins has 1"},
        {TICK(TWO_BALLS, .moves = MESSAGE(Moves, moves, COLUMN(uint64_t, ids, 1))),
         "moves.displacements has 0"},
        {TICK(TWO_BALLS, QUERIES(RAY_ALONG_X(0), RAGGED_RAY)), "queries[1].rays.directions has 2"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        peer_expect_refusal(owner, cases[i].message, STATUS_INVALID_ARGUMENT, cases[i].naming);
    }
    const Collide__V1__WorldStatus *report = peer_call(owner, GET_STATUS)->status->worlds[0];
    assert_int_equal(report->tick, 0);
    assert_int_equal(report->bodies, 0);
}

static void test_a_bad_body_is_rejected_alone(void **state) {
    static const struct {
        status code;
        const char *naming;
    } expected[] = {
        {STATUS_NOT_FOUND, "shape.id is 42"},
        {STATUS_INVALID_ARGUMENT, "shape.kind"},
        {STATUS_INVALID_ARGUMENT, "radius"},
        {STATUS_INVALID_ARGUMENT, "shape.nurbs.patches is empty"},
        {STATUS_INVALID_ARGUMENT, "pose.position has 2"},
        {STATUS_INVALID_ARGUMENT, "position"},
    };
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    Collide__V1__Body *bodies[] = {
        BODY(3, SHAPE_ID(42), 0), BODY(4, NULL, 0),
        BODY(5, SPHERE(-1), 0),   BODY(6, SHAPE(NURBS, Nurbs, nurbs, ), 0),
        BODY(7, SPHERE(1), 0),    BODY(8, SPHERE(1), NAN),
        BODY(1, SPHERE(1), 0),    BODY(2, SPHERE(1), 2),
    };
    bodies[4]->pose->n_position = 2;
    const Collide__V1__TickResult *result =
        peer_call(owner, TICK(.n_put = ARRAY_COUNT(bodies), .put = bodies))->tick_result;
    assert_string_equal(peer_events(owner, result->contacts), "1-2 BEGIN");
    assert_int_equal(result->n_rejections, ARRAY_COUNT(expected));
    for (size_t i = 0; i < ARRAY_COUNT(expected); i++) {
        assert_string_equal(result->rejections[i]->field, "put");
        assert_int_equal(result->rejections[i]->row, i);
        expect_error(result->rejections[i]->error, expected[i].code, expected[i].naming);
    }
}

static void test_a_bad_query_is_answered_alone(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    Collide__V1__Operand *first = MESSAGE(Operand, operand, .body = 1);
    Collide__V1__Query *queries[] = {
        MESSAGE(Query, query, ),
        QUERY(PAIR, Pair, pair, .a = first),
        QUERY(PAIR, Pair, pair, .a = first, .b = MESSAGE(Operand, operand, .shape = SHAPE_ID(42))),
        QUERY(PAIR, Pair, pair, .a = first, .b = MESSAGE(Operand, operand, .body = 2)),
        RAY_ALONG_X(-4),
        RAGGED_RAY,
    };
    Collide__V1__Answer **asked[] = {
        peer_call(owner, TICK(TWO_BALLS, .n_queries = 5, .queries = queries))->tick_result->answers,
        NULL,
    };
    asked[1] = peer_call(owner, REQUEST(ASK, Ask, ask, .n_queries = 6, .queries = queries))
                   ->answers->answers;
    for (size_t i = 0; i < ARRAY_COUNT(asked); i++) {
        expect_error(asked[i][0]->error, STATUS_INVALID_ARGUMENT, "kind is not set");
        expect_error(asked[i][1]->error, STATUS_INVALID_ARGUMENT, "pair.b is empty");
        expect_error(asked[i][2]->error, STATUS_NOT_FOUND, "pair.b.shape.id is 42");
        assert_float_equal(asked[i][3]->contacts->distances[0], 3, 1e-4f);
        assert_float_equal(asked[i][4]->hits->distances[0], 3, 1e-4f);
    }
    expect_error(asked[1][5]->error, STATUS_INVALID_ARGUMENT, "rays.directions has 2");
}

static void test_steady_ticks_and_queries_allocate_nothing(void **state) {
    rig *bench = *state;
    /* With one worker, no idle one's memory can be warmed up late. */
    bench->workers = 1;
    assert_true(rig_restart(bench, NULL));
    peer *owner = rig_open(bench, OPEN(CREATE, "match", ));
    peer_tick(owner, peer_row_of_balls(owner, 2000));
    peer *guest = rig_open(bench, OPEN(JOIN, "match", ));
    peer_call(guest, SUBSCRIBE(.scene = true));
    while (peer_receive(guest)->update->catching_up) {
    }
    Collide__V1__Query *probe = QUERY(PAIR, Pair, pair, .a = MESSAGE(Operand, operand, .body = 1),
                                      .b = MESSAGE(Operand, operand, .shape = SPHERE(0.25f)));
    size_t warm = 0;
    for (int i = 0; i < 40; i++) {
        if (i == 20) {
            warm = service_get_stats(bench->host).allocations;
        }
        peer_tick(owner, TICK(MOVE(1, -0.001 * (i % 2)), QUERIES(probe), STAY));
        assert_int_equal(peer_receive(guest)->update->result->contacts->n_a, 1999);
        peer_call(guest, ASK(probe, RAY_ALONG_X(-9)));
    }
    assert_int_equal(service_get_stats(bench->host).allocations, warm);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_numbers_only_go_up),
        RIG_TEST(test_the_last_tick_may_be_sent_again),
        RIG_TEST(test_columns_of_unequal_length_refuse_the_whole_tick),
        RIG_TEST(test_a_bad_body_is_rejected_alone),
        RIG_TEST(test_a_bad_query_is_answered_alone),
        RIG_TEST(test_steady_ticks_and_queries_allocate_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
