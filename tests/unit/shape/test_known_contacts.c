/* Poses that are known to trip collision code, with distances worked out by hand. */
#include "unit/shape/props_curved.h"

typedef struct {
    const char *name;
    prop a, b;
    double distance;
    dvec3 normal;
} contact_case;

#define ANY_NORMAL AT(0, 0, 0)
#define UP AT(0, 1, 0)

static void expect_contacts(shop *place, const contact_case *cases, size_t count) {
    for (const contact_case *c = cases; c < cases + count; c++) {
        for (int round = 0; round < 2 * PROPS_FRAMES; round++) {
            const int frame = round / 2;
            const prop *first = round % 2 ? &c->b : &c->a;
            const prop *second = round % 2 ? &c->a : &c->b;
            const placement at[2] = {props_place(first, frame), props_place(second, frame)};
            const proximity near =
                shop_contact(place, (const shape *[]){first->form, second->form}, at);
            const dvec3 normal =
                dvec3_scale(dquat_rotate(at[0].rotation, near.normal), round % 2 ? -1 : 1);
            EXPECT(fabs(near.distance - c->distance) <= 2e-5, "%s, round %d: %.7g, not %.7g",
                   c->name, round, near.distance, c->distance);
            EXPECT(props_normal_agrees(normal, props_turn(c->normal, frame)),
                   "%s, round %d: the normal is (%g, %g, %g)", c->name, round, normal.x, normal.y,
                   normal.z);
            EXPECT(dvec3_norm(near.point) <= first->form->extent + 1e-4,
                   "%s, round %d: the point is far away", c->name, round);
        }
    }
}

static prop still(const shape *form) {
    return (prop){.form = form};
}

static prop moved(const shape *form, double x, double y, double z) {
    return (prop){.form = form, .position = AT(x, y, z)};
}

