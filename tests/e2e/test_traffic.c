/* Good and bad traffic through real sockets. */
#include <errno.h>
#include <glob.h>
#include <linux/filter.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/frame.h"
#include "e2e/site.h"
#include "net/connection.h"
#include "net/endpoint.h"

static void test_a_bullet_through_a_floor_reaches_owner_and_subscriber(void **state) {
    peer *owner = site_open(*state, OPEN(CREATE, "match", ));
    peer *guest = site_open(*state, OPEN(JOIN, "match", ));
    peer_call(guest, SUBSCRIBE());
    assert_false(peer_receive(guest)->update->catching_up);
    assert_int_equal(peer_call(owner, REGISTER(1, peer_floor(owner, 300)))->shape_info->triangles,
                     180000);

    Collide__V1__Body *bullet =
        MESSAGE(Body, body, .id = 2, .shape = SPHERE(0.01f),
                .pose = MESSAGE(Pose, pose, COLUMN(double, position, 7, 5, 7)));
    Collide__V1__Transforms *shot = MESSAGE(Transforms, transforms, COLUMN(uint64_t, ids, 2),
                                            COLUMN(double, positions, 7, -5, 7));
    assert_string_equal(
        peer_tick(owner, TICK(PUT(BODY(1, SHAPE_ID(1), 0), bullet), .transforms = shot)),
        "1-2 BEGIN, 1-2 END");
    const Collide__V1__Contacts *heard = peer_receive(guest)->update->result->contacts;
    assert_string_equal(peer_events(guest, heard), "1-2 BEGIN, 1-2 END");
    assert_float_equal(heard->times[0], 0.4985f, 1e-3f);
}

