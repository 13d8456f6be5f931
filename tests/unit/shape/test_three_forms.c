/* A sphere or a torus gives the same answers as a primitive, as NURBS and as a polynomial, against
 * every kind of shape. COLLIDE_CASES says how many cases to run, and COLLIDE_SEED the first.
 * Without them it takes a sample, with most kinds and every query in it. */
#include <inttypes.h>
#include <string.h>

#include "shape/curve.h"
#include "shape/manifold.h"
#include "shape/raycast.h"
#include "unit/geometry/awkward.h"
#include "unit/geometry/expect.h"
#include "unit/shape/lathe.h"
#include "unit/shape/trial.h"

#define ACCURACY 1e-4

enum { FORMS = 3, MAX_VALUES = 8 };

/* What one form says. All are lengths, but for a normal, and the shapes are a metre in radius. */
typedef struct {
    size_t count;
    const char *names[MAX_VALUES];
    dvec3 values[MAX_VALUES];
} answer;

/* `generic` poses have no symmetry, so only one point and normal are right. */
typedef void query(trial *t, bool generic, answer *out);

static void say_vector(answer *out, const char *name, dvec3 value) {
    out->names[out->count] = name;
    out->values[out->count++] = value;
}

static void say(answer *out, const char *name, double value) {
    say_vector(out, name, dvec3_of(value, 0, 0));
}

static void ask_contact(trial *t, bool generic, answer *out) {
    const proximity near = shop_contact(t->place, t->shapes, t->at);
    say(out, near.distance < 0 ? "the depth" : "the distance", near.distance);
    if (generic && near.distance > 0) {
        say_vector(out, "the point", near.point);
        say_vector(out, "the other point", proximity_point_on_b(&near));
    }
}

static void ask_reach(trial *t, bool generic, answer *out) {
    (void)generic;
    const double reach = awkward_magnitude(&t->rng, 0.01, 1);
    say(out, "being within reach",
        shape_within(t->shapes[0], t->shapes[1], &t->b_in_a, reach, &(contact_cache){0},
                     &t->place->work));
}

static void ask_separation(trial *t, bool generic, answer *out) {
    (void)generic;
    say(out, "the separation", dvec3_norm(shop_separation(t->place, t->shapes, t->at)));
}

/* Through the trial's pose, from far enough to start clear. */
static motion choose_motion(trial *t, double *speed) {
    const double run = t->pair[0]->extent + t->pair[1]->extent + dvec3_norm(t->b_in_a.position);
    const dvec3 travel = dvec3_scale(random_direction(&t->rng), 2 * run);
    const dvec3 aim = dvec3_add(t->b_in_a.position, random_in_cube(&t->rng, 0.1));
    const dvec3 spin = random_in_cube(&t->rng, random_below(&t->rng, 2));
    const path still = {.start.rotation = DQUAT_IDENTITY};
    const path moving = {{dvec3_step(aim, travel, -0.55), random_rotation(&t->rng)}, travel, spin};
    *speed = 2 * run;
    return motion_between(&still, &moving);
}

static void say_hit(answer *out, bool hit, const timed_contact *first, double speed) {
    say(out, "hitting", hit);
    if (hit) {
        say(out, "the way to the hit", first->time * speed);
    }
}

static void ask_first_touch(trial *t, bool generic, answer *out) {
    (void)generic;
    double speed = 0;
    const motion move = choose_motion(t, &speed);
    timed_contact first;
    const bool hit = shape_first_touch(t->shapes[0], t->shapes[1], &move, 0.005,
                                       &(contact_cache){0}, &t->place->work, &first);
    say_hit(out, hit, &first, speed);
}

static void ask_cast(trial *t, bool generic, answer *out) {
    (void)generic;
    double speed = 0;
    const motion move = choose_motion(t, &speed);
    timed_contact first;
    const bool hit = shape_cast(t->shapes[0], t->shapes[1], &move, 1, &t->place->work, &first);
    say_hit(out, hit, &first, speed);
}

