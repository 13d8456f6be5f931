/* Every field finds its way between the protocol and the engine's types, whether or not the engine
 * acts on it. */
#include "service/decode.h"
#include "service/encode.h"
#include "unit/service/peer.h"

static const uint64_t ball_id = 7;

typedef struct {
    arena memory, scratch;
    catalog shapes;
    ledger usage;
    holds inline_shapes;
    shape_names names;
    shape *ball;
    decoder reader;
    encoder writer;
    error err;
} fixture;

static int set_up(void **state) {
    static fixture self;
    self = (fixture){.names.ids = &ball_id, .writer.memory = &self.memory};
    catalog_init(&self.shapes, NULL, &self.usage);
    self.reader = (decoder){.shapes = &self.shapes,
                            .store = shape_store_create(NULL),
                            .limits = SHAPE_DEFAULT_LIMITS,
                            .inline_shapes = &self.inline_shapes,
                            .memory = &self.memory,
                            .scratch = &self.scratch};
    if (decode_shape(&self.reader, "ball", SPHERE(1), &self.ball, &self.err) != STATUS_OK ||
        !table_reserve(&self.names.places, 1)) {
        return -1;
    }
    catalog_fill(&self.shapes, catalog_add(&self.shapes, ball_id), shape_retain(self.ball));
    table_put(&self.names.places, (uintptr_t)self.ball, 0);
    *state = &self;
    return 0;
}

static int tear_down(void **state) {
    fixture *self = *state;
    table_free(&self->names.places);
    holds_free(&self->inline_shapes);
    catalog_free(&self->shapes);
    ledger_free(&self->usage);
    shape_store_destroy(self->reader.store);
    arena_free(&self->memory);
    arena_free(&self->scratch);
    return 0;
}

static void expect_same(const ProtobufCMessage *actual, const ProtobufCMessage *expected) {
    uint8_t bytes[2][2048];
    const size_t count = protobuf_c_message_get_packed_size(expected);
    assert_in_range(count, 1, sizeof bytes[0]);
    assert_int_equal(protobuf_c_message_get_packed_size(actual), count);
    protobuf_c_message_pack(actual, bytes[0]);
    protobuf_c_message_pack(expected, bytes[1]);
    assert_memory_equal(bytes[0], bytes[1], count);
}

#define TURNED_POSE                                                                                \
    MESSAGE(Pose, pose, COLUMN(double, position, 1, 2, 3), COLUMN(float, rotation, 4, 5, 6, 7))

static void test_every_shape_comes_back_as_it_went(void **state) {
    fixture *self = *state;
    Collide__V1__Part *part =
        MESSAGE(Part, part, .shape = ball_id, .pose = TURNED_POSE, .material = 8);
    const Collide__V1__Shape *cases[] = {
        SPHERE(1),
        SHAPE(BOX, Box, box, COLUMN(float, half_extents, 1, 2, 3)),
        SHAPE(CAPSULE, Capsule, capsule, .radius = 1, .half_height = 2),
        SHAPE(CYLINDER, Cylinder, cylinder, .radius = 1, .half_height = 2),
        SHAPE(CONE, Cone, cone, .radius = 1, .half_height = 2),
        SHAPE(ELLIPSOID, Ellipsoid, ellipsoid, COLUMN(float, radii, 1, 2, 3)),
        SHAPE(HULL, Hull, hull, COLUMN(float, points, 1, 2, 3, 4, 5, 6)),
        SHAPE(MESH, Mesh, mesh, COLUMN(float, vertices, 1, 2, 3, 4, 5, 6),
              COLUMN(uint32_t, indices, 0, 1, 1), .solid = true, COLUMN(uint32_t, materials, 9)),
        SHAPE(HEIGHTFIELD, Heightfield, heightfield, .columns = 1, .rows = 2, .spacing_x = 3,
              .spacing_z = 4, COLUMN(float, heights, 5, 6, 7), COLUMN(uint32_t, holes, 8),
              COLUMN(uint32_t, materials, 9, 10), .flip_diagonals = true),
        SHAPE(COMPOUND, Compound, compound, .n_parts = 1, .parts = &part),
        SHAPE(SCALED, Scaled, scaled, .shape = ball_id, COLUMN(float, scale, 1, 2, 3)),
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        shape_spec spec;
        assert_int_equal(decode_shape_spec(&self->reader, cases[i], &spec, &self->err), STATUS_OK);
        expect_same(&encode_shape(&self->writer, &spec, &self->names)->base, &cases[i]->base);
    }
}

