/* Sites, manifolds, curves and impacts of curved shapes, with answers worked out by hand. */
#include "shape/curve.h"
#include "shape/impact.h"
#include "shape/manifold.h"
#include "shape/site.h"
#include "unit/shape/props_curved.h"

#define NONE AT(0, 0, 0)

static pose pose_at(dvec3 position, dvec3 turn) {
    return placement_pose(&(placement){position, dquat_from_spin(turn)});
}

static void test_sites(void **state) {
    const shape *bowl = props_bowl(*state);
    const shape *pipe = props_half_pipe(*state);
    const shape *gutter = props_gutter(*state);
    const shape *hourglass = HOURGLASS;
    const shape *block = IMPLICIT(1, 1, 1, {-1, ONE});
    const struct {
        const char *name;
        const shape *form;
        dvec3 from;
        site_feature feature;
        int element; /* Below 0 if neither it nor the parameters are checked. */
        float uv[2];
    } cases[] = {
        {"a face", bowl, AT(1.5, -0.75, 0), SITE_FACE, 0, {3.5f, 0.5f}},
        {"a knot", bowl, AT(0, -0.75, -1.5), SITE_FACE, 0, {3, 0.25f}},
        {"a free border", bowl, AT(-3, 1, 0), SITE_EDGE, 0, {2, 0.5f}},
        {"a free border at a knot", bowl, AT(0, 1, 3), SITE_EDGE, 0, {3, 1}},
        {"a free corner", bowl, AT(2, 4, -3), SITE_VERTEX, 0, {4, 0}},
        {"a smooth joint", pipe, AT(0, -1, 1), SITE_FACE, -1, {0}},
        {"a pole", props_nurbs_ball(*state, true), AT(0, 2, 0), SITE_FACE, -1, {0}},
        {"the second patch", gutter, AT(0.75, 0.25, 0.5), SITE_FACE, 1, {0.5f, 0.75f}},
        {"a crease", gutter, AT(0.1, -1, 0), SITE_EDGE, -1, {0}},
        {"the end of a crease", gutter, AT(0.1, -1, 2), SITE_VERTEX, -1, {0}},
        {"a ring", TORUS(2, 0.5f), AT(3, 0, 0), SITE_FACE, 0, {0}},
        {"a polynomial", hourglass, AT(1, 0.2, 0), SITE_FACE, 0, {0}},
        {"a cap", hourglass, AT(0.2, 2, 0), SITE_FACE, 0, {0}},
        {"a cap's rim", hourglass, AT(1, 2, 1), SITE_EDGE, 0, {0}},
        {"a singular tip",
         IMPLICIT(1, 1, 1, {4, XX}, {1, {0, 3, 0}}, {4, ZZ}),
         AT(0.1, 1, 0),
         SITE_VERTEX,
         0,
         {0}},
        {"the box's edge", block, AT(2, 3, 0), SITE_EDGE, 0, {0}},
        {"the box's corner", block, AT(2, 3, 4), SITE_VERTEX, 0, {0}},
    };
    const shape *dot = BALL(0);
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const pose at = pose_from_offset(cases[i].from);
        contact touch;
        shape_contact(cases[i].form, dot, &at, INFINITY, &(contact_cache){0},
                      &((shop *)*state)->work, &touch, NULL);
        const site found =
            site_of(touch.part_a, touch.piece_a, touch.near.point, touch.near.normal);
        EXPECT(found.feature == cases[i].feature, "%s: feature %d", cases[i].name, found.feature);
        EXPECT(
            cases[i].element < 0 ||
                (found.element == (uint32_t)cases[i].element &&
                 fabsf(found.uv[0] - cases[i].uv[0]) + fabsf(found.uv[1] - cases[i].uv[1]) < 1e-5f),
            "%s: element %u at %g, %g", cases[i].name, found.element, found.uv[0], found.uv[1]);
    }
}

static double distance_to_ball(shop *place, const shape *other, dvec3 centre) {
    const pose at = pose_from_offset(centre);
    contact touch;
    shape_contact(other, props_nurbs_ball(place, true), &at, 0, &(contact_cache){0}, &place->work,
                  &touch, NULL);
    return touch.near.distance;
}

/* Each is equally far from its centre in many places. */
static void test_a_cube_and_a_circle_are_not_taken_for_balls(void **state) {
    const double cube = distance_to_ball(*state, IMPLICIT(1, 1, 1, {-1, ONE}), AT(0.8, 0.8, 0.8));
    const double circle = distance_to_ball(*state, TORUS(0.6f, 0), AT(0, 0.5, 0));
    EXPECT(fabs(cube + 1.2) < 1e-4 && fabs(circle + 0.3) < 1e-4, "%g and %g", cube, circle);
}

