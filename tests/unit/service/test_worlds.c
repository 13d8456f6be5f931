/* Opening, resuming, joining and ending worlds. */
#include <string.h>

#include "unit/service/rig.h"

#define SETTINGS(...) .settings = MESSAGE(Settings, settings, __VA_ARGS__)
#define TWO_BALLS PUT(BODY(1, SPHERE(1), 0), BODY(2, SPHERE(1), 2))

static void test_opened_tells_the_settings_and_limits(void **state) {
    request *open = OPEN(CREATE, "match", .token = "ignored",
                         SETTINGS(.contact_case = COLLIDE__V1__SETTINGS__CONTACT_CONTACT_DISTANCE));
    const Collide__V1__Opened *opened = peer_call(rig_connect(*state), open)->opened;
    assert_int_not_equal(opened->epoch, 0);
    assert_int_equal(opened->tick, 0);
    assert_true(opened->settings->contact_distance == 0);
    assert_true(opened->settings->penetration_depth == 0.005f);
    assert_true(opened->settings->up[1] == 1);
    assert_string_equal(opened->limits[0]->key, "frame_bytes");
    assert_int_equal(opened->limits[0]->value, service_default_limits().frame_bytes);
    assert_string_equal(opened->server_version, COLLIDE_VERSION);
}

static void test_bad_opens_are_refused(void **state) {
    rig *bench = *state;
    static char huge[20000];
    memset(huge, 'x', sizeof huge - 1);
    char *long_name = huge + sizeof huge - 130;
    peer *owner = rig_open(bench, OPEN(CREATE, "taken", ));
    const struct {
        request *message;
        status code;
        const char *naming;
    } cases[] = {
        {OPEN(UNSPECIFIED, "a", ), STATUS_INVALID_ARGUMENT, "open.mode"},
        {OPEN(CREATE, "taken", ), STATUS_ALREADY_EXISTS, "\"taken\""},
        {OPEN(CREATE, long_name, ), STATUS_INVALID_ARGUMENT, "129 bytes"},
        {OPEN(CREATE, "", SETTINGS(.keep = true)), STATUS_INVALID_ARGUMENT, "keep"},
        {OPEN(CREATE, "a", SETTINGS(COLUMN(float, up, 0, 1))), STATUS_INVALID_ARGUMENT,
         "settings.up has 2"},
        {OPEN(RESUME, "", ), STATUS_INVALID_ARGUMENT, "open.world"},
        {OPEN(RESUME, "other", ), STATUS_NOT_FOUND, "\"other\""},
        {OPEN(JOIN, "taken", .epoch = UINT64_MAX), STATUS_NOT_FOUND, "open.epoch"},
        {TICK(), STATUS_FAILED_PRECONDITION, "tick needs a world"},
        {CLOSE(), STATUS_FAILED_PRECONDITION, "close needs a world"},
    };
    peer *stranger = rig_connect(bench);
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        peer_expect_refusal(stranger, cases[i].message, cases[i].code, cases[i].naming);
    }
    peer_expect_refusal(owner, OPEN(CREATE, "a", .token = huge), STATUS_LIMIT_EXCEEDED, "16384");
    peer_expect_refusal(owner, OPEN(CREATE, "b", ), STATUS_FAILED_PRECONDITION, "\"taken\"");
    assert_int_equal(service_get_stats(bench->host).worlds, 1);
}

static void test_only_the_latest_owner_can_reclaim(void **state) {
    rig_open(*state, OPEN(CREATE, "match", .claim = 1));
    rig_open(*state, OPEN(JOIN, "match", .claim = 3));
    rig_open(*state, OPEN(RESUME, "match", .claim = 1, .only_if_claimed = true));
    rig_disconnect(rig_open(*state, OPEN(RESUME, "match", .claim = 2)));
    peer *late = rig_connect(*state);
    peer_expect_refusal(late, OPEN(RESUME, "match", .claim = 1, .only_if_claimed = true),
                        STATUS_SUPERSEDED, "another owner");
    peer_call(late, OPEN(RESUME, "match", .claim = 2, .only_if_claimed = true));
}

