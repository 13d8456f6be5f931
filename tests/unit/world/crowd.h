/* Seeded random ticks, which a model follows. They use no libm trigonometry, and draw one random
 * thing a statement, so they are the same on every CPU. */
#pragma once
#include "model.h"
#include "specimen.h"

enum { CROWD_SHAPES = 2 * FORM_COUNT, CROWD_ROWS = MODEL_BODIES + 4 };

typedef struct {
    model model;
    random_source random;
    shape *shapes[CROWD_SHAPES];
    dvec3 centre;
    double half_width;
    dvec3 velocities[MODEL_BODIES];

    /* The last tick that was drawn, and the rows of it that are bad. */
    uint64_t removed[CROWD_ROWS], moved[CROWD_ROWS], teleported[CROWD_ROWS];
    body_spec put[CROWD_ROWS];
    double positions[3 * CROWD_ROWS];
    float rotations[4 * CROWD_ROWS], spins[3 * CROWD_ROWS];
    rejection rejections[8];
    size_t rejection_count;
} crowd;

/* The seed also chooses the ids, the density and how far from the origin it all is. */
void crowd_start(crowd *c, rig *r, uint64_t seed);

/* Applies it to the model too. */
tick_input crowd_next_tick(crowd *c);

dvec3 crowd_somewhere(crowd *c);
