/* Character moves with answers worked out by hand. tests/walk has the random ones. */
#include <string.h>

#include "base/macros.h"
#include "support/test.h"
#include "yard.h"

/* clang-format off */
#define V(x, y, z) {{x, y, z}}
#define WALL {V(3, 2, 0), V(1, 4, 10), V(0, 0, 0)}
#define LEDGE(height) {V(7, (height) - 1, 0), V(5, 1, 5), V(0, 0, 0)}
#define DECK {V(0, 4.5, 0), V(4, 0.5, 4), V(0, 0, 0)}
/* clang-format on */

#define AT(x, y, z) ((dvec3)V(x, y, z))
#define DEGREES (PI / 180)
#define SKIN 0.01
#define ANY_GROUND UINT64_MAX
#define CLOSE 1e-3
#define EXACT V(CLOSE, CLOSE, CLOSE)

/* Where along X a character stops in front of a wall that is at 2. */
#define AT_WALL (2 - WALKER_RADIUS - SKIN)
#define ON_DECK (5 + SKIN)

static const dvec3 FALL = V(0, -0.05, 0);
static const dvec3 MILLIMETRE = EXACT;

static void expect_ground(const yard *y, const char *what, uint64_t ground) {
    yard_expect(y, what, dvec3_splat((double)y->result.moves.ground[0]),
                dvec3_splat((double)ground), dvec3_splat(0));
}

static void put_scene(yard *y, const block *blocks, size_t count, dvec3 feet) {
    body_spec bodies[4] = {yard_floor(y), yard_walker(y, WALKER, feet)};
    for (size_t i = 0; i < count; i++) {
        bodies[2 + i] = yard_block(y, FIRST_BLOCK + i, blocks[i], MOTION_STATIC);
    }
    rig_put(&y->rig, bodies, 2 + count);
}

/* More of the same changes not one bit. */
static void expect_rest(yard *y, const char *what, dvec3 step) {
    const dvec3 feet = yard_feet(y, 0);
    for (int i = 0; i < 3; i++) {
        yard_walk(y, step, 1);
        yard_expect(y, what, yard_feet(y, 0), feet, dvec3_splat(0));
    }
}

typedef struct {
    const char *name;
    block blocks[2];
    dvec3 from, step;
    int ticks;
    dvec3 to, tolerance; /* That is wide where the end depends on the shape. */
    uint64_t ground;
} walk_case;

static void walk_as_told(yard *y, const void *context) {
    const walk_case *c = context;
    put_scene(y, c->blocks, (size_t)(c->blocks[0].half.x > 0) + (c->blocks[1].half.x > 0), c->from);
    yard_walk(y, c->step, c->ticks);
    yard_expect(y, c->name, yard_feet(y, 0), c->to, c->tolerance);
    if (c->ground != ANY_GROUND) {
        expect_ground(y, c->name, c->ground);
    }
    if (c->ground != 0) {
        expect_rest(y, c->name, FALL);
    }
}