static void test_convex_shapes_in_degenerate_poses(void **state) {
    const shape *cube = BOX(1, 1, 1);
    const shape *rod = CAPSULE(0.25f, 20);
    const dvec3 lying = AT(0, 0, PI / 2);
    const double root2 = sqrt(2);
    const contact_case cases[] = {
        {"concentric balls", still(BALL(2)), still(BALL(0.75f)), -2.75, ANY_NORMAL},
        {"a cylinder on every symmetry plane of a box", still(BOX(3, 2, 4)),
         still(CYLINDER(0.5f, 3)), -3.5, ANY_NORMAL},
        {"equal cubes in line", still(cube), moved(cube, 0, 1.75, 0), -0.25, UP},
        {"faces that touch exactly", still(cube), moved(cube, 0.5, 2, -0.25), 0, UP},
        {"parallel edges", still(cube), moved(cube, 2.6, 2.8, 0.3), 1, AT(3, 4, 0)},
        {"tips that touch",
         still(CONE(1, 2)),
         {CONE(3, 1), AT(0, 3, 0), AT(PI, 0, 0)},
         0,
         ANY_NORMAL},
        {"faces almost flush", still(cube), {cube, AT(0, 1.99, 0), AT(1e-7, 0, 2e-7)}, -0.01, UP},
        {"a post through a slab", still(BOX(4, 0.25, 4)), moved(BOX(0.5, 2, 0.5), 1, 0.5, 0), -1.75,
         UP},
        {"an edge across an edge",
         {cube, AT(0, 0, 0), AT(PI / 4, 0, 0)},
         {cube, AT(0, 2.7, 0), AT(0, 0, PI / 4)},
         2.7 - 2 * root2,
         UP},
        {"a hull toward a box's corner", still(BOX(5, 4, 5)),
         moved(HULL(0, -1, 0, 1, 0, 0, -1, 0, 1, -1, 0, -1), 2, 2, 2), -3, UP},
        {"a ball's centre in a box", still(cube), moved(BALL(0.5f), 0.2, 0.6, -0.3), -0.9, UP},
        {"a capsule deep in a huge box", moved(BOX(900, 300, 900), 0, -300, 0),
         moved(CAPSULE(0.125f, 0.25f), 7, -0.5, 3), -0.875, UP},
        {"capsules whose axes cross", still(rod), {rod, AT(1, 2, 0), lying}, -0.5, ANY_NORMAL},
        {"parallel capsules", still(rod), moved(rod, 0, 7, 2), 1.5, AT(0, 0, 1)},
        {"capsules almost parallel",
         still(rod),
         {rod, AT(1, 0, 0), AT(0, 0, -2e-4)},
         0.496,
         AT(1, 0, 0)},
        {"a capsule on a cylinder's rim",
         still(CYLINDER(2, 1)),
         {CAPSULE(0.5f, 6), AT(2.3, 1.4, 0), AT(PI / 2, 0, 0)},
         0,
         AT(3, 4, 0)},
        {"a hair between parallel faces", still(HULL(4, 0, 4, -4, 0, 4, 0, 0, -6, 0, -2, 0)),
         moved(cube, 0.1, 1.0002, 0.3), 2e-4, UP},
        {"beside a thin disc", still(CYLINDER(6, 0x1p-8f)), moved(CAPSULE(0.25f, 0.5f), 5, 1, 1),
         0.25 - 0x1p-8, UP},
        {"a box's edge along a cylinder", still(cube), moved(CYLINDER(0.5f, 3), 1.4, 0, 1.01),
         sqrt(0.1601) - 0.5, AT(40, 0, 1)},
        {"a corner in a flat hull",
         still(HULL(3, 0, 3, -3, 0, 3, -3, 0, -3, 3, 0, -3)),
         {cube, AT(0, 1.6, 0), dvec3_scale(AT(-1, 0, 1), acos(1 / sqrt(3)) / root2)},
         1.6 - sqrt(3),
         UP},
        {"a hull with spare points",
         still(HULL(0, 0, 0, 4, 0, 0, 2, 0, 0, 0, 0, 4, 1, 0, 1, 0, -4, 0, 4, 0, 0, 1, -1, 1)),
         moved(BALL(1), 1, 0.75, 1), -0.25, UP},
        {"ellipsoids that are nearest far from their centres",
         still(ELLIPSOID(8, 0.5, 1)),
         {ELLIPSOID(0.5, 6, 2), AT(8.75, 0, 0), AT(0.7, 0, 0)},
         0.25,
         AT(1, 0, 0)},
        /* The ellipse x^2 / 25 + y^2 = 1 has the normal (3, 20) at (3, 0.8). */
        {"a ball in an ellipsoid's flank", still(ELLIPSOID(5, 1, 4)),
         moved(BALL(0.5f), 3 - 0.003, 0.8 - 0.02, 0), -0.5 - sqrt(409) / 1000, AT(3, 20, 0)},
        {"a speck beside a cylinder's axis", still(CYLINDER(5, 15)),
         moved(BOX(0x1p-10, 0x1p-10, 0x1p-10), 0x1p-11, 0, 0x1p-12), -5 - 0x1p-11, ANY_NORMAL},
    };
    expect_contacts(*state, cases, ARRAY_COUNT(cases));
}

