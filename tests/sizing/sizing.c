/* collide-sizing: measures what connections, worlds, shapes and ticks cost a daemon that it starts
 * on loopback. The figures are those of docs/operations.md. */
#include <collide/collide.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "sizing/field.h"
#include "sizing/gauge.h"
#include "support/certificate.h"
#include "support/daemon.h"

enum { CONNECTIONS = 500, MAX_BODIES = 10000, WARM_TICKS = 100, TICKS = 500, ROUNDS = 5 };

static test_folder folder;
static certificate_files certificate;
static test_daemon server;
static field runners;

static void restart(const char *address) {
    test_daemon_signal(&server, SIGKILL);
    require(test_daemon_start_with(&server, (const char *[]){"--listen", address, "--workers", "1",
                                                             "--tls-certificate", certificate.chain,
                                                             "--tls-key", certificate.key, NULL}),
            "no daemon");
}

static double client_us(void) {
    return (double)clock_thread_ns() / 1e3;
}

static cld_client *enter(const cld_open_options *open, bool reconnect) {
    cld_client *client = cld_create(&(cld_options){
        .timeout_ms = 60000, .tls_ca_file = certificate.authority, .no_reconnect = !reconnect});
    require(client != NULL, "out of memory");
    CHECK(client, cld_connect(client, server.address));
    CHECK(client, cld_open(client, open, NULL));
    return client;
}

static void measure_connections(const char *name, const char *address, cld_open_mode mode) {
    restart(address);
    cld_client *clients[CONNECTIONS + 1] = {enter(&(cld_open_options){.world = "w"}, false)};
    const double kib = gauge_resident_kib(&server);
    const double us = gauge_processor_us(&server);
    for (size_t i = 1; i <= CONNECTIONS; i++) {
        clients[i] = enter(
            &(cld_open_options){.world = mode == CLD_OPEN_JOIN ? "w" : "", .mode = mode}, false);
    }
    printf("%-32s %6.1f KiB, %5.0f us to open\n", name,
           (gauge_resident_kib(&server) - kib) / CONNECTIONS,
           (gauge_processor_us(&server) - us) / CONNECTIONS);
    for (size_t i = 0; i <= CONNECTIONS; i++) {
        cld_destroy(clients[i]);
    }
}

static const cld_shape_info *register_level(cld_client *client) {
    const cld_shape_info *info = NULL;
    CHECK(client, field_register_ground(client, FIELD_USUAL_CELLS, &info));
    return info;
}

static void measure_level(void) {
    restart("127.0.0.1:0");
    cld_client *client = enter(NULL, false);
    const double kib = gauge_resident_kib(&server);
    const double us = gauge_processor_us(&server);
    printf("%-32s %6.1f MiB\n", "an idle daemon", kib / 1024);
    const cld_shape_info *info = register_level(client);
    const double triangles = (double)info->triangles;
    printf("%-32s %6.0f bytes, %.0f at the build's peak, %.2f us to build\n", "a triangle",
           (double)info->memory_bytes / triangles,
           (gauge_peak_kib(&server) - kib) * 1024 / triangles,
           (gauge_processor_us(&server) - us) / triangles);
    cld_destroy(client);
}

static void tick(cld_client *client, size_t count, int number, double *spent_us) {
    const cld_tick_input input = field_tick(&runners, count, number);
    const cld_tick_result *result = NULL;
    const double start_us = client_us();
    CHECK(client, cld_tick(client, &input, &result));
    *spent_us += client_us() - start_us;
}

static cld_client *start_match(size_t count, uint32_t history_ticks, bool reconnect) {
    cld_client *client =
        enter(&(cld_open_options){.settings.history_ticks = history_ticks}, reconnect);
    register_level(client);
    for (int number = 0; number < WARM_TICKS; number++) {
        tick(client, count, number, &(double){0});
    }
    return client;
}

typedef struct {
    double daemon_us, client_us, kib;
} tick_cost;

/* The least of several rounds, since a busy machine only ever adds. */
static tick_cost measure_ticks(const char *address, size_t count, uint32_t history_ticks,
                               bool reconnect) {
    restart(address);
    cld_client *client = start_match(count, history_ticks, reconnect);
    tick_cost least = {INFINITY, INFINITY, 0};
    for (int round = 0; round < ROUNDS; round++) {
        const double start_us = gauge_processor_us(&server);
        double spent_us = 0;
        for (int i = 0; i < TICKS / ROUNDS; i++) {
            tick(client, count, WARM_TICKS + round * TICKS / ROUNDS + i, &spent_us);
        }
        least.daemon_us =
            fmin(least.daemon_us, (gauge_processor_us(&server) - start_us) * ROUNDS / TICKS);
        least.client_us = fmin(least.client_us, spent_us * ROUNDS / TICKS);
    }
    const uint64_t level_bytes = register_level(client)->memory_bytes;
    const cld_status *status = NULL;
    CHECK(client, cld_get_status(client, NULL, &status));
    least.kib = (double)(status->worlds->memory_bytes - level_bytes) / 1024;
    cld_destroy(client);
    return least;
}

static void measure_rebuild(void) {
    char address[128];
    snprintf(address, sizeof address, "unix:%s", folder_path(&folder, "socket"));
    restart(address);
    cld_client *client = start_match(MAX_BODIES, 0, true);
    restart(address);
    double spent_us = -gauge_processor_us(&server);
    tick(client, MAX_BODIES, WARM_TICKS, &spent_us);
    printf("\nrebuilding the level and %d bodies: %.0f ms of daemon and client\n", MAX_BODIES,
           (spent_us + gauge_processor_us(&server)) / 1000);
    cld_destroy(client);
}

int main(void) {
    folder_create(&folder);
    certificate = certificate_issue(&folder, "server", "IP:127.0.0.1", 1);
    measure_level();
    measure_connections("a connection", "127.0.0.1:0", CLD_OPEN_JOIN);
    measure_connections("a connection with TLS", "tls:127.0.0.1:0", CLD_OPEN_JOIN);
    measure_connections("a connection and an empty world", "127.0.0.1:0", CLD_OPEN_CREATE);
    printf(
        "\nProcessor time of a tick in microseconds, and memory in KiB\n"
        "bodies   daemon  with TLS   client  with reconnect   memory  with 64 ticks of history\n");
    for (size_t count = 10; count <= MAX_BODIES; count *= 10) {
        const tick_cost plain = measure_ticks("127.0.0.1:0", count, 0, false);
        const tick_cost secure = measure_ticks("tls:127.0.0.1:0", count, 0, false);
        const tick_cost kept = measure_ticks("127.0.0.1:0", count, 64, true);
        printf("%6zu %8.0f %9.0f %8.0f %15.0f %8.0f %8.0f\n", count, plain.daemon_us,
               secure.daemon_us, plain.client_us, kept.client_us, plain.kib, kept.kib);
    }
    measure_rebuild();
    test_daemon_stop(&server);
    field_free(&runners);
    folder_remove(&folder);
    return EXIT_SUCCESS;
}
