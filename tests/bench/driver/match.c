#include "match.h"

#include <math.h>
#include <string.h>

#include "engine.h"
#include "require.h"

#define TOP_SPEED 7.0
#define JUMP_SPEED 5.0f
#define GRAVITY 20.0f
#define OFF_ROUTE 0.05

static void *read_frames(const match *game, workload *work, const char *name, size_t frame_bytes) {
    size_t frames = 0;
    void *rows = workload_array(work, name, frame_bytes, &frames);
    if (frames != game->frames) {
        die("%s: %s has %zu frames, but routes has %zu", work->name, name, frames, game->frames);
    }
    return rows;
}

/* Without `owners`, the players have equal runs of the casts. */
static cast_columns read_casts(const match *game, workload *work, const char *name,
                               const char *owners, size_t each_frame) {
    const size_t count = game->frames * each_frame;
    const workload_cast *rows = read_frames(game, work, name, each_frame * sizeof *rows);
    const uint32_t *players =
        owners == NULL ? NULL : read_frames(game, work, owners, each_frame * sizeof *players);
    const cast_columns read = {
        WORKLOAD_NEW(work, double, 3 * count), WORKLOAD_NEW(work, double, 3 * count),
        WORKLOAD_NEW(work, float, 3 * count), WORKLOAD_NEW(work, float, count),
        WORKLOAD_NEW(work, uint32_t, count)};
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < 3; k++) {
            read.origins[3 * i + k] = rows[i].origin[k];
            read.ends[3 * i + k] =
                rows[i].origin[k] + (double)rows[i].direction[k] * rows[i].length;
            read.directions[3 * i + k] = rows[i].direction[k];
        }
        read.lengths[i] = rows[i].length;
        read.groups[i] =
            1 + (players == NULL ? (uint32_t)(i % each_frame * PLAYERS / each_frame) : players[i]);
    }
    return read;
}

static void read_poses(match *game, workload *work) {
    const size_t count = game->frames * HITBOXES;
    const workload_pose *poses = read_frames(game, work, "poses", HITBOXES * sizeof *poses);
    game->positions = WORKLOAD_NEW(work, double, 3 * count);
    game->rotations = WORKLOAD_NEW(work, float, 4 * count);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < 3; k++) {
            game->positions[3 * i + k] = poses[i].position[k];
        }
        memcpy(&game->rotations[4 * i], poses[i].rotation, sizeof poses[i].rotation);
    }
}

void match_load(match *game, workload *work) {
    size_t shape_count = 0;
    game->level = workload_level(work);
    game->shapes = workload_shapes(work, &shape_count);
    game->routes = workload_array(work, "routes", sizeof(float[PLAYERS][3]), &game->frames);
    if (shape_count != MATCH_SHAPES || game->frames <= 1 + HISTORY_TICKS) {
        die("%s: a match needs %d shapes, and over %d frames", work->name, MATCH_SHAPES,
            1 + HISTORY_TICKS);
    }
    game->jumps = read_frames(game, work, "jumps", sizeof(uint32_t[PLAYERS]));
    game->shot_moments = read_frames(game, work, "shot_moments", sizeof(float[SHOTS]));
    game->sights = read_casts(game, work, "sights", NULL, SIGHTS);
    game->projectiles = read_casts(game, work, "projectiles", "projectile_owners", PROJECTILES);
    game->shots = read_casts(game, work, "shots", "shooters", SHOTS);
    read_poses(game, work);
    for (size_t i = 0; i < PLAYERS; i++) {
        game->player_ids[i] = 1 + i;
    }
    for (size_t i = 0; i < HITBOXES; i++) {
        game->hitbox_ids[i] = 1 + PLAYERS + i;
    }
}

cast_columns casts_from(const cast_columns *all, size_t row) {
    return (cast_columns){&all->origins[3 * row], &all->ends[3 * row], &all->directions[3 * row],
                          &all->lengths[row], &all->groups[row]};
}

void squad_start(squad *players, const match *game) {
    *players = (squad){0};
    for (size_t i = 0; i < (size_t)3 * PLAYERS; i++) {
        players->positions[i / 3][i % 3] = game->routes[i];
    }
}

void squad_steer(squad *players, const match *game, size_t frame) {
    for (size_t i = 0; i < PLAYERS; i++) {
        const float *goal = &game->routes[3 * (frame * PLAYERS + i)];
        const double x = goal[0] - players->positions[i][0];
        const double z = goal[2] - players->positions[i][2];
        const double share = fmin(1, TOP_SPEED / MATCH_HZ / fmax(hypot(x, z), 1e-9));
        if (players->grounded[i] && players->rising[i] <= 0) {
            players->rising[i] = game->jumps[frame * PLAYERS + i] ? JUMP_SPEED : 0;
        }
        players->rising[i] -= GRAVITY / MATCH_HZ;
        players->displacements[i][0] = (float)(share * x);
        players->displacements[i][1] = players->rising[i] / MATCH_HZ;
        players->displacements[i][2] = (float)(share * z);
    }
}

void squad_follow(squad *players, const match *game, size_t frame, const double *positions,
                  const uint64_t *ground, fields *checksums) {
    const double each = 1 / (double)(PLAYERS * match_timed_ticks(game));
    for (size_t i = 0; i < PLAYERS; i++) {
        const double *at = &positions[3 * i];
        double *was = players->positions[i];
        if (frame > HISTORY_TICKS) {
            const float *goal = &game->routes[3 * (frame * PLAYERS + i)];
            fields_add(checksums, "speed", each * MATCH_HZ * hypot(at[0] - was[0], at[2] - was[2]));
            fields_add(checksums, "height", each * at[1]);
            fields_add(checksums, "grounded", each * (ground[i] != 0));
            fields_add(checksums, "held_back",
                       each * (hypot(at[0] - goal[0], at[2] - goal[2]) > OFF_ROUTE));
        }
        memcpy(was, at, sizeof players->positions[i]);
        players->grounded[i] = ground[i] != 0;
    }
}

void match_add_hits(fields *checksums, size_t which, size_t count, const uint64_t *bodies,
                    const float *distances) {
    double on_hitboxes = 0;
    double sum = 0;
    for (size_t i = 0; which != SIGHTS_QUERY && i < count; i++) {
        on_hitboxes += bodies[i] != LEVEL_ID;
        sum += distances[i];
    }
    if (which == SIGHTS_QUERY) {
        fields_add(checksums, "sights_blocked", (double)count);
    } else if (which == PROJECTILES_QUERY) {
        fields_add(checksums, "projectile_hits", (double)count);
    } else {
        fields_add(checksums, "shots_on_hitboxes", on_hitboxes);
        fields_add(checksums, "count", (double)count);
        fields_add(checksums, "sum", sum);
    }
}
