/* Good and bad traffic through real sockets. */
#include <errno.h>
#include <math.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/frame.h"
#include "e2e/site.h"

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

/* The kernel lists each socket's timer, and 2 is that of keepalive. */
static bool is_probed(unsigned server_port, unsigned client_port) {
    char ends[64], line[256];
    snprintf(ends, sizeof ends, ":%04X %08X:%04X 01 00000000:00000000 02:", server_port,
             htonl(INADDR_LOOPBACK), client_port);
    FILE *sockets = fopen("/proc/net/tcp", "re");
    assert_non_null(sockets);
    bool found = false;
    while (!found && fgets(line, sizeof line, sockets) != NULL) {
        found = strstr(line, ends) != NULL;
    }
    fclose(sockets);
    return found;
}

static void test_a_silent_client_is_probed(void **state) {
    if (access("/proc/net/tcp", R_OK) != 0) {
        skip();
    }
    const int fd = site_socket(site_open(*state, OPEN(CREATE, "", )));
    struct sockaddr_in server = {0}, client = {0};
    assert_int_equal(getpeername(fd, (struct sockaddr *)&server, &(socklen_t){sizeof server}), 0);
    assert_int_equal(getsockname(fd, (struct sockaddr *)&client, &(socklen_t){sizeof client}), 0);
    for (int naps = 0; !is_probed(ntohs(server.sin_port), ntohs(client.sin_port)); naps++) {
        assert_true(naps < 500);
        poll(NULL, 0, 10);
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
        TCP_TEST(test_a_silent_client_is_probed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
