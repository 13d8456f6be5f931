/* The shooter's match, in the columns that a tick takes, and the rules that steer its players.
 * tests/bench/README.md describes it. */
#pragma once
#include "measure.h"

enum { PLAYERS = 64, BONES = 15, HITBOXES = PLAYERS * BONES };
enum { SIGHTS = 256, PROJECTILES = 18, SHOTS = 8 };
enum { MATCH_HZ = 128, HISTORY_TICKS = MATCH_HZ };

/* The shapes of the bones come first. */
enum { PLAYER_SHAPE = BONES, PROJECTILE_SHAPE, MATCH_SHAPES };
enum { LAYER_LEVEL, LAYER_PLAYER, LAYER_HITBOX };

/* A tick's queries, in order. */
enum {
    SIGHTS_QUERY,
    PROJECTILES_QUERY,
    FIRST_SHOT_QUERY,
    MATCH_QUERIES = FIRST_SHOT_QUERY + SHOTS
};

#define STEP_HEIGHT 0.35f
#define SNAP_DISTANCE 0.2f
#define SIGHTS_IGNORE (1u << LAYER_PLAYER | 1u << LAYER_HITBOX)
#define SHOTS_IGNORE (1u << LAYER_PLAYER)

/* Frame after frame. */
typedef struct {
    double *origins, *ends;
    float *directions, *lengths;
    uint32_t *groups; /* Of the player that each comes from. */
} cast_columns;

typedef struct {
    size_t frames; /* Those after HISTORY_TICKS are timed. */
    shape_spec level;
    const shape_spec *shapes;
    uint64_t player_ids[PLAYERS], hitbox_ids[HITBOXES]; /* A player's id is also its group. */
    const float *routes;
    const uint32_t *jumps;
    double *positions; /* Of the hitboxes. */
    float *rotations;
    cast_columns sights, projectiles, shots;
    const float *shot_moments; /* In frames. */
} match;

void match_load(match *game, workload *work);

static inline size_t match_timed_ticks(const match *game) {
    return game->frames - 1 - HISTORY_TICKS;
}

/* The first tick puts the level, and the second puts the bodies as they are in frame 0. */
static inline uint64_t match_tick_of(size_t frame) {
    return frame + 2;
}

/* The casts from that row on. */
cast_columns casts_from(const cast_columns *all, size_t row);

/* What the game knows of its players. */
typedef struct {
    double positions[PLAYERS][3];
    float rising[PLAYERS]; /* In metres a second. */
    bool grounded[PLAYERS];
    float displacements[PLAYERS][3];
} squad;

void squad_start(squad *players, const match *game);

/* Sets the displacements. */
void squad_steer(squad *players, const match *game, size_t frame);

/* Takes in the moves' results, and adds those of a timed frame to the checksums. */
void squad_follow(squad *players, const match *game, size_t frame, const double *positions,
                  const uint64_t *ground, fields *checksums);

/* Adds the hits of one of a tick's queries to the checksums. */
void match_add_hits(fields *checksums, size_t which, size_t count, const uint64_t *bodies,
                    const float *distances);
