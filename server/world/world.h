/* A world: bodies, the contacts between them, and queries about them. Calls that take a const
 * world may run side by side; any other must run alone. Results do not depend on how many workers
 * helped. */
#pragma once
#include "base/pool.h"
#include "geometry/tally.h"
#include "world/request.h"
#include "world/result.h"

typedef struct world world;

typedef struct {
    float contact_distance, penetration_depth;
    uint32_t history_ticks;
    float up[3];
} world_settings;

#define WORLD_DEFAULT_SETTINGS                                                                     \
    ((world_settings){.contact_distance = 0.005f, .penetration_depth = 0.005f, .up = {0, 1, 0}})

typedef struct {
    size_t bodies;
    size_t pairs; /* Of bodies near enough to be watched. */
    size_t hits_per_row;
    size_t history_ticks;
} world_limits;

#define WORLD_DEFAULT_LIMITS                                                                       \
    ((world_limits){                                                                               \
        .bodies = 1000000, .pairs = 2000000, .hits_per_row = 1024, .history_ticks = 1024})

typedef struct {
    uint64_t tick; /* The last one applied. */
    size_t bodies, pairs, contacts;
    tally kernels; /* Over all ticks so far. */
} world_stats;

/* All its memory but shapes is charged to `account`, which must outlive it. */
status world_create(const world_settings *settings, const world_limits *limits, budget *account,
                    world **created, error *err);
void world_destroy(world *space); /* NULL is ignored. */

world_settings world_get_settings(const world *space);
world_stats world_get_stats(const world *space);

/* Applies a tick. After an error, nothing has changed. `out` must not be the worker's scratch. */
status world_tick(world *space, const tick_input *input, worker *self, arena *out,
                  tick_result *result, error *err);

/* Answers queries, whose rows share the idle workers. What goes wrong is part of each answer. */
void world_ask_all(const world *space, const query *questions, size_t count, worker *self,
                   arena *out, answer *replies);

static inline void world_ask(const world *space, const query *question, worker *self, arena *out,
                             answer *reply) {
    world_ask_all(space, question, 1, self, out, reply);
}

/* The world as if it were new: its bodies in order of id, with borrowed shapes. */
status world_list_bodies(const world *space, arena *out, body_spec **bodies, size_t *count,
                         error *err);

/* Likewise its contacts: BEGIN for each pair in contact, then PENETRATE and STAY where due. */
status world_list_contacts(const world *space, contact_detail detail, worker *self, arena *out,
                           contact_columns *contacts, error *err);