static void test_walks(void **state) {
    (void)state;
    /* clang-format off */
    static const walk_case cases[] = {
        {"a fall", .from = V(0, 3, 0), V(0, -0.7, 0), 5, V(0, SKIN, 0), EXACT, FLOOR},
        {"a slide along a wall", {WALL},
         V(0, SKIN, 0), V(0.2, -0.05, 0.2), 15, V(AT_WALL, SKIN, 3), EXACT, FLOOR},
        {"a slide over a seam in a wall",
         {{V(3, 2, -2), V(1, 4, 3), V(0, 0, 0)}, {V(3, 2, 4), V(1, 4, 3), V(0, 0, 0)}},
         V(AT_WALL, SKIN, 0), V(0.2, -0.05, 0.13), 15, V(AT_WALL, SKIN, 1.95), V(CLOSE, CLOSE, 2e-3), FLOOR},
        {"a walk over a seam in the ground", {LEDGE(1), {V(0, 0, 0), V(2, 1, 5), V(0, 0, 0)}},
         V(1, 1 + SKIN, 0), V(0.13, -0.05, 0), 15, V(2.95, 1 + SKIN, 0), EXACT, FIRST_BLOCK},
        {"a dash at a thin wall", {{V(2.001, 2, 0), V(0.001, 4, 10), V(0, 0, 0)}},
         V(0, SKIN, 0), V(500, -0.05, 0), 2, V(AT_WALL, SKIN, 0), EXACT, FLOOR},
        {"a step", {LEDGE(0.35)},
         V(1, SKIN, 0), V(0.1, -0.05, 0), 25, V(3.3, 0.35 + SKIN, 0), V(0.21, CLOSE, CLOSE),
         FIRST_BLOCK},
        {"a dash over a step", {LEDGE(0.15)},
         V(0, SKIN, 0), V(6, -0.05, 0), 1, V(5, 0.15 + SKIN, 0), V(1.001, CLOSE, CLOSE),
         FIRST_BLOCK},
        {"a dash over the crest of a ramp",
         {LEDGE(1), {V(0.768, -0.866, 0), V(2, 1, 5), V(0, 0, 30 * DEGREES)}},
         V(-2, SKIN, 0), V(9, -0.05, 0), 1, V(6, 1 + SKIN, 0), V(1, CLOSE, CLOSE), FIRST_BLOCK},
        {"a ledge that is too high", {LEDGE(0.37)},
         V(1, SKIN, 0), V(0.1, -0.05, 0), 20, V(1.65, SKIN, 0), V(0.061, CLOSE, CLOSE), FLOOR},
        {"a step with no headroom", {LEDGE(0.3), {V(0, 3, 0), V(9, 1, 9), V(0, 0, 0)}},
         V(1, SKIN, 0), V(0.1, -0.05, 0), 20, V(1.7, 0.1, 0), V(0.2, 0.091, CLOSE), ANY_GROUND},
        {"a drop within the snap", {LEDGE(0.15)},
         V(2.5, 0.15 + SKIN, 0), V(-0.5, -1e-4, 0), 2, V(1.5, SKIN, 0), EXACT, FLOOR},
        {"a drop beyond the snap", {LEDGE(1)},
         V(2.5, 1 + SKIN, 0), V(-1, -1e-4, 0), 2, V(0.5, 1 + SKIN, 0), EXACT, 0},
        {"a jump at a ceiling", {{V(0, 3.5, 0), V(9, 1, 9), V(0, 0, 0)}},
         V(0, SKIN, 0), V(0.1, 0.3, 0), 5, V(0.5, 0.7 - SKIN, 0), EXACT, 0},
        {"a start in the floor", .from = V(0, -0.3, 0), V(0, -0.05, 0), 1, V(0, SKIN, 0), EXACT,
         FLOOR},
        {"a start in a wall", {WALL},
         V(1.8, SKIN, 0), V(0, -0.05, 0), 2, V(AT_WALL, SKIN, 0), EXACT, FLOOR},
        {"a start in both", {WALL},
         V(1.8, -0.2, 0), V(0, -0.05, 0), 2, V(AT_WALL, SKIN, 0), EXACT, FLOOR},
    };
    /* clang-format on */
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        yard_run(walk_as_told, &cases[i]);
    }
}

/* It rises along X from 2. */
static block ramp(double angle) {
    const dvec3 spin = V(0, 0, angle);
    const dvec3 middle = dquat_rotate(dquat_from_spin(spin), AT(5, -1, 0));
    return (block){dvec3_add(AT(2, 0, 0), middle), V(6, 1, 5), spin};
}

