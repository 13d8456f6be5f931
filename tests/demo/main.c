/* collide-demo: starts a daemon, plays a match through it and shows how that goes. */
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "import/import.h"
#include "match.h"
#include "support/daemon.h"
#include "viewer.h"

enum { EXIT_USAGE = 2, DEFAULT_TICKS = 8 * SWARM_TICK_HZ, TIME_LIMIT_SECONDS = 12 };

static const char USAGE[] =
    "usage: collide-demo [OPTION]... [LEVEL]\n"
    "Bounces bodies around a generated closed space, or a mesh file, steered only by the events\n"
    "of a daemon. Fails if one escapes, or passes a triangle or an obstacle unreported.\n"
    "\n"
    "  --ticks N    play N ticks, however long they take, instead of 8 seconds\n"
    "  --seed N     play another match\n"
    "  --unpaced    do not hold the ticks to 60 a second\n"
    "  --view       show the match in a browser, and play until Ctrl-C\n"
    "  --discrete   turn sweeping off, to see bodies tunnel and the check fail\n";

typedef struct {
    const char *level_path;
    uint64_t ticks, seed;
    double stop_at; /* By match_now_seconds. */
    bool unpaced, view;
    cld_motion motion;
} settings;

static bool parse_count(const char *text, uint64_t *count) {
    char *end = NULL;
    errno = 0;
    *count = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end != '\0' || errno != 0) {
        fprintf(stderr, "collide-demo: \"%s\" is not a whole number\n", text);
        return false;
    }
    return true;
}

