/* What the library puts on the wire, and that an update of the same comes back unchanged. */
#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "peer.h"
#include "samples.h"

static const uint64_t IDS[] = {1, 2};
static const uint32_t NUMBERS[] = {7, 8};
static const cld_dvec3 PLACES[] = {{1, 2, 3}, {4, 5, 6}};
static const cld_vec3 AXES[] = {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}};
static const cld_quat TURNS[] = {{0, 1, 0, 0}, {0, 0, 0, 1}};
static const cld_pose POSE = {{1, 2, 3}, {0, 1, 0, 0}};

static void expect_sent(const peer *server, const cld_request *request, const char *text) {
    uint64_t id = 0;
    char whole[PEER_MESSAGE_BYTES];
    assert_int_equal(cld_send(server->client, request, &id), CLD_OK);
    snprintf(whole, sizeof whole, "id: %llu %s", (unsigned long long)id, text);
    peer_expect(server, whole);
}

static const cld_update *push_update(const peer *server, const char *fields) {
    char whole[PEER_MESSAGE_BYTES];
    const cld_message *message = NULL;
    snprintf(whole, sizeof whole, "update { %s }", fields);
    peer_say(server, whole);
    assert_int_equal(cld_poll(server->client, 0, &message), CLD_OK);
    assert_int_equal(message->kind, CLD_MESSAGE_UPDATE);
    return &message->update;
}

