/* The same calls against the embedded engine and against a daemon, on both kinds of socket. */
#include <collide/collide.h>
#include <math.h>
#include <poll.h>
#include <string.h>

#include "base/macros.h"
#include "support/daemon.h"
#include "support/test.h"

enum { FLOOR = 1, BALL = 2, FLOOR_SHAPE = 7, PATIENCE_MS = 120000 };

static test_daemon server;
static const char *address;

static cld_client *connect_client(void) {
    cld_client *client = cld_create(&(cld_options){.timeout_ms = PATIENCE_MS, .workers = 2});
    assert_int_equal(cld_connect(client, address), CLD_OK);
    return client;
}

static void assert_near(double value, double expected) {
    if (!(fabs(value - expected) <= 1e-3)) {
        fail_msg("%g is not %g", value, expected);
    }
}

/* A floor at height 0 and a ball of radius 1 at height 5, in a world called "game". */
static int open_game(void **state) {
    static const cld_vec3 corners[] = {{-9, 0, -9}, {0, 0, 9}, {9, 0, -9}};
    static const uint32_t indices[] = {0, 1, 2};
    const cld_body bodies[] = {
        {.id = FLOOR, .shape.id = FLOOR_SHAPE, .motion = CLD_MOTION_STATIC},
        {.id = BALL, .shape = cld_shape_sphere(1), .pose.position = {0, 5, 0}},
    };
    cld_client *client = connect_client();
    const cld_shape floor = cld_shape_mesh(corners, 3, indices, 1);
    const cld_tick_input tick = {.put = bodies, .put_count = 2};
    assert_int_equal(cld_open(client, &(cld_open_options){.world = "game"}, NULL), CLD_OK);
    assert_int_equal(cld_register_shape(client, FLOOR_SHAPE, floor, NULL), CLD_OK);
    assert_int_equal(cld_tick(client, &tick, NULL), CLD_OK);
    *state = client;
    return 0;
}

static int close_game(void **state) {
    const cld_code code = cld_is_connected(*state) ? cld_close(*state, true) : CLD_OK;
    cld_destroy(*state);
    return code == CLD_OK ? 0 : -1;
}

static const cld_tick_result *move_ball(cld_client *client, double height) {
    const uint64_t id = BALL;
    const cld_dvec3 position = {0, height, 0};
    const cld_tick_input tick = {.transforms = {.count = 1, .ids = &id, .positions = &position},
                                 .detail.sites = true};
    const cld_tick_result *result = NULL;
    assert_int_equal(cld_tick(client, &tick, &result), CLD_OK);
    return result;
}

static void test_a_ball_falls_through_the_floor(void **state) {
    const cld_tick_result *result = move_ball(*state, -5);
    assert_int_equal(result->number, 2);
    assert_int_equal(result->contacts.count, 2);
    const cld_contact first = cld_contact_at(&result->contacts, 0);
    assert_true(first.a == FLOOR && first.b == BALL && first.event == CLD_EVENT_BEGIN);
    assert_near(first.time, 0.3995);
    assert_near(first.normal.y, 1);
    assert_int_equal(first.on_a.feature, CLD_FEATURE_FACE);
    assert_int_equal(result->contacts.events[1], CLD_EVENT_END);
}

static void test_rays_and_pairs(void **state) {
    const cld_dvec3 origins[] = {{50, 9, 0}, {0, 9, 0}};
    const cld_vec3 down[] = {{0, -1, 0}, {0, -1, 0}};
    const cld_query queries[] = {
        {.rays = {.count = 2, .origins = origins, .directions = down}},
        {CLD_QUERY_PAIR, .pair = {.a.body = BALL, .b.shape = cld_shape_box(1, 1, 1)}},
        {CLD_QUERY_PAIR, .pair = {.a.body = BALL, .b.body = 99}},
    };
    const cld_answers *result = NULL;
    assert_int_equal(cld_ask(*state, queries, ARRAY_COUNT(queries), &result), CLD_OK);
    assert_int_equal(result->tick, 1);
    assert_int_equal(result->answers[0].hits.count, 1);
    const cld_hit hit = cld_hit_at(&result->answers[0].hits, 0);
    assert_true(hit.row == 1 && hit.body == BALL);
    assert_near(hit.distance, 3);
    assert_near(result->answers[1].contacts.distances[0], 3);
    assert_int_equal(result->answers[2].error.code, CLD_NOT_FOUND);
}

