/* Rays and sweeps that are known to trip collision code, with answers worked out by hand. */
#include "shape/raycast.h"
#include "unit/shape/props_curved.h"

#define MISS (-1)
#define NONE AT(0, 0, 0)
#define UP AT(0, 1, 0)
#define DOWN AT(0, -1, 0)

static void test_rays(void **state) {
    const shape *floor = props_floor(*state);
    const shape *hill = props_hillside(*state);
    const shape *globe = props_nurbs_ball(*state, true);
    const shape *ring = TORUS(2, 0.5f);
    const shape *pipe = props_half_pipe(*state);
    const shape *hourglass = HOURGLASS;
    const struct {
        const char *name;
        const shape *target;
        dvec3 origin, direction;
        double limit, distance;
        dvec3 normal;
    } cases[] = {
        {"through a shared edge", floor, AT(0.9, 0.3, 1.3), AT(-2, -3, -6), 9, 0.7, UP},
        {"through a shared vertex", floor, AT(0.1, 0.4, -0.8), AT(-1, -4, 8), 9, 0.9, UP},
        {"along the side of the bounds", floor, AT(-2, 3, 2), AT(-0.0, -1, -0.0), 9, 3, UP},
        {"at a tiny triangle", TRIANGLES(0, 0, 0, 2e-5f, 0, 0, 0, 0, 2e-5f), AT(5e-6, 2, 5e-6),
         DOWN, 9, 2, UP},
        {"down a grid line", hill, AT(2, 1, 0.7), DOWN, 9, 5, AT(-1, 2, 0)},
        {"across a field to its last cells", hill, AT(-10, -2.1, 0.5), AT(1, 0, 0), 99, 15.8,
         AT(-1, 2, 0)},
        {"inside a cylinder, along it", CYLINDER(1, 4), AT(0.5, 1, 0), UP, 1, 0, DOWN},
        {"parallel to a cone's side", CONE(3, 2), AT(-3.75, 5, 0), AT(3, -4, 0), 99, 5,
         AT(-4, 3, 0)},
        {"short, inside a solid mesh", props_diamond(*state, 3, true), AT(0, 1, 0), UP, 0.1, 0,
         DOWN},
        {"away from a capsule, within its bounds", CAPSULE(1, 1), AT(0.9, 0, 0.9), AT(1, 0, 1), 9,
         MISS, NONE},
        {"into the seam of a capsule's cap", CAPSULE(1, 2), AT(4, 6, 0), AT(-3, -4, 0), 9, 5,
         AT(1, 0, 0)},
        {"from just off a box", BOX(5, 5, 5), AT(1, 5.001, 2), DOWN, 9, 0.001, UP},
        {"at a far ball", BALL(0.0625f), AT(0.0375, 9000, 0), DOWN, 1e4, 8999.95, AT(3, 4, 0)},
        {"at a far cylinder", CYLINDER(0.125f, 1), AT(4800.125, 3600, 0), AT(-4, -3, 0), 1e4, 6000,
         AT(1, 0, 0)},
        {"at a pole", globe, AT(0, 3, 0), DOWN, 9, 2, UP},
        {"aslant at a pole", globe, AT(3, 5, 0), AT(-3, -4, 0), 9, 5, UP},
        {"where four patches meet", globe, AT(9000, 0, 0), AT(-1, 0, 0), 1e4, 8999, AT(1, 0, 0)},
        {"inside closed patches", globe, AT(0, 0.5, 0), UP, 0.1, 0, DOWN},
        {"out of a hollow ball", props_nurbs_ball(*state, false), NONE, UP, 9, 1, DOWN},
        {"barely into a ring", ring, AT(-5, 0.49999, 0), AT(1, 0, 0), 9,
         3 - sqrt(0.25 - 0.49999 * 0.49999), AT(-0.0063245, 1, 0)},
        {"barely over a ring", ring, AT(-5, 0.50001, 0), AT(1, 0, 0), 9, MISS, NONE},
        {"through a ring's hole", ring, AT(0, 5, 0), DOWN, 9, MISS, NONE},
        {"along a pipe", pipe, AT(0, -1.9999, -5), AT(0, 0, 1), 9, MISS, NONE},
        {"down a pipe's end", pipe, AT(0, 0, 3), DOWN, 9, 2, UP},
        {"into a crease", props_gutter(*state), AT(0, 1, 0), DOWN, 9, 1, NONE},
        {"at a cap", hourglass, AT(0.5, 3, 0), DOWN, 9, 2, UP},
        {"past a cap, at the far cone", hourglass, AT(1.5, 0.5, 0), AT(-1, -1, 0), 9, sqrt(2),
         AT(1, 1, 0)},
        {"at a singular point", hourglass, AT(-3, 0, 0), AT(1, 0, 0), 9, 3, NONE},
        {"at a mirrored bowl", SCALED(props_bowl(*state), 1, -2, 1), AT(0.5, 3, 0), DOWN, 9, 3.5,
         AT(2, 1, 0)},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const ray line = {cases[i].origin, dvec3_unit(cases[i].direction)};
        shape_hit found;
        const bool hit = shape_raycast(cases[i].target, &line, cases[i].limit, false, &found);
        const double distance = hit ? found.hit.distance : MISS;
        EXPECT(fabs(distance - cases[i].distance) <= 1e-5, "%s: %.9g", cases[i].name, distance);
        EXPECT(!hit || (props_normal_agrees(found.hit.normal, cases[i].normal) &&
                        dvec3_dot(found.hit.normal, line.direction) <= 0),
               "%s: the normal is wrong", cases[i].name);
    }
}

