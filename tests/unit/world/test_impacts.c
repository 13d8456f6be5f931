/* IMPACT, for every slider on every floor, hovering, touching and sunk in, on floors that stand,
 * lie tilted far away, or travel and turn. Positions are given in the floor's frame. */
#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "support/test.h"
#include "terrain.h"

typedef struct {
    const char *name;
    float contact_distance;
    double lift;
} bearing;

static const bearing bearings[] = {
    {"hovering", 0.005f, 0.003}, {"touching", 0.005f, 0},        {"touching, no margin", 0, 0},
    {"sunk", 0.005f, -0.002},    {"sunk, no margin", 0, -0.002}, {"deep", 0.005f, -0.05},
};

typedef enum { SETTING_STILL, SETTING_TILTED, SETTING_MOVING, SETTING_COUNT } setting;

typedef struct {
    rig rig;
    floor_kind floor;
    slider_kind slider;
    const bearing *bearing;
    setting setting;
    body_spec bodies[2]; /* The floor and the slider. */
    dquat stance;
    dvec3 at;
    bool is_put;
    int counts[EVENT_LOST + 1];
    dvec3 impact_normal, impact_at; /* Out of the floor's shape, and where the slider was. */
} slide;

static void count_events(slide *s, const contact_columns *c, dvec3 to, dquat back) {
    for (size_t i = 0; i < c->count; i++) {
        s->counts[c->events[i]]++;
        if (c->events[i] == EVENT_IMPACT) {
            const dvec3 normal = dquat_rotate(back, dvec3_from_floats(&c->normals[3 * i]));
            s->impact_normal = c->a[i] == s->bodies[0].id ? normal : dvec3_negate(normal);
            s->impact_at = dvec3_lerp(s->at, to, c->times[i]);
        }
    }
}

/* The first step also puts both bodies. */
static void step_to(slide *s, double x, double z) {
    const dvec3 to = dvec3_of(x, 0.5 + s->bearing->lift, z);
    placement floor = placement_of(&s->bodies[0].pose);
    pose_spec poses[2] = {s->bodies[0].pose};
    if (s->setting == SETTING_MOVING) {
        poses[0] = pose_spec_of(dvec3_add(floor.position, dvec3_of(0.3, 0.7, -0.2)),
                                dquat_mul(floor.rotation, dquat_from_spin(dvec3_of(0, 0.002, 0))));
        floor = placement_of(&poses[0]);
    }
    poses[1] = pose_spec_of(dvec3_add(floor.position, dquat_rotate(floor.rotation, to)),
                            dquat_mul(floor.rotation, s->stance));
    uint64_t ids[2];
    double positions[6];
    float rotations[8];
    for (int i = 0; i < 2; i++) {
        ids[i] = s->bodies[i].id;
        memcpy(&positions[3 * i], poses[i].position, sizeof poses[i].position);
        memcpy(&rotations[4 * i], poses[i].rotation, sizeof poses[i].rotation);
    }
    const tick_result result = rig_tick(
        &s->rig, (tick_input){.put = s->bodies,
                              .put_count = s->is_put ? 0 : 2,
                              .transforms = {2, ids, positions, rotations, NULL, 0, NULL}});
    count_events(s, &result.contacts, to, dquat_inverse(floor.rotation));
    s->bodies[0].pose = poses[0];
    s->at = to;
    s->is_put = true;
}

static bool start(slide *s, const extension *beyond, double x, double z) {
    shape *ground = terrain_floor(&s->rig, s->floor, beyond);
    shape *slider = terrain_slider(&s->rig, s->slider, &s->stance);
    const bool tilted = s->setting == SETTING_TILTED;
    s->bodies[0] = body_at(tilted ? 3 : 1, ground, dvec3_splat(0), MOTION_SWEPT);
    if (tilted) {
        s->bodies[0].motion = MOTION_STATIC;
        s->bodies[0].pose =
            pose_spec_of(dvec3_of(1e6, -3e5, 7), dquat_from_spin(dvec3_of(0.4, 1.1, -2)));
    }
    const placement floor = placement_of(&s->bodies[0].pose);
    s->at = dvec3_of(x, 0.5 + s->bearing->lift, z);
    s->bodies[1] = (body_spec){
        .id = 2,
        .shape = slider,
        .pose = pose_spec_of(dvec3_add(floor.position, dquat_rotate(floor.rotation, s->at)),
                             dquat_mul(floor.rotation, s->stance))};
    return ground != NULL;
}

