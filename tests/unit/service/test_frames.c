/* The byte streams: framing, bad bytes, back-pressure and the end of a connection. */

#include "base/frame.h"
#include "service/buffer.h"
#include "service/utf8.h"
#include "unit/service/rig.h"

#define BYTES(text) (text), sizeof(text) - 1

static void test_bad_bytes_are_named_and_change_nothing(void **state) {
    static const struct {
        const char *payload;
        size_t count;
        uint64_t id; /* 0 for a notice. */
        status code;
        const char *naming;
    } cases[] = {
        {BYTES(""), 0, STATUS_INVALID_ARGUMENT, "no kind"},
        {BYTES("\x08\x07"), 7, STATUS_INVALID_ARGUMENT, "no kind"},
        {BYTES("\xff\xff\xff\xff"), 0, STATUS_INVALID_ARGUMENT, "byte 0 of 4"},
        {BYTES("\x08\x07\x2a\x05\x08"), 7, STATUS_INVALID_ARGUMENT, "byte 2 of 5"},
        {BYTES("\x08\x07\x2a\x01\x0b"), 7, STATUS_INVALID_ARGUMENT, "tick.(byte 0 of 1)"},
        {BYTES("\x08\x07\x28\x01"), 7, STATUS_INVALID_ARGUMENT, "tick has wire type 0"},
        {BYTES("\x08\x07\x2a\x00\x2a\x00"), 7, STATUS_INVALID_ARGUMENT, "tick appears twice"},
        {BYTES("\x08\x07\x2a\x00\x32\x00"), 7, STATUS_INVALID_ARGUMENT, "ask comes with tick"},
        {BYTES("\x08\x07\x2a\x04\x22\x00\x22\x00"), 7, STATUS_INVALID_ARGUMENT,
         "tick.transforms appears twice"},
        {BYTES("\x08\x07\x2a\x05\x12\x03\x01\x02\x03"), 7, STATUS_INVALID_ARGUMENT,
         "tick.remove has 3 bytes"},
        {BYTES("\x08\x07\x2a\x08\x1a\x06\x28\x80\x80\x80\x80\x10"), 7, STATUS_INVALID_ARGUMENT,
         "tick.put[0].layer is 4294967296"},
        {BYTES("\x08\x07\x42\x04\x0a\x02\x61\xff"), 7, STATUS_INVALID_ARGUMENT,
         "get_status.token has a bad byte at offset 1"},
        {BYTES("\x08\x07\x12\x03\x0a\x01\x00"), 7, STATUS_INVALID_ARGUMENT, "open.world"},
        {BYTES("\x9a\x06\x00\x08\x07"), 7, STATUS_UNIMPLEMENTED, "field 99"},
        {BYTES("\x08\x07\x2a\x03\x98\x06\x01"), 7, STATUS_UNIMPLEMENTED, "tick.(field 99)"},
        {BYTES("\x08\x07\x2a\x06\x1a\x00\x1a\x02\x20\x09"), 7, STATUS_UNIMPLEMENTED,
         "tick.put[1].motion is 9"},
    };
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        peer_write(owner, peer_frame(owner, cases[i].payload, cases[i].count));
        const response *reply = peer_receive(owner);
        expect_error(reply->error, cases[i].code, cases[i].naming);
        assert_int_equal(reply->id, cases[i].id);
        assert_int_equal(reply->kind_case, cases[i].id == 0 ? COLLIDE__V1__RESPONSE__KIND_NOTICE
                                                            : COLLIDE__V1__RESPONSE__KIND_ERROR);
    }
    assert_int_equal(peer_call(owner, TICK())->tick_result->number, 1);
}

static void test_utf8(void **state) {
    (void)state;
    static const struct {
        const char *name, *text;
        size_t count, valid;
    } cases[] = {
        {"one to four bytes", BYTES("a\xc3\xa9\xe2\x82\xac\xf0\x9f\x8e\xb1"), 10},
        {"the last code point", BYTES("\xf4\x8f\xbf\xbf"), 4},
        {"beyond it", BYTES("\xf4\x90\x80\x80"), 0},
        {"NUL", BYTES("ab\0c"), 2},
        {"overlong", BYTES("a\xc0\x80"), 1},
        {"surrogate", BYTES("\xed\xa0\x80"), 0},
        {"cut short", BYTES("a\xe2\x82"), 1},
        {"no lead", BYTES("\x80\x80"), 0},
        {"no continuation", BYTES("\xc3z"), 0},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const size_t valid = utf8_valid_bytes((const uint8_t *)cases[i].text, cases[i].count);
        if (valid != cases[i].valid) {
            fail_msg("%s: %zu valid bytes, expected %zu", cases[i].name, valid, cases[i].valid);
        }
    }
}

static uint32_t next_random(uint32_t *seed) {
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 8;
}

static void test_a_damaged_request_gets_exactly_one_response(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    request *samples[] = {
        TICK(PUT(BODY(1, SPHERE(1), 0), BODY(2, SHAPE_ID(1), 1)), MOVE(2, 3), STAY),
        ASK(RAY_ALONG_X(-5)),
        REGISTER(1, peer_floor(owner, 1)),
    };
    uint32_t seed = 1;
    for (size_t round = 0; round < 3000; round++) {
        const packet frame = peer_pack(owner, samples[round % ARRAY_COUNT(samples)]);
        const size_t at = next_random(&seed) % (frame.count - FRAME_HEADER_BYTES);
        frame.bytes[FRAME_HEADER_BYTES + at] = (uint8_t)next_random(&seed);
        peer_write(owner, frame);
        peer_receive(owner);
        assert_int_equal(peer_call(owner, GET_STATUS)->kind_case,
                         COLLIDE__V1__RESPONSE__KIND_STATUS);
    }
}

