/* What a game sees when its daemon dies, drains or is cut off, case by case. */
#include <collide/collide.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/macros.h"
#include "peer.h"
#include "relay.h"
#include "support/daemon.h"
#include "support/folder.h"
#include "support/test.h"

enum { PATIENCE_MS = 120000, NEVER = -2, MAX_CLIENTS = 4 };

typedef struct {
    test_folder folder;
    char address[128];
    test_daemon daemon;
    relay middle;
    cld_client *clients[MAX_CLIENTS];
    size_t client_count;
} stage;

static int set_up(void **state) {
    stage *self = calloc(1, sizeof *self);
    *state = self;
    folder_create(&self->folder);
    snprintf(self->address, sizeof self->address, "unix:%s", folder_path(&self->folder, "daemon"));
    relay_start(&self->middle, folder_path(&self->folder, "relay"), self->address);
    return test_daemon_start(&self->daemon, self->address, 1) ? 0 : -1;
}

static int tear_down(void **state) {
    stage *self = *state;
    for (size_t i = 0; i < self->client_count; i++) {
        cld_destroy(self->clients[i]);
    }
    relay_stop(&self->middle);
    const int outcome = self->daemon.pid == 0 ? 0 : test_daemon_stop(&self->daemon);
    folder_remove(&self->folder);
    free(self);
    return outcome;
}

static cld_client *enter(stage *self, const char *address, cld_open_mode mode, int reconnect_ms) {
    cld_client *client = cld_create(&(cld_options){.timeout_ms = PATIENCE_MS,
                                                   .reconnect_ms = reconnect_ms,
                                                   .no_reconnect = reconnect_ms == NEVER});
    self->clients[self->client_count++] = client;
    assert_int_equal(cld_connect(client, address), CLD_OK);
    assert_int_equal(cld_open(client, &(cld_open_options){.world = "match", .mode = mode}, NULL),
                     CLD_OK);
    return client;
}

static void restart(stage *self, int signal_number) {
    test_daemon_signal(&self->daemon, signal_number);
    assert_true(test_daemon_start(&self->daemon, self->address, 1));
}

static const char *events_of(const cld_contacts *contacts) {
    static char text[512];
    text[0] = '\0';
    for (size_t i = 0; i < contacts->count; i++) {
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%" PRIu64 "-%" PRIu64 " %s",
                 i > 0 ? ", " : "", contacts->a[i], contacts->b[i],
                 cld_event_name(contacts->events[i]));
    }
    return text;
}

static const cld_tick_result *expect_events(cld_client *client, cld_tick_input tick,
                                            const char *events) {
    const cld_tick_result *result = NULL;
    if (cld_tick(client, &tick, &result) != CLD_OK) {
        fail_msg("%s", cld_last_error(client));
    }
    assert_string_equal(events_of(&result->contacts), events);
    return result;
}

static void expect_loss(cld_client *client, const char *naming) {
    if (cld_tick(client, NULL, NULL) != CLD_DISCONNECTED ||
        strstr(cld_last_error(client), naming) == NULL) {
        fail_msg("expected a loss naming \"%s\": %s", naming, cld_last_error(client));
    }
    assert_false(cld_is_connected(client));
}

/* Ball 2n lies `gaps[n - 1]` from ball 2n - 1, far from the other couples. */
static cld_tick_input couples(const double *gaps, size_t count) {
    static cld_body balls[16];
    for (size_t i = 0; i < 2 * count; i++) {
        const size_t couple = i / 2;
        balls[i] =
            (cld_body){.id = i + 1,
                       .shape = cld_shape_sphere(1),
                       .pose.position = {i % 2 ? 2 + gaps[couple] : 0, 10.0 * (double)couple, 0}};
    }
    return (cld_tick_input){.put = balls, .put_count = 2 * count};
}

#define COUPLES(...) couples((double[]){__VA_ARGS__}, ARRAY_COUNT(((double[]){__VA_ARGS__})))

