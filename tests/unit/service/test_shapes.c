/* Registering and releasing shapes, at once and in the background. */
#include <math.h>

#include "unit/service/rig.h"

enum { BIG_SIDE = 30 };

static void expect_kind(peer *speaker, uint64_t id, Collide__V1__Response__KindCase kind) {
    const response *reply = peer_receive(speaker);
    assert_int_equal(reply->id, id);
    assert_int_equal(reply->kind_case, kind);
}

static void test_bad_shapes_are_named_and_leave_the_id_free(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    Collide__V1__Shape *torn = peer_floor(owner, BIG_SIDE);
    torn->mesh->indices[4] = 77777;
    Collide__V1__Part *lost = MESSAGE(Part, part, .shape = 42);
    const struct {
        Collide__V1__Shape *content;
        status code;
        const char *naming;
    } cases[] = {
        {NULL, STATUS_INVALID_ARGUMENT, "shape.kind"},
        {SPHERE(NAN), STATUS_INVALID_ARGUMENT, "radius"},
        {SHAPE(BOX, Box, box, COLUMN(float, half_extents, 1, 1)), STATUS_INVALID_ARGUMENT,
         "box.half_extents has 2"},
        {SHAPE(HULL, Hull, hull, COLUMN(float, points, 1, 2, 3, 4)), STATUS_INVALID_ARGUMENT,
         "hull.points has 4"},
        {SHAPE(MESH, Mesh, mesh, COLUMN(uint32_t, indices, 0, 1, 2),
               COLUMN(uint32_t, materials, 1, 2)),
         STATUS_INVALID_ARGUMENT, "mesh.materials has 2"},
        {torn, STATUS_INVALID_ARGUMENT, "77777"},
        {SHAPE_ID(42), STATUS_NOT_FOUND, "shape.id is 42"},
        {SHAPE(COMPOUND, Compound, compound, .n_parts = 1, .parts = &lost), STATUS_NOT_FOUND,
         "compound.parts[0].shape is 42"},
        {SHAPE(TORUS, Torus, torus, .minor_radius = -1), STATUS_INVALID_ARGUMENT,
         "torus.minor_radius is -1"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        peer_expect_refusal(owner, REGISTER(1, cases[i].content), cases[i].code, cases[i].naming);
    }
    peer_expect_refusal(owner, REGISTER(0, SPHERE(1)), STATUS_INVALID_ARGUMENT, "id is 0");
    peer_expect_refusal(owner, RELEASE(1), STATUS_NOT_FOUND, "id is 1");
}

static void test_an_id_keeps_its_content_until_it_is_released(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    Collide__V1__Shape *contents[] = {SPHERE(1), peer_floor(owner, BIG_SIDE)};
    for (size_t i = 0; i < 2; i++) {
        peer_call(owner, REGISTER(1, contents[i]));
        peer_call(owner, REGISTER(1, contents[i]));
        peer_expect_refusal(owner, REGISTER(1, contents[1 - i]), STATUS_ALREADY_EXISTS, "id is 1");
        const Collide__V1__ShapeInfo *info = peer_call(owner, REGISTER(2, SHAPE_ID(1)))->shape_info;
        assert_int_equal(info->triangles, i == 0 ? 0 : 2 * BIG_SIDE * BIG_SIDE);
        assert_float_equal(info->bounds_max[0], i == 0 ? 1 : BIG_SIDE, 1e-3f);
        peer_call(owner, RELEASE(1));
        peer_call(owner, RELEASE(2));
    }
}

static void test_a_released_shape_lives_on_in_its_bodies(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    peer_call(owner, REGISTER(1, SPHERE(1)));
    peer_call(owner, REGISTER(2, SPHERE(2)));
    peer_tick(owner, TICK(PUT(BODY(1, SHAPE_ID(1), 0))));
    peer_call(owner, RELEASE(1));
    assert_string_equal(peer_tick(owner, TICK(PUT(BODY(2, SHAPE_ID(2), 3)))), "1-2 BEGIN");
}

static void test_only_a_request_that_names_a_shape_waits_for_it(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    const uint64_t id = owner->last_id;
    peer_send(owner, REGISTER(1, peer_floor(owner, 200)));
    peer_send(owner, TICK(PUT(BODY(1, SPHERE(1), 5))));
    peer_send(owner, TICK(PUT(BODY(2, SHAPE_ID(1), 0))));
    peer_send(owner, GET_STATUS);
    expect_kind(owner, id + 2, COLLIDE__V1__RESPONSE__KIND_TICK_RESULT);
    expect_kind(owner, id + 1, COLLIDE__V1__RESPONSE__KIND_SHAPE_INFO);
    assert_string_equal(peer_events(owner, peer_receive(owner)->tick_result->contacts),
                        "1-2 BEGIN, 1-2 PENETRATE");
    expect_kind(owner, id + 4, COLLIDE__V1__RESPONSE__KIND_STATUS);
}

static void test_requests_about_one_id_keep_their_order(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    const uint64_t id = owner->last_id;
    peer_send(owner, REGISTER(1, peer_floor(owner, 100)));
    peer_send(owner, RELEASE(1));
    peer_send(owner, REGISTER(1, peer_floor(owner, 101)));
    peer_send(owner, REGISTER(1, SPHERE(1)));
    expect_kind(owner, id + 1, COLLIDE__V1__RESPONSE__KIND_SHAPE_INFO);
    expect_kind(owner, id + 2, COLLIDE__V1__RESPONSE__KIND_DONE);
    expect_kind(owner, id + 3, COLLIDE__V1__RESPONSE__KIND_SHAPE_INFO);
    expect_error(peer_receive(owner)->error, STATUS_ALREADY_EXISTS, "id is 1");
}

static void test_a_tick_that_waited_for_a_bad_shape_rejects_its_row(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    Collide__V1__Shape *torn = peer_floor(owner, 100);
    torn->mesh->vertices[7] = INFINITY;
    peer_send(owner, REGISTER(9, torn));
    peer_send(owner, TICK(PUT(BODY(1, SHAPE_ID(9), 0))));
    expect_error(peer_receive(owner)->error, STATUS_INVALID_ARGUMENT, "vert");
    const Collide__V1__TickResult *result = peer_receive(owner)->tick_result;
    assert_int_equal(result->n_rejections, 1);
    expect_error(result->rejections[0]->error, STATUS_NOT_FOUND, "shape.id is 9");
}

static void test_a_build_outlives_its_client(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "match", ));
    peer_send(owner, REGISTER(1, peer_floor(owner, 100)));
    rig_disconnect(owner);
    peer *heir = rig_open(*state, OPEN(RESUME, "match", ));
    assert_int_equal(peer_call(heir, REGISTER(2, SHAPE_ID(1)))->shape_info->triangles, 20000);
    peer_send(heir, REGISTER(3, peer_floor(heir, 101))); /* Still under way at the teardown. */
}

