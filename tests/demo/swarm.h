/* The game: bodies that fly, tumble and bounce. It knows where to spawn them and nothing else of
 * the level, so only the server's events keep them out of the walls. */
#pragma once
#include "level.h"
#include "obstacles.h"

#define SWARM_WORLD "demo"

enum { SWARM_BODIES = 300, SWARM_KINDS = 4, SWARM_MAX_PROBES = 13, SWARM_TICK_HZ = 60 };

enum { SWARM_TOP_SPEED = 400 }; /* Metres a second, before the level's scale. */

/* The level and then its obstacles have the lowest ids, so they are `a` in all their contacts. */
enum { SWARM_LEVEL_ID = 1, SWARM_FIXTURES = 1 + OBSTACLE_COUNT };
enum { SWARM_FIRST_ID = SWARM_LEVEL_ID + SWARM_FIXTURES };

typedef struct {
    /* Points so deep within the shape that the straight line between a point's places at two ticks
     * stays within it, though it turns on the way. The first is the origin. */
    vec probes[SWARM_MAX_PROBES];
    size_t probe_count;
} swarm_kind;

typedef struct {
    const swarm_kind *kind;
    cld_pose pose;
    vec velocity, spin;
    double speed; /* What each bounce brings it back to. */
    bool placed;  /* The server has it somewhere else, or not at all. */
    unsigned stalled_ticks;
} swarm_body;

typedef struct {
    const level *stage;
    cld_motion motion;
    dice rng;
    uint64_t ticks, bounces, respawns;
    swarm_kind kinds[SWARM_KINDS];
    swarm_body bodies[SWARM_BODIES];
    /* The columns of the latest tick. Row i of the transforms is where body i is heading. */
    uint64_t ids[SWARM_BODIES], removed[SWARM_BODIES];
    cld_dvec3 positions[SWARM_BODIES];
    cld_quat rotations[SWARM_BODIES];
    cld_body put[SWARM_BODIES + SWARM_FIXTURES];
} swarm;

/* Creates the world, registers the shapes and spawns the bodies. */
cld_code swarm_start(swarm *self, cld_client *client, const level *stage, cld_motion motion,
                     uint64_t seed);

/* The next tick, which points into the swarm. */
cld_tick_input swarm_plan(swarm *self);

/* Moves each body as far along its planned path as `contacts` let it, and bounces it there. */
void swarm_steer(swarm *self, const cld_contacts *contacts);