static void test_contacts_that_a_new_world_would_not_begin_are_ended(void **state) {
    stage *self = *state;
    cld_client *game = enter(self, self->address, CLD_OPEN_CREATE, PATIENCE_MS);
    expect_events(game, COUPLES(0, -0.1, 0, 0, 1),
                  "1-2 begin, 3-4 begin, 3-4 penetrate, 5-6 begin, 7-8 begin");
    /* A contact lasts out to 10 mm but begins at 5, and a penetration likewise from 2.5. */
    expect_events(game, COUPLES(0.007, -0.004, 0.007, 0, 1), "");
    restart(self, SIGKILL);
    cld_tick_input tick = COUPLES(0.007, -0.004, 0, 0, -0.1);
    tick.detail = (cld_detail){.sites = true, .manifolds = true, .curves = true};
    const cld_tick_result *result = expect_events(
        game, tick, "1-2 end, 3-4 emerge, 5-6 end, 5-6 begin, 9-10 begin, 9-10 penetrate");
    const cld_contacts *rows = &result->contacts;
    assert_int_equal(result->number, 3);
    assert_float_equal(rows->distances[1], -0.004, 1e-5);
    assert_float_equal(rows->normals[1].x, 1, 1e-5);
    assert_int_equal(rows->on_a.features[0], CLD_FEATURE_UNSPECIFIED);
    assert_int_equal(rows->on_b.features[3], CLD_FEATURE_FACE);
    assert_int_equal(rows->manifolds.count, 2);
    assert_true(rows->manifolds.rows[0] == 3 && rows->manifolds.rows[1] == 5 &&
                rows->curves->row == 5);
    expect_events(game, COUPLES(1, 1, 1, 1, 1), "3-4 end, 5-6 end, 7-8 end, 9-10 end");
    assert_int_equal(cld_get_reconnections(game).rebuilds, 1);
}

static void test_corrections_last_through_a_second_outage_and_the_backlog(void **state) {
    stage *self = *state;
    cld_client *game = enter(self, self->address, CLD_OPEN_CREATE, PATIENCE_MS);
    expect_events(game, COUPLES(0), "1-2 begin");
    expect_events(game, COUPLES(0.007), "");
    for (int i = 0; i < 2; i++) {
        restart(self, SIGKILL);
        assert_int_equal(cld_ask(game, NULL, 0, NULL), CLD_OK);
    }
    assert_int_equal(cld_send(game, &(cld_request){.kind = CLD_REQUEST_TICK}, NULL), CLD_OK);
    expect_events(game, COUPLES(0), "1-2 begin");
    const cld_message *earlier = NULL;
    assert_int_equal(cld_poll(game, 0, &earlier), CLD_OK);
    assert_string_equal(events_of(&earlier->tick_result.contacts), "1-2 end");
}

static void test_contacts_that_an_overflow_held_back_are_begun(void **state) {
    stage *self = *state;
    test_daemon_stop(&self->daemon);
    assert_true(test_daemon_start_with(
        &self->daemon, (const char *[]){"--listen", self->address, "--pairs", "1", NULL}));
    cld_client *game = enter(self, self->address, CLD_OPEN_CREATE, PATIENCE_MS);
    assert_int_equal(expect_events(game, COUPLES(0, -0.1), "")->overflow.code, CLD_LIMIT_EXCEEDED);
    restart(self, SIGKILL);
    expect_events(game, (cld_tick_input){0}, "1-2 begin, 3-4 begin, 3-4 penetrate");
}

static void test_a_character_is_rebuilt_where_its_moves_left_it(void **state) {
    stage *self = *state;
    cld_client *game = enter(self, self->address, CLD_OPEN_CREATE, PATIENCE_MS);
    const cld_body put[] = {
        {1, cld_shape_box(1, 9, 9), .pose.position.x = 5, .motion = CLD_MOTION_STATIC},
        {2, cld_shape_sphere(1), .character = &(cld_character){.skin = 0.25f}},
    };
    /* The second row is rejected, and the wall stops the first. */
    cld_moves moves = {2, (uint64_t[]){2, 2}, (cld_vec3[]){{50, 0, 0}, {0, 50, 0}}};
    expect_events(game, (cld_tick_input){.put = put, .put_count = 2, .moves = moves}, "1-2 begin");
    restart(self, SIGKILL);
    moves = (cld_moves){1, moves.ids, &(cld_vec3){-1, 0, 0}};
    const cld_dvec3 *at =
        expect_events(game, (cld_tick_input){.moves = moves}, "1-2 end")->moves.positions;
    assert_float_equal(at->x, 1.75, 1e-3);
    assert_float_equal(at->y, 0, 1e-3);
}