static void test_refusals_leave_the_connection_good(void **state) {
    cld_client *client = *state;
    assert_int_equal(cld_register_shape(client, 8, cld_shape_sphere(NAN), NULL),
                     CLD_INVALID_ARGUMENT);
    assert_non_null(strstr(cld_last_error(client), "radius"));
    assert_int_equal(cld_release_shape(client, FLOOR_SHAPE), CLD_OK);
    assert_int_equal(cld_release_shape(client, FLOOR_SHAPE), CLD_NOT_FOUND);

    const cld_tick_result *result = move_ball(client, NAN);
    assert_int_equal(result->rejection_count, 1);
    assert_string_equal(result->rejections[0].field, "transforms");

    const cld_status *status = NULL;
    assert_int_equal(cld_get_status(client, NULL, &status), CLD_OK);
    assert_int_equal(status->world_count, 1);
    assert_string_equal(status->worlds[0].name, "game");
    assert_int_equal(status->worlds[0].bodies, 2);
}

static void sleep_on_descriptor(const cld_client *client) {
    struct pollfd watch = {.fd = cld_descriptor(client),
                           .events = cld_wants_write(client) ? POLLIN | POLLOUT : POLLIN};
    assert_int_equal(poll(&watch, 1, PATIENCE_MS), 1);
}

/* Sleeps before it first polls, as an event loop does after a send. */
static void run_event_loop(cld_client *client, uint64_t first_id, size_t count,
                           cld_message_kind kind) {
    for (size_t done = 0; done < count;) {
        sleep_on_descriptor(client);
        const cld_message *message = NULL;
        cld_code code = CLD_OK;
        while ((code = cld_poll(client, 0, &message)) == CLD_OK) {
            assert_int_equal(message->kind, kind);
            assert_int_equal(message->request, first_id + done++);
        }
        assert_int_equal(code, CLD_TIMEOUT);
    }
}

static void test_the_descriptor_wakes_an_event_loop(void **state) {
    static const struct {
        cld_request_kind request;
        cld_message_kind response;
        size_t count;
    } cases[] = {
        {CLD_REQUEST_GET_STATUS, CLD_MESSAGE_STATUS, 1},
        {CLD_REQUEST_TICK, CLD_MESSAGE_TICK_RESULT, 1},
        {CLD_REQUEST_RELEASE_SHAPE, CLD_MESSAGE_ERROR, 1},
        {CLD_REQUEST_TICK, CLD_MESSAGE_TICK_RESULT, 3000},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const cld_request request = {.kind = cases[i].request};
        const uint64_t first_id = cld_last_request(*state) + 1;
        for (size_t j = 0; j < cases[i].count; j++) {
            assert_int_equal(cld_send(*state, &request, NULL), CLD_OK);
        }
        run_event_loop(*state, first_id, cases[i].count, cases[i].response);
    }
}

/* The answers add up to more than a server keeps unread, so it stops reading on the way. */
static void test_a_flood_of_requests_and_answers(void **state) {
    enum { RAYS = 10000, ASKS = 60 };
    static cld_dvec3 origins[RAYS];
    static cld_vec3 up[RAYS];
    for (size_t i = 0; i < RAYS; i++) {
        origins[i].y = -1;
        up[i].y = 1;
    }
    const cld_query query = {.rays = {.count = RAYS, .origins = origins, .directions = up}};
    const cld_request request = {CLD_REQUEST_ASK, .ask = {&query, 1}};
    const uint64_t first_id = cld_last_request(*state) + 1;
    for (size_t i = 0; i < ASKS; i++) {
        assert_int_equal(cld_send(*state, &request, NULL), CLD_OK);
    }
    run_event_loop(*state, first_id, ASKS, CLD_MESSAGE_ANSWERS);
}

static void test_blocking_calls_mix_with_sends(void **state) {
    uint64_t id = 0;
    const cld_message *message = NULL;
    assert_int_equal(cld_send(*state, &(cld_request){.kind = CLD_REQUEST_TICK}, &id), CLD_OK);
    assert_int_equal(move_ball(*state, 6)->number, 3);
    assert_int_equal(cld_poll(*state, 0, &message), CLD_OK);
    assert_true(message->request == id && message->tick_result.number == 2);
}

