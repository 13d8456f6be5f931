/* What the library makes of responses: good ones, newer ones and broken ones. */
#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "peer.h"
#include "samples.h"

static const uint64_t ID = 1;
static const cld_dvec3 PLACE = {0, 0, 0};
static const cld_vec3 AXIS = {1, 0, 0};
static const cld_query RAY = {.rays = {1, &PLACE, &AXIS, NULL}};

static void check_contacts(const cld_contacts *contacts) {
    assert_int_equal(contacts->count, 2);
    assert_int_equal(contacts->events[0], CLD_EVENT_BEGIN);
    assert_true(contacts->times[0] == 0.25f);

    const cld_contact last = cld_contact_at(contacts, 1);
    assert_true(last.a == 3 && last.b == 6 && last.event == CLD_EVENT_STAY);
    assert_true(last.time == 1 && last.distance == -3 && last.normal.z == 1 && last.point.y == 8);
    assert_true(last.on_a.feature == CLD_FEATURE_FACE && last.on_a.part == 3);
    assert_true(last.on_b.element == 6 && last.on_b.material == 9);
    assert_true(last.on_b.u == 5 && last.on_b.v == 6);
    assert_int_equal(cld_contact_at(contacts, 2).a, 0);

    const cld_manifolds *manifolds = &contacts->manifolds;
    assert_true(manifolds->count == 1 && manifolds->rows[0] == 1 && manifolds->points[0].x == 4);
    assert_true(manifolds->normals[0].z == 1 && manifolds->distances[0] == -3);
    assert_int_equal(contacts->curve_count, 1);
    const cld_curve *curve = &contacts->curves[0];
    assert_true(curve->row == 1 && curve->point_count == 2 && curve->closed);
    assert_true(curve->points[1].z == 6);
}

static void check_answers(const cld_answer *answers) {
    const cld_hit hit = cld_hit_at(&answers[0].hits, 1);
    assert_true(hit.body == 5 && hit.distance == 2 && hit.point.z == 6 && hit.normal.y == 1);
    assert_true(hit.site.feature == CLD_FEATURE_UNSPECIFIED && hit.site.element == 5);
    assert_int_equal(answers[0].hits.truncated_count, 1);
    assert_int_equal(answers[0].error.code, CLD_OK);
    assert_string_equal(answers[0].error.message, "");
    assert_int_equal(answers[0].rejection_count, 1);
    assert_string_equal(answers[0].rejections[0].error.message, "bad ray");

    const cld_hit any = cld_hit_at(&answers[1].hits, 0);
    assert_true(any.body == 4 && any.distance == 0 && any.site.feature == CLD_FEATURE_UNSPECIFIED);
    assert_int_equal(answers[2].error.code, CLD_UNIMPLEMENTED);
    assert_true(answers[3].contacts.distances[0] == 2 && answers[3].separation.y == 8);
    assert_int_equal(answers[4].error.code, CLD_INTERNAL);
    assert_string_equal(answers[4].error.message, "from the future");
}

static void test_every_field_of_a_tick_result(void **state) {
    const peer *server = *state;
    cld_query queries[] = {RAY, RAY, RAY, {.kind = CLD_QUERY_PAIR}, {.kind = CLD_QUERY_TOUCHING}};
    queries[1].pick = CLD_PICK_ANY;
    const cld_tick_input tick = {
        .moves = {1, &ID, &AXIS}, .queries = queries, .query_count = ARRAY_COUNT(queries)};
    const cld_tick_result *result = NULL;
    peer_say(server, "id: 1 tick_result { " SAMPLE_RESULT_FIELDS " }");
    assert_int_equal(cld_tick(server->client, &tick, &result), CLD_OK);

    /* Other calls leave the result alone. */
    const cld_message *message = NULL;
    peer_say(server, "id: 2 answers { tick: 12 answers { " SAMPLE_HITS " } }");
    peer_say(server, "update { " SAMPLE_TICK " }");
    assert_int_equal(cld_ask(server->client, &RAY, 1, NULL), CLD_OK);
    assert_int_equal(cld_poll(server->client, 0, &message), CLD_OK);

    assert_true(result->number == 12 && result->compute_microseconds == 34);
    check_contacts(&result->contacts);
    check_answers(result->answers);
    assert_true(result->moves.count == 1 && result->moves.positions[0].z == 3);
    assert_true(result->moves.ground[0] == 8 && result->moves.ground_normals[0].y == 1);
    assert_int_equal(result->moves.hits.count, 3);
    assert_true(result->rejection_count == 1 && result->rejections[0].row == 1);
    assert_string_equal(result->rejections[0].field, "put");
    assert_int_equal(result->rejections[0].error.code, CLD_NOT_FOUND);
    assert_int_equal(result->overflow.code, CLD_LIMIT_EXCEEDED);
}

