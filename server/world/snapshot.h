/* A copy of as much of a world as queries read, so that long ones can be answered while the world
 * goes on ticking. It serves every kind of query but Touching. */
#pragma once
#include "world/world.h"

typedef struct snapshot snapshot;

/* Whether these queries would hold the world up for long, and for longer than copying it would. */
bool snapshot_pays(const world *space, const query *questions, size_t count);

/* It lives in `memory`, and retains the shapes of the world and of the queries. NULL if memory ran
 * out. */
snapshot *snapshot_take(const world *space, const query *questions, size_t count, arena *memory);
void snapshot_release(snapshot *taken);

/* For `world_ask_all`, with those queries. */
const world *snapshot_world(const snapshot *taken);
