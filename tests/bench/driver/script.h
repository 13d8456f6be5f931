/* An arena's bodies and where they are in each frame, in the columns that a tick takes. */
#pragma once
#include "engine.h"
#include "workload.h"

typedef struct {
    size_t bodies, ticks, shape_count;
    shape_spec level;
    const shape_spec *shapes;
    const uint32_t *shape_of_body;
    uint64_t *ids; /* From 1. */
    /* `ticks + 1` frames. All are laid out beforehand, so that a tick finds its input no warmer
     * in the cache than a peer does. */
    double *positions;
    float *rotations;
} script;

/* A run of a script's bodies. */
typedef struct {
    size_t first, count;
} body_range;

script script_load(workload *work);

/* The frame that a run shows at `tick`, from 1. Odd runs play backwards, so nothing ever jumps. */
size_t script_frame(const script *play, int run, size_t tick);

transform_columns script_transforms(const script *play, size_t frame, body_range range);

/* Adds those bodies as they are in frame 0. */
void script_put(const script *play, body_range range, body_motion kind, engine *host, stage *scene);