static settings parse_arguments(int argc, char **argv) {
    static const struct option options[] = {
        {"ticks", required_argument, NULL, 't'},
        {"seed", required_argument, NULL, 's'},
        {"unpaced", no_argument, NULL, 'u'},
        {"discrete", no_argument, NULL, 'd'},
        {"view", no_argument, NULL, 'v'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    settings chosen = {
        .ticks = DEFAULT_TICKS, .seed = 1, .stop_at = match_now_seconds() + TIME_LIMIT_SECONDS};
    bool good = true;
    for (int option = 0; good && (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 't':
            good = parse_count(optarg, &chosen.ticks);
            chosen.stop_at = INFINITY;
            break;
        case 's':
            good = parse_count(optarg, &chosen.seed);
            break;
        case 'u':
            chosen.unpaced = true;
            break;
        case 'v':
            chosen.view = true;
            break;
        case 'd':
            chosen.motion = CLD_MOTION_DISCRETE;
            break;
        case 'h':
            fputs(USAGE, stdout);
            exit(EXIT_SUCCESS);
        default:
            good = false;
        }
    }
    if (!good || argc - optind > 1) {
        fputs(USAGE, stderr);
        exit(EXIT_USAGE);
    }
    if (chosen.view && isfinite(chosen.stop_at)) {
        chosen.ticks = UINT64_MAX;
        chosen.stop_at = INFINITY;
    }
    chosen.level_path = argv[optind];
    return chosen;
}

static bool load_level(const char *path, level *stage) {
    arena memory = {0};
    cld_mesh mesh = {0};
    error err;
    if (path != NULL && import_triangles(path, &memory, &mesh, &err) != STATUS_OK) {
        fprintf(stderr, "collide-demo: %s: %s\n", path, err.message);
        arena_free(&memory);
        return false;
    }
    const bool made = path == NULL
                          ? level_generate(stage)
                          : level_from_mesh(stage, (const float *)mesh.vertices, mesh.vertex_count,
                                            mesh.indices, mesh.triangle_count);
    arena_free(&memory);
    if (!made) {
        fputs("collide-demo: not enough memory for the level\n", stderr);
    }
    return made;
}

static void sleep_until(double seconds) {
    const struct timespec until = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

/* What had been counted when the last line was shown. */
typedef struct {
    uint64_t ticks, compute_microseconds;
    double round_trip_seconds;
} mark;

/* Times are the means since the last line. It fits 80 columns, or it could not be redrawn. */
static void show_progress(const match *game, mark *last, bool redraw) {
    const match_score *score = &game->score;
    const double ticks = (double)(score->ticks - last->ticks);
    printf("%stick %3" PRIu64 "  server %.2f ms  round trip %.2f ms  begin %" PRIu64
           "  penetrate %" PRIu64 "%s",
           redraw ? "\r" : "", score->ticks,
           (double)(score->compute_microseconds - last->compute_microseconds) / 1e3 / ticks,
           (game->round_trip_seconds - last->round_trip_seconds) * 1e3 / ticks,
           score->events[CLD_EVENT_BEGIN], score->events[CLD_EVENT_PENETRATE],
           redraw ? "\033[K" : "\n");
    fflush(stdout);
    *last = (mark){score->ticks, score->compute_microseconds, game->round_trip_seconds};
}

static void play(match *game, const settings *chosen) {
    const bool terminal = isatty(STDOUT_FILENO);
    const uint64_t ticks_per_line = terminal ? SWARM_TICK_HZ / 10 : 2 * SWARM_TICK_HZ;
    const double start = match_now_seconds();
    mark last = {0};
    while (game->score.ticks < chosen->ticks && match_now_seconds() < chosen->stop_at &&
           match_tick(game)) {
        if (game->score.ticks % ticks_per_line == 0) {
            show_progress(game, &last, terminal);
        }
        if (!chosen->unpaced) {
            sleep_until(start + (double)game->score.ticks / SWARM_TICK_HZ);
        }
    }
    if (terminal && last.ticks > 0) {
        putchar('\n');
    }
}

static void show_score(const match *game) {
    const match_score *score = &game->score;
    printf("Events:");
    for (cld_event event = CLD_EVENT_BEGIN; event <= CLD_EVENT_LOST; event++) {
        if (score->events[event] > 0) {
            printf("  %s %" PRIu64, cld_event_name(event), score->events[event]);
        }
    }
    printf("\n%" PRIu64 " bounces in %" PRIu64 " ticks. %" PRIu64
           " paths led through a triangle, %" PRIu64 " of them unreported.\n",
           game->game.bounces, score->ticks, score->crossings, score->unreported);
    if (game->game.stage->closed) {
        printf("%" PRIu64 " led into a curved obstacle, %" PRIu64 " of them unreported. %" PRIu64
               " bodies escaped.\n",
               score->entries, score->unreported_entries, score->escaped);
    } else {
        printf("%" PRIu64 " times a body left the level or got stuck, and was respawned.\n",
               game->game.respawns);
    }
}

static bool run_match(const char *address, const level *stage, const settings *chosen) {
    static match game;
    printf("%d spheres, capsules, boxes and hulls, at up to %.0f m/s, in %s (%zu triangles)\n"
           "Steered by the daemon at %s\n",
           SWARM_BODIES, SWARM_TOP_SPEED * stage->scale,
           stage->closed ? "a tunnel with curved obstacles" : chosen->level_path,
           stage->triangle_count, address);
    if (match_start(&game, address, stage, chosen->motion, chosen->seed)) {
        const pid_t viewer = chosen->view ? viewer_start(address, SWARM_WORLD) : 0;
        if (viewer < 0) {
            match_end(&game);
            return false;
        }
        play(&game, chosen);
        viewer_stop(viewer);
        show_score(&game);
    }
    match_end(&game);
    const char *fault = match_verdict(&game);
    if (fault != NULL) {
        fflush(stdout);
        fprintf(stderr, "FAILED: %s\n", fault);
    }
    return fault == NULL;
}

int main(int argc, char **argv) {
    const settings chosen = parse_arguments(argc, argv);
    level stage;
    if (!load_level(chosen.level_path, &stage)) {
        return EXIT_FAILURE;
    }
    test_daemon server;
    bool passed = test_daemon_start(&server, "127.0.0.1:0", 0);
    if (passed) {
        passed = run_match(server.address, &stage, &chosen);
        if (test_daemon_stop(&server) != 0) {
            fputs("FAILED: the daemon did not stop cleanly\n", stderr);
            passed = false;
        }
    }
    level_free(&stage);
    if (passed) {
        puts("Passed.");
    }
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