static void test_a_guest_cannot_change_the_world(void **state) {
    peer_tick(rig_open(*state, OPEN(CREATE, "match", )), TICK(TWO_BALLS));
    peer *guest = rig_open(*state, OPEN(JOIN, "match", ));
    request *changes[] = {TICK(), REGISTER(1, SPHERE(1)), RELEASE(1), CLOSE(.destroy = true)};
    for (size_t i = 0; i < ARRAY_COUNT(changes); i++) {
        peer_expect_refusal(guest, changes[i], STATUS_PERMISSION_DENIED, "\"match\"");
    }
    const Collide__V1__Answers *answers = peer_call(guest, ASK(RAY_ALONG_X(-5)))->answers;
    assert_int_equal(answers->tick, 1);
    assert_int_equal(answers->answers[0]->hits->bodies[0], 1);
}

static void test_a_private_world_ends_with_its_connection(void **state) {
    rig *bench = *state;
    peer *first = rig_open(bench, OPEN(CREATE, "", ));
    peer *second = rig_open(bench, OPEN(CREATE, "", ));
    peer_tick(first, TICK(TWO_BALLS));
    assert_string_equal(peer_tick(second, TICK(STAY)), "");
    rig_disconnect(first);
    assert_int_equal(service_get_stats(bench->host).worlds, 1);
    peer_call(second, CLOSE());
    assert_int_equal(service_get_stats(bench->host).worlds, 0);
    assert_int_equal(peer_call(second, OPEN(CREATE, "", ))->opened->tick, 0);
}

static void test_resuming_fences_an_owner_in_mid_tick(void **state) {
    peer *old = rig_connect(*state);
    const uint64_t epoch = peer_call(old, OPEN(CREATE, "match", ))->opened->epoch;
    peer_send(old, TICK(.number = 5, TWO_BALLS));
    peer_send(old, TICK(.number = 6, MOVE(2, 9)));
    peer *heir = rig_connect(*state);
    const Collide__V1__Opened *opened =
        peer_call(heir, OPEN(RESUME, "match", .epoch = epoch))->opened;
    assert_int_equal(opened->epoch, epoch);
    assert_int_equal(opened->tick, 5);
    peer_expect_notice(old, STATUS_SUPERSEDED, "\"match\"");
    peer_expect_end(old);
    assert_string_equal(peer_tick(heir, TICK(.number = 5, TWO_BALLS)), "1-2 BEGIN");
}

static void test_resuming_can_spare_an_owner(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "match", ));
    peer *tool = rig_connect(*state);
    request *resume = OPEN(RESUME, "match", .only_if_unowned = true);
    peer_expect_refusal(tool, resume, STATUS_FAILED_PRECONDITION, "\"match\" has an owner");
    peer_tick(owner, TICK());
    peer_call(owner, CLOSE());
    assert_int_equal(peer_call(tool, resume)->opened->tick, 1);
    peer_tick(tool, TICK());
}

static void test_an_abandoned_world_lasts_for_the_grace_period(void **state) {
    rig *bench = *state;
    const uint64_t grace_ms = service_default_limits().grace_ms;
    peer *owner = rig_open(bench, OPEN(CREATE, "match", ));
    peer *guest = rig_open(bench, OPEN(JOIN, "match", ));
    rig_disconnect(owner);
    rig_pass_time(bench, grace_ms - 1);
    assert_int_equal(service_timeout_ms(bench->host), 1);

    owner = rig_open(bench, OPEN(RESUME, "match", ));
    assert_int_equal(service_timeout_ms(bench->host), -1);
    rig_pass_time(bench, 2 * grace_ms);
    peer_call(owner, CLOSE());
    assert_int_equal(service_timeout_ms(bench->host), grace_ms);

    rig_pass_time(bench, grace_ms);
    peer_expect_notice(guest, STATUS_NOT_FOUND, "did not come back");
    peer_expect_end(guest);
    peer_expect_refusal(owner, OPEN(RESUME, "match", ), STATUS_NOT_FOUND, "\"match\"");
}

static void test_creating_replaces_an_abandoned_world(void **state) {
    peer *owner = rig_connect(*state);
    const uint64_t epoch = peer_call(owner, OPEN(CREATE, "match", ))->opened->epoch;
    peer *guest = rig_open(*state, OPEN(JOIN, "match", ));
    peer_tick(owner, TICK());
    peer_call(owner, CLOSE());
    peer_expect_refusal(owner, OPEN(CREATE, "match", SETTINGS(COLUMN(float, up, 1))),
                        STATUS_INVALID_ARGUMENT, "up");
    assert_int_equal(peer_call(guest, ASK(RAY_ALONG_X(0)))->answers->tick, 1);

    const Collide__V1__Opened *opened = peer_call(owner, OPEN(CREATE, "match", ))->opened;
    assert_int_not_equal(opened->epoch, epoch);
    assert_int_equal(opened->tick, 0);
    peer_expect_notice(guest, STATUS_NOT_FOUND, "replaced");
}