static void test_it_reconnects_unless_told_not_to(void **state) {
    stage *self = *state;
    cld_client *usual = enter(self, self->address, CLD_OPEN_CREATE, 0);
    cld_client *told = enter(self, self->address, CLD_OPEN_JOIN, NEVER);
    expect_events(usual, COUPLES(0), "1-2 begin");
    restart(self, SIGKILL);
    expect_events(usual, COUPLES(1), "1-2 end");
    expect_loss(told, "closed the connection");
}

static void test_a_world_that_is_larger_than_a_frame_is_rebuilt(void **state) {
    enum { TICKS = 8, BALLS = 500 };
    stage *self = *state;
    cld_client *game = enter(self, self->address, CLD_OPEN_CREATE, PATIENCE_MS);
    /* Columns of balls that sink into each other, with the highest ids at the bottom. */
    static cld_body balls[BALLS];
    for (size_t layer = 0; layer < TICKS; layer++) {
        for (size_t i = 0; i < BALLS; i++) {
            balls[i] = (cld_body){(TICKS - layer) * BALLS + i, cld_shape_sphere(1),
                                  .pose.position = {5.0 * (double)i, 1.9 * (double)layer, 0}};
        }
        assert_int_equal(cld_tick(game, &(cld_tick_input){.put = balls, .put_count = BALLS}, NULL),
                         CLD_OK);
    }
    test_daemon_signal(&self->daemon, SIGKILL);
    assert_true(
        test_daemon_start_with(&self->daemon, (const char *[]){"--listen", self->address,
                                                               "--frame-bytes", "64KiB", NULL}));
    assert_int_equal(expect_events(game, (cld_tick_input){0}, "")->number, TICKS + 1);
    const cld_tick_result *result = NULL;
    assert_int_equal(cld_tick(game, &(cld_tick_input){.detail.stay = true}, &result), CLD_OK);
    assert_int_equal(result->contacts.count, (TICKS - 1) * BALLS);
    assert_int_equal(cld_get_reconnections(game).rebuilds, 1);
}

static void test_a_late_shape_of_a_closed_world_stays_out_of_the_next(void **state) {
    stage *self = *state;
    peer slow;
    peer_start(&slow, &(cld_options){.timeout_ms = PATIENCE_MS, .reconnect_ms = PATIENCE_MS});
    cld_client *game = slow.client;
    const cld_request shape = {CLD_REQUEST_REGISTER_SHAPE,
                               .register_shape = {7, cld_shape_sphere(1)}};
    peer_say(&slow, "id: 1 opened { epoch: 1 }");
    peer_say(&slow, "id: 3 done {}");
    peer_say(&slow, "id: 4 opened { epoch: 2 }");
    assert_int_equal(cld_open(game, NULL, NULL), CLD_OK);
    assert_int_equal(cld_send(game, &shape, NULL), CLD_OK);
    assert_int_equal(cld_close(game, true), CLD_OK);
    assert_int_equal(cld_open(game, NULL, NULL), CLD_OK);

    peer_hang_up(&slow);
    assert_int_equal(unlink(slow.address + strlen("unix:")), 0);
    test_daemon_stop(&self->daemon);
    assert_true(test_daemon_start(&self->daemon, slow.address, 1));
    assert_int_equal(cld_register_shape(game, 7, cld_shape_sphere(2), NULL), CLD_OK);
    const cld_message *late = NULL;
    assert_int_equal(cld_poll(game, 0, &late), CLD_OK);
    assert_int_equal(late->request, 2);
    assert_int_equal(late->error.code, CLD_FAILED_PRECONDITION);
    assert_int_equal(cld_poll(game, 0, &late), CLD_TIMEOUT);
    peer_stop(&slow);
}

