/* The shooter's match on the engine in process: whole ticks, their moves, and what it costs to
 * rewind a ray. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "jobs.h"
#include "match.h"
#include "require.h"

/* A volley is a frame's lines of sight, as one query that sees hitboxes too. */
enum { VOLLEY_LAG = 13, MOST_QUERIES = 8 * SHOTS };

typedef struct {
    match game;
    engine *host;
    shape *level, *shapes[MATCH_SHAPES];
    stage scene;
    squad players;
    bool in_volleys, rewinds; /* How rays are asked. */
} venue;

static void start_match(venue *v) {
    world_settings settings = WORLD_DEFAULT_SETTINGS;
    settings.history_ticks = HISTORY_TICKS;
    stage_open_with(&v->scene, v->host, v->level, &settings);
    squad_start(&v->players, &v->game);
    body_spec put[PLAYERS + HITBOXES];
    for (uint32_t i = 0; i < PLAYERS; i++) {
        put[i] = (body_spec){.id = v->game.player_ids[i],
                             .shape = v->shapes[PLAYER_SHAPE],
                             .pose.rotation = {0, 0, 0, 1},
                             .layer = LAYER_PLAYER,
                             .group = i + 1,
                             .is_character = true,
                             .character = {STEP_HEIGHT, .snap_distance = SNAP_DISTANCE}};
        memcpy(put[i].pose.position, v->players.positions[i], sizeof put[i].pose.position);
    }
    for (size_t i = 0; i < HITBOXES; i++) {
        body_spec *hitbox = &put[PLAYERS + i];
        *hitbox = (body_spec){.id = v->game.hitbox_ids[i],
                              .shape = v->shapes[i % BONES],
                              .motion = MOTION_DISCRETE,
                              .layer = LAYER_HITBOX,
                              .ignore_layers = UINT64_MAX,
                              .group = (uint32_t)(i / BONES + 1)};
        memcpy(hitbox->pose.position, &v->game.positions[3 * i], sizeof hitbox->pose.position);
        memcpy(hitbox->pose.rotation, &v->game.rotations[4 * i], sizeof hitbox->pose.rotation);
    }
    stage_tick(&v->scene, &v->host->self,
               (tick_input){.put = put, .put_count = PLAYERS + HITBOXES});
}

static tick_input steer(venue *v, size_t frame) {
    squad_steer(&v->players, &v->game, frame);
    return (tick_input){.transforms = {HITBOXES, v->game.hitbox_ids,
                                       &v->game.positions[3 * frame * HITBOXES],
                                       &v->game.rotations[4 * frame * HITBOXES]},
                        .moves = {PLAYERS, v->game.player_ids, *v->players.displacements}};
}

static void follow(venue *v, size_t frame, fields *checksums) {
    const move_results *moved = &v->scene.result.moves;
    squad_follow(&v->players, &v->game, frame, moved->positions, moved->ground, checksums);
}

static query_rewind rewind_to(double moment) {
    const uint64_t from = match_tick_of((size_t)moment);
    return (query_rewind){true, from, from + 1, (float)(moment - floor(moment))};
}

static query rays_of(const cast_columns *all, size_t first, size_t count) {
    const cast_columns rows = casts_from(all, first);
    return (query){.kind = QUERY_RAYS,
                   .rays = {count, rows.origins, rows.directions, rows.lengths},
                   .filter = {SHOTS_IGNORE, .ignore_groups = rows.groups}};
}

static void list_queries(const venue *v, size_t frame, query queries[MATCH_QUERIES]) {
    const cast_columns flying = casts_from(&v->game.projectiles, frame * PROJECTILES);
    queries[SIGHTS_QUERY] = rays_of(&v->game.sights, frame * SIGHTS, SIGHTS);
    queries[SIGHTS_QUERY].filter = (query_filter){.ignore_layers = SIGHTS_IGNORE};
    queries[SIGHTS_QUERY].pick = PICK_ANY;
    queries[PROJECTILES_QUERY] = (query){
        .kind = QUERY_SWEEPS,
        .sweeps = {v->shapes[PROJECTILE_SHAPE], PROJECTILES, {flying.origins}, {flying.ends}},
        .filter = {SHOTS_IGNORE, .ignore_groups = flying.groups}};
    for (size_t i = 0; i < SHOTS; i++) {
        queries[FIRST_SHOT_QUERY + i] = rays_of(&v->game.shots, frame * SHOTS + i, 1);
        queries[FIRST_SHOT_QUERY + i].rewind = rewind_to(v->game.shot_moments[frame * SHOTS + i]);
    }
}

typedef enum { PHASE_TRANSFORMS, PHASE_MOVES, PHASE_CONTACTS, PHASE_QUERIES, PHASES } phase;

/* Adds each phase's milliseconds. The engine tells when they ended by the wall clock, so the tick's
 * CPU time is shared out by that. */
static void time_tick(venue *v, tick_input input, double ms[PHASES]) {
    const double start = thread_seconds();
    const uint64_t start_ns = clock_now_ns();
    stage_tick(&v->scene, &v->host->self, input);
    const tick_result *result = &v->scene.result;
    const uint64_t ns[PHASES + 1] = {start_ns, result->placed_ns, result->walked_ns,
                                     result->paired_ns, clock_now_ns()};
    const double whole = 1e3 * (thread_seconds() - start);
    for (size_t i = 0; i < PHASES; i++) {
        ms[i] += whole * (double)(ns[i + 1] - ns[i]) / (double)(ns[PHASES] - start_ns);
    }
}