static void test_a_kept_world_lasts_until_it_is_destroyed(void **state) {
    rig *bench = *state;
    peer *owner = rig_open(bench, OPEN(CREATE, "level", SETTINGS(.keep = true)));
    peer_call(owner, REGISTER(1, SPHERE(3)));
    peer_tick(owner, TICK(.number = 4, TWO_BALLS));
    peer_call(owner, CLOSE());
    rig_pass_time(bench, 100 * service_default_limits().grace_ms);
    peer_expect_refusal(owner, OPEN(CREATE, "level", ), STATUS_ALREADY_EXISTS, "kept");

    const Collide__V1__Status *report = peer_call(owner, GET_STATUS)->status;
    assert_int_equal(report->n_worlds, 1);
    const Collide__V1__WorldStatus *level = report->worlds[0];
    assert_string_equal(level->name, "level");
    assert_int_equal(level->tick, 4);
    assert_int_equal(level->shapes, 1);
    assert_int_equal(level->bodies, 2);
    assert_int_equal(level->contacts, 1);
    assert_true(level->memory_bytes > 0);
    assert_false(level->owned);

    peer_call(owner, OPEN(RESUME, "level", ));
    peer_call(owner, CLOSE(.destroy = true));
    assert_int_equal(peer_call(owner, GET_STATUS)->status->n_worlds, 0);
}

static void test_guests_do_not_starve_the_owner(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "match", ));
    peer *guests[20];
    for (size_t i = 0; i < ARRAY_COUNT(guests); i++) {
        guests[i] = rig_open(*state, OPEN(JOIN, "match", ));
    }
    for (size_t i = 0; i < ARRAY_COUNT(guests); i++) {
        peer_send(guests[i], ASK(RAY_ALONG_X(0)));
    }
    peer_tick(owner, TICK());
    for (size_t i = 0; i < ARRAY_COUNT(guests); i++) {
        assert_int_equal(peer_receive(guests[i])->answers->tick, i < RIG_WORKERS ? 0 : 1);
    }
}

static void test_the_owner_does_not_starve_guests(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "match", ));
    peer *guest = rig_open(*state, OPEN(JOIN, "match", ));
    for (int i = 0; i < 50; i++) {
        peer_send(owner, TICK());
    }
    assert_int_equal(peer_call(guest, ASK(RAY_ALONG_X(0)))->answers->tick, 1);
}

static void test_a_client_may_vanish_while_it_waits_for_its_turn(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "match", ));
    peer *first = rig_open(*state, OPEN(JOIN, "match", ));
    peer *second = rig_open(*state, OPEN(JOIN, "match", ));
    peer_send(first, ASK(RAY_ALONG_X(0)));
    peer_send(owner, TICK());
    peer_send(second, ASK(RAY_ALONG_X(0)));
    rig_disconnect(owner);
    rig_disconnect(first);
    assert_int_equal(peer_receive(second)->answers->tick, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_opened_tells_the_settings_and_limits),
        RIG_TEST(test_bad_opens_are_refused),
        RIG_TEST(test_only_the_latest_owner_can_reclaim),
        RIG_TEST(test_a_guest_cannot_change_the_world),
        RIG_TEST(test_a_private_world_ends_with_its_connection),
        RIG_TEST(test_resuming_fences_an_owner_in_mid_tick),
        RIG_TEST(test_resuming_can_spare_an_owner),
        RIG_TEST(test_an_abandoned_world_lasts_for_the_grace_period),
        RIG_TEST(test_creating_replaces_an_abandoned_world),
        RIG_TEST(test_a_kept_world_lasts_until_it_is_destroyed),
        RIG_TEST(test_guests_do_not_starve_the_owner),
        RIG_TEST(test_the_owner_does_not_starve_guests),
        RIG_TEST(test_a_client_may_vanish_while_it_waits_for_its_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