static void test_a_drain_goes_unseen_and_a_guest_starts_over(void **state) {
    stage *self = *state;
    cld_client *game = enter(self, self->address, CLD_OPEN_CREATE, PATIENCE_MS);
    cld_client *guest = enter(self, self->address, CLD_OPEN_JOIN, PATIENCE_MS);
    const cld_message *message = NULL;
    expect_events(game, COUPLES(0), "1-2 begin");
    assert_int_equal(cld_subscribe(guest, false), CLD_OK);
    assert_int_equal(cld_poll(guest, PATIENCE_MS, &message), CLD_OK);
    restart(self, SIGTERM);
    assert_int_equal(cld_poll(game, 0, &message), CLD_TIMEOUT);
    assert_int_equal(cld_get_reconnections(game).rebuilds, 1);
    assert_int_equal(cld_poll(guest, PATIENCE_MS, &message), CLD_OK);
    assert_int_equal(message->error.code, CLD_LAGGING);
    assert_int_equal(cld_subscribe(guest, false), CLD_OK);
    assert_int_equal(cld_poll(guest, PATIENCE_MS, &message), CLD_OK);
    assert_string_equal(events_of(&message->update.result->contacts), "1-2 begin");
    expect_events(game, COUPLES(1), "1-2 end");
}

static void test_a_guest_is_not_answered_from_a_world_that_is_half_rebuilt(void **state) {
    stage *self = *state;
    expect_events(enter(self, self->address, CLD_OPEN_CREATE, NEVER), COUPLES(0), "1-2 begin");
    cld_client *early = enter(self, self->address, CLD_OPEN_JOIN, 50);
    cld_client *late = enter(self, self->address, CLD_OPEN_JOIN, PATIENCE_MS);
    restart(self, SIGKILL);
    cld_client *rebuilder = enter(self, self->address, CLD_OPEN_CREATE, NEVER);
    assert_int_equal(cld_ask(early, NULL, 0, NULL), CLD_DISCONNECTED);
    assert_non_null(strstr(cld_last_error(early), "has had no tick"));
    expect_events(rebuilder, COUPLES(0), "1-2 begin");
    assert_int_equal(cld_ask(late, NULL, 0, NULL), CLD_OK);
}

static void test_an_unanswered_create_spares_a_world_that_it_did_not_make(void **state) {
    stage *self = *state;
    cld_client *game = enter(self, self->middle.address, CLD_OPEN_CREATE, PATIENCE_MS);
    const cld_open_options kept = {.world = "kept", .settings.keep = true};
    assert_int_equal(cld_close(game, true), CLD_OK);
    assert_int_equal(cld_open(game, &kept, NULL), CLD_OK);
    assert_int_equal(cld_close(game, false), CLD_OK);
    relay_plan(&self->middle, &(relay_cut){.after_bytes = 0}, 1);
    assert_int_equal(cld_open(game, &kept, NULL), CLD_ALREADY_EXISTS);
    assert_int_equal(cld_get_reconnections(game).connections, 1);
}

static void test_a_client_without_a_world_outlasts_being_sent_away(void **state) {
    stage *self = *state;
    cld_client *game = enter(self, self->address, CLD_OPEN_CREATE, 50);
    assert_int_equal(cld_close(game, true), CLD_OK);
    test_daemon_signal(&self->daemon, SIGKILL);
    assert_true(test_daemon_start_with(
        &self->daemon,
        (const char *[]){"--listen", self->address, "--open-timeout-ms", "700ms", NULL}));
    const cld_message *message = NULL;
    for (int i = 0; i < PATIENCE_MS / 10 && cld_get_reconnections(game).connections < 2; i++) {
        assert_int_equal(cld_poll(game, 10, &message), CLD_TIMEOUT);
    }
    assert_int_equal(cld_open(game, NULL, NULL), CLD_OK);
}