static void climb(yard *y, const void *context) {
    const double angle = *(const double *)context;
    const block slope = ramp(angle);
    put_scene(y, &slope, 1, AT(1, SKIN, 0));
    yard_walk(y, AT(0.2, -0.05, 0), 25);
    if (angle > 50 * DEGREES) {
        yard_expect(y, "a cliff", yard_feet(y, 0), AT(1.8, SKIN, 0), AT(0.25, CLOSE, CLOSE));
        expect_ground(y, "a cliff", FLOOR);
        expect_rest(y, "pressing on a cliff", AT(0.2, -0.05, 0));
        rig_put(&y->rig, (body_spec[]){yard_walker(y, WALKER, AT(2.5, 3, 0))}, 1);
        yard_walk(y, AT(0, -0.3, 0), 20);
        expect_ground(y, "sliding down a cliff", FLOOR);
        return;
    }
    expect_ground(y, "a ramp", FIRST_BLOCK);
    yard_expect(y, "a ramp's normal", yard_direction(y, y->result.moves.ground_normals),
                AT(-sin(angle), cos(angle), 0), MILLIMETRE);
    /* A slide keeps the part of each step that is along the surface. */
    const dvec3 before = yard_feet(y, 0);
    yard_walk(y, AT(0.2, -0.05, 0), 1);
    yard_expect(y, "a step up a ramp", dvec3_sub(yard_feet(y, 0), before),
                dvec3_scale(AT(cos(angle), sin(angle), 0), 0.2 * cos(angle)), MILLIMETRE);
    expect_rest(y, "standing on a ramp", FALL);
    for (int i = 0; i < 5; i++) {
        yard_walk(y, AT(-0.1, -1e-4, 0), 1);
        expect_ground(y, "walking down a ramp", FIRST_BLOCK);
    }
}

static void test_the_slope_limit(void **state) {
    (void)state;
    static const double angles[] = {20 * DEGREES, 49 * DEGREES, 51 * DEGREES, 75 * DEGREES};
    for (size_t i = 0; i < ARRAY_COUNT(angles); i++) {
        yard_run(climb, &angles[i]);
    }
}

/* The edge of a sheet rises beside the character and leans away, so that a flat foot which presses
 * on it is always at a ledge. */
static void press_on_a_rail(yard *y, const void *context) {
    (void)context;
    const dquat turn =
        dquat_mul(dquat_from_spin(AT(0, -2 * DEGREES, 0)), dquat_from_spin(AT(0, 0, PI / 4)));
    const block sheet = {dvec3_add(AT(-0.35, 0, 0), dquat_rotate(turn, AT(2, -1, 0))),
                         V(3, 1, 0.001), dquat_spin_between(DQUAT_IDENTITY, turn)};
    put_scene(y, &sheet, 1, AT(0, SKIN, -WALKER_RADIUS - 2 * SKIN));
    yard_walk(y, AT(0.06, -0.05, 0.04), 1);
    yard_expect(y, "one move at a rail", yard_feet(y, 0), AT(0, 0, -0.4), AT(0.1, 0.52, 0.03));
}

static void dash_up_stairs(yard *y, const void *context) {
    (void)context;
    put_scene(y, (block[]){LEDGE(0.27), {V(7.25, -0.46, 0), V(5, 1, 5), V(0, 0, 0)}}, 2,
              AT(0, SKIN, 0));
    yard_walk(y, AT(6, -0.05, 0), 1);
    yard_expect(y, "steep stairs", yard_feet(y, 0), AT(5, 0.54 + SKIN, 0), AT(1.001, CLOSE, CLOSE));
}

static void test_a_move_takes_more_steps_only_as_it_goes_on(void **state) {
    (void)state;
    yard_run(press_on_a_rail, NULL);
    yard_run(dash_up_stairs, NULL);
}

