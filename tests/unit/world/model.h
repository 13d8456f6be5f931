/* What a world should say, worked out for every pair in every tick with no broadphase, cache or
 * sleep. It shares only the tests of two shapes with the engine. Within the protocol's accuracy of
 * a threshold either answer passes, and the model goes on from the one that it was given. */
#pragma once
#include "geometry/motion.h"
#include "rig.h"

enum { MODEL_BODIES = 64 };

typedef struct {
    body_spec spec;
    bool present;
    placement at;
    path route; /* In the last tick. */
} model_body;

typedef struct {
    bool touching, penetrating;
    bool lost; /* Still to be reported. */
} model_pair;

typedef struct {
    world_settings settings;
    model_body bodies[MODEL_BODIES]; /* In order of id. */
    model_pair pairs[MODEL_BODIES][MODEL_BODIES];
    arena scratch;
    size_t events_seen[EVENT_LOST + 1];
} model;

void model_remove(model *m, int index);
void model_put(model *m, int index, const body_spec *spec);

/* Between the puts and the transforms of a tick. */
void model_end_puts(model *m);

/* `rotation` and `spin` may be NULL. */
void model_transform(model *m, int index, dvec3 position, const float *rotation, const float *spin,
                     bool jumps);

/* These return what is wrong, or NULL. The second is for the STAY rows of the chosen bodies. */
const char *model_check_tick(model *m, const contact_columns *c, bool stay);
const char *model_check_touching(model *m, const contact_columns *c, uint64_t chosen);

/* The signed distance, or INFINITY if it is more than `reach`. */
double model_distance(model *m, const shape *a, const placement *at_a, const shape *b,
                      const placement *at_b, double reach);