static void test_frames_may_be_split_anywhere(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    uint64_t number = 0;
    for (size_t piece = 1; piece <= 9; piece += 4) {
        const packet frame = peer_pack(owner, TICK(PUT(BODY(1, SPHERE(1), 0))));
        for (size_t at = 0; at < frame.count; at += piece) {
            owner->write(owner, frame.bytes + at, size_min(piece, frame.count - at));
        }
        assert_int_equal(peer_receive(owner)->tick_result->number, ++number);
    }
}

static void test_pipelined_frames_of_any_size_keep_their_order(void **state) {
    enum { HUGE_COUNT = BUFFER_RECYCLED_BYTES / sizeof(uint64_t) + 1000 };
    static const size_t sizes[] = {0, 5000, 8190, 0, 8192, 70000, 1, 400000, 0, HUGE_COUNT, 0};
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    uint64_t *ignored = ARENA_ZEROED(&owner->memory, uint64_t, HUGE_COUNT);
    for (size_t i = 0; i < ARRAY_COUNT(sizes); i++) {
        Collide__V1__Filter *filter =
            MESSAGE(Filter, filter, .n_ignore_bodies = sizes[i], .ignore_bodies = ignored);
        peer_send(owner, TICK(QUERIES(MESSAGE(Query, query, .filter = filter))));
    }
    for (size_t i = 0; i < ARRAY_COUNT(sizes); i++) {
        assert_int_equal(peer_receive(owner)->tick_result->number, i + 1);
    }
}

static void test_an_oversized_frame_is_refused_by_its_length(void **state) {
    rig *bench = *state;
    peer *owner = rig_open(bench, OPEN(CREATE, "", ));
    peer_send(owner, TICK());
    owner->write(owner, (const uint8_t *)"\xff\xff\xff\xf0", FRAME_HEADER_BYTES);
    assert_false(service_wants_input(rig_client(owner)));
    assert_int_equal(peer_receive(owner)->tick_result->number, 1);
    peer_expect_notice(owner, STATUS_LIMIT_EXCEEDED, "4294967280");
    peer_expect_end(owner);
}

static void test_a_length_alone_reserves_no_memory(void **state) {
    rig *bench = *state;
    peer *liar = rig_connect(bench);
    liar->write(liar, (const uint8_t *)"\x07\x00\x00\x00", FRAME_HEADER_BYTES);
    liar->write(liar, (const uint8_t *)"\x08", 1);
    assert_in_range(service_get_stats(bench->host).memory_bytes, 0, 1 << 20);
}

static void test_a_client_that_does_not_read_is_not_read(void **state) {
    rig *bench = *state;
    service_limits limits = service_default_limits();
    limits.unread_bytes = 4096;
    assert_true(rig_restart(bench, &limits));
    peer *greedy = rig_connect(bench);
    const packet frame = peer_pack(greedy, GET_STATUS);
    size_t sent = 0;
    while (sent < 100000 &&
           service_write(rig_client(greedy), frame.bytes, frame.count) == frame.count) {
        sent++;
    }
    assert_false(service_wants_input(rig_client(greedy)));
    assert_in_range(service_get_stats(bench->host).memory_bytes, 0, 1 << 20);
    peer_call(rig_connect(bench), GET_STATUS);
    for (size_t i = 0; i < sent; i++) {
        assert_int_equal(peer_receive(greedy)->kind_case, COLLIDE__V1__RESPONSE__KIND_STATUS);
    }
    assert_true(service_wants_input(rig_client(greedy)));
}

static void test_whole_requests_are_answered_after_the_input_ends(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    peer_send(owner, TICK());
    peer_send(owner, REGISTER(1, peer_floor(owner, 20)));
    owner->write(owner, peer_pack(owner, TICK()).bytes, FRAME_HEADER_BYTES + 1);
    service_end_input(rig_client(owner));
    assert_int_equal(peer_receive(owner)->kind_case, COLLIDE__V1__RESPONSE__KIND_TICK_RESULT);
    assert_int_equal(peer_receive(owner)->kind_case, COLLIDE__V1__RESPONSE__KIND_SHAPE_INFO);
    peer_expect_end(owner);
}

static void test_draining_finishes_the_request_in_progress(void **state) {
    rig *bench = *state;
    peer *idle = rig_connect(bench);
    peer *owner = rig_open(bench, OPEN(CREATE, "", ));
    peer_send(owner, TICK());
    peer_send(owner, TICK());
    service_drain(bench->host);
    assert_int_equal(peer_receive(owner)->tick_result->number, 1);
    peer *everyone[] = {idle, owner, rig_connect(bench)};
    for (size_t i = 0; i < ARRAY_COUNT(everyone); i++) {
        peer_expect_notice(everyone[i], STATUS_DRAINING, "stopping");
        peer_expect_end(everyone[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_bad_bytes_are_named_and_change_nothing),
        cmocka_unit_test(test_utf8),
        RIG_TEST(test_a_damaged_request_gets_exactly_one_response),
        RIG_TEST(test_frames_may_be_split_anywhere),
        RIG_TEST(test_pipelined_frames_of_any_size_keep_their_order),
        RIG_TEST(test_an_oversized_frame_is_refused_by_its_length),
        RIG_TEST(test_a_length_alone_reserves_no_memory),
        RIG_TEST(test_a_client_that_does_not_read_is_not_read),
        RIG_TEST(test_whole_requests_are_answered_after_the_input_ends),
        RIG_TEST(test_draining_finishes_the_request_in_progress),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