/* Two walls that meet at 5 along X. */
static void enter_corner(yard *y, const void *context) {
    const double half_angle = *(const double *)context;
    block walls[2];
    for (int i = 0; i < 2; i++) {
        const double side = 2 * i - 1;
        const dvec3 spin = V(0, side * half_angle, 0);
        const dvec3 middle = dquat_rotate(dquat_from_spin(spin), AT(-3, 2, side));
        walls[i] = (block){dvec3_add(AT(5, 0, 0), middle), V(4, 4, 1), spin};
    }
    put_scene(y, walls, 2, AT(0, SKIN, 0.2));
    yard_walk(y, AT(0.3, -0.05, 0.02), 25);
    /* A box's corners reach further than a round shape. */
    const double stop = 5 - (WALKER_RADIUS + SKIN) / sin(half_angle);
    yard_expect(y, "a corner", yard_feet(y, 0), AT(stop, SKIN, 0), AT(0.41, CLOSE, CLOSE));
    expect_rest(y, "pressing into a corner", AT(0.3, -0.05, 0.02));
    const dvec3 wedged = yard_feet(y, 0);
    yard_walk(y, AT(-0.3, -0.05, 0), 1);
    yard_expect(y, "leaving a corner", yard_feet(y, 0), dvec3_sub(wedged, AT(0.3, 0, 0)),
                MILLIMETRE);
}

static void test_sharp_corners(void **state) {
    (void)state;
    yard_run(enter_corner, &(double){10 * DEGREES});
    yard_run(enter_corner, &(double){40 * DEGREES});
}

static void start_buried(yard *y, const void *context) {
    (void)context;
    put_scene(y, &(block){V(0, 1, 0), V(1, 3, 4), V(0, 0, 0)}, 1, AT(0.3, SKIN, 0));
    yard_walk(y, FALL, 3);
    yard_expect(y, "a start wholly inside", yard_feet(y, 0),
                AT(y->blocks_are_solid ? 1 + WALKER_RADIUS + SKIN : 0.3, SKIN, 0), MILLIMETRE);
}

static void test_a_character_leaves_a_solid_but_not_a_room(void **state) {
    (void)state;
    yard_run(start_buried, NULL);
}

typedef struct {
    const char *name;
    block mover;        /* Where it starts, */
    dvec3 travel, spin; /* and what it does in each of ten ticks. */
    bool has_wall;
    dvec3 from, step, to;
    uint64_t ground;
} ride_case;

static void ride(yard *y, const void *context) {
    const ride_case *c = context;
    const uint64_t id = FIRST_BLOCK + 1;
    block mover = c->mover;
    put_scene(y, &(block)WALL, c->has_wall, c->from);
    rig_put(&y->rig, (body_spec[]){yard_block(y, id, mover, MOTION_SWEPT)}, 1);
    yard_walk(y, FALL, 1);
    for (int i = 0; i < 10; i++) {
        mover.centre = dvec3_add(mover.centre, c->travel);
        mover.spin = dvec3_add(mover.spin, c->spin);
        yard_tick(y, id, mover, &c->step, 1);
    }
    yard_expect(y, c->name, yard_feet(y, 0), c->to, MILLIMETRE);
    expect_ground(y, c->name, c->ground);
}

