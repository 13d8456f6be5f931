/* collide-soak-caps: sends ever larger meshes, crowds and batches of rays to a daemon with little
 * memory. Each must end in a refusal, after which that client and another go on. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "base/macros.h"
#include "sizing/field.h"
#include "sizing/gauge.h"

enum { CAP_MIB = 256, FIRST_COUNT = 10000, MOST_COUNT = 100000000, NEIGHBOURS = 100 };

/* What the daemon does not count: its code, its stacks, and what malloc keeps. */
enum { UNCOUNTED_MIB = 64 };

typedef struct {
    const char *name;
    cld_error (*send)(cld_client *client, field *scene, size_t count);
} demand;

static test_daemon server;

static cld_error outcome_of(const cld_client *client, cld_code code) {
    return (cld_error){code, cld_last_error(client)};
}

static cld_error send_mesh(cld_client *client, field *scene, size_t count) {
    (void)scene;
    CHECK(client, cld_release_shape(client, 1));
    const uint32_t cells = (uint32_t)sqrt((double)count / 2);
    return outcome_of(client, field_register_ground(client, cells, NULL));
}

static cld_error send_bodies(cld_client *client, field *scene, size_t count) {
    const cld_tick_input input = field_tick(scene, count, 0);
    const cld_tick_result *result = NULL;
    const cld_code code = cld_tick(client, &input, &result);
    if (code != CLD_OK) {
        return outcome_of(client, code);
    }
    return result->rejection_count > 0 ? result->rejections->error : result->overflow;
}

static cld_error send_rays(cld_client *client, field *scene, size_t count) {
    const cld_tick_input input = field_tick(scene, NEIGHBOURS, 0);
    CHECK(client, cld_tick(client, &input, NULL));
    const cld_query rays = field_rays(scene, count, NEIGHBOURS);
    const cld_answers *answers = NULL;
    const cld_code code = cld_ask(client, &rays, 1, &answers);
    return code == CLD_OK ? answers->answers->error : outcome_of(client, code);
}

static void start(bool by_kernel) {
    char cap[16];
    snprintf(cap, sizeof cap, "%dMiB", CAP_MIB);
    require(test_daemon_start_with(&server, (const char *[]){"--listen", "127.0.0.1:0", "--workers",
                                                             "2", "--memory-bytes",
                                                             by_kernel ? "none" : cap, NULL}),
            "no daemon");
    const struct rlimit data = {CAP_MIB << 20, CAP_MIB << 20};
    require(!by_kernel || prlimit(server.pid, RLIMIT_DATA, &data, NULL) == 0, "cannot cap it");
}

static void tick_neighbour(cld_client *neighbour, field *scene, int number) {
    const cld_tick_input input = field_tick(scene, NEIGHBOURS, number);
    const cld_tick_result *result = NULL;
    CHECK(neighbour, cld_tick(neighbour, &input, &result));
    require(result->rejection_count == 0 && result->overflow.code == CLD_OK,
            "another world is hurt");
}

static void push_until_refused(const demand *growing, bool by_kernel) {
    start(by_kernel);
    field scene = {0};
    cld_client *clients[] = {gauge_enter(&server), gauge_enter(&server)};
    for (size_t i = 0; i < ARRAY_COUNT(clients); i++) {
        CHECK(clients[i], field_register_ground(clients[i], 100, NULL));
    }
    size_t count = FIRST_COUNT;
    cld_error refusal = {CLD_OK, ""};
    for (int number = 0; refusal.code == CLD_OK; number++) {
        count += count / 2;
        require(count < MOST_COUNT, "nothing was refused");
        tick_neighbour(clients[1], &scene, number);
        refusal = growing->send(clients[0], &scene, count);
    }
    const double peak_mib = gauge_peak_kib(&server) / 1024;
    printf("%-13s %8zu %-9s peak %3.0f MiB: %s\n", by_kernel ? "RLIMIT_DATA" : "memory_bytes",
           count, growing->name, peak_mib, refusal.message);
    require(refusal.code == CLD_LIMIT_EXCEEDED, "that is not a LIMIT_EXCEEDED");
    require(peak_mib <= CAP_MIB + UNCOUNTED_MIB, "the daemon took more than its cap");
    tick_neighbour(clients[1], &scene, 0);
    CHECK(clients[0], cld_tick(clients[0], &(cld_tick_input){0}, NULL));
    cld_destroy(clients[0]);
    cld_destroy(clients[1]);
    field_free(&scene);
    require(test_daemon_stop(&server) == 0, "the daemon did not stop cleanly");
}

int main(void) {
    static const demand demands[] = {
        {"triangles", send_mesh}, {"bodies", send_bodies}, {"rays", send_rays}};
    printf("The first refusal under a cap of %d MiB\n", CAP_MIB);
    for (size_t i = 0; i < 2 * ARRAY_COUNT(demands); i++) {
        push_until_refused(&demands[i / 2], i % 2);
    }
    return EXIT_SUCCESS;
}