static void test_manifolds(void **state) {
    const shape *slab = BOX(5, 1, 5);
    const shape *pipe = props_half_pipe(*state);
    const shape *globe = props_nurbs_ball(*state, true);
    const struct {
        const char *name;
        const shape *a, *b;
        dvec3 position, turn;
        size_t count;
        double distance, width; /* That of every point, and the least between the furthest two. */
    } cases[] = {
        {"a ball on a slab", globe, slab, AT(0, -1.99, 0), NONE, 1, -0.01, 0},
        {"a ball over seams", globe, props_floor(*state), AT(0, -1.001, 0), NONE, 1, 0.001, 0},
        {"a ring on a slab", TORUS(2, 0.5f), slab, AT(0, -1.5, 0), NONE, 4, 0, 3.9},
        {"a pipe on a slab", pipe, slab, AT(0, -2.998, 0), NONE, 2, -0.002, 5.99},
        {"a rod in a pipe", pipe, CAPSULE(0.5f, 1), AT(0, -1.51, 0), AT(PI / 2, 0, 0), 2, -0.01,
         1.99},
        {"a box on a cap", HOURGLASS, BOX(0.25f, 0.25f, 0.25f), AT(0, 1.249, 0), NONE, 4, -0.001,
         0.7},
        {"a cap on a slab", HOURGLASS, slab, AT(0, -2.001, 0), NONE, 4, 0.001, 1.95},
        {"a box across a pipe", pipe, BOX(1.2f, 0.1f, 0.5f), AT(0, -1.5, 0), NONE, 4, 0, 2.5},
        {"a ball in a gutter", props_gutter(*state), BALL(0.5f), AT(0, 0.7, 0), NONE, 2,
         0.7 / sqrt(2) - 0.5, 0.69},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const pose at = pose_at(cases[i].position, cases[i].turn);
        manifold found;
        shape_manifold(cases[i].a, cases[i].b, &at, 0.01, &(contact_cache){0},
                       &((shop *)*state)->work, &found);
        double width = 0;
        for (const proximity *p = found.points; p < found.points + found.count; p++) {
            EXPECT(fabs(p->distance - cases[i].distance) < 2e-5, "%s: %g", cases[i].name,
                   p->distance);
            for (const proximity *other = found.points; other < p; other++) {
                width = real_max(width, dvec3_distance(p->point, other->point));
            }
        }
        EXPECT(found.count == cases[i].count && width >= cases[i].width, "%s: %zu points, %g wide",
               cases[i].name, found.count, width);
    }
}

static double length_of(const curve *line) {
    double length = 0;
    for (size_t i = !line->closed; i < line->count; i++) {
        length +=
            dvec3_distance(line->points[i], line->points[(i + line->count - 1) % line->count]);
    }
    return length;
}

static void test_curves(void **state) {
    shop *place = *state;
    shape *globe = props_nurbs_ball(place, true);
    const shape *ring = TORUS(2, 0.5f);
    const shape *slab = BOX(5, 1, 5);
    const shape *floor = props_floor(place);
    const part_spec two[2] = {{globe, {{-0.5, 0, 0}, {0, 0, 0, 1}}, 0},
                              {globe, {{0.5, 0, 0}, {0, 0, 0, 1}}, 0}};
    const shape *peanut = shop_build(place, (shape_spec){SHAPE_COMPOUND, .compound = {two, 2}});
    const double tilt = asin(0.25);
    const struct {
        const char *name;
        const shape *a, *b;
        dvec3 position, turn;
        size_t loops, open;
        double length;
    } cases[] = {
        {"along the seams", globe, floor, NONE, NONE, 1, 0, 2 * PI},
        {"through both poles", globe, floor, NONE, AT(PI / 2, 0, 0), 1, 0, 2 * PI},
        {"a tiny loop", globe, slab, AT(0.6 * 1.9999, 0.8 * 1.9999, 0), AT(0, 0, -asin(0.6)), 1, 0,
         2 * PI * sqrt(2e-4)},
        {"two rings close together", ring, slab, AT(0, -1.4999, 0), NONE, 2, 0, 8 * PI},
        {"a ring cut across", ring, TRIANGLES(-9, -9, 0, 9, -9, 0, 0, 9, 0), AT(0, 0, 0), NONE, 2,
         0, 2 * PI},
        {"Villarceau's circles", ring, BOX(5, 5, 5), AT(-5 * sin(tilt), 5 * cos(tilt), 0),
         AT(0, 0, tilt), SIZE_MAX, 0, 8 * PI},
        {"two curved balls", globe, IMPLICIT_BALL(2), AT(0.72, 0.96, 0), NONE, 1, 0, 1.6 * PI},
        {"a round ball", IMPLICIT_BALL(1), BALL(1), AT(0, 1.2, 0), NONE, 1, 0, 1.6 * PI},
        {"over two caps", IMPLICIT(2, 1, 2, {1, XX}, {1, ZZ}, {-1, ONE}), floor, NONE,
         AT(PI / 2, 0, 0), 1, 0, 8},
        {"across a saddle", IMPLICIT(1, 1, 1, {1, {0, 1, 0}}, {-0.5, {1, 0, 1}}), BALL(0.5f), NONE,
         NONE, 1, 0, 3.1773},
        {"over slanting caps", IMPLICIT(1, 1, 1, {1, {0, 1, 0}}, {-3, {1, 0, 0}}, {2, ONE}),
         BOX(5, 5, 5), AT(0, 5.5, 0), NONE, 1, 0, 4 + 1.0 / 3},
        {"to free borders", props_half_pipe(place), slab, AT(0, -2, 0), NONE, 0, 2, 12},
        {"buried in a compound", peanut, floor, NONE, NONE, 1, 0, 8 * PI / 3},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const pose at = pose_at(cases[i].position, cases[i].turn);
        curve_list found;
        shape_curves(cases[i].a, cases[i].b, &at, &place->work, &place->tiles, &found);
        EXPECT(place->work.counts.gave_up == 0, "%s: it ran out of steps", cases[i].name);
        size_t loops = 0;
        double length = 0;
        for (const curve *line = found.items; line < found.items + found.count; line++) {
            loops += line->closed;
            length += length_of(line);
        }
        EXPECT(found.count - loops == cases[i].open &&
                   (loops == cases[i].loops || cases[i].loops == SIZE_MAX) &&
                   fabs(length / cases[i].length - 1) < 0.01,
               "%s: %zu loops of %zu curves, %g long", cases[i].name, loops, found.count, length);
    }
}