static void test_platforms(void **state) {
    (void)state;
    /* clang-format off */
    static const ride_case cases[] = {
        {"a train", DECK, V(0.9, 0, 0.3), V(0, 0, 0), false,
         V(0, ON_DECK, 0), V(0, -0.05, 0), V(9, ON_DECK, 3), FIRST_BLOCK + 1},
        {"a walk on a train", DECK, V(0.9, 0, 0), V(0, 0, 0), false,
         V(0, ON_DECK, 0), V(-0.1, -0.05, 0.2), V(8, ON_DECK, 2), FIRST_BLOCK + 1},
        {"a fast lift", DECK, V(0, 3, 0), V(0, 0, 0), false,
         V(0, ON_DECK, 0), V(0, -0.05, 0), V(0, ON_DECK + 30, 0), FIRST_BLOCK + 1},
        {"a lift that drops faster than the snap", DECK, V(0, -0.35, 0), V(0, 0, 0), false,
         V(0, ON_DECK, 0), V(0, -0.05, 0), V(0, ON_DECK - 3.5, 0), FIRST_BLOCK + 1},
        {"a turntable", DECK, V(0, 0, 0), V(0, PI / 20, 0), false,
         V(3, ON_DECK, 0), V(0, -0.05, 0), V(0, ON_DECK, -3), FIRST_BLOCK + 1},
        {"a train that passes through a wall", DECK, V(0.3, 0, 0), V(0, 0, 0), true,
         V(0, ON_DECK, 0), V(0, -0.05, 0), V(AT_WALL, ON_DECK, 0), FIRST_BLOCK + 1},
        {"a thin wall that sweeps by", {V(-2, 2, 0), V(0.01, 3, 4), V(0, 0, 0)}, V(1.5, 0, 0),
         V(0, 0, 0), false, V(0, SKIN, 0), V(0, -0.05, 0), V(13.42, SKIN, 0), FLOOR},
        {"a lift that comes up through the floor", {V(0, -1, 0), V(2, 0.01, 2), V(0, 0, 0)},
         V(0, 2.5, 0), V(0, 0, 0), false, V(0, SKIN, 0), V(0, -0.05, 0), V(0, 24.02, 0),
         FIRST_BLOCK + 1},
    };
    /* clang-format on */
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        yard_run(ride, &cases[i]);
    }
}

static void meet(yard *y, const void *context) {
    (void)context;
    put_scene(y, NULL, 0, AT(-2, SKIN, 0));
    rig_put(&y->rig, (body_spec[]){yard_walker(y, WALKER + 1, AT(2, SKIN, 0))}, 1);
    /* The first goes first, so it meets the second where that still stands. */
    yard_tick(y, 0, (block){0}, (dvec3[]){V(9, -0.05, 0), V(-9, -0.05, 0)}, 2);
    const dvec3 tolerance = V(CLOSE, CLOSE, 0.02);
    yard_expect(y, "the first", yard_feet(y, 0), AT(2 - 2 * WALKER_RADIUS - SKIN, SKIN, 0),
                tolerance);
    yard_expect(y, "the second", yard_feet(y, 1), AT(2, SKIN, 0), tolerance);
}

static void test_characters_block_each_other_in_order(void **state) {
    (void)state;
    yard_run(meet, NULL);
}

static void pass_and_bump(yard *y, const void *context) {
    (void)context;
    put_scene(y, &(block)WALL, 1, AT(-9, SKIN, 0));
    body_spec screens[3];
    for (uint32_t i = 0; i < 3; i++) {
        const block screen = {V(-7.0 + 2 * i, 2, 0), V(0.001, 3, 3), V(0, 0, 0)};
        screens[i] = yard_block(y, 10 + i, screen, MOTION_STATIC);
    }
    screens[0].sensor = true;
    screens[1].ignore_layers = 1;
    screens[2].ignore_layers = UINT64_MAX;
    screens[2].motion = MOTION_DISCRETE;
    rig_put(&y->rig, screens, 3);
    yard_walk(y, FALL, 1);
    yard_walk(y, AT(20, -0.05, 0), 1);
    yard_expect(y, "passing screens", yard_feet(y, 0), AT(AT_WALL, SKIN, 0), MILLIMETRE);
    const hit_columns *bumps = &y->result.moves.hits;
    assert_int_equal(bumps->count, 1);
    assert_int_equal(bumps->bodies[0], FIRST_BLOCK);
    assert_float_equal(bumps->distances[0], (9 + AT_WALL) / 20, 1e-4);
    yard_expect(y, "a bump's normal", yard_direction(y, bumps->normals), AT(-1, 0, 0), MILLIMETRE);
    /* The wall, and then the sensor. */
    assert_string_equal(event_names(&y->result.contacts), "BEGIN BEGIN END");
    assert_int_equal(y->result.contacts.a[1], 10);
}

static void test_only_walls_stop_it_and_sensors_see_it_pass(void **state) {
    (void)state;
    yard_run(pass_and_bump, NULL);
}

/* A box's edge rests by a corner that three triangles share. The second is behind the first, which
 * is behind the third; but the second is not behind the third. */