/* A story returns what went wrong, or NULL. */
typedef const char *story(slide *s, const void *variant);

static void tell_everywhere(story *tell, const void *variant, const char *name) {
    static const char *const floors[] = {"welded", "patchwork", "heightfield", "mesh tiles",
                                         "box tiles"};
    static const char *const sliders[] = {"sphere",   "capsule", "box",  "hull",
                                          "cylinder", "wheel",   "mesh", "compound"};
    static const char *const settings[] = {"still", "tilted", "moving"};
    int faults = 0;
    for (size_t i = 0; i < ARRAY_COUNT(bearings) * FLOOR_COUNT * SLIDER_COUNT * SETTING_COUNT;
         i++) {
        slide s = {.setting = (setting)(i % SETTING_COUNT),
                   .floor = (floor_kind)(i / SETTING_COUNT % FLOOR_COUNT),
                   .slider = (slider_kind)(i / SETTING_COUNT / FLOOR_COUNT % SLIDER_COUNT),
                   .bearing = &bearings[i / SETTING_COUNT / FLOOR_COUNT / SLIDER_COUNT]};
        /* A compound's parts keep their edges. What has sunk in meets those, and a corner that lies
         * exactly on one has no single normal. */
        if (s.floor >= FLOOR_MESH_TILES &&
            (s.bearing->lift < 0 || (s.bearing->lift == 0 && s.slider == SLIDER_HULL))) {
            continue;
        }
        rig_open(&s.rig, s.bearing->contact_distance);
        const char *fault = tell(&s, variant);
        if (fault != NULL) {
            print_error("%s; %s; %s; %s; %s; %s; at x = %g with normal %.4f %.4f %.4f\n", name,
                        fault, sliders[s.slider], floors[s.floor], s.bearing->name,
                        settings[s.setting], s.impact_at.x, s.impact_normal.x, s.impact_normal.y,
                        s.impact_normal.z);
            faults++;
        }
        rig_close(&s.rig);
    }
    assert_int_equal(faults, 0);
}

static const char *expect(const slide *s, int impacts, int ends) {
    if (s->counts[EVENT_IMPACT] != impacts) {
        return s->counts[EVENT_IMPACT] > impacts ? "an IMPACT too many" : "no IMPACT";
    }
    return s->counts[EVENT_BEGIN] == 1 && s->counts[EVENT_END] == ends ? NULL
                                                                       : "a wrong BEGIN or END";
}

static const char *cross_the_floor(slide *s, const void *variant) {
    (void)variant;
    /* Fast and askew, along a seam and a diagonal, stopping on seams and corners, and creeping. */
    static const double stops[][2] = {{3.9, 2.3}, {1, 1},      {1, -3},    {-3, -3},   {0, 0},
                                      {0.49, 0},  {0.497, 0},  {0.5, 0},   {0.503, 0}, {0.99, 0.5},
                                      {1, 0.6},   {1.01, 0.6}, {-4.1, 3.3}};
    start(s, NULL, -4.2, -3.7);
    for (size_t i = 0; i < ARRAY_COUNT(stops); i++) {
        step_to(s, stops[i][0], stops[i][1]);
    }
    if (s->counts[EVENT_PENETRATE] != (s->bearing->lift < -0.005) || s->counts[EVENT_EMERGE] > 0) {
        return "a wrong PENETRATE or EMERGE";
    }
    return expect(s, 0, 0);
}

static void test_seams_raise_nothing(void **state) {
    (void)state;
    tell_everywhere(cross_the_floor, NULL, "seams");
}

typedef struct {
    const char *name;
    extension beyond;
    double stride;
} approach;

static const char *leave_the_floor(slide *s, const void *variant) {
    const approach *way = variant;
    if (!start(s, way->beyond.way[1] == 0 ? NULL : &way->beyond, 4.3, 0.3)) {
        return NULL;
    }
    while (s->at.x < 6) {
        step_to(s, s->at.x + way->stride, s->at.z + 0.1 * way->stride);
    }
    return expect(s, 0, 1);
}