static const cld_update *next_update(cld_client *client) {
    const cld_message *message = NULL;
    assert_int_equal(cld_poll(client, PATIENCE_MS, &message), CLD_OK);
    assert_int_equal(message->kind, CLD_MESSAGE_UPDATE);
    return &message->update;
}

static void test_a_guest_follows_the_world(void **state) {
    cld_client *guest = connect_client();
    const cld_open_options join = {.world = "game", .mode = CLD_OPEN_JOIN};
    assert_int_equal(cld_open(guest, &join, NULL), CLD_OK);
    assert_int_equal(cld_tick(guest, NULL, NULL), CLD_PERMISSION_DENIED);
    assert_int_equal(cld_subscribe(guest, true), CLD_OK);

    size_t meshes = 0;
    size_t bodies = 0;
    const cld_update *update = NULL;
    do {
        update = next_update(guest);
        meshes +=
            update->register_shape != NULL && update->register_shape->shape.kind == CLD_SHAPE_MESH;
        bodies += update->tick == NULL ? 0 : update->tick->put_count;
    } while (update->catching_up);
    assert_true(meshes == 1 && bodies == 2);

    move_ball(*state, 1);
    update = next_update(guest);
    assert_true(update->tick != NULL && update->tick->transforms.positions[0].y == 1);
    assert_true(update->result != NULL && update->result->contacts.events[0] == CLD_EVENT_BEGIN);
    cld_destroy(guest);
}

static void test_resuming_supersedes_the_owner(void **state) {
    cld_client *heir = connect_client();
    const cld_open_options resume = {.world = "game", .mode = CLD_OPEN_RESUME};
    const cld_opened *opened = NULL;
    assert_int_equal(cld_open(heir, &resume, &opened), CLD_OK);
    assert_int_equal(opened->tick, 1);

    const cld_message *message = NULL;
    assert_int_equal(cld_poll(*state, PATIENCE_MS, &message), CLD_OK);
    assert_true(message->kind == CLD_MESSAGE_NOTICE && message->error.code == CLD_SUPERSEDED);
    assert_int_equal(cld_poll(*state, PATIENCE_MS, &message), CLD_DISCONNECTED);
    assert_int_equal(cld_close(heir, true), CLD_OK);
    cld_destroy(heir);
}

static void test_destroying_a_client_with_work_under_way(void **state) {
    (void)state;
    cld_client *client = connect_client();
    assert_int_equal(cld_open(client, NULL, NULL), CLD_OK);
    for (int i = 0; i < 100; i++) {
        assert_int_equal(cld_send(client, &(cld_request){.kind = CLD_REQUEST_TICK}, NULL), CLD_OK);
    }
    cld_destroy(client);
}

#define GAME_TEST(name) cmocka_unit_test_setup_teardown(name, open_game, close_game)

static int run_alone(const char *name) {
    const struct CMUnitTest tests[] = {
        GAME_TEST(test_a_ball_falls_through_the_floor),
        GAME_TEST(test_rays_and_pairs),
        GAME_TEST(test_refusals_leave_the_connection_good),
        GAME_TEST(test_the_descriptor_wakes_an_event_loop),
        GAME_TEST(test_a_flood_of_requests_and_answers),
        GAME_TEST(test_blocking_calls_mix_with_sends),
        cmocka_unit_test(test_destroying_a_client_with_work_under_way),
    };
    return cmocka_run_group_tests_name(name, tests, NULL, NULL);
}

static int run_with_daemon(const char *name, const char *listen) {
    const struct CMUnitTest shared[] = {
        GAME_TEST(test_a_guest_follows_the_world),
        GAME_TEST(test_resuming_supersedes_the_owner),
    };
    if (!test_daemon_start(&server, listen, 2)) {
        return 1;
    }
    address = server.address;
    int failures = run_alone(name);
    failures += cmocka_run_group_tests_name(name, shared, NULL, NULL);
    return failures + (test_daemon_stop(&server) != 0);
}

int main(void) {
    address = "embedded:";
    int failures = run_alone("embedded");
    failures += run_with_daemon("unix", NULL);
    failures += run_with_daemon("tcp", "127.0.0.1:0");
    return failures != 0;
}
