#include "sizing/gauge.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

void give_up(const char *reason) {
    fflush(stdout);
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, reason);
    exit(EXIT_FAILURE);
}

cld_client *gauge_enter(const test_daemon *server) {
    cld_client *client = cld_create(&(cld_options){.timeout_ms = 600000, .no_reconnect = true});
    require(client != NULL, "out of memory");
    CHECK(client, cld_connect(client, server->address));
    CHECK(client, cld_open(client, NULL, NULL));
    return client;
}

static double read_status(const test_daemon *server, const char *name) {
    char text[4096];
    snprintf(text, sizeof text, "/proc/%d/status", server->pid);
    FILE *file = fopen(text, "re");
    require(file != NULL, "the daemon is gone");
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    const char *found = strstr(text, name);
    require(found != NULL, "the daemon is gone");
    return strtod(found + strlen(name), NULL);
}

double gauge_resident_kib(const test_daemon *server) {
    return read_status(server, "VmRSS:");
}

double gauge_peak_kib(const test_daemon *server) {
    return read_status(server, "VmHWM:");
}

double gauge_processor_us(const test_daemon *server) {
    clockid_t clock = 0;
    require(clock_getcpuclockid(server->pid, &clock) == 0, "the daemon is gone");
    return (double)clock_read_ns(clock) / 1e3;
}

void gauge_sleep_until(uint64_t due_ns) {
    const struct timespec due = {(time_t)(due_ns / 1000000000), (long)(due_ns % 1000000000)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
}
