/* collide-soak-long [SECONDS]: keeps a daemon that it starts on loopback busy with the simulation's
 * clients, which hold every event against a model, and checks that its memory stays flat. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "simulation/guest.h"
#include "simulation/vandal.h"
#include "sizing/gauge.h"
#include "soak/sockets.h"

enum { TABLES = 100, GUESTS = 10, SUBSCRIBERS = 2, HZ = 10, SLICES = 10, SAMPLES = 8 };
enum { GRACE_MS = 5000, BINGE_REPORTS = 1200, SETTLING_MS = 60000 };

/* One world and all who have to do with it. */
typedef struct {
    game owner;
    guest guests[GUESTS];
    uint64_t stalled_until_ms; /* Of its first guest. 0 while that reads. */
    line vandal;
} table;

typedef struct {
    double counted_mib, resident_mib;
} footprint;

static stage scene;
static table tables[TABLES];
static test_daemon server;
static char http_address[64];

static uint64_t now_ms(void) {
    return clock_now_ns() / 1000000;
}

static bool about_every(uint32_t seconds) {
    return stage_one_in(&scene, seconds * HZ);
}

/* The kernel would hold minutes of updates, so some first fill its buffers with other responses. */
static void stall(table *self) {
    guest *sleeper = &self->guests[0];
    if (sleeper->following && self->stalled_until_ms == 0) {
        guest_binge(sleeper, stage_one_in(&scene, 4) ? BINGE_REPORTS : 0);
        sockets_set_reading(&sleeper->through, false);
        self->stalled_until_ms = scene.now_ms + 2000 + random_below(&scene.random, 28000);
    }
}

static void wake_up(table *self) {
    guest *sleeper = &self->guests[0];
    self->stalled_until_ms = 0;
    sockets_set_reading(&sleeper->through, true);
    /* The daemon does not wait for ever to say goodbye. */
    if (sleeper->joined->over) {
        guest_leave(sleeper);
    }
}

static void act(table *self) {
    game_act(&self->owner);
    /* An Open that is still on its way could overtake the next one. */
    if (self->owner.opened && about_every(60)) {
        game_stumble(&self->owner);
    }
    for (size_t i = self->stalled_until_ms != 0; i < GUESTS; i++) {
        if (about_every(10)) {
            guest_act(&self->guests[i]);
        } else if (about_every(600)) {
            guest_leave(&self->guests[i]);
        }
    }
    if (about_every(120)) {
        stall(self);
    }
    if (about_every(20)) {
        vandal_act(&self->vandal, &scene);
        sockets_set_reading(&self->vandal, false);
    }
}

/* Whether everyone there has all that they waited for. */
static bool serve_table(table *self, bool acting) {
    if (self->stalled_until_ms != 0 && (!acting || scene.now_ms >= self->stalled_until_ms)) {
        wake_up(self);
    }
    game_attend(&self->owner);
    bool at_rest = game_is_at_rest(&self->owner);
    for (size_t i = self->stalled_until_ms != 0; i < GUESTS; i++) {
        guest_attend(&self->guests[i]);
        at_rest &= guest_is_at_rest(&self->guests[i]);
    }
    if (acting) {
        act(self);
    }
    sockets_send(&self->owner.lines[0]);
    sockets_send(&self->owner.lines[1]);
    sockets_send(&self->vandal);
    for (size_t i = 0; i < GUESTS; i++) {
        sockets_send(&self->guests[i].through);
    }
    return at_rest;
}

/* One tick's worth of time, with the tables spread over it. */
static bool play_round(bool acting) {
    const uint64_t start_ns = clock_now_ns();
    bool at_rest = true;
    for (uint64_t slice = 0; slice < SLICES; slice++) {
        sockets_receive();
        scene.now_ms = now_ms();
        for (size_t i = slice; i < TABLES; i += SLICES) {
            at_rest &= serve_table(&tables[i], acting);
        }
        gauge_sleep_until(start_ns + (slice + 1) * (1000000000 / HZ / SLICES));
    }
    return at_rest;
}

