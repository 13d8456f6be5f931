/* A random tick for the model's line of bodies, kept so that it can be sent again. */
#pragma once
#include "simulation/line.h"

/* It points into itself, so it must stay where it was composed. */
typedef struct {
    Collide__V1__Tick tick;
    uint64_t shape_id; /* That its bodies use; 0 if theirs is inline. */
    bool releases;     /* That shape, afterwards. */

    Collide__V1__Sphere ball;
    Collide__V1__Shape shape;
    Collide__V1__Detail detail;
    Collide__V1__Transforms transforms;
    Collide__V1__Body bodies[MODEL_BODIES], *put[MODEL_BODIES];
    Collide__V1__Pose poses[MODEL_BODIES];
    uint64_t removed[MODEL_BODIES], moved[MODEL_BODIES];
    double put_at[MODEL_BODIES][3], moved_to[MODEL_BODIES][3];
} draft;

void draft_compose(draft *self, stage *scene, const layout *before, uint64_t number);

/* Pipelines the tick between the registration and the release of its shape. */
void draft_send(draft *self, line *through);