static void test_impacts(void **state) {
    shop *place = *state;
    const shape *ball = BALL(0.25f);
    const shape *room = TRIANGLES(-9, 0, -9, -9, 0, 9, 9, 0, 0, 3, 0, -9, 3, 0, 9, 3, 9, 0);
    const double lift = 0.25 * sqrt(2);
    const struct {
        const char *name;
        const shape *a, *b;
        dvec3 position, travel;
        double time;
    } cases[] = {
        {"down into a crease", props_gutter(place), ball, AT(-0.5, 0.5 + lift, 0), AT(0.6, -0.6, 0),
         (0.5 - 0.005 / sqrt(2)) / 0.6},
        {"through a tight curve", SCALED(props_half_pipe(place), 0.13f, 0.13f, 1), ball,
         AT(-0.008, -0.006, 0), AT(0.016, 0, 0), -1},
        {"from a floor to a wall", room, props_nurbs_ball(place, true), AT(0, 1, 0), AT(2.5, 0, 0),
         1.995 / 2.5},
        {"across a pipe through the air", props_half_pipe(place), ball, AT(-0.49, -1.68, 0),
         AT(0.98, 0, 0), 0.98151},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const pose start = pose_from_offset(cases[i].position);
        const motion move = motion_straight(&start, cases[i].travel);
        contact deepest;
        contact_regions regions;
        known_touches known = {.count = 0};
        timed_contact hit;
        shape_contact(cases[i].a, cases[i].b, &start, 0.001, &(contact_cache){0}, &place->work,
                      &deepest, &regions);
        known_touches_update(&known, &regions, 0.005);
        const double time = shape_new_touch(cases[i].a, cases[i].b, &move, 0.005, 0.01, 0, &known,
                                            NULL, &place->work, &hit)
                                ? hit.time
                                : -1;
        EXPECT(fabs(time - cases[i].time) < 1e-4, "%s: %g", cases[i].name, time);
    }
}

/* On a ring's axis the whole ring is equally near, so only the last tick can choose the side. */
static void test_a_pair_goes_on_from_where_it_was_closest(void **state) {
    const shape *ring = TORUS(2, 0.5f);
    const shape *ball = BALL(0.25f);
    const dvec3 sides[] = {AT(0.6, 0, 0.8), AT(-0.8, 0, -0.6)};
    for (size_t i = 0; i < ARRAY_COUNT(sides); i++) {
        contact_cache cache = {0};
        contact touch;
        for (int tick = 1; tick >= 0; tick--) {
            const pose at = pose_from_offset(dvec3_scale(sides[i], 0.01 * tick));
            shape_contact(ring, ball, &at, INFINITY, &cache, &((shop *)*state)->work, &touch, NULL);
        }
        EXPECT(dvec3_distance(touch.near.point, dvec3_scale(sides[i], 1.5)) < 0.05,
               "case %zu has moved to %g, %g", i, touch.near.point.x, touch.near.point.z);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SHOP_TEST(test_sites),     SHOP_TEST(test_a_cube_and_a_circle_are_not_taken_for_balls),
        SHOP_TEST(test_manifolds), SHOP_TEST(test_curves),
        SHOP_TEST(test_impacts),   SHOP_TEST(test_a_pair_goes_on_from_where_it_was_closest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
