#include <math.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/macros.h"
#include "cli/command.h"
#include "cli/escape.h"
#include "cli/parse.h"
#include "cli/report.h"
#include "cli/value.h"

enum { HEADING_LINES = 4 };

/* A world's counters, and then how much they grew. */
typedef struct {
    uint64_t epoch, ticks, microseconds;
    size_t place; /* In its status. */
} reading;

typedef struct {
    arena memory;
    reading *worlds; /* In order of epoch. */
    size_t count;
    uint64_t at_ns;
} sample;

static int by_epoch(const void *a, const void *b) {
    const reading *left = a, *right = b;
    return (left->epoch > right->epoch) - (left->epoch < right->epoch);
}

static int busiest_first(const void *a, const void *b) {
    const reading *left = a, *right = b;
    const int order =
        (left->microseconds < right->microseconds) - (left->microseconds > right->microseconds);
    return order != 0 ? order : by_epoch(a, b);
}

static outcome take_sample(session *run, sample *into, const cld_status **server) {
    TRY(session_call(run, cld_get_status(run->client, run->token, server)));
    arena_reset(&into->memory, SIZE_MAX);
    into->at_ns = clock_now_ns();
    into->count = (*server)->world_count;
    into->worlds = ARENA_ARRAY(&into->memory, reading, into->count);
    if (into->worlds == NULL) {
        return fail_with(OUTCOME_REFUSED, "not enough memory for the list of worlds");
    }
    for (size_t i = 0; i < into->count; i++) {
        const cld_world_status *world = &(*server)->worlds[i];
        into->worlds[i] =
            (reading){world->epoch, world->ticks_applied, world->busy_microseconds, i};
    }
    qsort(into->worlds, into->count, sizeof(reading), by_epoch);
    return OUTCOME_OK;
}

static json_t *rounded(double number, double parts) {
    return value_double(round(number * parts) / parts);
}

static json_t *describe(const cld_world_status *world, const reading *growth, double seconds) {
    const double busy_ms = (double)growth->microseconds / 1000;
    json_t *row = json_object();
    json_object_set_new(row, "name", value_text(world->name));
    json_object_set_new(row, "busy_percent", rounded(busy_ms / 10 / seconds, 10));
    json_object_set_new(row, "hz", rounded((double)growth->ticks / seconds, 10));
    json_object_set_new(row, "tick_ms", rounded(busy_ms / fmax((double)growth->ticks, 1), 1000));
    json_object_set_new(row, "bodies", value_count(world->bodies));
    json_object_set_new(row, "pairs", value_count(world->pairs));
    json_object_set_new(row, "contacts", value_count(world->contacts));
    json_object_set_new(row, "clients", value_count(world->clients));
    json_object_set_new(row, "memory_mib", rounded((double)world->memory_bytes / (1 << 20), 10));
    return row;
}

/* Clears a terminal, and returns how many rows there is room for. */
static size_t begin_screen(const session *run, const cld_status *server) {
    size_t room = SIZE_MAX;
    struct winsize window;
    if (session_has(run, OPTION_JSON)) {
        return room;
    }
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_row > HEADING_LINES) {
        fputs("\x1b[H\x1b[2J", stdout);
        room = (size_t)window.ws_row - HEADING_LINES;
    }
    escape_for_terminal(stdout, session_address(run));
    printf(": %zu world%s\n\n", server->world_count, server->world_count == 1 ? "" : "s");
    return room;
}

static outcome show(session *run, const cld_status *server, const sample *before, sample *after) {
    reading *growth = ARENA_ARRAY(&after->memory, reading, after->count);
    if (growth == NULL) {
        return fail_with(OUTCOME_REFUSED, "not enough memory for the list of worlds");
    }
    for (size_t i = 0; i < after->count; i++) {
        growth[i] = after->worlds[i];
        const reading *earlier =
            bsearch(&growth[i], before->worlds, before->count, sizeof(reading), by_epoch);
        growth[i].ticks -= earlier == NULL ? 0 : earlier->ticks;
        growth[i].microseconds -= earlier == NULL ? 0 : earlier->microseconds;
    }
    qsort(growth, after->count, sizeof(reading), busiest_first);
    const double seconds = (double)(after->at_ns - before->at_ns) / 1e9;
    const size_t shown = size_min(after->count, begin_screen(run, server));
    json_t *rows = json_array();
    for (size_t i = 0; i < shown; i++) {
        json_array_append_new(rows,
                              describe(&server->worlds[growth[i].place], &growth[i], seconds));
    }
    report_table(run, json_pack("{soso}", "seconds", rounded(seconds, 1e6), "worlds", rows),
                 "worlds", "no worlds");
    return OUTCOME_OK;
}

static outcome follow(session *run, sample samples[2]) {
    double interval = 1;
    uint64_t screens = UINT64_MAX;
    TRY(parse_positive("--interval", session_option(run, OPTION_INTERVAL), &interval));
    TRY(parse_whole("--count", session_option(run, OPTION_SHOW_COUNT), 1, UINT64_MAX, &screens));
    interval = fmin(interval, INT32_MAX);
    const struct timespec pause = {(time_t)interval, (long)(fmod(interval, 1) * 1e9)};
    const cld_status *server = NULL;
    TRY(session_connect(run));
    TRY(take_sample(run, &samples[0], &server));
    for (uint64_t i = 0; i < screens && fflush(stdout) == 0; i++) {
        nanosleep(&pause, NULL);
        TRY(take_sample(run, &samples[(i + 1) % 2], &server));
        TRY(show(run, server, &samples[i % 2], &samples[(i + 1) % 2]));
    }
    return OUTCOME_OK;
}

static outcome top(session *run) {
    sample samples[2] = {0};
    const outcome result = follow(run, samples);
    arena_free(&samples[0].memory);
    arena_free(&samples[1].memory);
    return result;
}

const command command_top = {
    .name = "top",
    .operands = "",
    .optional = WITH(INTERVAL) | WITH(SHOW_COUNT),
    .summary = "show the busiest worlds, live",
    .details =
        "Lists the worlds by how much of the time a worker spent on their ticks, with their\n"
        "ticks a second and the mean time of one. Ctrl-C stops. --json prints a line a time.\n",
    .examples = "  collide top\n"
                "  collide top --interval 10 --count 1 --json\n",
    .run = top,
};