static void test_opened_status_and_shape_info(void **state) {
    const peer *server = *state;
    const cld_opened *opened = NULL;
    peer_say(server,
             "id: 1 opened { epoch: 3 tick: 4 server_version: 'v' limits { key: 'k' value: 5 }"
             " settings { contact_distance: 0 penetration_depth: 2 history_ticks: 6"
             " up: [0, 0, 1] keep: true } }");
    assert_int_equal(cld_open(server->client, NULL, &opened), CLD_OK);
    assert_true(opened->epoch == 3 && opened->tick == 4 && opened->limit_count == 1);
    assert_string_equal(opened->server_version, "v");
    assert_string_equal(opened->limits[0].name, "k");
    assert_int_equal(opened->limits[0].value, 5);
    const cld_settings *settings = &opened->settings;
    assert_true(settings->zero_contact_distance && !settings->zero_penetration_depth);
    assert_true(settings->penetration_depth == 2 && settings->history_ticks == 6);
    assert_true(settings->up.z == 1 && settings->keep);

    const cld_status *status = NULL;
    peer_say(server, "id: 2 status { worlds { name: 'w' tick: 1 shapes: 2 bodies: 3 contacts: 4"
                     " memory_bytes: 5 owned: true } }");
    assert_int_equal(cld_get_status(server->client, NULL, &status), CLD_OK);
    assert_int_equal(status->world_count, 1);
    const cld_world_status *world = &status->worlds[0];
    assert_string_equal(world->name, "w");
    assert_true(world->tick == 1 && world->shapes == 2 && world->bodies == 3);
    assert_true(world->contacts == 4 && world->memory_bytes == 5 && world->owned);

    const cld_shape_info *info = NULL;
    peer_say(server, "id: 3 shape_info { bounds_min: [1, 2, 3] bounds_max: [4, 5, 6] triangles: 7"
                     " memory_bytes: 8 warnings: 'thin' }");
    assert_int_equal(cld_register_shape(server->client, 1, cld_shape_sphere(1), &info), CLD_OK);
    assert_true(info->bounds_min.y == 2 && info->bounds_max.z == 6 && info->triangles == 7);
    assert_true(info->memory_bytes == 8 && info->warning_count == 1);
    assert_string_equal(info->warnings[0], "thin");
}

static void test_unknown_fields_and_pushes_are_skipped(void **state) {
    const peer *server = *state;
    /* Field 15 is a message with one byte in it. The response has id 1 and `done` as well. */
    const peer_message push = {{0x7a, 1, 42}, 3};
    const peer_message response = {{0x08, 1, 0x7a, 1, 42, 0x42, 0}, 7};
    const cld_message *message = NULL;
    peer_write_frame(server, &push);
    peer_write_frame(server, &response);
    assert_int_equal(cld_close(server->client, false), CLD_OK);

    peer_write_frame(server, &push);
    peer_write_frame(server, &push);
    peer_say(server, "notice { code: CODE_LAGGING }");
    assert_int_equal(cld_poll(server->client, 0, &message), CLD_OK);
    assert_int_equal(message->error.code, CLD_LAGGING);
    assert_int_equal(cld_poll(server->client, 0, &message), CLD_TIMEOUT);
}

#define ROW                                                                                        \
    "a: 1 b: 2 events: EVENT_STAY times: 1 distances: 0 normals: [1, 0, 0] points: [0, 0, 0]"
#define HIT "bodies: 1 distances: 1 points: [0, 0, 0] normals: [1, 0, 0]"

static void test_inconsistent_responses_end_the_connection(void **state) {
    static const struct {
        const char *text, *message;
    } cases[] = {
        {"done {}", "wrong kind"},
        {"", "wrong kind"},
        {"tick_result {}", "wrong number of answers"},
        {"tick_result { contacts { a: 1 } }", "contacts.b"},
        {"tick_result { contacts { " ROW " points: 1 } }", "contacts.points"},
        {"tick_result { contacts { " ROW " on_b { features: 1 } } }", "sites.parts"},
        {"tick_result { contacts { " ROW " manifolds { rows: 0 } } }", "manifolds.points"},
        {"tick_result { contacts { " ROW " curves { row: 1 } } }", "row 1 in curves.row"},
        {"tick_result { contacts { " ROW " curves { points: 1 } } }", "curves.points"},
        {"tick_result { moves { ground: 1 } }", "moves.positions"},
        {"tick_result { moves { hits { rows: 0 " HIT " } } }", "moves.hits.rows"},
        {"tick_result { moves { positions: [0, 0, 0] ground: 1 ground_normals: [0, 1, 0] } }",
         "wrong number of moves"},
        {"tick_result { answers { hits { rows: 0 } } }", "hits.bodies"},
        {"tick_result { answers { hits { rows: 1 " HIT " } } }", "not asked"},
        {"tick_result { answers { hits { truncated: 1 } } }", "not asked"},
        {"tick_result { answers { hits { rows: 0 bodies: 1 } } }", "without distances"},
        {"tick_result { answers { separation: 1 } }", "separation"},
        {"shape_info {}", "bounds_min"},
        {"update { tick { transforms { ids: 1 } } }", "transforms.positions"},
    };
    peer *server = *state;
    const cld_tick_input tick = {.queries = &RAY, .query_count = 1};
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        char text[512];
        const cld_tick_result *result = &(cld_tick_result){0};
        snprintf(text, sizeof text, "id: %zu %s", i + 1, cases[i].text);
        peer_say(server, text);
        if (cld_tick(server->client, &tick, &result) != CLD_BAD_RESPONSE ||
            strstr(cld_last_error(server->client), cases[i].message) == NULL) {
            fail_msg("%s: got \"%s\"", cases[i].text, cld_last_error(server->client));
        }
        assert_null(result);
        assert_false(cld_is_connected(server->client));
        peer_reconnect(server);
    }
}