static void test_meshes_in_degenerate_poses(void **state) {
    const shape *solid = props_diamond(*state, 3, true);
    const shape *flat = TRIANGLES(0, 0, 0, 4, 0, 0, 0, 0, 4);
    const shape *wedge = TRIANGLES(0, 0, 2, 2, 0, -1, -2, 0, -1);
    const double root3 = sqrt(3);
    const contact_case cases[] = {
        {"a mesh wholly in a solid one", still(solid), still(props_diamond(*state, 1, false)),
         -4 / root3, ANY_NORMAL},
        {"a ball in a shell", still(props_diamond(*state, 3, false)), still(BALL(1)), root3 - 1,
         ANY_NORMAL},
        {"a point on a solid's face", still(solid), moved(BALL(0), -1, -1, 1), 0, AT(-1, -1, 1)},
        {"a point on the opposite face", still(solid), moved(BALL(0), 1, 1, -1), 0, AT(1, 1, -1)},
        {"a needle right through a solid", still(solid), moved(CAPSULE(0, 9), 0.5, 0, 0.5),
         -sqrt(2), AT(1, 0, 1)},
        {"a capsule in a solid's bore", still(props_tube(*state)),
         moved(CAPSULE(0.25f, 3), 0.5, 0, 0.1), 0.25, AT(-1, 0, 0)},
        {"triangles without area along an edge",
         still(TRIANGLES(0, 0, 0, 4, 0, 0, 0, 0, 4, 0, 0, 0, 2, 0, 0, 4, 0, 0, 4, 0, 0, 4, 0, 0, 4,
                         0, 0)),
         moved(BALL(1), 2, 3, -4), 4, AT(0, 3, -4)},
        {"a corner in another triangle's plane", still(flat),
         still(TRIANGLES(-1, 0, 1, -3, 2, 0, -3, 2, 2)), 1, AT(-1, 0, 0)},
        {"triangles apart in one plane", still(flat), moved(flat, 2.5, 0, 2.5), sqrt(0.5),
         AT(1, 0, 1)},
        {"a star of two triangles",
         still(wedge),
         {wedge, AT(0, 0, 0), AT(0, PI, 0)},
         0,
         ANY_NORMAL},
        /* That cell's second triangle has the normal (-1, 2, -3), and holds (5.5, -1.5, 2.5). */
        {"over a heightfield's last cell", still(props_hillside(*state)),
         moved(BALL(0.25f), 5.5 - 0.1, -1.5 + 0.2, 2.5 - 0.3), sqrt(0.14) - 0.25, AT(-1, 2, -3)},
    };
    expect_contacts(*state, cases, ARRAY_COUNT(cases));
}

static void test_seams_tilt_no_region(void **state) {
    const shape *floor = props_floor(*state);
    const dvec3 uphill = dvec3_unit(AT(-1, 2, 0));
    const contact_case cases[] = {
        {"a ball beside a diagonal", still(floor), moved(BALL(0.5f), 1.05, 0.4, 0.95), -0.1, UP},
        {"a box just over a seam", still(floor), moved(BOX(0.5, 0.5, 0.25), 0.49, 0.45, -1.5),
         -0.05, UP},
        {"a ball over unwelded triangles",
         still(TRIANGLES(-3, 0, -3, 3, 0, 3, 3, 0, -3, -3, 0, -3, -3, 0, 3, 3, 0, 3)),
         moved(BALL(1), 0.1, 0.7, -0.1), -0.3, UP},
        {"a puck's rim just past a vertex", still(floor),
         moved(CYLINDER(0.5f, 0.125f), 0.49, 0.075, 0.02), -0.05, UP},
        {"a capsule across a slope's cells",
         still(props_hillside(*state)),
         {CAPSULE(0.5f, 0.75f), dvec3_step(AT(1.9, -4.05, 2), uphill, 0.4), AT(PI / 2, 0, 0)},
         -0.1,
         uphill},
    };
    shop *place = *state;
    expect_contacts(place, cases, ARRAY_COUNT(cases));
    for (const contact_case *c = cases; c < cases + ARRAY_COUNT(cases); c++) {
        const placement at = props_place(&c->b, 0);
        const pose b_in_a = placement_pose(&at);
        contact deepest;
        contact_regions regions;
        assert_true(shape_contact(c->a.form, c->b.form, &b_in_a, 0.01, &(contact_cache){0},
                                  &place->work, &deepest, &regions));
        EXPECT(regions.count == 1 && props_normal_agrees(regions.items[0].near.normal, c->normal),
               "%s: %d regions, or a tilted one", c->name, regions.count);
    }
}