typedef struct {
    const char *name;
    const shape *obstacle;
    prop mover;
    dvec3 travel, spin;
    double time;
    dvec3 normal;
} sweep_case;

static void expect_sweeps(shop *place, const sweep_case *cases, size_t count) {
    for (const sweep_case *c = cases; c < cases + count; c++) {
        for (int frame = 0; frame < PROPS_FRAMES; frame++) {
            const path still = {.start = props_place(&(prop){0}, frame)};
            const path route = {props_place(&c->mover, frame), props_turn(c->travel, frame),
                                props_turn(c->spin, frame)};
            const motion move = motion_between(&still, &route);
            timed_contact first;
            const bool hit = shape_cast(c->obstacle, c->mover.form, &move, 1, &place->work, &first);
            const double time = hit ? first.time : MISS;
            EXPECT(fabs(time - c->time) <= 1e-4, "%s, frame %d: %.7g, not %.7g", c->name, frame,
                   time, c->time);
            EXPECT(!hit || props_normal_agrees(first.touch.near.normal, c->normal),
                   "%s, frame %d: the normal is wrong", c->name, frame);
        }
    }
}

static prop from(const shape *form, double x, double y, double z) {
    return (prop){.form = form, .position = AT(x, y, z)};
}

static void test_sweeps_that_start_in_contact(void **state) {
    const shape *slab = BOX(20, 1, 20);
    const shape *cube = BOX(0.5, 0.5, 0.5);
    const shape *solid = props_diamond(*state, 2, true);
    const shape *tube = props_tube(*state);
    const shape *room =
        TRIANGLES(-9, 0, -2, -9, 0, 2, 0, 0, 0, -9, 0, -2, 0, 0, 0, 9, 0, -2, -9, 0, 2, 9, 0, 2, 0,
                  0, 0, 0, 0, 0, 9, 0, 2, 9, 0, -2, 6, 0, -9, 6, 0, 9, 6, 9, 0);
    const sweep_case cases[] = {
        {"sliding on a floor", slab, from(cube, 0, 1.5, 0), AT(9, 0, 4), NONE, MISS, NONE},
        {"leaving at a shallow angle", slab, from(BALL(1), 0, 2, 0), AT(9, 1e-3, 0), NONE, MISS,
         NONE},
        {"pressing into a floor", slab, from(CYLINDER(1, 2), 0, 3, 0), AT(3, -0.2, 0), NONE, 0, UP},
        {"over seams to a wall", room, from(cube, -4.5, 0.5, 0.2), AT(16, 0, 0), NONE, 0.625,
         AT(-1, 0, 0)},
        {"cutting a triangle, in its plane", props_floor(*state),
         from(CAPSULE(0.25f, 1), 1, 0.2, 0.5), AT(0.5, 0, 0), NONE, 0, NONE},
        {"overlapping, with no move", slab, from(cube, 0, 1.4, 0), NONE, NONE, 0, NONE},
        {"overlapping, and leaving", slab, from(cube, 0, 1.4, 0), AT(0, 5, 0), NONE, 0, NONE},
        {"a tip sliding off a mesh's edge",
         tube,
         {CONE(0.25f, 1), AT(1.5, 2, 0.3), AT(PI, 0, 0)},
         AT(3, 0, 0),
         NONE,
         MISS,
         NONE},
        {"a point sliding off a mesh's edge", tube, from(BALL(0), 1.5, 1, 0.3), AT(3, 0, 0), NONE,
         MISS, NONE},
        {"a sheet entering a solid along its seams", solid, from(props_floor(*state), 4, 0, 0.5),
         AT(-1, 0, 0), NONE, 0, NONE},
        {"a point just inside a solid, going deeper", solid, from(BALL(0), 0.5, 1 - 1e-5, 0.5),
         AT(0, -1, 0), NONE, 0, AT(1, 1, 1)},
    };
    expect_sweeps(*state, cases, ARRAY_COUNT(cases));
}