static void test_many_builds_at_once_are_all_answered(void **state) {
    enum { COUNT = 300 };
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    Collide__V1__Shape *content = peer_floor(owner, 10);
    for (uint64_t id = 1; id <= COUNT; id++) {
        content->mesh->vertices[1] = (float)id;
        peer_send(owner, REGISTER(id, content));
    }
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(peer_receive(owner)->kind_case, COLLIDE__V1__RESPONSE__KIND_SHAPE_INFO);
    }
    assert_int_equal(peer_call(owner, GET_STATUS)->status->worlds[0]->shapes, COUNT);
}

/* In units of `shape_bytes`, which dwarf the rest of the world. */
static uint64_t world_size(peer *speaker, uint64_t shape_bytes) {
    return peer_call(speaker, GET_STATUS)->status->worlds[0]->memory_bytes / shape_bytes;
}

static void test_status_counts_each_shape_in_use_once(void **state) {
    peer *owner = rig_open(*state, OPEN(CREATE, "", ));
    Collide__V1__Shape *level = peer_floor(owner, 100);
    const uint64_t bytes = peer_call(owner, REGISTER(1, level))->shape_info->memory_bytes;
    peer_call(owner, REGISTER(2, SHAPE_ID(1)));
    assert_int_equal(world_size(owner, bytes), 1);

    Collide__V1__Shape *doubled =
        SHAPE(SCALED, Scaled, scaled, .shape = 1, COLUMN(float, scale, 2, 2, 2));
    peer_call(owner, REGISTER(3, doubled));
    Collide__V1__Part *part = MESSAGE(Part, part, .shape = 3);
    Collide__V1__Shape *compound =
        SHAPE(COMPOUND, Compound, compound, .n_parts = 1, .parts = &part);
    peer_tick(owner, TICK(PUT(BODY(1, SPHERE(1), -9), BODY(2, compound, 0))));
    for (uint64_t id = 1; id <= 3; id++) {
        peer_call(owner, RELEASE(id));
    }
    assert_int_equal(world_size(owner, bytes), 1);

    peer_call(owner, TICK(COLUMN(uint64_t, remove, 77, 1), PUT(BODY(2, SPHERE(1), NAN))));
    assert_int_equal(world_size(owner, bytes), 1);
    peer_tick(owner, TICK(PUT(BODY(2, SPHERE(1), 0))));
    assert_int_equal(world_size(owner, bytes), 0);

    peer_tick(owner, TICK(PUT(BODY(3, level, 50))));
    assert_int_equal(world_size(owner, bytes), 1);
    peer_tick(owner, TICK(COLUMN(uint64_t, remove, 3)));
    assert_int_equal(world_size(owner, bytes), 0);
}

static void test_status_counts_a_shape_while_the_history_uses_it(void **state) {
    peer *owner = rig_open(
        *state, OPEN(CREATE, "", .settings = MESSAGE(Settings, settings, .history_ticks = 3)));
    const uint64_t bytes =
        peer_call(owner, REGISTER(1, peer_floor(owner, 100)))->shape_info->memory_bytes;
    peer_tick(owner, TICK(PUT(BODY(1, SHAPE_ID(1), 0))));
    peer_call(owner, RELEASE(1));
    peer_tick(owner, TICK(COLUMN(uint64_t, remove, 1)));
    peer_tick(owner, TICK());
    assert_int_equal(world_size(owner, bytes), 1);
    peer_tick(owner, TICK());
    assert_int_equal(world_size(owner, bytes), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_bad_shapes_are_named_and_leave_the_id_free),
        RIG_TEST(test_an_id_keeps_its_content_until_it_is_released),
        RIG_TEST(test_a_released_shape_lives_on_in_its_bodies),
        RIG_TEST(test_only_a_request_that_names_a_shape_waits_for_it),
        RIG_TEST(test_requests_about_one_id_keep_their_order),
        RIG_TEST(test_a_tick_that_waited_for_a_bad_shape_rejects_its_row),
        RIG_TEST(test_a_build_outlives_its_client),
        RIG_TEST(test_many_builds_at_once_are_all_answered),
        RIG_TEST(test_status_counts_each_shape_in_use_once),
        RIG_TEST(test_status_counts_a_shape_while_the_history_uses_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