static void test_a_tick_is_decoded_without_copying_its_columns(void **state) {
    fixture *self = *state;
    Collide__V1__Body *body =
        MESSAGE(Body, body, .id = 1, .shape = SHAPE_ID(ball_id), .pose = TURNED_POSE,
                .motion = COLLIDE__V1__MOTION__MOTION_STATIC, .layer = 3, .ignore_layers = 4,
                .group = 5, .sensor = true,
                .character = MESSAGE(Character, character, .step_height = 1, .max_slope = 2,
                                     .snap_distance = 3, .skin = 4));
    const Collide__V1__Tick *tick = MESSAGE(
        Tick, tick, COLUMN(uint64_t, remove, 8, 9), .n_put = 1, .put = &body,
        .transforms = MESSAGE(Transforms, transforms, COLUMN(uint64_t, ids, 1),
                              COLUMN(double, positions, 1, 2, 3), COLUMN(float, spins, 4, 5, 6),
                              COLUMN(uint64_t, teleports, 1)),
        .moves =
            MESSAGE(Moves, moves, COLUMN(uint64_t, ids, 2), COLUMN(float, displacements, 1, 2, 3)),
        .detail = MESSAGE(Detail, detail, .sites = true, .curves = true));
    tick_input input;
    assert_int_equal(decode_tick(&self->reader, tick, &input, &self->err), STATUS_OK);
    expect_same(&encode_bodies(&self->writer, input.put, 1, &self->names)[0]->base, &body->base);
    assert_true(input.remove == tick->remove && input.remove_count == 2);
    assert_true(input.transforms.count == 1 && input.transforms.teleport_count == 1);
    assert_ptr_equal(input.transforms.positions, tick->transforms->positions);
    assert_ptr_equal(input.transforms.spins, tick->transforms->spins);
    assert_null(input.transforms.rotations);
    assert_true(input.moves.count == 1 && input.moves.displacements == tick->moves->displacements);
    assert_true(!input.detail.stay && input.detail.sites && !input.detail.manifolds &&
                input.detail.curves);
}

static query decoded(fixture *self, const Collide__V1__Query *in) {
    query question;
    assert_int_equal(decode_query(&self->reader, in, &question, &self->err), STATUS_OK);
    return question;
}

static void test_every_query_is_decoded(void **state) {
    fixture *self = *state;
    Collide__V1__Poses *here = MESSAGE(Poses, poses, COLUMN(double, positions, 1, 2, 3),
                                       COLUMN(float, rotations, 0, 0, 0, 1));
    Collide__V1__Poses *there = MESSAGE(Poses, poses, COLUMN(double, positions, 4, 5, 6));
    Collide__V1__Query *in =
        QUERY(SWEEPS, Sweeps, sweeps, .shape = SPHERE(1), .starts = here, .ends = there);
    in->filter = MESSAGE(Filter, filter, .ignore_layers = 6, COLUMN(uint64_t, ignore_bodies, 1, 2),
                         COLUMN(uint32_t, ignore_groups, 3), .sensors = true);
    in->rewind = MESSAGE(Rewind, rewind, .from_tick = 4, .to_tick = 5, .blend = 0.5f);
    in->pick = COLLIDE__V1__PICK__PICK_ALL;
    in->max_hits = 9;
    query out = decoded(self, in);
    assert_true(out.kind == QUERY_SWEEPS && out.pick == PICK_ALL && out.max_hits == 9);
    assert_true(out.sweeps.shape == self->ball && out.sweeps.count == 1);
    assert_true(out.sweeps.starts.rotations == here->rotations);
    assert_true(out.sweeps.ends.positions == there->positions && out.sweeps.ends.rotations == NULL);
    assert_true(out.filter.ignore_layers == 6 && out.filter.ignore_body_count == 2);
    assert_true(out.filter.ignore_groups == in->filter->ignore_groups && out.filter.sensors);
    assert_true(out.rewind.wanted && out.rewind.from_tick == 4 && out.rewind.to_tick == 5 &&
                out.rewind.blend == 0.5f);

    in->filter->n_ignore_groups = 2;
    assert_int_equal(decode_query(&self->reader, in, &out, &self->err), STATUS_INVALID_ARGUMENT);

    out = decoded(self, QUERY(OVERLAPS, Overlaps, overlaps, .shape = SHAPE_ID(ball_id),
                              .poses = there, .max_distance = 2));
    assert_true(out.kind == QUERY_OVERLAPS && out.overlaps.shape == self->ball);
    assert_true(out.overlaps.count == 1 && out.overlaps.max_distance == 2 && !out.rewind.wanted);

    out = decoded(self, QUERY(PAIR, Pair, pair, .a = MESSAGE(Operand, operand, .body = 3),
                              .b = MESSAGE(Operand, operand, .shape = SHAPE_ID(ball_id)),
                              .separation = true, STAY));
    assert_true(out.kind == QUERY_PAIR && out.pair.a.body == 3 && out.pair.a.shape == NULL);
    assert_true(out.pair.b.shape == self->ball && out.pair.b.pose.rotation[3] == 1);
    assert_true(out.pair.separation && out.pair.detail.stay);

    out = decoded(self, QUERY(TOUCHING, Touching, touching, COLUMN(uint64_t, bodies, 1, 2), STAY));
    assert_true(out.kind == QUERY_TOUCHING && out.touching.body_count == 2);
    assert_true(out.touching.detail.stay);
}