static void test_sliding_off_a_ledge_raises_no_impact(void **state) {
    const approach *way = *state;
    tell_everywhere(leave_the_floor, way, way->name);
}

static const char *run_into_it(slide *s, const void *variant) {
    const approach *way = variant;
    const dvec3 normal = dvec3_unit(dvec3_of(-way->beyond.way[1], way->beyond.way[0], 0));
    const dvec3 facing = normal.x < 0 ? normal : dvec3_negate(normal);
    if (!start(s, &way->beyond, way->stride > 1 ? -1 : 4.4, 0.3)) {
        return NULL;
    }
    step_to(s, s->at.x, s->at.z);
    while (s->at.x < 5.4 && s->counts[EVENT_IMPACT] == 0) {
        step_to(s, s->at.x + way->stride, s->at.z + 0.1 * way->stride);
    }
    /* In a compound, the foot of a ramp is the true edge of a part. */
    const bool on_face =
        s->floor < FLOOR_MESH_TILES || way->beyond.way[0] * way->beyond.way[1] <= 0;
    if (s->counts[EVENT_IMPACT] == 1 && on_face &&
        dvec3_distance(s->impact_normal, facing) > 3e-3) {
        return "a wrong normal";
    }
    if (s->counts[EVENT_IMPACT] == 1 && way->beyond.way[0] == 0 && s->setting != SETTING_MOVING &&
        fabs(s->impact_at.x - (4.5 - s->bearing->contact_distance)) > ACCURACY) {
        return "a wrong time";
    }
    /* Pressing on, and sliding along it over its own seams, is nothing new. */
    for (int i = 0; i < 4 && way->stride < 1; i++) {
        step_to(s, s->at.x + 0.003, s->at.z - (i < 2 ? 0 : 1.3));
    }
    return expect(s, 1, way->stride < 1 ? 0 : s->counts[EVENT_END]);
}

static void test_meeting_something_raises_one_impact(void **state) {
    const approach *way = *state;
    tell_everywhere(run_into_it, way, way->name);
}

static const char *start_in_the_corner(slide *s, const void *variant) {
    (void)variant;
    if (!start(s, &(extension){0, {0, 2}}, 4.501, -3.3)) {
        return NULL;
    }
    step_to(s, 4.501, 0.4);
    step_to(s, 4.501, 3.1);
    return expect(s, 0, 0);
}

static void test_what_was_touched_from_the_start_is_not_new(void **state) {
    (void)state;
    tell_everywhere(start_in_the_corner, NULL, "corner");
}

int main(void) {
    static approach ledges[] = {
        {"off an edge", {0, {0, 0}}, 0.11},
        {"off a cliff", {0, {0, -2}}, 0.11},
        {"off a cliff, fast", {0, {0, -2}}, 3},
        {"over a slope", {0, {2, -2}}, 0.11},
    };
    static approach obstacles[] = {
        {"a wall", {0, {0, 2}}, 0.023},
        {"a wall, fast", {0, {0, 2}}, 7},
        {"a ramp", {0, {2, 2}}, 0.023},
        {"a ramp, fast", {0, {2, 2}}, 7},
        {"a sloping ceiling", {1.04, {1, -1.25}}, 0.023},
    };
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_seams_raise_nothing),
        cmocka_unit_test(test_what_was_touched_from_the_start_is_not_new),
        cmocka_unit_test_prestate(test_sliding_off_a_ledge_raises_no_impact, &ledges[0]),
        cmocka_unit_test_prestate(test_sliding_off_a_ledge_raises_no_impact, &ledges[1]),
        cmocka_unit_test_prestate(test_sliding_off_a_ledge_raises_no_impact, &ledges[2]),
        cmocka_unit_test_prestate(test_sliding_off_a_ledge_raises_no_impact, &ledges[3]),
        cmocka_unit_test_prestate(test_meeting_something_raises_one_impact, &obstacles[0]),
        cmocka_unit_test_prestate(test_meeting_something_raises_one_impact, &obstacles[1]),
        cmocka_unit_test_prestate(test_meeting_something_raises_one_impact, &obstacles[2]),
        cmocka_unit_test_prestate(test_meeting_something_raises_one_impact, &obstacles[3]),
        cmocka_unit_test_prestate(test_meeting_something_raises_one_impact, &obstacles[4]),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
