/* Fast throws and spins at thin concave obstacles, against dense sampling of the path.
 * COLLIDE_THROWS sets how many, and COLLIDE_SEED the first one's seed. */
#include <inttypes.h>
#include <string.h>

#include "specimen.h"
#include "support/test.h"

enum { SAMPLES = 4096 };

typedef struct {
    specimen form;
    pose_spec from, to;
    float given_spin[3];
    pose start; /* From the scene's centre, so that the oracle works with small numbers. */
    dvec3 travel, axis;
    double angle;
} flier;

typedef struct {
    flier fliers[2]; /* By id, from 1. */
    dvec3 centre;
    float contact_distance;
    bool from_the_muzzle; /* Put and moved in one tick. */
} toss;

/* Rodrigues' formula. */
static pose pose_at(const flier *f, double time) {
    const double sine = sin(f->angle * time);
    const double cosine = cos(f->angle * time);
    pose at = {.position = dvec3_step(f->start.position, f->travel, time)};
    for (int k = 0; k < 3; k++) {
        const dvec3 v = f->start.rotation.column[k];
        at.rotation.column[k] =
            dvec3_step(dvec3_step(dvec3_scale(v, cosine), dvec3_cross(f->axis, v), sine), f->axis,
                       dvec3_dot(f->axis, v) * (1 - cosine));
    }
    return at;
}

static void launch(flier *f, dvec3 centre, dvec3 from, dvec3 travel, double angle,
                   random_source *random) {
    f->from = pose_spec_of(dvec3_add(centre, from), random_rotation(random));
    const dquat start = placement_of(&f->from).rotation;
    const vec3s spin = dvec3_narrow(dvec3_scale(random_direction(random), angle));
    f->axis = dvec3_unit(dvec3_from_floats(spin.raw));
    f->angle = dvec3_norm(dvec3_from_floats(spin.raw));
    const dquat turn = {dvec3_scale(f->axis, sin(f->angle / 2)), cos(f->angle / 2)};
    f->to = pose_spec_of(dvec3_add(centre, dvec3_add(from, travel)), dquat_mul(turn, start));
    for (int k = 0; k < 3; k++) {
        f->given_spin[k] = angle > 3 ? spin.raw[k] : 0;
    }
    f->start = (pose){dquat_to_matrix(start), from};
    f->travel = travel;
}

static toss random_toss(rig *r, float contact_distance, random_source *random) {
    static const double most_angles[] = {0, 3, 3, 4 * PI};
    toss t = {.contact_distance = contact_distance, .from_the_muzzle = random_below(random, 2)};
    t.centre = random_in_cube(random, random_below(random, 4) == 0 ? 1e6 : 10);
    const uint32_t first = random_below(random, 2);
    flier *obstacle = &t.fliers[first];
    flier *thrown = &t.fliers[!first];
    const double size = random_between(random, 0.5, 3);
    const double thrown_size = random_between(random, 0.03, 1);
    obstacle->form = specimen_of(r, (form)(FORM_RIBBON + random_below(random, 4)), size, random);
    thrown->form = specimen_of(r, (form)random_below(random, FORM_SOLID_MESH), thrown_size, random);

    const double liveliness = random_below(random, 4) == 0 ? random_between(random, 0, 4) : 0;
    const dvec3 drift = random_in_cube(random, liveliness);
    launch(obstacle, t.centre, dvec3_scale(drift, -0.5), drift, liveliness, random);

    const bool on_the_spot = random_below(random, 8) == 0;
    const dvec3 aim = random_in_cube(random, 0.6 * size);
    const dvec3 way = random_direction(random);
    const double before = on_the_spot ? 0.01 : random_between(random, 1, 20);
    const double beyond = random_below(random, 5) == 0 ? 0 : before * random_between(random, 0, 2);
    const double most_angle = most_angles[on_the_spot ? 3 : random_below(random, 4)];
    launch(thrown, t.centre, dvec3_step(aim, way, -before), dvec3_scale(way, before + beyond),
           random_between(random, 0, most_angle), random);
    return t;
}

