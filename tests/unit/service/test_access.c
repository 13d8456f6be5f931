/* Tokens, and what a connection may do before it has opened a world. */
#include "unit/service/rig.h"

#define AS(secret) .token = (secret)
#define STATUS_AS(secret) REQUEST(GET_STATUS, GetStatus, get_status, AS(secret))

/* Here each token's name is its secret too. */
static const service_token everyone[] = {
    {.name = "admin", .role = SERVICE_OWNER},
    {.name = "red", .role = SERVICE_OWNER, .prefix = "red-"},
    {.name = "fan", .role = SERVICE_GUEST, .prefix = "red-"},
};

static void set_tokens(rig *bench, const service_token *given, size_t count) {
    service_token tokens[ARRAY_COUNT(everyone)];
    for (size_t i = 0; i < count; i++) {
        tokens[i] = given[i];
        assert_true(service_digest(tokens[i].name, tokens[i].digest));
    }
    error err;
    assert_int_equal(service_set_tokens(bench->host, tokens, count, &err), STATUS_OK);
}

static void test_a_token_has_a_role_and_a_prefix(void **state) {
    set_tokens(*state, everyone, ARRAY_COUNT(everyone));
    peer *red = rig_open(*state, OPEN(CREATE, "red-1", AS("red")));
    rig_open(*state, OPEN(CREATE, "blue-1", AS("admin")));
    rig_open(*state, OPEN(CREATE, "", AS("red")));
    const struct {
        request *message;
        status code;
        const char *naming;
    } cases[] = {
        {OPEN(CREATE, "", ), STATUS_UNAUTHENTICATED, "open.token is empty"},
        {OPEN(JOIN, "red-1", AS("re")), STATUS_UNAUTHENTICATED, "not one that this server knows"},
        {OPEN(JOIN, "red-1", AS("redd")), STATUS_UNAUTHENTICATED, "not one that"},
        {OPEN(RESUME, "red-1", AS("fan")), STATUS_PERMISSION_DENIED, "guest's"},
        {OPEN(CREATE, "red-2", AS("fan")), STATUS_PERMISSION_DENIED, "guest's"},
        {OPEN(CREATE, "", AS("fan")), STATUS_PERMISSION_DENIED, "guest's"},
        {OPEN(CREATE, "red", AS("red")), STATUS_PERMISSION_DENIED, "begin with \"red-\""},
        /* The same, whether or not the world exists. */
        {OPEN(JOIN, "blue-1", AS("red")), STATUS_PERMISSION_DENIED, "begin with"},
        {OPEN(JOIN, "blue-2", AS("red")), STATUS_PERMISSION_DENIED, "begin with"},
        {GET_STATUS, STATUS_UNAUTHENTICATED, "get_status.token is empty"},
        {STATUS_AS("guess"), STATUS_UNAUTHENTICATED, "not one that"},
    };
    peer *visitor = rig_connect(*state);
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        peer_expect_refusal(visitor, cases[i].message, cases[i].code, cases[i].naming);
    }
    assert_int_equal(peer_call(visitor, STATUS_AS("admin"))->status->n_worlds, 3);
    assert_int_equal(peer_call(visitor, STATUS_AS("fan"))->status->n_worlds, 1);
    peer_expect_refusal(visitor, OPEN(JOIN, "red-1", ), STATUS_UNAUTHENTICATED, "is empty");
    peer_call(visitor, OPEN(JOIN, "red-1", AS("fan")));
    assert_string_equal(peer_call(red, GET_STATUS)->status->worlds[0]->name, "red-1");
    assert_int_equal(peer_call(red, GET_STATUS)->status->n_worlds, 1);
}

static void test_a_token_that_is_taken_back_ends_its_connections(void **state) {
    peer *early = rig_open(*state, OPEN(CREATE, "early", ));
    set_tokens(*state, everyone, ARRAY_COUNT(everyone));
    peer_expect_notice(early, STATUS_UNAUTHENTICATED, "tokens changed");
    peer *admin = rig_open(*state, OPEN(CREATE, "blue-1", AS("admin")));
    peer *red = rig_open(*state, OPEN(CREATE, "red-1", AS("red")));
    peer *fan = rig_open(*state, OPEN(JOIN, "red-1", AS("fan")));
    peer *newcomer = rig_connect(*state);
    set_tokens(*state, (service_token[]){everyone[0], {.name = "red", .role = SERVICE_GUEST}}, 2);
    peer_expect_notice(red, STATUS_PERMISSION_DENIED, "guest's");
    peer_expect_end(red);
    peer_expect_notice(fan, STATUS_UNAUTHENTICATED, "tokens changed");
    peer_expect_end(fan);
    peer_tick(admin, TICK());
    peer_call(newcomer, OPEN(RESUME, "red-1", AS("admin")));
}

static void test_a_stranger_has_little_time(void **state) {
    rig *bench = *state;
    set_tokens(bench, everyone, 1);
    peer *guesser = rig_connect(bench);
    peer *watcher = rig_connect(bench);
    peer_call(watcher, STATUS_AS("admin"));
    peer *owner = rig_open(bench, OPEN(CREATE, "", AS("admin")));
    rig_pass_time(bench, 4999);
    peer_expect_refusal(guesser, STATUS_AS("guess"), STATUS_UNAUTHENTICATED, "not one");
    assert_int_equal(service_timeout_ms(bench->host), 1);
    rig_pass_time(bench, 1);
    peer_expect_notice(guesser, STATUS_LIMIT_EXCEEDED, "open_timeout_ms");
    peer_expect_end(guesser);
    assert_int_equal(service_timeout_ms(bench->host), -1);
    peer_call(watcher, GET_STATUS);
    peer_tick(owner, TICK());
}

static void test_a_stranger_may_send_only_small_frames(void **state) {
    peer *stranger = rig_connect(*state);
    peer_write(stranger, (packet){(uint8_t[]){0, 0, 0x40, 1}, 4});
    peer_expect_notice(stranger, STATUS_LIMIT_EXCEEDED, "16384 until a world is open");
    peer_expect_end(stranger);

    peer *eager = rig_connect(*state);
    peer_send(eager, OPEN(CREATE, "", ));
    peer_send(eager, REGISTER(1, peer_floor(eager, 100)));
    assert_int_equal(peer_receive(eager)->kind_case, COLLIDE__V1__RESPONSE__KIND_OPENED);
    assert_int_equal(peer_receive(eager)->shape_info->triangles, 20000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_a_token_has_a_role_and_a_prefix),
        RIG_TEST(test_a_token_that_is_taken_back_ends_its_connections),
        RIG_TEST(test_a_stranger_has_little_time),
        RIG_TEST(test_a_stranger_may_send_only_small_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
