#include "scene.h"

#include <string.h>

enum { SAMPLES = 33 };

#define CENTRE dvec3_of(3e4, 100, -7e5)

static shape *rough_ground(scene *s) {
    float heights[SAMPLES * SAMPLES];
    for (int i = 0; i < SAMPLES * SAMPLES; i++) {
        heights[i] = i % 7 < 3 ? 0 : (float)random_between(&s->random, -0.3, 0.9);
    }
    const heightfield_spec spec = {SAMPLES, SAMPLES, 1,
                                   1,       heights, .height_count = SAMPLES * SAMPLES};
    return rig_shape(&s->rig, &(shape_spec){SHAPE_HEIGHTFIELD, .heightfield = spec});
}

static void draw_body(scene *s, size_t i) {
    const dvec3 spot = dvec3_mul(random_in_cube(&s->random, 1), dvec3_of(15, 1.5, 15));
    s->ids[i] = (i + 2) * UINT64_C(0x9e3779b97f4a7c15);
    s->bodies[i] =
        (body_spec){.id = s->ids[i],
                    .shape = s->shapes[i % 2 == 0 ? i / 2 % FORM_COUNT : i / 2 % (FORM_HULL + 1)],
                    .pose = pose_spec_of(dvec3_add(dvec3_add(CENTRE, dvec3_of(16, 1.8, 16)), spot),
                                         random_rotation(&s->random)),
                    .motion = i % 11 == 0 ? MOTION_DISCRETE : MOTION_SWEPT};
    s->strides[i] = random_in_cube(&s->random, i % 17 == 0 ? 1.5 : 0.1);
    s->turns[i] = random_in_cube(&s->random, i % 19 == 0 ? 1.5 : 0.05);
}

/* The queries start where the bodies are, so they change from tick to tick. */
static void draw_queries(scene *s) {
    static const contact_detail detail = {.sites = true, .manifolds = true};
    const pose_columns here = {s->positions, s->rotations};
    const pose_columns there = {&s->positions[3 * SCENE_ROWS], &s->rotations[4 * SCENE_ROWS]};
    for (size_t i = 0; i < 3 * SCENE_ROWS; i++) {
        s->directions[i] = (float)random_between(&s->random, -1, 1);
    }
    for (size_t pick = 0; pick < 3; pick++) {
        query *q = &s->queries[3 * pick];
        q[0] = (query){QUERY_RAYS, .rays = {SCENE_ROWS, s->positions, s->directions, NULL}};
        q[1] = (query){QUERY_SWEEPS, .sweeps = {s->shapes[pick], 70, here, there}};
        q[2] =
            (query){QUERY_OVERLAPS, .overlaps = {s->shapes[FORM_HULL + 2 * pick], 70, there, 0.3f}};
        for (int k = 0; k < 3; k++) {
            q[k].pick = (query_pick)pick;
            q[k].max_hits = 3;
            q[k].filter = (query_filter){.ignore_bodies = s->ids, .ignore_body_count = SCENE_ROWS};
        }
    }
    s->queries[9] = (query){QUERY_TOUCHING, .touching = {s->ids, 100, detail}};
    s->queries[10] = (query){QUERY_PAIR, .pair = {{.body = 1}, {.body = s->ids[14]}, detail, true}};
    s->queries[11] =
        (query){QUERY_PAIR, .pair = {{.body = s->ids[10]}, {.body = s->ids[18]}, detail, true}};
}

void scene_open(scene *s, worker *self) {
    rig_open(&s->rig, 0.005f);
    s->rig.self = self;
    s->random = (random_source){1};
    for (int kind = 0; kind < FORM_COUNT; kind++) {
        s->shapes[kind] = specimen_of(&s->rig, (form)kind, 0.6, &s->random).shape;
    }
    s->bodies[SCENE_BODIES] = body_at(1, rough_ground(s), CENTRE, MOTION_STATIC);
    for (size_t i = 0; i < SCENE_BODIES; i++) {
        draw_body(s, i);
    }
    draw_queries(s);
}

tick_input scene_tick(scene *s, int number) {
    const int phase = number % SCENE_PERIOD;
    const int way = phase <= SCENE_PERIOD / 2 ? phase : SCENE_PERIOD - phase;
    for (size_t i = 0; i < SCENE_BODIES; i++) {
        const placement home = placement_of(&s->bodies[i].pose);
        const pose_spec at =
            pose_spec_of(dvec3_step(home.position, s->strides[i], way),
                         dquat_mul(dquat_from_spin(dvec3_scale(s->turns[i], way)), home.rotation));
        memcpy(&s->positions[3 * i], at.position, sizeof at.position);
        memcpy(&s->rotations[4 * i], at.rotation, sizeof at.rotation);
    }
    return (tick_input){
        .put = s->bodies,
        .put_count = number == 0 ? SCENE_BODIES + 1 : 0,
        .transforms = {SCENE_BODIES, s->ids, s->positions, s->rotations, NULL, 0, NULL},
        .queries = s->queries,
        .query_count = number % 4 == 0 ? SCENE_QUERIES : 0,
        .detail = {.stay = number % 3 != 2, .sites = true, .manifolds = true}};
}