/* Nearer than `distance` by more than the accuracy. For 0, no nudge that long parts them. */
static bool surely_within(const solid *a, const solid *b, const pose at[2], double distance) {
    if (oracle_gap(a, &at[0], b, &at[1], distance).upper < distance - ACCURACY) {
        return true;
    }
    for (int i = 0; i < 6; i++) {
        pose nudged = at[1];
        nudged.position.raw[i / 2] += (i % 2 ? ACCURACY : -ACCURACY) * sqrt(3);
        if (oracle_gap(a, &at[0], b, &nudged, distance).upper > distance + 1e-7) {
            return false;
        }
    }
    return true;
}

static const pose *sampled_poses(const toss *t, int sample, bool *known) {
    static pose poses[SAMPLES + 1][2];
    for (int i = 0; i < 2 && !known[sample]; i++) {
        poses[sample][i] = pose_at(&t->fliers[i], (double)sample / SAMPLES);
    }
    known[sample] = true;
    return poses[sample];
}

/* Leaves out only the samples that are clear because no point is fast enough to close the gap. */
static bool pieces_cross(const toss *t, const solid *a, const solid *b, int last, bool *known) {
    dvec3 centres[2];
    const double radii[2] = {oracle_ball(a, &centres[0]), oracle_ball(b, &centres[1])};
    double speed = dvec3_distance(t->fliers[0].travel, t->fliers[1].travel) + 1e-9;
    for (int i = 0; i < 2; i++) {
        speed += t->fliers[i].angle * (dvec3_norm(centres[i]) + radii[i]);
    }
    for (int sample = 0; sample <= last;) {
        const pose *at = sampled_poses(t, sample, known);
        double gap =
            dvec3_distance(pose_apply(&at[0], centres[0]), pose_apply(&at[1], centres[1])) -
            radii[0] - radii[1];
        if (gap < 0.3) {
            gap = oracle_gap(a, &at[0], b, &at[1], t->contact_distance).lower;
        }
        if (gap <= t->contact_distance && surely_within(a, b, at, t->contact_distance)) {
            return true;
        }
        sample += 1 + (int)real_clamp((gap - t->contact_distance) / speed * SAMPLES, 0, SAMPLES);
    }
    return false;
}

static bool crosses_before(const toss *t, double time) {
    const specimen *a = &t->fliers[0].form;
    const specimen *b = &t->fliers[1].form;
    bool known[SAMPLES + 1] = {false};
    for (int i = 0; i < a->count * b->count; i++) {
        if (pieces_cross(t, &a->solids[i / b->count], &b->solids[i % b->count],
                         (int)real_min(ceil(time * SAMPLES) - 1, SAMPLES), known)) {
            return true;
        }
    }
    return false;
}

static gap_bounds gap_between(const specimen *a, const pose *at_a, const specimen *b,
                              const pose *at_b, double enough) {
    gap_bounds least = {INFINITY, INFINITY};
    for (int i = 0; i < a->count * b->count && least.upper > 0; i++) {
        const gap_bounds gap =
            oracle_gap(&a->solids[i / b->count], at_a, &b->solids[i % b->count], at_b, enough);
        least = (gap_bounds){real_min(least.lower, gap.lower), real_min(least.upper, gap.upper)};
    }
    return least;
}

static gap_bounds gap_at(const toss *t, double time, double enough) {
    const pose at[2] = {pose_at(&t->fliers[0], time), pose_at(&t->fliers[1], time)};
    return gap_between(&t->fliers[0].form, &at[0], &t->fliers[1].form, &at[1], enough);
}

static bool lies_on(const flier *f, double time, dvec3 point, double within) {
    static const specimen dot = {
        .solids = {{.count = 1, .at.rotation = {{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}}}},
        .count = 1};
    const pose at[2] = {pose_at(f, time), pose_from_offset(point)};
    return gap_between(&f->form, &at[0], &dot, &at[1], within).upper <= within;
}