static void add_to_trace(FILE *trace, const squad *players) {
    for (size_t i = 0; trace != NULL && i < (size_t)3 * PLAYERS; i++) {
        fwrite(&(float){(float)players->positions[i / 3][i % 3]}, sizeof(float), 1, trace);
    }
}

/* `ms` receives the means of the timed ticks. */
static void play(venue *v, double ms[PHASES], fields *of_moves, fields *of_queries) {
    const char *trace_path = getenv("PEERS_TRACE");
    FILE *trace = trace_path == NULL ? NULL : fopen(trace_path, "wb");
    start_match(v);
    for (size_t frame = 1; frame < v->game.frames; frame++) {
        const bool is_timed = frame > HISTORY_TICKS;
        query queries[MATCH_QUERIES];
        list_queries(v, frame, queries);
        tick_input input = steer(v, frame);
        input.queries = queries;
        input.query_count = MATCH_QUERIES;
        time_tick(v, input, is_timed ? ms : (double[PHASES]){0});
        for (size_t i = 0; is_timed && i < MATCH_QUERIES; i++) {
            const hit_columns *hits = &v->scene.result.answers[i].hits;
            match_add_hits(of_queries, i, hits->count, hits->bodies, hits->distances);
        }
        follow(v, frame, of_moves);
        add_to_trace(is_timed ? trace : NULL, &v->players);
    }
    if (trace_path != NULL && (trace == NULL || fclose(trace) != 0)) {
        die("cannot write %s", trace_path);
    }
    for (size_t i = 0; i < PHASES; i++) {
        ms[i] /= (double)match_timed_ticks(&v->game);
    }
    stage_close(&v->scene);
}

static void time_ticks(void *context, int run, fields *times, fields *checksums) {
    static const char *const names[PHASES] = {"ms_transforms", "ms_moves", "ms_contacts",
                                              "ms_queries"};
    (void)run;
    double ms[PHASES] = {0};
    play(context, ms, checksums, checksums);
    for (size_t i = 0; i < PHASES; i++) {
        fields_add(times, "median", ms[i]);
        fields_add(times, names[i], ms[i]);
    }
}

static void time_moves(void *context, int run, fields *times, fields *checksums) {
    (void)run;
    double ms[PHASES] = {0};
    play(context, ms, checksums, &(fields){0});
    fields_add(times, "median", ms[PHASE_MOVES]);
}

/* The rays of the timed frames, each when it is fired if it is rewound, and otherwise in the frame
 * that it would be rewound to. */
static size_t list_rays(const venue *v, size_t frame, query queries[MOST_QUERIES]) {
    const match *game = &v->game;
    const size_t each_frame = v->in_volleys ? 1 : SHOTS;
    size_t count = 0;
    for (size_t i = (HISTORY_TICKS + 1) * each_frame; i < game->frames * each_frame; i++) {
        const double moment =
            v->in_volleys ? (double)(i - VOLLEY_LAG) + 0.5 : game->shot_moments[i];
        if (frame == (v->rewinds ? i / each_frame : (size_t)moment) && count < MOST_QUERIES) {
            queries[count] = v->in_volleys ? rays_of(&game->sights, (size_t)moment * SIGHTS, SIGHTS)
                                           : rays_of(&game->shots, i, 1);
            queries[count++].rewind = v->rewinds ? rewind_to(moment) : (query_rewind){0};
        }
    }
    return count;
}

static void cast_rays(void *context, int run, fields *times, fields *checksums) {
    (void)run;
    venue *v = context;
    const size_t rays = match_timed_ticks(&v->game) * (v->in_volleys ? SIGHTS : SHOTS);
    start_match(v);
    for (size_t frame = 1; frame < v->game.frames; frame++) {
        query queries[MOST_QUERIES];
        answer replies[MOST_QUERIES];
        const size_t count = list_rays(v, frame, queries);
        stage_tick(&v->scene, &v->host->self, steer(v, frame));
        follow(v, frame, &(fields){0});
        /* Reading the clock costs as much as a ray, so that is measured and taken off. */
        const double idle = thread_seconds();
        const double start = thread_seconds();
        world_ask_all(v->scene.space, queries, count, &v->host->self, &v->scene.out, replies);
        fields_add(times, "median", 1e9 * (thread_seconds() - 2 * start + idle) / (double)rays);
        /* With no blend, the answers must be the live ones. */
        for (size_t i = 0; i < count; i++) {
            require_answered(&replies[i]);
            queries[i].rewind.blend = 0;
            world_ask(v->scene.space, &queries[i], &v->host->self, &v->scene.out, &replies[i]);
            const hit_columns *hits = &replies[i].hits;
            match_add_hits(checksums, FIRST_SHOT_QUERY, hits->count, hits->bodies, hits->distances);
        }
    }
    stage_close(&v->scene);
}

void job_shooter(workload *work, engine *host) {
    venue *v = WORKLOAD_NEW(work, venue, 1);
    match_load(&v->game, work);
    v->host = host;
    v->level = engine_shape(host, &v->game.level);
    engine_shapes(host, v->game.shapes, MATCH_SHAPES, v->shapes);
    job_measure(&(job){work, "moves", "default", "ms/tick", false}, time_moves, v);
    job_measure(&(job){work, "tick", "default", "ms/tick", false}, time_ticks, v);
    for (int i = 0; i < 4; i++) {
        v->in_volleys = i & 2;
        v->rewinds = i & 1;
        job_measure(&(job){work, v->in_volleys ? "volleys" : "shots",
                           v->rewinds ? "rewound" : "live", "ns/query", true},
                    cast_rays, v);
    }
}