static void test_sweeps_that_start_clear(void **state) {
    const shape *cube = BOX(1, 1, 1);
    const shape *plank = BOX(4, 0x1p-6, 0.25);
    const shape *wall = TRIANGLES(0, 1, -5, 0, 1, 5, 0, -9, 0);
    const double blade = 0.25 + 0x1p-6;
    const dvec3 short_way =
        dquat_spin_between(DQUAT_IDENTITY, dquat_from_spin(AT(0, 0, 2 * PI - 1)));
    const sweep_case cases[] = {
        {"no move, within the bounds", BALL(1), from(BALL(1), 1.5, 1.5, 0), NONE, NONE, MISS, NONE},
        {"a move of centimetres", cube, from(cube, 0, 2.01, 0), AT(0, -0.04, 0), NONE, 0.25, UP},
        {"onto a huge box", BOX(800, 2, 800), from(BALL(0.125f), 31, 5.125, -77), AT(1, -4, 0),
         NONE, 0.75, UP},
        {"at a shallow angle", BOX(200, 1, 9), from(CAPSULE(0.5f, 1), -50, 2.6, 0),
         AT(100, -0.25, 0), NONE, 0.4, UP},
        {"just past an edge", cube, from(BALL(0.5f), 1.3003, 1.4004, -5), AT(0, 0, 10), NONE, MISS,
         NONE},
        {"endways onto a wall's top", wall, from(CAPSULE(0.5f, 1), 0.3, 4.4, 0), AT(0, -4, 0), NONE,
         0.5, AT(3, 4, 0)},
        {"a pellet through foil", BOX(2, 0x1p-11, 2), from(BALL(0x1p-9f), 0, 90, 0), AT(0, -900, 0),
         NONE, 0.1, UP},
        {"a plank that only turns", BALL(0.25f), from(plank, -3 * cos(0.5), -3 * sin(0.5), 0), NONE,
         AT(0, 0, 2), (0.5 - asin(blade / 3)) / 2, NONE},
        {"the short way round", BALL(0.25f), from(plank, -3 * cos(0.5), -3 * sin(0.5), 0), NONE,
         short_way, MISS, NONE},
        {"a tip that dips in mid-turn",
         BOX(9, 1, 9),
         {CAPSULE(0.125f, 2), AT(0, 3, 0), AT(0, 0, -1)},
         NONE,
         AT(0, 0, 2),
         (1 - acos(0.9375)) / 2,
         UP},
        {"a mesh right through a mesh", props_floor(*state),
         from(props_diamond(*state, 0.5f, false), 0.3, 3, 1), AT(0, -10, 0), NONE, 0.25, UP},
    };
    expect_sweeps(*state, cases, ARRAY_COUNT(cases));
}