static const char *judge_touch(const toss *t, const contact_columns *c, size_t row, double time) {
    const double reach = t->contact_distance + ACCURACY;
    if (!(gap_at(t, time, reach).upper <= reach)) {
        return "a reported touch is false";
    }
    const dvec3 on_a = dvec3_sub(dvec3_from_doubles(&c->points[3 * row]), t->centre);
    const dvec3 normal = dvec3_from_floats(&c->normals[3 * row]);
    /* An IMPACT at a crease has the normal of the face beyond it, so its two points may be up to
     * the contact distance out of line. */
    const double within = c->events[row] == EVENT_IMPACT ? reach : ACCURACY;
    /* What starts deep in a concave shape has a way out, but no two closest points. */
    if (c->distances[row] > -ACCURACY &&
        !(c->distances[row] <= reach && fabs(dvec3_norm(normal) - 1) < 1e-5 &&
          lies_on(&t->fliers[0], time, on_a, within) &&
          lies_on(&t->fliers[1], time, dvec3_step(on_a, normal, c->distances[row]), within))) {
        return "a touch's points are not on the shapes";
    }
    return NULL;
}

static const char *judge(const toss *t, const contact_columns *c) {
    const bool began = c->count > 0 && c->events[0] == EVENT_BEGIN;
    if (crosses_before(t, began ? c->times[0] : 2)) {
        return began ? "a crossing comes before the reported touch" : "a crossing is not reported";
    }
    for (size_t row = 0; row < c->count; row++) {
        const char *fault =
            c->events[row] <= EVENT_IMPACT ? judge_touch(t, c, row, c->times[row]) : NULL;
        if (fault != NULL) {
            return fault;
        }
    }
    if (!began) {
        return c->count == 0 ? NULL : "there are events without a BEGIN";
    }
    const double hold = 2.0 * t->contact_distance;
    const gap_bounds end = gap_at(t, 1, hold + ACCURACY);
    if (c->events[c->count - 1] == EVENT_END) {
        return end.upper < hold - ACCURACY ? "a contact ends too early" : NULL;
    }
    return end.upper > hold + ACCURACY ? "a contact does not end" : NULL;
}

static const char *play(rig *r, const toss *t, bool *touched) {
    body_spec bodies[2];
    double positions[6];
    float rotations[8];
    float spins[6];
    for (int i = 0; i < 2; i++) {
        const flier *f = &t->fliers[i];
        bodies[i] = (body_spec){.id = 1 + (uint64_t)i, .shape = f->form.shape, .pose = f->from};
        memcpy(&positions[3 * i], f->to.position, sizeof f->to.position);
        memcpy(&rotations[4 * i], f->to.rotation, sizeof f->to.rotation);
        memcpy(&spins[3 * i], f->given_spin, sizeof f->given_spin);
    }
    tick_input input = {
        .put = bodies,
        .put_count = 2,
        .transforms = {2, (uint64_t[]){1, 2}, positions, rotations, spins, 0, NULL}};
    if (!t->from_the_muzzle && gap_at(t, 0, 0.1).lower > t->contact_distance + ACCURACY) {
        if (rig_put(r, bodies, 2).contacts.count > 0) {
            return "a touch at rest is false";
        }
        input.put_count = 0;
    }
    const tick_result result = rig_tick(r, input);
    *touched = result.contacts.count > 0;
    return result.rejections.count > 0 ? "a row is rejected" : judge(t, &result.contacts);
}

static void test_no_crossing_is_missed_and_no_touch_is_false(void **state) {
    (void)state;
    const uint64_t count = number_from_environment("COLLIDE_THROWS", 3000);
    const uint64_t first = number_from_environment("COLLIDE_SEED", 1);
    uint64_t touches = 0;
    uint64_t faults = 0;
    for (uint64_t seed = first; seed < first + count; seed++) {
        random_source random = {seed};
        const float contact_distance = random_below(&random, 2) == 0 ? 0 : 0.005f;
        rig r;
        rig_open(&r, contact_distance);
        const toss t = random_toss(&r, contact_distance, &random);
        bool touched = false;
        const char *fault = play(&r, &t, &touched);
        if (fault != NULL) {
            print_error("seed %" PRIu64 ": %s\n", seed, fault);
        }
        touches += touched;
        faults += fault != NULL;
        rig_close(&r);
    }
    print_message("%" PRIu64 " throws, %" PRIu64 " touched, %" PRIu64 " wrong\n", count, touches,
                  faults);
    assert_int_equal(faults, 0);
    assert_true(count < 100 || (touches > count / 4 && touches < count * 3 / 4));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_no_crossing_is_missed_and_no_touch_is_false),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