static void test_a_second_response_to_one_request_is_refused(void **state) {
    const peer *server = *state;
    const cld_message *message = NULL;
    peer_say(server, "id: 1 done {}");
    peer_say(server, "id: 1 done {}");
    assert_int_equal(cld_close(server->client, false), CLD_OK);
    assert_int_equal(cld_poll(server->client, 0, &message), CLD_BAD_RESPONSE);
    assert_null(message);
}

static void test_another_protocol_is_refused(void **state) {
    const peer *server = *state;
    static const char reply[] = "HTTP/1.1 400 Bad Request\r\n\r\n";
    peer_write(server, reply, sizeof reply - 1);
    assert_int_equal(cld_open(server->client, NULL, NULL), CLD_BAD_RESPONSE);
    assert_non_null(strstr(cld_last_error(server->client), "is it a Collide server?"));
}

/* Reads all that the counts promise, for the sanitizers to judge. Returns how many rows it saw. */
static size_t walk_contacts(const cld_contacts *contacts) {
    size_t rows = 0;
    for (size_t i = 0; i < contacts->count; i++) {
        const cld_event event = cld_contact_at(contacts, i).event;
        assert_in_range(event, CLD_EVENT_BEGIN, CLD_EVENT_LOST);
        rows++;
    }
    for (size_t i = 0; i < contacts->manifolds.count; i++) {
        assert_true(contacts->manifolds.rows[i] < contacts->count);
    }
    for (size_t i = 0; i < contacts->curve_count; i++) {
        assert_true(contacts->curves[i].row < contacts->count);
    }
    return rows;
}

static size_t walk_result(const cld_tick_result *result) {
    size_t rows = walk_contacts(&result->contacts);
    for (size_t i = 0; i < result->answer_count; i++) {
        const cld_answer *answer = &result->answers[i];
        assert_non_null(answer->error.message);
        rows += walk_contacts(&answer->contacts);
        for (size_t j = 0; j < answer->hits.count; j++) {
            assert_in_range(cld_hit_at(&answer->hits, j).site.feature, 0, CLD_FEATURE_FACE);
            rows++;
        }
    }
    return rows;
}

static void test_damaged_frames_never_crash(void **state) {
    peer *server = *state;
    const peer_message whole =
        peer_encode("Response", "update { " SAMPLE_TICK " result { " SAMPLE_RESULT_FIELDS " } }");
    size_t refused = 0;
    size_t rows = 0;
    uint64_t random = 1;
    for (int round = 0; round < 20000; round++) {
        peer_message damaged = whole;
        for (int change = 0; change <= round % 3; change++) {
            random = random * UINT64_C(6364136223846793005) + 1;
            uint8_t *byte = &damaged.bytes[(random >> 32) % damaged.size];
            *byte ^= (uint8_t)(round % 2 == 0 ? random >> 24 : 1U << (random >> 24) % 8);
        }
        const cld_message *message = NULL;
        peer_write_frame(server, &damaged);
        const cld_code code = cld_poll(server->client, 0, &message);
        if (code == CLD_OK && message->kind == CLD_MESSAGE_UPDATE && message->update.result) {
            rows += walk_result(message->update.result);
        } else if (code != CLD_OK && code != CLD_TIMEOUT) {
            assert_int_equal(code, CLD_BAD_RESPONSE);
            refused++;
            peer_reconnect(server);
        }
    }
    assert_true(refused > 1000 && rows > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PEER_TEST(test_every_field_of_a_tick_result),
        PEER_TEST(test_opened_status_and_shape_info),
        PEER_TEST(test_unknown_fields_and_pushes_are_skipped),
        PEER_TEST(test_inconsistent_responses_end_the_connection),
        PEER_TEST(test_a_second_response_to_one_request_is_refused),
        PEER_TEST(test_another_protocol_is_refused),
        PEER_TEST(test_damaged_frames_never_crash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