static void test_sweeps_of_curved_shapes(void **state) {
    const shape *globe = props_nurbs_ball(*state, true);
    const shape *ring = TORUS(2, 0.5f);
    const shape *pipe = props_half_pipe(*state);
    const shape *floor = props_floor(*state);
    const shape *ball = BALL(0.25f);
    const sweep_case cases[] = {
        {"a ring falls flat",
         BOX(5, 1, 5),
         {ring, AT(0, 3.5, 0), NONE},
         AT(0, -4, 0),
         NONE,
         0.5,
         UP},
        {"a pole meets a vertex", floor, {globe, AT(0, 2, 0), NONE}, AT(0, -4, 0), NONE, 0.25, UP},
        {"a point is shot at a sheet",
         props_bowl(*state),
         {BALL(0), AT(0.5, 100.25, 0), NONE},
         AT(0, -400, 0),
         NONE,
         0.25,
         AT(-1, 1, 0)},
        {"a ball drops through a ring",
         ring,
         {BALL(1.499f), AT(0, 5, 0), NONE},
         AT(0, -9, 0),
         NONE,
         MISS,
         NONE},
        {"a ball lodges in a ring",
         ring,
         {BALL(2), AT(0, 5.5, 0), NONE},
         AT(0, -8, 0),
         NONE,
         0.5,
         NONE},
        {"a ring tips onto a slab",
         BOX(5, 1, 5),
         {ring, AT(0, 2.5, 0), NONE},
         NONE,
         AT(0, 0, PI / 2),
         1.0 / 3,
         UP},
        {"two curved balls",
         IMPLICIT_BALL(2),
         {globe, AT(1.2, 5.6, 0), NONE},
         AT(0, -8, 0),
         NONE,
         0.5,
         AT(3, 4, 0)},
        {"a ball slides along a pipe",
         pipe,
         {ball, AT(0, -1.75, -2), NONE},
         AT(0, 0, 4),
         NONE,
         MISS,
         NONE},
        {"a ball leaves a pipe's floor, and meets it again",
         pipe,
         {ball, AT(-1.05, -1.4, 0), NONE},
         AT(4.2, 0, 0),
         NONE,
         0.5,
         AT(-3, 4, 0)},
        {"a ball slides into a pipe's side",
         pipe,
         {ball, AT(0, -1.75, 0), NONE},
         AT(1, 0, 0),
         NONE,
         0,
         UP},
        {"a ball slides along a gutter",
         props_gutter(*state),
         {ball, AT(0, sqrt(0.125), -0.5), NONE},
         AT(0, 0, 1),
         NONE,
         MISS,
         NONE},
        {"a curved ball slides over seams",
         floor,
         {globe, AT(-1, 1, -1), NONE},
         AT(2, 0, 1.5),
         NONE,
         MISS,
         NONE},
        {"a curved ball is pressed down",
         floor,
         {globe, AT(-1, 1, -1), NONE},
         AT(1, -1, 0),
         NONE,
         0,
         UP},
        {"a box starts inside",
         globe,
         {BOX(0.1f, 0.1f, 0.1f), AT(0, 0.5, 0), NONE},
         AT(0.1, 0, 0),
         NONE,
         0,
         NONE},
    };
    expect_sweeps(*state, cases, ARRAY_COUNT(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SHOP_TEST(test_sweeps_of_curved_shapes),
        SHOP_TEST(test_rays),
        SHOP_TEST(test_sweeps_that_start_in_contact),
        SHOP_TEST(test_sweeps_that_start_clear),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
