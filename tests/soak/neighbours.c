/* collide-soak-neighbours: how late light worlds get their ticks at 60 Hz, while one other world of
 * the same daemon is at each of its default limits in turn. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/macros.h"
#include "sizing/field.h"
#include "sizing/gauge.h"

enum { WORLDS = 8, CAPSULES = 100, HZ = 60, TICKS = 10 * HZ, TICK_NS = 1000000000 / HZ };

/* Just within the limits on pairs, query work, frames and bodies. */
enum { PILED_BODIES = 2000, MOST_RAYS = 2000000, MOST_CELLS = 1850, MOST_CAPSULES = 999999 };

typedef struct {
    cld_client *client;
    field runners;
    int number;
    uint64_t start_ns;
    uint64_t *delays_ns;
} light_world;

typedef struct {
    const char *name;
    void (*load)(cld_client *client, field *scene, int round);
} burden;

static test_daemon server;
static _Atomic int playing;

static cld_client *enter(void) {
    cld_client *client = gauge_enter(&server);
    CHECK(client, field_register_ground(client, FIELD_USUAL_CELLS, NULL));
    return client;
}

static void run_capsules(cld_client *client, field *scene, size_t count, int number) {
    const cld_tick_input input = field_tick(scene, count, number);
    CHECK(client, cld_tick(client, &input, NULL));
}

/* A delay counts from when the tick was due, so one long wait also shows in the ticks behind it. */
static void *play(void *context) {
    light_world *self = context;
    for (uint64_t i = 0; i < TICKS; i++) {
        const uint64_t due_ns = self->start_ns + i * TICK_NS;
        gauge_sleep_until(due_ns);
        run_capsules(self->client, &self->runners, CAPSULES, self->number++);
        self->delays_ns[i] = clock_now_ns() - due_ns;
    }
    playing--;
    return NULL;
}

static void rest(cld_client *client, field *scene, int round) {
    (void)client;
    (void)scene;
    (void)round;
    gauge_sleep_until(clock_now_ns() + 1000000000);
}

static void pile_up(cld_client *client, field *scene, int round) {
    (void)scene;
    static cld_body bodies[PILED_BODIES];
    for (size_t i = 0; i < PILED_BODIES; i++) {
        bodies[i] = (cld_body){i + 1, cld_shape_sphere(1),
                               .pose.position = {1e-4 * (double)i, 0.1 * (round % 2), 0}};
    }
    const cld_tick_input input = {.put = bodies, .put_count = PILED_BODIES};
    CHECK(client, cld_tick(client, &input, NULL));
}

static void crowd(cld_client *client, field *scene, int round) {
    run_capsules(client, scene, MOST_CAPSULES, round);
}

static void shoot(cld_client *client, field *scene, int round) {
    static cld_query rays;
    if (round == 0) {
        run_capsules(client, scene, 10000, 0);
        rays = field_rays(scene, MOST_RAYS, 10000);
    }
    const cld_answers *answers = NULL;
    CHECK(client, cld_ask(client, &rays, 1, &answers));
    require(answers->answers->error.code == CLD_OK, answers->answers->error.message);
}

static void build(cld_client *client, field *scene, int round) {
    (void)scene;
    CHECK(client, cld_release_shape(client, 1));
    CHECK(client, field_register_ground(client, MOST_CELLS - (uint32_t)round, NULL));
}

static void chatter(cld_client *client, field *scene, int round) {
    (void)scene;
    (void)round;
    for (int i = 0; i < 10000; i++) {
        CHECK(client, cld_send(client, &(cld_request){.kind = CLD_REQUEST_TICK}, NULL));
    }
    CHECK(client, cld_get_status(client, NULL, NULL));
    for (const cld_message *message; cld_poll(client, 0, &message) == CLD_OK;) {
    }
}

static int by_value(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Whether the 99th percentile is within a tick. */
static bool measure(light_world *worlds, const burden *heavy) {
    static uint64_t delays_ns[WORLDS * TICKS];
    cld_client *client = enter();
    field scene = {0};
    pthread_t threads[WORLDS];
    const uint64_t start_ns = clock_now_ns() + TICK_NS;
    playing = WORLDS;
    for (size_t i = 0; i < WORLDS; i++) {
        worlds[i].start_ns = start_ns + i * TICK_NS / WORLDS;
        worlds[i].delays_ns = delays_ns + i * TICKS;
        require(pthread_create(&threads[i], NULL, play, &worlds[i]) == 0, "out of threads");
    }
    int rounds = 0;
    while (playing > 0) {
        heavy->load(client, &scene, rounds++);
    }
    for (size_t i = 0; i < WORLDS; i++) {
        pthread_join(threads[i], NULL);
    }
    cld_destroy(client);
    field_free(&scene);
    const size_t count = ARRAY_COUNT(delays_ns);
    qsort(delays_ns, count, sizeof *delays_ns, by_value);
    const size_t median = count / 2;
    const size_t p99 = count * 99 / 100;
    printf("%-34s %6d %8.2f %8.2f %8.2f\n", heavy->name, rounds, (double)delays_ns[median] / 1e6,
           (double)delays_ns[p99] / 1e6, (double)delays_ns[count - 1] / 1e6);
    fflush(stdout);
    return delays_ns[p99] <= TICK_NS;
}

int main(void) {
    static const burden burdens[] = {
        {"an idle world", rest},
        {"ticks with 2 million pairs", pile_up},
        {"ticks with a million bodies", crowd},
        {"asks of 2 million rays", shoot},
        {"meshes of 6.8 million triangles", build},
        {"10,000 pipelined ticks", chatter},
    };
    require(test_daemon_start(&server, "127.0.0.1:0", 0), "no daemon");
    light_world worlds[WORLDS] = {0};
    for (light_world *each = worlds; each < worlds + WORLDS; each++) {
        each->client = enter();
        run_capsules(each->client, &each->runners, CAPSULES, each->number++);
    }
    printf("Milliseconds from when a tick is due to its result, in %d worlds of %d bodies\n"
           "%-34s %6s %8s %8s %8s\n",
           WORLDS, CAPSULES, "beside", "rounds", "median", "p99", "worst");
    bool in_time = true;
    for (size_t i = 0; i < ARRAY_COUNT(burdens); i++) {
        in_time &= measure(worlds, &burdens[i]);
    }
    for (light_world *each = worlds; each < worlds + WORLDS; each++) {
        cld_destroy(each->client);
        field_free(&each->runners);
    }
    test_daemon_stop(&server);
    require(in_time, "a p99 is over one tick; if the first is too, the machine is busy");
    return EXIT_SUCCESS;
}