static void test_curved_shapes_apart(void **state) {
    shape *ring = TORUS(2, 0.5f);
    const shape *bowl = props_bowl(*state);
    const shape *globe = props_nurbs_ball(*state, true);
    const shape *pipe = props_half_pipe(*state);
    const shape *hourglass = HOURGLASS;
    const shape *ball = BALL(0.25f);
    const shape *slab = BOX(5, 1, 5);
    const double root2 = sqrt(2);
    const contact_case cases[] = {
        {"a ball on a ring's axis", still(ring), moved(ball, 0, 1.5, 0), 1.75, ANY_NORMAL},
        {"a ring just over a slab", still(slab), moved(ring, 0.3, 1.5001, 0), 1e-4, UP},
        {"a ring that rests on a floor", still(props_floor(*state)), moved(ring, 0, 0.5, 0.1), 0,
         UP},
        {"a rod through a ring", still(ring), moved(CYLINDER(1, 9), 0.2, 0, 0), 0.3, AT(-1, 0, 0)},
        {"linked rings", still(ring), {ring, AT(2.5, 0, 0), AT(PI / 2, 0, 0)}, 0.5, ANY_NORMAL},
        {"a stretched ring", still(SCALED(ring, -1, 4, 1)), moved(ball, 0, 3, 2), 0.75, UP},
        {"a ring with no tube", still(TORUS(2, 0)), moved(ball, 0, 4, 5), 4.75, AT(0, 4, 3)},
        {"the dimple of a ring with no hole", still(TORUS(3, 5)), moved(ball, 0, 5, 0),
         sqrt(34) - 5.25, ANY_NORMAL},
        {"a pole", still(globe), moved(slab, 1, 2.001, 0), 0.001, UP},
        {"beside a pole", still(globe), moved(ball, 0.002, 1.25, -0.003), 5.2e-6,
         AT(0.002, 1.25, -0.003)},
        {"pole to pole", still(globe), moved(globe, 0, -2.01, 0), 0.01, AT(0, -1, 0)},
        {"in a hollow ball", still(props_nurbs_ball(*state, false)), moved(ball, 0.006, 0, 0.008),
         0.74, AT(-3, 0, -4)},
        {"a ring of nearest points", still(bowl), moved(ball, 0, 1, 0), sqrt(0.75) - 0.25,
         ANY_NORMAL},
        {"a free corner", still(bowl), moved(ball, 2, 4, 3), 2.75, AT(1, 2, 2)},
        {"a face at a free border", still(pipe), moved(slab, 0.5, 1.01, 0), 0.01, UP},
        {"a rod along a pipe",
         still(pipe),
         {CAPSULE(0.5f, 2), AT(0, -1.4, 0), AT(PI / 2, 0, 0)},
         0.1,
         UP},
        {"pipes end to end", still(pipe), moved(pipe, 0, 0, 7), 1, AT(0, 0, 1)},
        {"beside a singular point", still(hourglass), moved(ball, 1, 0, 0), root2 / 2 - 0.25,
         ANY_NORMAL},
        {"a singular tip", still(IMPLICIT(1, 1, 1, {4, XX}, {1, {0, 3, 0}}, {4, ZZ})),
         moved(ball, 0.3, 0.4, 0), 0.25, AT(3, 4, 0)},
        {"a cap", still(hourglass), moved(ball, 0.3, 2, 0.2), 0.75, UP},
        {"a cap's rim", still(hourglass), moved(ball, 0, 1.4, 1.3), 0.25, AT(0, 4, 3)},
        {"the box's own corner", still(IMPLICIT(1, 2, 3, {-1, ONE})), moved(ball, 2, 4, 5), 2.75,
         AT(1, 2, 2)},
        {"a ball that fills its box", still(IMPLICIT_BALL(1)), moved(slab, 0, -2.5, 0), 0.5,
         AT(0, -1, 0)},
        {"a ball lost in its box", still(IMPLICIT_BALL(1e6)), moved(globe, 3, 4, 0), 3,
         AT(3, 4, 0)},
        {"a hollow in a block", still(IMPLICIT(2, 2, 2, {-1, XX}, {-1, YY}, {-1, ZZ}, {1, ONE})),
         moved(ball, 0, 0.3, 0.4), 0.25, AT(0, -3, -4)},
        {"a plane", still(IMPLICIT(2, 2, 2, {3, {1, 0, 0}}, {4, {0, 1, 0}})),
         moved(ball, 0.6, 0.8, 1), 0.75, AT(3, 4, 0)},
        {"planes that cross", still(IMPLICIT(1, 1, 1, {1, {1, 1, 0}})), moved(ball, 0.5, 0.75, 0),
         0.25, AT(1, 0, 0)},
        {"a side that is flat to the eighth order",
         still(IMPLICIT(2, 2, 2, {1, {8, 0, 0}}, {1, {0, 8, 0}}, {1, {0, 0, 8}}, {-1, ONE})),
         moved(slab, 0, 2.25, 0), 0.25, UP},
    };
    expect_contacts(*state, cases, ARRAY_COUNT(cases));
}