/* Rays that are not generic run through the poles, and along the seams. */
static void ask_ray(trial *t, bool generic, answer *out) {
    const dvec3 way = generic ? random_direction(&t->rng) : awkward_direction(&t->rng);
    const dvec3 aim = generic ? random_in_cube(&t->rng, 1)
                              : dvec3_scale(awkward_axis(&t->rng), 0.7 * random_below(&t->rng, 2));
    const ray line = {dvec3_step(aim, way, -awkward_magnitude(&t->rng, 0.1, 50)), way};
    shape_hit found;
    const bool hit = shape_raycast(t->shapes[0], &line, INFINITY, false, &found);
    say(out, "hitting", hit);
    if (hit) {
        say(out, "the ray's length", found.hit.distance);
        say_vector(out, "the ray's normal", found.hit.normal);
    }
    if (hit && found.hit.distance > 0) {
        say(out, "the feature", shape_hit_site(&found, &line).feature);
    }
}

static void ask_manifold(trial *t, bool generic, answer *out) {
    (void)generic;
    static const double reach = 0.05;
    manifold found;
    shape_manifold(t->shapes[0], t->shapes[1], &t->b_in_a, reach, &(contact_cache){0},
                   &t->place->work, &found);
    double deepest = reach;
    for (size_t i = 0; i < found.count; i++) {
        deepest = real_min(deepest, found.points[i].distance);
    }
    say(out, "the manifold's deepest point", deepest);
}

/* Chords may stray by 5 mm, so the forms cannot have the same points. Each must lie on both. */
static void ask_curves(trial *t, bool generic, answer *out) {
    curve_list found = {0};
    const uint64_t gave_up = generic ? t->place->work.counts.gave_up : UINT64_MAX;
    shape_curves(t->shapes[0], t->shapes[1], &t->b_in_a, &t->place->work, &t->place->tiles, &found);
    size_t closed = 0, strays = 0;
    if (t->place->work.counts.gave_up > gave_up) {
        trial_fail(t, "tracing ran out of steps");
    }
    for (const curve *line = found.items; line < found.items + found.count; line++) {
        closed += line->closed;
        for (size_t i = 0; i < line->count; i += 1 + line->count / 8) {
            strays += !figure_near_point(&t->pair[0]->form, line->points[i], ACCURACY) ||
                      !figure_near_point(&t->b, line->points[i], ACCURACY);
        }
    }
    if (strays > 0) {
        trial_fail(t, "%zu points of curves are off the shapes", strays);
    }
    /* On a surface that crosses itself so do the curves, and they can be chained either way. */
    if (generic && strstr(t->pair[1]->kind, "crossed planes") == NULL) {
        say(out, "the number of curves", (double)found.count);
        say(out, "the number of loops", (double)closed);
    }
}

static query *const queries[] = {ask_contact, ask_reach, ask_separation, ask_first_touch,
                                 ask_cast,    ask_ray,   ask_manifold,   ask_curves};

static void compare(trial *t, const answer *primitive, const answer *other) {
    for (size_t i = 0; i < primitive->count && i < other->count; i++) {
        const double off = dvec3_distance(primitive->values[i], other->values[i]);
        REQUIRE(t, off <= ACCURACY, "%s is off by %g (%g for the primitive)", primitive->names[i],
                off, primitive->values[i].x);
    }
}

/* Returns how many forms were wrong. */
static uint64_t run_case(shop *place, specimen pair[2], shape *const forms[FORMS], uint64_t seed) {
    static const char *const names[FORMS] = {"primitive", "NURBS", "implicit"};
    const bool generic = seed / ARRAY_COUNT(queries) % 2 == 0;
    answer answers[FORMS] = {0};
    uint64_t faults = 0;
    trial t;
    trial_start(&t, place, pair, seed);
    if (generic) {
        t.at[0].rotation = DQUAT_IDENTITY;
        t.at[1].position = dvec3_add(t.b_in_a.position, random_in_cube(&t.rng, 0.2));
        t.at[1].rotation = random_rotation(&t.rng);
        const pose moved = placement_pose(&t.at[1]);
        trial_move_b(&t, &moved);
    }
    const random_source rng = t.rng;
    for (size_t form = 0; form < FORMS; form++) {
        t.shapes[0] = forms[form];
        t.rng = rng;
        t.fault[0] = '\0';
        queries[seed % ARRAY_COUNT(queries)](&t, generic, &answers[form]);
        compare(&t, &answers[0], &answers[form]);
        if (t.fault[0] != '\0') {
            print_message("COLLIDE_CASES=1 COLLIDE_SEED=%" PRIu64 ": %s, %s%s (%g): %s\n", seed,
                          names[form], pair[1].scaled ? "scaled " : "", pair[1].kind, pair[1].size,
                          t.fault);
            faults++;
        }
    }
    return faults;
}

