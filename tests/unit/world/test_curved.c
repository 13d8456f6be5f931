/* A ball darts around and through a ring that flies and spins, tick after tick. The ring is sent in
 * each of its three forms, and every row is held against the closed form of their distance. */
#include <string.h>

#include "base/macros.h"
#include "rig.h"
#include "support/random.h"
#include "support/test.h"
#include "unit/shape/lathe.h"

#define MAJOR 1.0f
#define MINOR 0.25f
#define BALL 0.125f
#define CONTACT_DISTANCE 0.005f

enum { TICKS = 150, SAMPLES = 512 };

/* The ring and the ball over one tick. */
typedef struct {
    placement ring;
    dvec3 travel, spin;
    dvec3 ball, ball_to;
} flight;

static placement ring_at(const flight *f, double time) {
    return (placement){dvec3_step(f->ring.position, f->travel, time),
                       dquat_mul(dquat_from_spin(dvec3_scale(f->spin, time)), f->ring.rotation)};
}

static double gap_at(const flight *f, double time) {
    const placement ring = ring_at(f, time);
    const pose frame = placement_pose(&ring);
    const dvec3 centre = pose_unapply(&frame, dvec3_lerp(f->ball, f->ball_to, time));
    return hypot(hypot(centre.x, centre.z) - MAJOR, centre.y) - MINOR - BALL;
}

/* Most often the ball ends up about touching, and a little further along the ring. */
static void choose_next(flight *f, double *angle, random_source *rng) {
    f->travel = random_in_cube(rng, 0.3);
    f->spin = random_in_cube(rng, random_below(rng, 4) == 0 ? 1.5 : 0.05);
    *angle += random_between(rng, 0, random_below(rng, 4) == 0 ? PI : 0.05);
    const double gap =
        random_below(rng, 2) ? random_between(rng, -0.02, 0.02) : random_between(rng, 0, 0.5);
    const double out = MAJOR + (MINOR + BALL + gap) * cos(3 * *angle);
    const placement ring = ring_at(f, 1);
    const pose frame = placement_pose(&ring);
    f->ball_to =
        pose_apply(&frame, dvec3_of(out * cos(*angle), (MINOR + BALL + gap) * sin(3 * *angle),
                                    out * sin(*angle)));
}

static contact_columns play(rig *r, const flight *f) {
    const placement ring = ring_at(f, 1);
    const pose_spec poses[2] = {pose_spec_of(ring.position, ring.rotation),
                                pose_spec_of(f->ball_to, DQUAT_IDENTITY)};
    double positions[6];
    float rotations[8];
    for (size_t i = 0; i < 2; i++) {
        memcpy(&positions[3 * i], poses[i].position, sizeof poses[i].position);
        memcpy(&rotations[4 * i], poses[i].rotation, sizeof poses[i].rotation);
    }
    return rig_tick(r, (tick_input){.transforms = {2, (uint64_t[]){1, 2}, positions, rotations},
                                    .detail.stay = true})
        .contacts;
}

/* Returns whether they are in contact afterwards. */
static bool judge(const flight *f, const contact_columns *rows, bool touching) {
    const bool begins = rows->count > 0 && rows->events[0] == EVENT_BEGIN;
    const double clear_until = begins ? rows->times[0] : 1;
    for (int i = 0; !touching && i < clear_until * SAMPLES; i++) {
        assert_true(gap_at(f, (double)i / SAMPLES) > CONTACT_DISTANCE - ACCURACY);
    }
    for (size_t row = 0; row < rows->count; row++) {
        const uint32_t event = rows->events[row];
        touching = event != EVENT_END;
        if (event != EVENT_END) {
            const double gap = gap_at(f, rows->times[row]);
            assert_float_equal(rows->distances[row], gap, ACCURACY);
            assert_true(event != EVENT_BEGIN || fabs(gap - CONTACT_DISTANCE) <= ACCURACY);
        }
    }
    const double gap = gap_at(f, 1);
    assert_true(touching ? gap < 2 * CONTACT_DISTANCE + ACCURACY
                         : gap > CONTACT_DISTANCE - ACCURACY);
    return touching;
}

static void fly(rig *r, shape *ring, uint64_t seed) {
    random_source rng = {seed};
    flight f = {.ring = {dvec3_of(1e5, 0, 0), DQUAT_IDENTITY}, .ball = dvec3_of(1e5, 0, 0)};
    const body_spec bodies[2] = {body_at(1, ring, f.ring.position, MOTION_SWEPT),
                                 body_at(2, rig_sphere(r, BALL), f.ball, MOTION_SWEPT)};
    assert_int_equal(rig_put(r, bodies, 2).contacts.count, 0);
    bool touching = false;
    double angle = 0;
    int stays = 0, passes = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        choose_next(&f, &angle, &rng);
        const contact_columns rows = play(r, &f);
        const bool touched = touching;
        touching = judge(&f, &rows, touching);
        stays += touched && touching;
        passes += !touched && !touching && rows.count > 0;
        f.ring = ring_at(&f, 1);
        f.ball = f.ball_to;
    }
    assert_true(stays > 5 && passes > 5);
}

static void test_rows_of_a_moving_ring_are_exact_in_every_form(void **state) {
    (void)state;
    arena memory = {0};
    const patch_spec patch = lathe_torus(MAJOR, MINOR, &memory);
    term_spec terms[TORUS_TERMS];
    lathe_torus_terms(MAJOR, MINOR, terms);
    const shape_spec forms[] = {
        {SHAPE_TORUS, .torus = {MAJOR, MINOR}},
        {SHAPE_NURBS, .nurbs = {&patch, 1, true}},
        {SHAPE_IMPLICIT, .implicit = {terms, TORUS_TERMS, {2, 2, 2}}},
    };
    for (size_t i = 0; i < ARRAY_COUNT(forms); i++) {
        rig r;
        rig_open(&r, CONTACT_DISTANCE);
        fly(&r, rig_shape(&r, &forms[i]), number_from_environment("COLLIDE_SEED", 1) + i);
        rig_close(&r);
    }
    arena_free(&memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rows_of_a_moving_ring_are_exact_in_every_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