static void test_a_former_owner_never_takes_the_world_back(void **state) {
    stage *self = *state;
    cld_client *told = enter(self, self->address, CLD_OPEN_CREATE, PATIENCE_MS);
    cld_client *untold = enter(self, self->middle.address, CLD_OPEN_RESUME, PATIENCE_MS);
    expect_loss(told, "another connection resumed");
    relay_plan(&self->middle, &(relay_cut){.after_bytes = 0}, 1);
    cld_client *latest = enter(self, self->address, CLD_OPEN_RESUME, NEVER);
    expect_loss(untold, "another owner has had");
    expect_events(latest, COUPLES(0), "1-2 begin");
}

static void test_a_world_of_another_is_resumed_but_not_rebuilt(void **state) {
    stage *self = *state;
    expect_events(enter(self, self->address, CLD_OPEN_CREATE, NEVER), COUPLES(0), "1-2 begin");
    cld_client *heir = enter(self, self->middle.address, CLD_OPEN_RESUME, PATIENCE_MS);
    relay_plan(&self->middle, &(relay_cut){.after_bytes = 5, .unnoticed = true}, 1);
    assert_int_equal(expect_events(heir, COUPLES(1), "1-2 end")->number, 2);
    assert_int_equal(cld_get_reconnections(heir).connections, 1);
    restart(self, SIGKILL);
    expect_loss(heir, "only the client that created it");
}

static void test_it_gives_up_in_the_end(void **state) {
    stage *self = *state;
    cld_client *direct = enter(self, self->address, CLD_OPEN_CREATE, 50);
    cld_client *proxied = enter(self, self->middle.address, CLD_OPEN_JOIN, 50);
    test_daemon_signal(&self->daemon, SIGKILL);
    expect_loss(direct, "reconnecting failed: no daemon at");
    expect_loss(proxied, "reconnecting failed");
}

static void test_a_request_that_keeps_ending_the_connection_is_dropped(void **state) {
    stage *self = *state;
    cld_client *game = enter(self, self->middle.address, CLD_OPEN_CREATE, PATIENCE_MS);
    const relay_cut within_the_tick = {.toward_server = true, .after_bytes = 150};
    relay_plan(&self->middle,
               (relay_cut[]){within_the_tick, within_the_tick, within_the_tick, within_the_tick},
               4);
    const cld_tick_input tick = COUPLES(1, 1, 1, 1, 1);
    assert_int_equal(cld_tick(game, &tick, NULL), CLD_DISCONNECTED);
    assert_non_null(strstr(cld_last_error(game), "4 times in a row"));
}

#define STAGE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(test_contacts_that_a_new_world_would_not_begin_are_ended),
        STAGE_TEST(test_corrections_last_through_a_second_outage_and_the_backlog),
        STAGE_TEST(test_contacts_that_an_overflow_held_back_are_begun),
        STAGE_TEST(test_a_character_is_rebuilt_where_its_moves_left_it),
        STAGE_TEST(test_it_reconnects_unless_told_not_to),
        STAGE_TEST(test_a_world_that_is_larger_than_a_frame_is_rebuilt),
        STAGE_TEST(test_a_late_shape_of_a_closed_world_stays_out_of_the_next),
        STAGE_TEST(test_a_drain_goes_unseen_and_a_guest_starts_over),
        STAGE_TEST(test_a_guest_is_not_answered_from_a_world_that_is_half_rebuilt),
        STAGE_TEST(test_an_unanswered_create_spares_a_world_that_it_did_not_make),
        STAGE_TEST(test_a_client_without_a_world_outlasts_being_sent_away),
        STAGE_TEST(test_a_former_owner_never_takes_the_world_back),
        STAGE_TEST(test_a_world_of_another_is_resumed_but_not_rebuilt),
        STAGE_TEST(test_it_gives_up_in_the_end),
        STAGE_TEST(test_a_request_that_keeps_ending_the_connection_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
