/* Drives a service with many clients, on one thread and a clock of its own. The seed decides all:
 * where frames are split, which job runs next, who loses a connection, and which allocation fails.
 *
 * COLLIDE_SEEDS is how many runs to make, and COLLIDE_SEED the first. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "simulation/guest.h"
#include "simulation/vandal.h"
#include "support/stepper.h"

enum { GAMES = 4, GUESTS = 8, VANDALS = 2, LINES = 2 * GAMES + GUESTS + VANDALS };
enum { STEPS = 20000, SETTLING_ROUNDS = 2000, QUICK_SEEDS = 100 };

static stage scene;
static service *host;
static bool woken;
static game games[GAMES];
static guest guests[GUESTS];
static line vandals[VANDALS];

static bool in_service;       /* The clients allocate through the same calls. */
static uint32_t failure_odds; /* 0 is never. */
static size_t live_allocations;

#define SERVE(call) (in_service = true, (void)(call), in_service = false)

static bool grant_allocation(void) {
    /* Failures come in runs, or the way out of one would never meet another. */
    static bool failing;
    if (!in_service) {
        return true;
    }
    failing = failure_odds != 0 && stage_one_in(&scene, failing ? 2 : failure_odds);
    scene.failures += failing;
    live_allocations += !failing;
    return !failing;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
int __real_posix_memalign(void **memory, size_t alignment, size_t bytes);
void *__real_mmap(void *at, size_t bytes, int protection, int flags, int file, off_t offset);
void __real_budget_free(void *memory);

int __wrap_posix_memalign(void **memory, size_t alignment, size_t bytes) {
    return grant_allocation() ? __real_posix_memalign(memory, alignment, bytes) : ENOMEM;
}

void *__wrap_mmap(void *at, size_t bytes, int protection, int flags, int file, off_t offset) {
    return grant_allocation() ? __real_mmap(at, bytes, protection, flags, file, offset)
                              : MAP_FAILED;
}

void __wrap_budget_free(void *memory) {
    live_allocations -= in_service && memory != NULL;
    __real_budget_free(memory);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void wake(void *context) {
    (void)context;
    woken = true;
}

static uint64_t read_clock(void *context) {
    (void)context;
    return scene.now_ms;
}

static uint32_t pick(uint32_t count) {
    return random_below(&scene.random, count);
}

static line *line_at(size_t index) {
    if (index < 2 * GAMES) {
        return &games[index / 2].lines[index % 2];
    }
    index -= 2 * GAMES;
    return index < GUESTS ? &guests[index].through : &vandals[index - GUESTS];
}

void transport_connect(line *self) {
    SERVE(self->client = service_attach(host, self));
    self->ended = self->client == NULL;
    self->may_write = true;
}

void transport_disconnect(line *self) {
    if (self->client != NULL) {
        SERVE(service_detach(self->client));
        self->client = NULL;
    }
}

/* Like the daemon, this looks again at a client only when the service says that it has changed, so
 * a change that goes unreported shows as a run that never settles. */
static void note_changes(void) {
    for (service_client *client; (client = service_next_changed(host)) != NULL;) {
        line *changed = service_client_context(client);
        changed->may_read = changed->may_write = true;
    }
}

static size_t pick_piece(void) {
    return stage_one_in(&scene, 4) ? 1 + pick(8) : 1 + pick(UINT32_C(64) << pick(12));
}

static void deliver_requests(line *self) {
    if (self->client == NULL || !self->may_write || self->output.count == 0) {
        return;
    }
    const size_t count = size_min(self->output.count, pick_piece());
    size_t moved = 0;
    SERVE(moved = service_write(self->client, self->output.items, count));
    self->may_write = moved == count;
    line_shrink(&self->output, moved);
}

static void deliver_responses(line *self) {
    if (self->client == NULL || !self->may_read) {
        return;
    }
    service_span oldest;
    for (size_t left = pick_piece(); left > 0; left -= oldest.count) {
        self->may_read = service_output_peek(self->client, &oldest, 1) == 1;
        if (!self->may_read) {
            break;
        }
        oldest.count = size_min(oldest.count, left);
        memcpy(line_grow(self, &self->input, oldest.count), oldest.bytes, oldest.count);
        SERVE(service_output_consume(self->client, oldest.count));
        self->may_write = true;
    }
    if (!self->may_read && service_is_closing(self->client)) {
        transport_disconnect(self);
        self->ended = true;
    }
}

static void run_a_job(void) {
    if (stepper_waiting() > 0) {
        SERVE(stepper_run(pick((uint32_t)stepper_waiting())));
    }
}

static void poll_if_due(void) {
    if (woken || service_timeout_ms(host) == 0) {
        woken = false;
        SERVE(service_poll(host));
    }
}

static void make_trouble(void) {
    const uint32_t kind = pick(20);
    if (kind < 8) {
        game_stumble(&games[pick(GAMES)]);
    } else if (kind < 11) {
        guest_leave(&guests[pick(GUESTS)]);
    } else if (kind < 13) {
        guest_binge(&guests[pick(GUESTS)], pick(40));
    } else if (kind < 16) {
        vandal_act(&vandals[pick(VANDALS)], &scene);
    } else {
        scene.now_ms += pick((uint32_t)scene.limits.grace_ms * 3 / 2);
    }
}

/* One line at a time goes unread. */
static void step(size_t stalled) {
    const uint32_t kind = pick(200);
    const size_t chosen = pick(LINES);
    if (kind < 50) {
        deliver_requests(line_at(chosen));
    } else if (kind < 120) {
        if (chosen != stalled) {
            deliver_responses(line_at(chosen));
        }
    } else if (kind < 135) {
        run_a_job();
    } else if (kind < 150) {
        poll_if_due();
    } else if (kind < 170) {
        game_attend(&games[chosen % GAMES]);
    } else if (kind < 180) {
        game_act(&games[chosen % GAMES]);
    } else if (kind < 196) {
        guest_attend(&guests[chosen % GUESTS]);
    } else if (kind < 199) {
        guest_act(&guests[chosen % GUESTS]);
    } else {
        make_trouble();
    }
    note_changes();
}

/* Whether every client had all that it waited for. */
static bool give_everyone_a_turn(void) {
    for (size_t i = 0; i < LINES; i++) {
        deliver_requests(line_at(i));
        run_a_job();
        poll_if_due();
        note_changes();
        deliver_responses(line_at(i));
    }
    bool at_rest = true;
    for (size_t i = 0; i < GAMES; i++) {
        game_attend(&games[i]);
        at_rest &= game_is_at_rest(&games[i]);
    }
    for (size_t i = 0; i < GUESTS; i++) {
        guest_attend(&guests[i]);
        at_rest &= guest_is_at_rest(&guests[i]);
    }
    return at_rest;
}

static void set_up(uint64_t seed) {
    scene.seed = scene.random.state = seed;
    scene.limits = service_default_limits();
    scene.limits.unread_bytes = UINT64_C(1024) << pick(6);
    scene.limits.grace_ms = 4000;
    if (stage_one_in(&scene, 4)) {
        scene.limits.pairs = 10 + pick(20);
    }
    const service_options options = {
        .workers = 1 + pick(3), .limits = &scene.limits, .wake = wake, .now_ms = read_clock};
    error err;
    SERVE(EXPECT(&scene, service_create(&options, &host, &err) == STATUS_OK));
    stepper_hold(true);
    for (size_t i = 0; i < GAMES; i++) {
        games[i] = (game){.scene = &scene, .mean_ticks = 40};
    }
    for (size_t i = 0; i < GUESTS; i++) {
        guests[i] = (guest){.scene = &scene, .host = &games[i % GAMES], .subscribes = pick(4) > 0};
    }
}

/* With its clients gone and the grace period over, the service must hold nothing. */
static void tear_down(void) {
    for (size_t i = 0; i < LINES; i++) {
        line_disconnect(line_at(i));
    }
    for (size_t i = 0; i < GAMES; i++) {
        game_free(&games[i]);
    }
    SERVE(stepper_hold(false));
    scene.now_ms += scene.limits.grace_ms;
    for (int round = 0; round < LINES; round++) {
        poll_if_due();
    }
    const service_stats left = service_get_stats(host);
    EXPECT(&scene, left.clients == 0 && left.worlds == 0 && left.requests == 0);
    SERVE(service_destroy(host));
    EXPECT(&scene, live_allocations == 0);
    stage_clear(&scene);
}

static void run(uint64_t seed) {
    set_up(seed);
    failure_odds = seed % 2 == 0 ? 0 : UINT32_C(16) << pick(5);
    size_t stalled = 0;
    for (int i = 0; i < STEPS; i++) {
        stalled = i % 2000 == 0 ? pick(LINES) : stalled;
        step(stalled);
    }
    failure_odds = 0;
    for (int round = 0; !give_everyone_a_turn(); round++) {
        EXPECT(&scene, round < SETTLING_ROUNDS);
    }
    tear_down();
}

static uint64_t setting(const char *name, uint64_t usual) {
    const char *text = getenv(name);
    return text == NULL ? usual : strtoull(text, NULL, 10);
}

int main(void) {
    const uint64_t first = setting("COLLIDE_SEED", 0);
    const uint64_t count = setting("COLLIDE_SEEDS", QUICK_SEEDS);
    for (uint64_t seed = first; seed - first < count; seed++) {
        run(seed);
    }
    const stage_tally *seen = &scene.tally;
    stage_print_tally(seen);
    if (count >= QUICK_SEEDS) {
        EXPECT(&scene, seen->events && seen->updates && seen->answers && seen->repeats);
        EXPECT(&scene, seen->fencings && seen->lags && seen->overflows && seen->refusals);
        EXPECT(&scene, seen->lost_worlds);
    }
    return EXIT_SUCCESS;
}