static void test_a_surface_counts_again_when_what_hid_it_is_left_out(void **state) {
    (void)state;
    static const float corners[][3] = {{-0.397413897f, -0.674420572f, -0.109160476f},
                                       {-0.494848894f, -0.674420572f, -0.088637404f},
                                       {-0.428305315f, -0.700563646f, 0.28694243f},
                                       {-0.299978899f, -0.774256683f, -0.134528212f},
                                       {-0.330870317f, -0.700563646f, 0.271241136f},
                                       {-0.3855273f, -0.746787525f, -0.50527101f},
                                       {-0.480589556f, -0.646951414f, -0.475081496f}};
    static const uint32_t faces[] = {0, 1, 2, 3, 0, 4, 5, 6, 0};
    rig r;
    rig_open(&r, 0.005f);
    const shape_spec rocks = {SHAPE_MESH, .mesh = {*corners, 7, faces, 3}};
    body_spec bodies[] = {body_at(1, rig_shape(&r, &rocks), AT(0, 0, 0), MOTION_STATIC),
                          {.id = 2,
                           .shape = rig_box(&r, 0.379174232f, 0.664453685f, 0.379174232f),
                           .pose.rotation = {0, 0.945132675f, 0, 0.326686741f},
                           .is_character = true}};
    const tick_result result = rig_tick(
        &r, (tick_input){
                .put = bodies, 2, .moves = {1, &bodies[1].id, (float[]){0.03f, -0.005f, 0.01f}}});
    assert_float_equal(result.moves.positions[0], 0.03, CLOSE);
    rig_close(&r);
}

static void test_a_bad_move_is_rejected_alone_and_queries_see_the_rest(void **state) {
    (void)state;
    rig r;
    rig_open(&r, 0.005f);
    body_spec bodies[3];
    for (uint32_t i = 0; i < 3; i++) {
        bodies[i] = body_at(1 + i, rig_sphere(&r, 1), AT(0, 0, 9.0 * i), MOTION_SWEPT);
        bodies[i].is_character = i < 2;
    }
    static const uint64_t ids[] = {9, 3, 2, 1, 1};
    static const float steps[][3] = {{1, 0, 0}, {1, 0, 0}, {NAN, 0, 0}, {5, 0, 0}, {1, 0, 0}};
    static const char *const causes[] = {"no such body", "not put as a character", "displacements",
                                         NULL, "an earlier row"};
    const query ray = {QUERY_RAYS, .rays = {1, (double[]){10, 0, 0}, (float[]){-1, 0, 0}}};
    const tick_result result = rig_tick(
        &r, (tick_input){
                .put = bodies, 3, .moves = {5, ids, *steps}, .queries = &ray, .query_count = 1});
    assert_int_equal(result.rejections.count, 4);
    for (size_t i = 0; i < 4; i++) {
        const rejection *refused = &result.rejections.items[i];
        assert_int_equal(refused->row, i + (i == 3));
        assert_non_null(strstr(refused->error.message, causes[refused->row]));
    }
    assert_int_equal(result.answers[0].hits.count, 1);
    assert_float_equal(result.answers[0].hits.distances[0], 4, 1e-6);
    rig_close(&r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_walks),
        cmocka_unit_test(test_the_slope_limit),
        cmocka_unit_test(test_a_move_takes_more_steps_only_as_it_goes_on),
        cmocka_unit_test(test_sharp_corners),
        cmocka_unit_test(test_a_character_leaves_a_solid_but_not_a_room),
        cmocka_unit_test(test_platforms),
        cmocka_unit_test(test_characters_block_each_other_in_order),
        cmocka_unit_test(test_only_walls_stop_it_and_sensors_see_it_pass),
        cmocka_unit_test(test_a_surface_counts_again_when_what_hid_it_is_left_out),
        cmocka_unit_test(test_a_bad_move_is_rejected_alone_and_queries_see_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