static void test_bad_values_are_named_and_change_nothing(void **state) {
    peer *owner = site_open(*state, OPEN(CREATE, "", ));
    peer_tick(owner, TICK(PUT(BODY(1, SPHERE(1), 0), BODY(2, SPHERE(1), 2))));

    Collide__V1__Shape *torn = peer_floor(owner, 1);
    torn->mesh->indices[2] = 777;
    peer_expect_refusal(owner, REGISTER(1, torn), STATUS_INVALID_ARGUMENT, "777");
    peer_expect_refusal(owner, REGISTER(1, SPHERE(NAN)), STATUS_INVALID_ARGUMENT, "radius");
    peer_expect_refusal(owner, RELEASE(31), STATUS_NOT_FOUND, "31");
    const struct {
        request *tick;
        status code;
        const char *naming;
    } rows[] = {
        {TICK(MOVE(2, NAN), STAY), STATUS_INVALID_ARGUMENT, "nan"},
        {TICK(MOVE(99, 0), STAY), STATUS_NOT_FOUND, "99"},
        {TICK(COLUMN(uint64_t, remove, 98), STAY), STATUS_NOT_FOUND, "98"},
        {TICK(PUT(BODY(2, SHAPE_ID(97), 50)), STAY), STATUS_NOT_FOUND, "97"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(rows); i++) {
        const Collide__V1__TickResult *result = peer_call(owner, rows[i].tick)->tick_result;
        assert_int_equal(result->n_rejections, 1);
        expect_error(result->rejections[0]->error, rows[i].code, rows[i].naming);
        assert_string_equal(peer_events(owner, result->contacts), "1-2 STAY");
    }
}

static void test_a_malformed_frame_costs_only_itself(void **state) {
    peer *owner = site_open(*state, OPEN(CREATE, "", ));
    peer_write(owner, peer_frame(owner, "\xff\xff\xff", 3));
    peer_expect_notice(owner, STATUS_INVALID_ARGUMENT, "byte 0 of 3");
    assert_int_equal(peer_call(owner, TICK())->tick_result->number, 1);
}

static void test_the_sender_of_an_oversized_frame_hears_why(void **state) {
    static uint8_t start[128 << 10];
    frame_write_length(start, 1 << 30);
    peer *sender = site_connect(*state);
    peer_write(sender, (packet){start, sizeof start});
    peer_expect_notice(sender, STATUS_LIMIT_EXCEEDED, "1073741824");
    peer_expect_end(sender);
    site_expect_service(*state);
}

static void test_clients_may_vanish_at_any_moment(void **state) {
    peer *bystander = site_open(*state, OPEN(CREATE, "", ));
    request *crowd = peer_row_of_balls(bystander, 3000);
    Collide__V1__Shape *level = peer_floor(bystander, 60);
    for (uint64_t round = 0; round < 16; round++) {
        peer *owner = site_open(*state, OPEN(CREATE, "", ));
        peer_send(owner, REGISTER(1, level));
        const packet tick = peer_pack(owner, crowd);
        owner->write(owner, tick.bytes, round % 2 == 0 ? tick.count : tick.count / 2);
        /* Half of them end with a reset, as a killed process with unread input does. */
        const struct linger abruptly = {.l_onoff = round % 4 < 2};
        setsockopt(site_socket(owner), SOL_SOCKET, SO_LINGER, &abruptly, sizeof abruptly);
        site_disconnect(owner);
        assert_int_equal(peer_call(bystander, TICK())->tick_result->number, round + 1);
    }
    site_expect_service(*state);
}

static void test_a_tick_whose_sender_vanished_can_be_sent_again(void **state) {
    peer *old = site_open(*state, OPEN(CREATE, "match", ));
    request *crowd = peer_row_of_balls(old, 3000);
    crowd->tick->number = 1;
    peer_send(old, crowd);
    site_disconnect(old);
    peer *heir = site_open(*state, OPEN(RESUME, "match", ));
    assert_int_equal(peer_call(heir, crowd)->tick_result->contacts->n_a, 2999);
}

static void test_requests_before_a_half_close_are_answered(void **state) {
    peer *owner = site_connect(*state);
    peer_send(owner, OPEN(CREATE, "", ));
    peer_send(owner, peer_row_of_balls(owner, 10000));
    peer_send(owner, TICK(STAY));
    assert_int_equal(shutdown(site_socket(owner), SHUT_WR), 0);
    assert_int_equal(peer_receive(owner)->kind_case, COLLIDE__V1__RESPONSE__KIND_OPENED);
    assert_int_equal(peer_receive(owner)->tick_result->contacts->n_a, 9999);
    assert_int_equal(peer_receive(owner)->tick_result->contacts->n_a, 9999);
    peer_expect_end(owner);
}

static void test_a_client_that_does_not_read_is_stopped_and_loses_nothing(void **state) {
    enum { BATCH = 1024, MAX_BATCHES = 4096, QUIET_MS = 300 };
    peer *greedy = site_connect(*state);
    const packet one = peer_pack(greedy, GET_STATUS);
    uint8_t *batch = ARENA_ARRAY(&greedy->memory, uint8_t, BATCH * one.count);
    for (size_t i = 0; i < BATCH * one.count; i++) {
        batch[i] = one.bytes[i % one.count];
    }
    size_t sent = 0;
    struct pollfd room = {.fd = site_socket(greedy), .events = POLLOUT};
    while (poll(&room, 1, QUIET_MS) == 1) {
        assert_true(sent < one.count * BATCH * MAX_BATCHES);
        const size_t at = sent % one.count;
        const ssize_t piece = send(room.fd, batch + at, BATCH * one.count - at, MSG_DONTWAIT);
        assert_true(piece > 0 || errno == EAGAIN);
        sent += piece > 0 ? (size_t)piece : 0;
    }
    site_expect_service(*state);
    const arena_mark mark = arena_save(&greedy->memory);
    for (size_t i = 0; i < sent / one.count; i++) {
        assert_int_equal(peer_receive(greedy)->kind_case, COLLIDE__V1__RESPONSE__KIND_STATUS);
        arena_restore(&greedy->memory, mark);
    }
}

static void test_many_worlds_tick_at_once(void **state) {
    peer *owners[40];
    for (size_t i = 0; i < ARRAY_COUNT(owners); i++) {
        owners[i] = site_open(*state, OPEN(CREATE, "", ));
        peer_tick(owners[i], peer_row_of_balls(owners[i], i + 1));
    }
    for (int round = 0; round < 20; round++) {
        for (size_t i = 0; i < ARRAY_COUNT(owners); i++) {
            peer_send(owners[i], TICK(STAY));
        }
        for (size_t i = 0; i < ARRAY_COUNT(owners); i++) {
            assert_int_equal(peer_receive(owners[i])->tick_result->contacts->n_a, i);
        }
    }
}

/* Our own socket drops all that arrives, and so acknowledges nothing, as if it had lost power. */
static void play_dead(peer *speaker) {
    struct sock_filter drop = BPF_STMT(BPF_RET | BPF_K, 0);
    const struct sock_fprog program = {1, &drop};
    if (setsockopt(site_socket(speaker), SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof program)) {
        skip();
    }
}

static void test_a_dead_peer_is_dropped_and_a_quiet_one_is_not(void **state) {
    site *place = *state;
    site_start(place, "dead_peer_ms = 1s\n");
    peer *quiet = site_open(place, OPEN(CREATE, "alive", ));
    peer *subscriber = site_open(place, OPEN(JOIN, "alive", ));
    peer_call(subscriber, SUBSCRIBE());
    play_dead(subscriber);
    peer_tick(quiet, TICK()); /* So that one dies with output on its way, and one without. */
    play_dead(site_open(place, OPEN(CREATE, "dead", )));
    assert_true(test_daemon_await_log(&place->daemon, "took nothing for dead_peer_ms"));
    assert_true(test_daemon_await_log(&place->daemon, "world abandoned"));
    site_open(place, OPEN(RESUME, "dead", .only_if_unowned = true));
    for (int naps = 0; peer_call(quiet, GET_STATUS)->status->worlds[0]->clients > 1; naps++) {
        assert_true(naps < 1000);
        poll(NULL, 0, 10);
    }
}

static size_t count_open_files(pid_t pid) {
    char pattern[64];
    snprintf(pattern, sizeof pattern, "/proc/%d/fd/*", pid);
    glob_t found;
    assert_int_equal(glob(pattern, GLOB_NOSORT, NULL, &found), 0);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static void test_a_flood_of_silent_connections_locks_nobody_out(void **state) {
    enum { FLOOD = 2 * CONNECTION_MAX_LEAVING };
    site *place = *state;
    site_start(place, "connections = 8\nopen_timeout_ms = none\n");
    peer *owner = site_open(place, OPEN(CREATE, "", ));
    const size_t files = count_open_files(place->daemon.pid);
    endpoint where;
    assert_int_equal(endpoint_parse(place->daemon.address, &where, &(error){0}), STATUS_OK);
    int silent[FLOOD];
    for (size_t i = 0; i < FLOOD; i++) {
        silent[i] = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
        assert_int_equal(connect(silent[i], &where.any, sizeof where.local), 0);
    }
    site_expect_service(place);
    assert_in_range(count_open_files(place->daemon.pid), files, files + 8 + CONNECTION_MAX_LEAVING);
    peer_tick(owner, TICK());
    for (size_t i = 0; i < FLOOD; i++) {
        close(silent[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        UNIX_TEST(test_a_bullet_through_a_floor_reaches_owner_and_subscriber),
        TCP_TEST(test_a_bullet_through_a_floor_reaches_owner_and_subscriber),
        UNIX_TEST(test_bad_values_are_named_and_change_nothing),
        UNIX_TEST(test_a_malformed_frame_costs_only_itself),
        UNIX_TEST(test_the_sender_of_an_oversized_frame_hears_why),
        TCP_TEST(test_the_sender_of_an_oversized_frame_hears_why),
        UNIX_TEST(test_clients_may_vanish_at_any_moment),
        TCP_TEST(test_clients_may_vanish_at_any_moment),
        UNIX_TEST(test_a_tick_whose_sender_vanished_can_be_sent_again),
        UNIX_TEST(test_requests_before_a_half_close_are_answered),
        TCP_TEST(test_requests_before_a_half_close_are_answered),
        UNIX_TEST(test_a_client_that_does_not_read_is_stopped_and_loses_nothing),
        TCP_TEST(test_many_worlds_tick_at_once),
        SITE_TEST(test_a_dead_peer_is_dropped_and_a_quiet_one_is_not),
        SITE_TEST(test_a_flood_of_silent_connections_locks_nobody_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
