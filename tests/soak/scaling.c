/* collide-soak-scaling: what ten times the usual mesh, bodies and rays cost a daemon with one
 * worker. Each round has new daemons, and the least counts, since a busy machine only ever adds. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "sizing/field.h"
#include "sizing/gauge.h"

enum { CAPSULES = 1000, RAYS = 10000, FACTOR = 10, ROUNDS = 5, TICKS = 60, ASKS = 5 };
enum { MESH, BODIES, QUERIES, PARTS };

/* "About twelve." */
static const double worst_ratio = 13;

typedef struct {
    double us[PARTS], kib[PARTS];
} costs;

static test_daemon server;

static void note(costs *least, size_t part, double us, double kib) {
    least->us[part] = least->us[part] == 0 ? us : fmin(least->us[part], us);
    least->kib[part] = least->kib[part] == 0 ? kib : fmin(least->kib[part], kib);
}

static double counted_kib(cld_client *client) {
    const cld_status *status = NULL;
    CHECK(client, cld_get_status(client, NULL, &status));
    return (double)status->worlds->memory_bytes / 1024;
}

static void measure_mesh(cld_client *client, size_t scale, costs *least) {
    const double us = gauge_processor_us(&server);
    const double kib = gauge_resident_kib(&server);
    const uint32_t cells = (uint32_t)(FIELD_USUAL_CELLS * sqrt((double)scale));
    CHECK(client, field_register_ground(client, cells, NULL));
    note(least, MESH, gauge_processor_us(&server) - us, gauge_peak_kib(&server) - kib);
}

static void measure_bodies(cld_client *client, field *scene, size_t scale, costs *least) {
    const double kib = counted_kib(client);
    double us = 0;
    for (int number = 0; number < 2 * TICKS; number++) {
        us = number == TICKS ? gauge_processor_us(&server) : us;
        const cld_tick_input input = field_tick(scene, scale * CAPSULES, number);
        CHECK(client, cld_tick(client, &input, NULL));
    }
    note(least, BODIES, (gauge_processor_us(&server) - us) / TICKS, counted_kib(client) - kib);
}

static void measure_rays(cld_client *client, field *scene, size_t scale, costs *least) {
    const cld_query rays = field_rays(scene, scale * RAYS, scale * CAPSULES);
    const double us = gauge_processor_us(&server);
    for (int i = 0; i < ASKS; i++) {
        const cld_answers *answers = NULL;
        CHECK(client, cld_ask(client, &rays, 1, &answers));
        require(answers->answers->hits.count > rays.rays.count / 2, "most rays missed");
    }
    note(least, QUERIES, (gauge_processor_us(&server) - us) / ASKS, INFINITY);
}

/* Apart, on flat ground, because the memory that a mesh's build left free would hide theirs. */
static void measure_ray_memory(field *scene, size_t scale, costs *least) {
    require(test_daemon_start(&server, "127.0.0.1:0", 1), "no daemon");
    cld_client *client = gauge_enter(&server);
    const cld_body ground = {1, .shape = cld_shape_box(1000, 0.1f, 1000)};
    CHECK(client, cld_tick(client, &(cld_tick_input){.put = &ground, .put_count = 1}, NULL));
    const double kib = gauge_resident_kib(&server);
    const cld_query rays = field_rays(scene, scale * RAYS, scale * CAPSULES);
    CHECK(client, cld_ask(client, &rays, 1, NULL));
    note(least, QUERIES, INFINITY, gauge_peak_kib(&server) - kib);
    cld_destroy(client);
    test_daemon_stop(&server);
}

static void measure(size_t scale, costs *least) {
    require(test_daemon_start(&server, "127.0.0.1:0", 1), "no daemon");
    cld_client *client = gauge_enter(&server);
    /* A square at both sizes, so that a ray passes about as many bodies in each. */
    field scene = {.row = (size_t)sqrt((double)(scale * CAPSULES))};
    measure_mesh(client, scale, least);
    measure_bodies(client, &scene, scale, least);
    measure_rays(client, &scene, scale, least);
    cld_destroy(client);
    test_daemon_stop(&server);
    measure_ray_memory(&scene, scale, least);
    field_free(&scene);
}

int main(void) {
    static const char *const names[PARTS] = {"building 250,000 triangles", "a tick of 1,000 bodies",
                                             "an ask of 10,000 rays"};
    costs usual = {0};
    costs tenfold = {0};
    for (int round = 0; round < ROUNDS; round++) {
        measure(1, &usual);
        measure(FACTOR, &tenfold);
    }
    printf("%-28s %9s %9s %6s %9s %9s %6s\n", "", "ms", "tenfold", "ratio", "MiB", "tenfold",
           "ratio");
    bool in_proportion = true;
    for (size_t part = 0; part < PARTS; part++) {
        const double time_ratio = tenfold.us[part] / usual.us[part];
        const double memory_ratio = tenfold.kib[part] / usual.kib[part];
        printf("%-28s %9.2f %9.2f %6.1f %9.1f %9.1f %6.1f\n", names[part], usual.us[part] / 1000,
               tenfold.us[part] / 1000, time_ratio, usual.kib[part] / 1024,
               tenfold.kib[part] / 1024, memory_ratio);
        in_proportion &= time_ratio <= worst_ratio && memory_ratio <= worst_ratio;
    }
    require(in_proportion, "a ratio is over 13");
    return EXIT_SUCCESS;
}
