/* The shooter's match through libcollide and a real daemon, on loopback TCP. */
#include <string.h>

#include "echo.h"
#include "jobs.h"
#include "match.h"
#include "remote.h"

enum { MATCHES_AT_ONCE = 16 };

typedef struct {
    match game;
    remote far;
    double *seconds; /* Of each timed round trip. */
} served_match;

/* One game server. */
typedef struct {
    cld_client *client;
    squad players;
    cld_query queries[MATCH_QUERIES];
} game_server;

static void start_match(served_match *served, const char *address, game_server *server) {
    static const cld_character legs = {.step_height = STEP_HEIGHT, .snap_distance = SNAP_DISTANCE};
    const match *game = &served->game;
    server->client =
        remote_open(&served->far, address, (cld_settings){.history_ticks = HISTORY_TICKS});
    remote_register(&served->far, server->client, &game->level, game->shapes, MATCH_SHAPES);
    const cld_body level = {.id = LEVEL_ID, .shape.id = LEVEL_ID, .motion = CLD_MOTION_STATIC};
    remote_tick(&served->far, server->client, &(cld_tick_input){.put = &level, .put_count = 1});
    squad_start(&server->players, game);
    cld_body put[PLAYERS + HITBOXES];
    for (uint32_t i = 0; i < PLAYERS; i++) {
        put[i] = (cld_body){.id = game->player_ids[i],
                            .shape.id = 1 + PLAYER_SHAPE,
                            .layer = LAYER_PLAYER,
                            .group = i + 1,
                            .character = &legs};
        memcpy(&put[i].pose.position, server->players.positions[i], sizeof(cld_dvec3));
    }
    for (size_t i = 0; i < HITBOXES; i++) {
        cld_body *hitbox = &put[PLAYERS + i];
        *hitbox = (cld_body){.id = game->hitbox_ids[i],
                             .shape.id = 1 + i % BONES,
                             .motion = CLD_MOTION_DISCRETE,
                             .layer = LAYER_HITBOX,
                             .ignore_layers = UINT64_MAX,
                             .group = (uint32_t)(i / BONES + 1)};
        memcpy(&hitbox->pose.position, &game->positions[3 * i], sizeof(cld_dvec3));
        memcpy(&hitbox->pose.rotation, &game->rotations[4 * i], sizeof(cld_quat));
    }
    remote_tick(&served->far, server->client,
                &(cld_tick_input){.put = put, .put_count = PLAYERS + HITBOXES});
}

static cld_query rays_of(const cast_columns *all, size_t first, size_t count) {
    const cast_columns rows = casts_from(all, first);
    return (cld_query){.kind = CLD_QUERY_RAYS,
                       .rays = {count, (const cld_dvec3 *)rows.origins,
                                (const cld_vec3 *)rows.directions, rows.lengths},
                       .filter = {SHOTS_IGNORE, .ignore_groups = rows.groups}};
}

static void list_queries(const match *game, size_t frame, cld_query queries[MATCH_QUERIES]) {
    const cast_columns flying = casts_from(&game->projectiles, frame * PROJECTILES);
    queries[SIGHTS_QUERY] = rays_of(&game->sights, frame * SIGHTS, SIGHTS);
    queries[SIGHTS_QUERY].filter = (cld_filter){.ignore_layers = SIGHTS_IGNORE};
    queries[SIGHTS_QUERY].pick = CLD_PICK_ANY;
    queries[PROJECTILES_QUERY] =
        (cld_query){.kind = CLD_QUERY_SWEEPS,
                    .sweeps = {.shape.id = 1 + PROJECTILE_SHAPE,
                               .count = PROJECTILES,
                               .starts.positions = (const cld_dvec3 *)flying.origins,
                               .ends.positions = (const cld_dvec3 *)flying.ends},
                    .filter = {SHOTS_IGNORE, .ignore_groups = flying.groups}};
    for (size_t i = 0; i < SHOTS; i++) {
        const float moment = game->shot_moments[frame * SHOTS + i];
        const size_t from = (size_t)moment;
        queries[FIRST_SHOT_QUERY + i] = rays_of(&game->shots, frame * SHOTS + i, 1);
        queries[FIRST_SHOT_QUERY + i].rewind =
            (cld_rewind){match_tick_of(from), match_tick_of(from + 1), moment - (float)from};
    }
}

static cld_tick_input prepare_tick(const match *game, size_t frame, game_server *server) {
    squad_steer(&server->players, game, frame);
    list_queries(game, frame, server->queries);
    return (cld_tick_input){
        .number = match_tick_of(frame),
        .transforms = {HITBOXES, game->hitbox_ids,
                       (const cld_dvec3 *)game->positions + frame * HITBOXES,
                       (const cld_quat *)game->rotations + frame * HITBOXES},
        .moves = {PLAYERS, game->player_ids, (const cld_vec3 *)server->players.displacements},
        .queries = server->queries,
        .query_count = MATCH_QUERIES};
}

static void follow(const match *game, size_t frame, game_server *server,
                   const cld_tick_result *result, fields *checksums) {
    squad_follow(&server->players, game, frame, (const double *)result->moves.positions,
                 result->moves.ground, checksums);
    for (size_t i = 0; frame > HISTORY_TICKS && i < result->answer_count; i++) {
        const cld_hits *hits = &result->answers[i].hits;
        match_add_hits(checksums, i, hits->count, hits->bodies, hits->distances);
    }
}

