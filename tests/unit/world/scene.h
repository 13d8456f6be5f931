/* A level with bodies of every kind in it, big enough that each loop of a tick is shared among
 * workers. It uses no libm trigonometry, and draws one random thing a statement, so it is the same
 * on every CPU. */
#pragma once
#include "specimen.h"

enum { SCENE_BODIES = 700, SCENE_QUERIES = 12, SCENE_ROWS = 150 };

typedef struct {
    rig rig;
    random_source random;
    shape *shapes[FORM_COUNT];
    body_spec bodies[SCENE_BODIES + 1]; /* The level is last. */
    dvec3 strides[SCENE_BODIES], turns[SCENE_BODIES];
    uint64_t ids[SCENE_BODIES];
    double positions[3 * SCENE_BODIES];
    float rotations[4 * SCENE_BODIES], directions[3 * SCENE_ROWS];
    query queries[SCENE_QUERIES];
} scene;

/* Close its rig when done. */
void scene_open(scene *s, worker *self);

/* Every body goes to and fro, and is back after this many ticks. */
enum { SCENE_PERIOD = 12 };

/* The first is 0. */
tick_input scene_tick(scene *s, int number);

typedef struct {
    uint64_t hash;
    size_t events[EVENT_LOST + 1], hits, manifold_points;
} scene_record;

/* Of all that a long scene answers, with bodies removed, reshaped and teleported on the way. */
scene_record scene_play(unsigned workers);