static void test_every_result_is_encoded(void **state) {
    fixture *self = *state;
    Collide__V1__Sites *sites = MESSAGE(Sites, sites, COLUMN(Collide__V1__Feature, features, 3),
                                        COLUMN(uint32_t, parts, 1), COLUMN(uint32_t, elements, 2),
                                        COLUMN(uint32_t, materials, 4), COLUMN(float, uv, 5, 6));
    Collide__V1__Manifolds *manifolds =
        MESSAGE(Manifolds, manifolds, COLUMN(uint32_t, rows, 0), COLUMN(double, points, 7, 8, 9),
                COLUMN(float, normals, 0, 1, 0), COLUMN(float, distances, 10));
    Collide__V1__Curve *curve =
        MESSAGE(Curve, curve, .row = 1, COLUMN(double, points, 1, 2, 3, 4, 5, 6), .closed = true);
    Collide__V1__Contacts *contacts = MESSAGE(
        Contacts, contacts, COLUMN(uint64_t, a, 1), COLUMN(uint64_t, b, 2),
        COLUMN(Collide__V1__Event, events, 5), COLUMN(float, times, 1), COLUMN(float, distances, 2),
        COLUMN(float, normals, 1, 0, 0), COLUMN(double, points, 3, 4, 5), .on_a = sites,
        .on_b = sites, .manifolds = manifolds, .n_curves = 1, .curves = &curve);
    Collide__V1__Hits *hits =
        MESSAGE(Hits, hits, COLUMN(uint32_t, rows, 1), COLUMN(uint64_t, bodies, 2),
                COLUMN(float, distances, 3), COLUMN(double, points, 4, 5, 6),
                COLUMN(float, normals, 0, 0, 1), .sites = sites, COLUMN(uint32_t, truncated, 1, 2));
    Collide__V1__MoveResults *moves =
        MESSAGE(MoveResults, move_results, COLUMN(double, positions, 1, 2, 3),
                COLUMN(uint64_t, ground, 4), COLUMN(float, ground_normals, 0, 1, 0), .hits = hits);
    Collide__V1__Error *failure = MESSAGE(Error, error, .code = 6, .message = "full");
    Collide__V1__Rejection *refusal =
        MESSAGE(Rejection, rejection, .field = "rays", .row = 3, .error = failure);
    Collide__V1__Answer *answers[] = {
        MESSAGE(Answer, answer, .kind_case = COLLIDE__V1__ANSWER__KIND_ERROR, .error = failure),
        MESSAGE(Answer, answer, .kind_case = COLLIDE__V1__ANSWER__KIND_HITS,
                .hits = MESSAGE(Hits, hits, COLUMN(uint32_t, rows, 1), COLUMN(uint64_t, bodies, 2)),
                .n_rejections = 1, .rejections = &refusal),
        MESSAGE(Answer, answer, .kind_case = COLLIDE__V1__ANSWER__KIND_CONTACTS,
                .contacts = contacts, COLUMN(float, separation, 1, 2, 3)),
    };
    const Collide__V1__TickResult *expected = MESSAGE(
        TickResult, tick_result, .number = 9, .contacts = contacts, .moves = moves, .n_answers = 3,
        .answers = answers, .n_rejections = 1, .rejections = &refusal, .overflow = failure);

    const error full = {STATUS_LIMIT_EXCEEDED, "full"};
    const rejection_list rejections = {&(rejection){"rays", 3, full}, 1, 1};
    const site_columns site_rows = {(uint32_t[]){3}, sites->parts, sites->elements,
                                    sites->materials, sites->uv};
    const contact_columns contact_rows = {
        1,
        contacts->a,
        contacts->b,
        (uint32_t[]){EVENT_STAY},
        contacts->times,
        contacts->distances,
        contacts->normals,
        contacts->points,
        site_rows,
        site_rows,
        {1, manifolds->rows, manifolds->points, manifolds->normals, manifolds->distances},
        &(contact_curve){1, 2, curve->points, true},
        1};
    const hit_columns hit_rows = {1,
                                  hits->rows,
                                  hits->bodies,
                                  hits->distances,
                                  hits->points,
                                  hits->normals,
                                  site_rows,
                                  hits->truncated,
                                  2};
    answer replies[] = {
        {.kind = ANSWER_ERROR, .error = full},
        {.kind = ANSWER_HITS,
         .hits = {.count = 1, .rows = hits->rows, .bodies = hits->bodies},
         .rejections = rejections},
        {.kind = ANSWER_CONTACTS,
         .contacts = contact_rows,
         .has_separation = true,
         .separation = {1, 2, 3}},
    };
    const tick_result result = {
        contact_rows,
        {1, moves->positions, moves->ground, moves->ground_normals, hit_rows},
        replies,
        rejections,
        .overflow = full};
    const Collide__V1__TickResult actual =
        encode_tick_result(&self->writer, &(tick_input){.number = 9, .query_count = 3}, &result);
    expect_same(&actual.base, &expected->base);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_shape_comes_back_as_it_went),
        cmocka_unit_test(test_a_tick_is_decoded_without_copying_its_columns),
        cmocka_unit_test(test_every_query_is_decoded),
        cmocka_unit_test(test_every_result_is_encoded),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