static void test_curved_shapes_that_overlap(void **state) {
    const shape *ring = TORUS(2, 0.5f);
    const shape *globe = props_nurbs_ball(*state, true);
    const shape *pipe = props_half_pipe(*state);
    const shape *floor = props_floor(*state);
    const shape *walls = TRIANGLES(0.99f, -9, -9, 0.99f, -9, 9, 0.99f, 9, 0, -0.995f, -9, -9,
                                   -0.995f, -9, 9, -0.995f, 9, 0);
    const contact_case cases[] = {
        {"sunk where six triangles meet", still(floor), moved(globe, 0, 0.9, 0), -0.1, UP},
        {"a ring sunk in a slab", still(BOX(5, 1, 5)), moved(ring, 0, 1.49, 0), -0.01, UP},
        {"a cap sunk in a floor", still(floor), moved(HOURGLASS, 0.1, 0.98, 0), -0.02, UP},
        {"a ball inside the tube", still(ring), moved(BALL(0.125f), 0, 0.1, 2), -0.525, UP},
        {"a ball lodged in the hole", still(ring), moved(BALL(2), 0, 1.25, 0), -0.25, UP},
        {"a box inside", still(globe), moved(BOX(0.1f, 0.1f, 0.1f), 0, 0.5, 0), -0.6, UP},
        {"inside a box", still(BOX(5, 3, 5)), moved(globe, 1, 1, 0), -3, UP},
        {"inside a solid mesh", still(props_diamond(*state, 6, true)), moved(globe, 1, 1, 1),
         -1 - sqrt(3), AT(1, 1, 1)},
        {"nearly concentric", still(globe), moved(IMPLICIT_BALL(2), 0.03, 0.04, 0), -1.95,
         AT(3, 4, 0)},
        {"a ball in a pipe", still(pipe), moved(BALL(0.5f), 0.96, -1.28, 0), -0.1, AT(-3, 4, 0)},
        {"a curved ball in a pipe", still(pipe), moved(globe, 0.66, -0.88, 0), -0.1, AT(-3, 4, 0)},
        {"both sides of a gutter", still(props_gutter(*state)),
         moved(BOX(0.25f, 0.25f, 0.25f), 0.01, 0.48, 0), -0.03 / sqrt(2), AT(-1, 1, 0)},
        {"wedged between walls", still(walls), still(globe), -0.01, AT(-1, 0, 0)},
    };
    expect_contacts(*state, cases, ARRAY_COUNT(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SHOP_TEST(test_curved_shapes_apart),
        SHOP_TEST(test_curved_shapes_that_overlap),
        SHOP_TEST(test_convex_shapes_in_degenerate_poses),
        SHOP_TEST(test_meshes_in_degenerate_poses),
        SHOP_TEST(test_seams_tilt_no_region),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