/* Like a game's loop, it does not hurry to make up for a tick that was late. */
static void await_next_tick(void) {
    const long period = 1000000000 / MATCH_HZ;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    nanosleep(&(struct timespec){.tv_nsec = period - now.tv_nsec % period}, NULL);
}

static void add_round_trips(served_match *served, fields *times) {
    const size_t count = match_timed_ticks(&served->game);
    fields_add(times, "median", 1e3 * quantile(served->seconds, count, 0.5));
    fields_add(times, "p99", 1e3 * quantile(served->seconds, count, 0.99));
}

/* Returns the daemon's CPU seconds in the timed ticks. */
static double play(served_match *served, const char *address, bool is_paced, fields *checksums) {
    game_server server;
    start_match(served, address, &server);
    double cpu_before = 0;
    for (size_t frame = 1; frame < served->game.frames; frame++) {
        const bool is_timed = frame > HISTORY_TICKS;
        cpu_before = frame == HISTORY_TICKS + 1 ? remote_cpu_seconds(&served->far) : cpu_before;
        if (is_paced && is_timed) {
            await_next_tick();
        }
        const cld_tick_input input = prepare_tick(&served->game, frame, &server);
        const double start = wall_seconds();
        const cld_tick_result *result = remote_tick(&served->far, server.client, &input);
        if (is_timed) {
            served->seconds[frame - HISTORY_TICKS - 1] = wall_seconds() - start;
        }
        follow(&served->game, frame, &server, result, checksums);
    }
    const double cpu = remote_cpu_seconds(&served->far) - cpu_before;
    cld_destroy(server.client);
    return cpu;
}

static void pace_daemon(void *context, int run, fields *times, fields *checksums) {
    (void)run;
    served_match *served = context;
    const double cpu = play(served, served->far.child.address, true, checksums);
    add_round_trips(served, times);
    fields_add(times, "ms_cpu", 1e3 * cpu / (double)match_timed_ticks(&served->game));
}

static void pace_echo(void *context, int run, fields *times, fields *checksums) {
    (void)run;
    served_match *served = context;
    const size_t count = match_timed_ticks(&served->game);
    tap recorder;
    tap_start(&recorder, served->far.child.address);
    play(served, recorder.address, false, checksums);
    tap_stop(&recorder);
    const exchange *timed = &recorder.exchanges.items[recorder.exchanges.count - count];
    echo bare;
    echo_start(&bare, timed, count);
    for (size_t i = 0; i < count; i++) {
        await_next_tick();
        served->seconds[i] = echo_round_trip(&bare, &timed[i]);
        fields_add(checksums, "request_bytes", (double)timed[i].request.size / (double)count);
        fields_add(checksums, "reply_bytes", (double)timed[i].reply.size / (double)count);
    }
    echo_stop(&bare);
    tap_free(&recorder);
    add_round_trips(served, times);
}

/* Many matches, so that none finds its world in the cache, and as fast as they go. The time is the
 * daemon's CPU time for one tick of one match. */
static void crowd_daemon(void *context, int run, fields *times, fields *checksums) {
    (void)run;
    served_match *served = context;
    const match *game = &served->game;
    game_server servers[MATCHES_AT_ONCE];
    for (size_t i = 0; i < MATCHES_AT_ONCE; i++) {
        start_match(served, served->far.child.address, &servers[i]);
    }
    double cpu_before = 0;
    for (size_t frame = 1; frame < game->frames; frame++) {
        cpu_before = frame == HISTORY_TICKS + 1 ? remote_cpu_seconds(&served->far) : cpu_before;
        for (size_t i = 0; i < MATCHES_AT_ONCE; i++) {
            const cld_tick_input input = prepare_tick(game, frame, &servers[i]);
            follow(game, frame, &servers[i], remote_tick(&served->far, servers[i].client, &input),
                   i + 1 == MATCHES_AT_ONCE ? checksums : &(fields){0});
        }
    }
    fields_add(times, "median",
               1e3 * (remote_cpu_seconds(&served->far) - cpu_before) /
                   (double)(MATCHES_AT_ONCE * match_timed_ticks(game)));
    for (size_t i = 0; i < MATCHES_AT_ONCE; i++) {
        cld_destroy(servers[i].client);
    }
}

static void measure_served(const job *task, job_pass *pass, workload *work) {
    if (job_wanted(task)) {
        served_match *served = WORKLOAD_NEW(work, served_match, 1);
        match_load(&served->game, work);
        served->seconds = WORKLOAD_NEW(work, double, match_timed_ticks(&served->game));
        remote_start(&served->far, "127.0.0.1:0");
        job_measure(task, pass, served);
        remote_stop(&served->far);
    }
}

void job_served(workload *work, engine *host) {
    (void)host;
    measure_served(&(job){work, "paced", "daemon", "ms/tick", true}, pace_daemon, work);
    measure_served(&(job){work, "paced", "echo", "ms/tick", true}, pace_echo, work);
    measure_served(&(job){work, "crowded", "default", "ms/tick", true}, crowd_daemon, work);
}
