/* The engine in process, without the protocol: its shapes, and worlds that hold a level. */
#pragma once
#include "base/list.h"
#include "shape/store.h"
#include "world/world.h"

#define LEVEL_ID (UINT64_C(1) << 40)

typedef struct {
    budget account; /* Of everything that the engine allocates. */
    shape_store *store;
    LIST(shape *) shapes;
    worker self;
} engine;

void engine_start(engine *host);
void engine_stop(engine *host);

/* The shapes last until the engine stops. */
shape *engine_shape(engine *host, const shape_spec *spec);
shape **engine_shapes(engine *host, const shape_spec *specs, size_t count, shape **built);

typedef struct {
    world *space;
    arena out;
    uint64_t tick;
    tick_result result; /* Of the last tick. */
} stage;

/* The first tick puts the level, unless that is NULL. */
void stage_open_with(stage *scene, engine *host, shape *level, const world_settings *settings);

/* A world in which only what overlaps is in contact, as it is for the peers. */
void stage_open(stage *scene, engine *host, shape *level);
void stage_close(stage *scene);

/* Numbers the tick itself. A rejected row or an overflow is fatal, as it would be work left out. */
void stage_tick(stage *scene, worker *self, tick_input input);

/* The same goes for a query. */
void require_answered(const answer *reply);
