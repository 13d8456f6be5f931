/* Curved shapes at the limits of what is accepted, where no oracle can follow. Every query must
 * still end, in bounded memory, with an answer that is finite and fits the shapes' bounds. */

#include "shape/curve.h"
#include "shape/manifold.h"
#include "shape/raycast.h"
#include "support/random.h"
#include "unit/shape/props_curved.h"

enum { MOST_BYTES = 64 << 20 };

typedef struct {
    const char *name;
    shape_spec spec;
} oddity;

static bool is_sound(const proximity *near) {
    return isfinite(near->distance + dvec3_norm(near->point)) &&
           fabs(dvec3_norm(near->normal) - 1) < 1e-6;
}

static void ask_everything(shop *place, const char *name, const shape *a, const shape *b,
                           const pose *at, dvec3 travel) {
    workspace *work = &place->work;
    const double sizes = a->extent + b->extent + 1e-3;
    const double apart = dvec3_norm(at->position);
    contact touch;
    EXPECT(shape_contact(a, b, at, INFINITY, &(contact_cache){0}, work, &touch, NULL) &&
               is_sound(&touch.near) && fabs(touch.near.distance - apart) <= 3 * sizes,
           "%s: distance %g", name, touch.near.distance);
    manifold points;
    shape_manifold(a, b, at, 0.01, &(contact_cache){0}, work, &points);
    for (size_t i = 0; i < points.count; i++) {
        EXPECT(is_sound(&points.points[i]), "%s: a manifold", name);
    }
    const motion move = motion_straight(at, travel);
    timed_contact first;
    EXPECT(!shape_cast(a, b, &move, 1, work, &first) ||
               (first.time >= 0 && first.time <= 1 && is_sound(&first.touch.near)),
           "%s: a cast that hits at %g", name, first.time);
    shape_hit found;
    EXPECT(!shape_raycast(a, &(ray){at->position, dvec3_unit(travel)}, INFINITY, false, &found) ||
               is_sound(&(proximity){.distance = found.hit.distance, .normal = found.hit.normal}),
           "%s: a ray", name);
    curve_list curves;
    shape_curves(a, b, at, work, &place->tiles, &curves);
    for (const curve *line = curves.items; line < curves.items + curves.count; line++) {
        for (size_t i = 0; i < line->count; i++) {
            EXPECT(dvec3_norm(line->points[i]) <= sizes, "%s: a curve", name);
        }
    }
    EXPECT(!work->out_of_memory, "%s: out of memory", name);
}

static void try_oddities(shop *place, const oddity *cases, size_t count) {
    void **state = (void **)&place;
    place->account.limit_bytes = MOST_BYTES;
    random_source rng = {1};
    for (const oddity *odd = cases; odd < cases + count; odd++) {
        const shape *built = shop_build(place, odd->spec);
        const shape *others[] = {BALL(0.25f), BOX(0.5f, 0.25f, 1), props_floor(place),
                                 TORUS(0.5f, 0.125f)};
        for (size_t i = 0; i < ARRAY_COUNT(others); i++) {
            const dvec3 position = random_in_cube(&rng, 0.5);
            const pose at = {dquat_to_matrix(random_rotation(&rng)), position};
            ask_everything(place, odd->name, built, others[i], &at, dvec3_scale(position, -4));
        }
        shop_clear(place);
    }
}

#define RING(major, minor)                                                                         \
    {                                                                                              \
        SHAPE_TORUS, .torus = { major, minor }                                                     \
    }

static void test_tori(void **state) {
    const oddity cases[] = {
        {"a point", RING(0, 0)},
        {"a ball", RING(0, 1)},
        {"a speck", RING(1e-30f, 1e-38f)},
        {"a huge wire", RING(5e6f, 1e-3f)},
    };
    try_oddities(*state, cases, ARRAY_COUNT(cases));
}

static void test_nurbs(void **state) {
    const double *saddle = NUMBERS(-1, 0, -1, -1, 1, 1, 1, 1, -1, 1, 0, 1);
    const oddity cases[] = {
        {"a point", SHEET(false, {STRAIGHT, STRAIGHT}, NUMBERS([11] = 0), 4, NULL)},
        {"a solid point", SHEET(true, {STRAIGHT, STRAIGHT}, NUMBERS([11] = 0), 4, NULL)},
        {"a line",
         SHEET(false, {STRAIGHT, STRAIGHT}, NUMBERS([6] = 1, [9] = 1, [11] = 0), 4, NULL)},
        {"a bow tie", SHEET(false, {STRAIGHT, STRAIGHT},
                            NUMBERS(-1, 0, -1, -1, 0, 1, 1, 0, 1, 1, 0, -1), 4, NULL)},
        {"a speck", SHEET(false, {STRAIGHT, STRAIGHT},
                          NUMBERS([3] = 1e-200, [7] = 1e-200, [11] = 1e-200), 4, NULL)},
        {"a huge saddle",
         SHEET(false, {STRAIGHT, STRAIGHT},
               NUMBERS(-5e6, 1e6, -5e6, -5e6, -1e6, 5e6, 5e6, -1e6, -5e6, 5e6, 1e6, 5e6), 4, NULL)},
        {"weights far apart",
         SHEET(false, {STRAIGHT, STRAIGHT}, saddle, 4, NUMBERS(1, 1e9, 3, 1e4))},
        {"huge weights",
         SHEET(false, {STRAIGHT, STRAIGHT}, saddle, 4, NUMBERS(1e308, 1e307, 1e308, 1e305))},
        {"tiny weights",
         SHEET(false, {STRAIGHT, STRAIGHT}, saddle, 4, NUMBERS(1e-320, 1e-318, 1e-320, 1e-319))},
        {"knots all but equal",
         SHEET(false, {KNOTS(1, 2, -1e30, 0, 5e-324, 1e30), STRAIGHT}, saddle, 4, NULL)},
    };
    try_oddities(*state, cases, ARRAY_COUNT(cases));
}

#define CUBE(half, ...)                                                                            \
    {                                                                                              \
        SHAPE_IMPLICIT, .implicit = { TERMS(__VA_ARGS__), {half, half, half} }                     \
    }

static void test_implicit_solids(void **state) {
    const oddity cases[] = {
        {"0 everywhere", CUBE(1, {0, ONE})},
        {"a ball in a huge box", CUBE(5e6f, {1, XX}, {1, YY}, {1, ZZ}, {-1, ONE})},
        {"a tiny box", CUBE(1e-30f, {1, {0, 1, 0}}, {1, {8, 0, 0}})},
        {"terms far apart", CUBE(1, {1e100, {0, 8, 0}}, {1e-300, XX}, {-1e96, ONE})},
        {"tiny terms", CUBE(1, {1e-320, XX}, {1e-320, {0, 1, 0}})},
        {"a film", CUBE(1, {1, YY}, {-1e-16, ONE})},
    };
    try_oddities(*state, cases, ARRAY_COUNT(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SHOP_TEST(test_tori),
        SHOP_TEST(test_nurbs),
        SHOP_TEST(test_implicit_solids),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