typedef void form_maker(shop *place, specimen *known, shape *forms[FORMS]);

enum { KINDS = SPECIMEN_KINDS + SPECIMEN_CURVED_KINDS, CASES_PER_PAIR = 2 * ARRAY_COUNT(queries) };

/* Returns how many answers differ. */
static uint64_t run_cases(shop *place, form_maker *make_forms, uint64_t first, uint64_t count,
                          uint64_t stride) {
    specimen pair[2];
    shape *forms[FORMS] = {0};
    uint64_t faults = 0;
    for (uint64_t seed = first; seed - first < count * stride; seed += stride) {
        if (seed == first || seed % CASES_PER_PAIR < stride) {
            const uint64_t number = seed / CASES_PER_PAIR;
            random_source rng = {~number};
            shop_clear(place);
            pair[0] = (specimen){.size = 1, .extent = 1};
            make_forms(place, &pair[0], forms);
            do {
                specimen_make(&pair[1], (uint32_t)(number % KINDS), place, &rng);
            } while (pair[1].size > 2);
        }
        faults += run_case(place, pair, forms, seed);
    }
    return faults;
}

static void run_sample(shop *place, form_maker *make_forms) {
    const uint64_t asked = trial_setting("COLLIDE_CASES", 0);
    const uint64_t stride = asked > 0 ? 1 : CASES_PER_PAIR + 1;
    const uint64_t count = asked > 0 ? asked : (uint64_t)KINDS * CASES_PER_PAIR / stride;
    const uint64_t faults =
        run_cases(place, make_forms, trial_setting("COLLIDE_SEED", 0), count, stride);
    EXPECT(faults == 0, "%" PRIu64 " answers in %" PRIu64 " cases differ", faults, count);
}

static void build_others(shop *place, patch_spec patch, const term_spec *terms, size_t count,
                         shape *forms[FORMS]) {
    forms[1] = shop_build(place, (shape_spec){SHAPE_NURBS, .nurbs = {&patch, 1, true}});
    forms[2] =
        shop_build(place, (shape_spec){SHAPE_IMPLICIT, .implicit = {terms, count, {2, 2, 2}}});
}

static void make_spheres(shop *place, specimen *known, shape *forms[FORMS]) {
    static const term_spec terms[] = {{1, {2, 0, 0}}, {1, {0, 2, 0}}, {1, {0, 0, 2}}, {-1, {0}}};
    const dvec3 centre = dvec3_splat(0);
    figure_add(&known->form, &(oracle_set){.count = 1, .points = &centre, .radius = 1});
    forms[0] = shop_build(place, spec_round(SHAPE_SPHERE, 1, 0));
    build_others(place, lathe_sphere(1, &place->tiles), terms, ARRAY_COUNT(terms), forms);
}

static void make_tori(shop *place, specimen *known, shape *forms[FORMS]) {
    term_spec terms[TORUS_TERMS];
    lathe_torus_terms(0.75, 0.25, terms);
    figure_add_mosaic(&known->form, mosaic_of_torus(0.75, 0.25, &place->tiles));
    forms[0] = shop_build(place, (shape_spec){SHAPE_TORUS, .torus = {0.75f, 0.25f}});
    build_others(place, lathe_torus(0.75, 0.25, &place->tiles), terms, TORUS_TERMS, forms);
}

static void test_three_forms_of_a_sphere(void **state) {
    run_sample(*state, make_spheres);
}

static void test_three_forms_of_a_torus(void **state) {
    run_sample(*state, make_tori);
}

/* These are too rare for the sample to meet. Changing how cases are drawn voids the seeds. */
static void test_deep_ways_out_of_a_torus_that_once_differed(void **state) {
    static const struct {
        const char *name;
        uint64_t seed;
    } cases[] = {
        {"a cone that slides under an overhang", 922},
        {"a ball that comes to rest on the whole ring", 1694},
        {"a cylinder whose long stride lands in the ring", 2154},
        {"a mesh whose last stride is blocked", 2286},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        EXPECT(run_cases(*state, make_tori, cases[i].seed, 1, 1) == 0, "%s", cases[i].name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SHOP_TEST(test_three_forms_of_a_sphere),
        SHOP_TEST(test_three_forms_of_a_torus),
        SHOP_TEST(test_deep_ways_out_of_a_torus_that_once_differed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