static void set_up(void) {
    scene = (stage){.seed = clock_now_ns(), .limits = service_default_limits()};
    scene.random.state = scene.seed;
    scene.limits.grace_ms = GRACE_MS;
    char grace[16];
    snprintf(grace, sizeof grace, "%d", GRACE_MS);
    const char *arguments[] = {"--listen=127.0.0.1:0",
                               "--http-listen=127.0.0.1:0",
                               "--unread-bytes=32KiB",
                               "--grace-ms",
                               grace,
                               NULL};
    require(test_daemon_start_with(&server, arguments), "no daemon");
    char *log = test_daemon_log(&server);
    const char *http = strstr(log, "serving HTTP on");
    require(http != NULL && sscanf(http, "serving HTTP on %63s", http_address) == 1, "no metrics");
    free(log);
    sockets_start(server.address);
    for (table *each = tables; each < tables + TABLES; each++) {
        each->owner = (game){.scene = &scene, .mean_ticks = 180 * HZ};
        for (size_t i = 0; i < GUESTS; i++) {
            each->guests[i] =
                (guest){.scene = &scene, .host = &each->owner, .subscribes = i < SUBSCRIBERS};
        }
    }
}

static void tear_down(void) {
    for (table *each = tables; each < tables + TABLES; each++) {
        game_free(&each->owner);
        line_disconnect(&each->vandal);
        for (size_t i = 0; i < GUESTS; i++) {
            guest_leave(&each->guests[i]);
        }
    }
    stage_clear(&scene);
    require(test_daemon_stop(&server) == 0, "the daemon did not stop cleanly");
}

static double metric(const char *name) {
    return sockets_read_metric(http_address, name);
}

/* Plays for a tenth of the run, and returns the mean memory in it. */
static footprint play_tenth(uint64_t start_ms, uint64_t seconds, uint64_t tenth) {
    footprint mean = {0};
    for (uint64_t sample = tenth * SAMPLES + 1; sample <= (tenth + 1) * SAMPLES; sample++) {
        while (now_ms() - start_ms < 100 * seconds * sample / SAMPLES) {
            play_round(true);
        }
        mean.counted_mib += metric("collide_memory_bytes") / (1 << 20) / SAMPLES;
        mean.resident_mib += gauge_resident_kib(&server) / 1024 / SAMPLES;
    }
    printf("%7" PRIu64 " %12.0f %7.0f %9" PRIu64 " %12.1f %13.1f\n", (now_ms() - start_ms) / 1000,
           metric("collide_connections"), metric("collide_worlds"), scene.tally.ticks,
           mean.counted_mib, mean.resident_mib);
    fflush(stdout);
    return mean;
}

int main(int argc, char **argv) {
    const uint64_t seconds = argc > 1 ? strtoull(argv[1], NULL, 10) : 1200;
    require(argc <= 2 && seconds > 0, "the one argument is how many seconds to run");
    set_up();
    const uint64_t start_ms = now_ms();
    footprint tenths[10];
    printf("seconds  connections  worlds     ticks  counted MiB  resident MiB\n");
    for (size_t i = 0; i < ARRAY_COUNT(tenths); i++) {
        tenths[i] = play_tenth(start_ms, seconds, i);
    }
    for (const uint64_t end_ms = now_ms(); !play_round(false);) {
        require(now_ms() - end_ms < SETTLING_MS, "a client never got all that it waited for");
    }
    stage_print_tally(&scene.tally);
    printf("No event was lost. The daemon took %.0f s of processor time.\n",
           gauge_processor_us(&server) / 1e6);
    tear_down();
    require(tenths[9].counted_mib <= 1.05 * tenths[5].counted_mib &&
                tenths[9].resident_mib <= 1.05 * tenths[5].resident_mib,
            "memory grew by over 5% in the second half");
    return EXIT_SUCCESS;
}