static void test_small_requests(void **state) {
    static const struct {
        cld_request request;
        const char *text;
    } cases[] = {
        {{.kind = CLD_REQUEST_OPEN}, "open { mode: OPEN_MODE_CREATE settings {} }"},
        {{CLD_REQUEST_OPEN, .open = {.world = "w",
                                     .token = "t",
                                     .settings = {.contact_distance = 1,
                                                  .zero_penetration_depth = true,
                                                  .history_ticks = 3,
                                                  .up = {0, 0, 1},
                                                  .keep = true}}},
         "open { world: 'w' mode: OPEN_MODE_CREATE token: 't' settings { contact_distance: 1"
         " penetration_depth: 0 history_ticks: 3 up: [0, 0, 1] keep: true } }"},
        {{CLD_REQUEST_OPEN, .open = {.world = "w", .mode = CLD_OPEN_RESUME, .epoch = 5}},
         "open { world: 'w' mode: OPEN_MODE_RESUME epoch: 5 }"},
        {{CLD_REQUEST_OPEN,
          .open = {.world = "w", .mode = CLD_OPEN_RESUME, .only_if_unowned = true}},
         "open { world: 'w' mode: OPEN_MODE_RESUME only_if_unowned: true }"},
        {{CLD_REQUEST_OPEN, .open = {.world = "w", .mode = CLD_OPEN_JOIN}},
         "open { world: 'w' mode: OPEN_MODE_JOIN }"},
        {{CLD_REQUEST_CLOSE, .destroy = true}, "close { destroy: true }"},
        {{CLD_REQUEST_GET_STATUS, .token = "t"}, "get_status { token: 't' }"},
        {{CLD_REQUEST_RELEASE_SHAPE, .release_shape = 4}, "release_shape { id: 4 }"},
        {{CLD_REQUEST_SUBSCRIBE, .scene = true}, "subscribe { scene: true }"},
        {{.kind = CLD_REQUEST_TICK}, "tick {}"},
        {{.kind = CLD_REQUEST_ASK}, "ask {}"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        expect_sent(*state, &cases[i].request, cases[i].text);
    }
}

static void test_every_shape_there_and_back(void **state) {
    static const uint32_t corners[] = {0, 1, 2};
    static const float heights[] = {1, 2, 3, 4, 5, 6};
    static const double knots[] = {1, 2, 3, 4, 5};
    static const cld_term terms[] = {{0.5, 1, 2, 3}, {-1, 0, 0, 0}};
    const cld_nurbs_patch patches[] = {{1, 2, 2, 1, knots, knots + 1, PLACES, knots + 3},
                                       {0, 1, 1, 1, knots, knots, PLACES, NULL}};
    const cld_part part = {9, POSE, 4};
    const struct {
        cld_shape shape;
        const char *text;
    } cases[] = {
        {{.id = 9}, "id: 9"},
        {cld_shape_sphere(1), "sphere { radius: 1 }"},
        {cld_shape_box(1, 2, 3), "box { half_extents: [1, 2, 3] }"},
        {cld_shape_capsule(1, 2), "capsule { radius: 1 half_height: 2 }"},
        {cld_shape_cylinder(1, 2), "cylinder { radius: 1 half_height: 2 }"},
        {cld_shape_cone(1, 2), "cone { radius: 1 half_height: 2 }"},
        {cld_shape_ellipsoid(1, 2, 3), "ellipsoid { radii: [1, 2, 3] }"},
        {cld_shape_hull(AXES, 2), "hull { points: [1, 0, 0, 0, 0, 1] }"},
        {cld_shape_mesh(AXES, 3, corners, 1),
         "mesh { vertices: [1, 0, 0, 0, 0, 1, 0, 1, 0] indices: [0, 1, 2] }"},
        {{CLD_SHAPE_MESH, .mesh = {AXES, 3, corners, 1, NUMBERS, true}},
         "mesh { vertices: [1, 0, 0, 0, 0, 1, 0, 1, 0] indices: [0, 1, 2] solid: true"
         " materials: [7] }"},
        {{CLD_SHAPE_HEIGHTFIELD,
          .heightfield = {3, 2, 4, 5, heights, &corners[1], 1, NUMBERS, true}},
         "heightfield { columns: 3 rows: 2 spacing_x: 4 spacing_z: 5 heights: [1, 2, 3, 4, 5, 6]"
         " holes: [1] materials: [7, 8] flip_diagonals: true }"},
        {{CLD_SHAPE_COMPOUND, .compound = {&part, 1}},
         "compound { parts { shape: 9 " SAMPLE_POSE " material: 4 } }"},
        {{CLD_SHAPE_SCALED, .scaled = {9, {1, -2, 3}}}, "scaled { shape: 9 scale: [1, -2, 3] }"},
        {cld_shape_torus(2, 1), "torus { major_radius: 2 minor_radius: 1 }"},
        {{CLD_SHAPE_NURBS, .nurbs = {patches, 2, true}},
         "nurbs { patches { degree_u: 1 degree_v: 2 count_u: 2 count_v: 1 knots_u: [1, 2, 3, 4]"
         " knots_v: [2, 3, 4, 5] points: [1, 2, 3, 4, 5, 6] weights: [4, 5] }"
         " patches { degree_v: 1 count_u: 1 count_v: 1 knots_u: [1, 2] knots_v: [1, 2, 3]"
         " points: [1, 2, 3] } solid: true }"},
        {cld_shape_implicit(terms, 2, (cld_vec3){1, 2, 3}),
         "implicit { terms { coefficient: 0.5 x: 1 y: 2 z: 3 } terms { coefficient: -1 }"
         " half_extents: [1, 2, 3] }"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        char text[512];
        snprintf(text, sizeof text, "register_shape { id: 3 shape { %s } }", cases[i].text);
        cld_request request = {CLD_REQUEST_REGISTER_SHAPE, .register_shape = {3, cases[i].shape}};
        expect_sent(*state, &request, text);
        request.register_shape = *push_update(*state, text)->register_shape;
        expect_sent(*state, &request, text);
    }
}

static void test_every_field_of_a_tick_there_and_back(void **state) {
    static const float lengths[] = {10, 20};
    static const cld_character walker = {1, 2, 3, 4};
    const cld_body bodies[] = {
        {1, {.id = 9}, POSE, CLD_MOTION_STATIC, 5, 6, 7, true, &walker},
        {.id = 2, .shape = cld_shape_sphere(2), .pose = POSE, .motion = CLD_MOTION_DISCRETE},
    };
    const cld_query queries[] = {
        {.rays = {2, PLACES, AXES, lengths},
         .filter = {3, IDS, 2, NUMBERS, true},
         .rewind = {4, 5, 0.5f},
         .pick = CLD_PICK_ALL,
         .max_hits = 6},
        {CLD_QUERY_SWEEPS, .sweeps = {{.id = 9}, 1, {PLACES, TURNS}, {&PLACES[1], NULL}},
         .pick = CLD_PICK_ANY},
        {CLD_QUERY_OVERLAPS, .overlaps = {{.id = 9}, 1, {&PLACES[1], NULL}, 2}},
        {CLD_QUERY_PAIR, .pair = {{.body = 1}, {0, {.id = 9}, POSE}, {.manifolds = true}, true}},
        {CLD_QUERY_TOUCHING, .touching = {&IDS[1], 1, {.curves = true}}},
    };
    cld_request request = {CLD_REQUEST_TICK,
                           .tick = {.number = 12,
                                    .remove = IDS,
                                    .remove_count = 2,
                                    .put = bodies,
                                    .put_count = 2,
                                    .transforms = {2, IDS, PLACES, TURNS, AXES, &IDS[1], 1},
                                    .moves = {1, IDS, &AXES[1]},
                                    .queries = queries,
                                    .query_count = ARRAY_COUNT(queries),
                                    .detail = {.stay = true, .sites = true}}};
    expect_sent(*state, &request, SAMPLE_TICK);
    request.tick = *push_update(*state, SAMPLE_TICK)->tick;
    expect_sent(*state, &request, SAMPLE_TICK);

    request = (cld_request){CLD_REQUEST_ASK, .ask = {queries, ARRAY_COUNT(queries)}};
    expect_sent(*state, &request, "ask { " SAMPLE_QUERIES " }");
}

static void test_an_update_may_repeat_rows_that_make_no_sense(void **state) {
    const cld_update *update = push_update(
        *state, "release_shape { id: 4 } catching_up: true tick {"
                " put { id: 1 } put { id: 2 shape { implicit {} } pose { position: [1] } }"
                " put { id: 3 shape { box { half_extents: [1] } } }"
                " put { id: 4 shape { mesh { vertices: [1, 2, 3] indices: [0, 0, 1] } } }"
                " put { id: 5 shape { heightfield { columns: 9 rows: 9 heights: [1] } } }"
                " put { id: 6 shape { nurbs { patches { count_u: 9 points: [1, 2, 3] } } } }"
                " queries {} queries { rays { origins: [1, 2, 3] } }"
                " queries { sweeps { starts { positions: [1, 2, 3] } } }"
                " queries { filter { ignore_groups: [1] } rays {} } }");
    assert_int_equal(update->release_shape, 4);
    assert_true(update->catching_up);
    assert_null(update->register_shape);
    assert_null(update->result);
    assert_int_equal(update->tick->put_count, 6);
    for (size_t i = 0; i < update->tick->put_count; i++) {
        assert_true(update->tick->put[i].shape.kind == CLD_SHAPE_UNKNOWN);
    }
    assert_int_equal(update->tick->query_count, 4);
    for (size_t i = 0; i < update->tick->query_count; i++) {
        assert_true(update->tick->queries[i].kind == CLD_QUERY_UNKNOWN);
    }
}

static void test_what_cannot_be_sent_is_refused(void **state) {
    static const cld_query no_directions = {.rays = {.count = 2, .origins = PLACES}};
    static const cld_query unknown = {.kind = CLD_QUERY_UNKNOWN};
    static const struct {
        cld_request request;
        const char *message;
    } cases[] = {
        {{0}, "request.kind is 0"},
        {{CLD_REQUEST_OPEN, .open.mode = (cld_open_mode)7}, "open.mode is 7"},
        {{CLD_REQUEST_TICK, .tick.put_count = 3}, "put is NULL, but its count is 3"},
        {{CLD_REQUEST_TICK, .tick.transforms = {.count = 2, .ids = IDS}}, "transforms.positions"},
        {{CLD_REQUEST_TICK, .tick = {.remove = IDS, .remove_count = SIZE_MAX}}, "remove has"},
        {{CLD_REQUEST_ASK, .ask = {&no_directions, 1}}, "rays.directions is NULL"},
        {{CLD_REQUEST_ASK, .ask = {&unknown, 1}}, "query.kind is -1"},
        {{CLD_REQUEST_REGISTER_SHAPE, .register_shape.shape.kind = CLD_SHAPE_UNKNOWN},
         "shape.kind is -1"},
    };
    const peer *server = *state;
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        if (cld_send(server->client, &cases[i].request, NULL) != CLD_INVALID_ARGUMENT ||
            strstr(cld_last_error(server->client), cases[i].message) == NULL) {
            fail_msg("expected \"%s\", got \"%s\"", cases[i].message,
                     cld_last_error(server->client));
        }
    }
    expect_sent(server, &(cld_request){.kind = CLD_REQUEST_CLOSE}, "close {}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PEER_TEST(test_small_requests),
        PEER_TEST(test_every_shape_there_and_back),
        PEER_TEST(test_every_field_of_a_tick_there_and_back),
        PEER_TEST(test_an_update_may_repeat_rows_that_make_no_sense),
        PEER_TEST(test_what_cannot_be_sent_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
