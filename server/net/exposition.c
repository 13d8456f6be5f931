#include "net/exposition.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/macros.h"
#include "service/limit.h"

typedef struct {
    const char *name;
    uint64_t value;
    const char *help;
} sample;

static void heading(FILE *out, const char *name, const char *type, const char *help) {
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_samples(FILE *out, const char *type, const sample *samples, size_t count) {
    for (size_t i = 0; i < count; i++) {
        heading(out, samples[i].name, type, samples[i].help);
        fprintf(out, "%s %" PRIu64 "\n", samples[i].name, samples[i].value);
    }
}

static uint64_t resident_bytes(void) {
    char text[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    if (file != NULL) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        fclose(file);
    }
    char *second = NULL;
    strtoull(text, &second, 10);
    return strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
}

static void write_gauges(FILE *out, const service_metrics *now) {
    const sample gauges[] = {
        {"collide_connections", now->connections, "Open connections."},
        {"collide_worlds", now->worlds, "Worlds, abandoned ones included."},
        {"collide_abandoned_worlds", now->abandoned_worlds, "Worlds that await their owner."},
        {"collide_requests_in_progress", now->requests_in_progress, "Queued or running."},
        {"collide_shapes", now->shapes, "Registered shapes."},
        {"collide_bodies", now->bodies, "Bodies."},
        {"collide_pairs", now->pairs, "Pairs of bodies near enough to be watched."},
        {"collide_contacts", now->contacts, "Pairs of bodies in contact."},
        {"collide_memory_bytes", now->memory_bytes, "What counts against memory_bytes."},
        {"collide_world_memory_bytes", now->world_memory_bytes, "All worlds, without shapes."},
        {"collide_draining", now->draining, "1 once the daemon is stopping."},
        {"process_resident_memory_bytes", resident_bytes(), "Resident memory."},
    };
    write_samples(out, "gauge", gauges, ARRAY_COUNT(gauges));
}

static void write_counters(FILE *out, const service_metrics *now) {
    const metrics_counters *total = &now->total;
    const sample counters[] = {
        {"collide_connections_accepted_total", total->connections, "Connections accepted."},
        {"collide_worlds_created_total", total->worlds, "Worlds created."},
        {"collide_received_bytes_total", total->received_bytes, "From clients, without TLS."},
        {"collide_sent_bytes_total", total->sent_bytes, "To clients, without TLS."},
        {"collide_allocations_total", now->allocations, "Steady ticks make none."},
        {"collide_heavy_requests_total", total->heavy_requests, "Run in the heavy pool."},
        {"collide_tick_overflows_total", total->overflows, "Ticks that updated no contacts."},
        {"collide_rejected_rows_total", total->rejected_rows, "Rows that ticks left out."},
        {"collide_events_total", total->events, "Rows of contact events."},
        {"collide_feature_walks_total", total->walks, "Closest-feature walks on polytopes."},
        {"collide_walk_fallbacks_total", total->walk_fallbacks, "Walks that fell back on GJK."},
        {"collide_gjk_runs_total", total->gjk_runs, "Runs of GJK for contacts."},
        {"collide_epa_runs_total", total->epa_runs, "Runs of EPA for contacts."},
        {"collide_iterations_given_up_total", total->gave_up, "They gave a safe bound instead."},
    };
    write_samples(out, "counter", counters, ARRAY_COUNT(counters));
    heading(out, "process_cpu_seconds_total", "counter", "Processor time, user and system.");
    fprintf(out, "process_cpu_seconds_total %.3f\n",
            (double)clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) / 1e9);
}

static void write_by_code(FILE *out, const char *name, const uint64_t *counts, const char *help) {
    heading(out, name, "counter", help);
    for (status code = STATUS_OK + 1; code <= STATUS_INTERNAL; code++) {
        fprintf(out, "%s{code=\"%s\"} %" PRIu64 "\n", name, metrics_code_name(code), counts[code]);
    }
}

static void write_requests(FILE *out, const metrics_counters *total) {
    heading(out, "collide_requests_total", "counter", "Requests, refused ones included.");
    for (size_t kind = 0; kind < METRICS_REQUEST_KINDS; kind++) {
        if (metrics_request_name(kind) != NULL) {
            fprintf(out, "collide_requests_total{kind=\"%s\"} %" PRIu64 "\n",
                    metrics_request_name(kind), total->requests[kind]);
        }
    }
    write_by_code(out, "collide_refusals_total", total->refusals, "Requests that were refused.");
    write_by_code(out, "collide_notices_total", total->notices,
                  "Connections and subscriptions that were ended.");
}

static void write_ticks(FILE *out, const metrics_counters *total) {
    static const char *const phases[PHASE_COUNT] = {"wait",     "decode",  "bodies", "moves",
                                                    "contacts", "queries", "encode"};
    static const char latency[] = "collide_tick_duration_seconds";
    uint64_t sum_ns = 0;
    heading(out, "collide_tick_phase_seconds_total", "counter", "The parts of ticks' duration.");
    for (size_t i = 0; i < PHASE_COUNT; i++) {
        fprintf(out, "collide_tick_phase_seconds_total{phase=\"%s\"} %.9f\n", phases[i],
                (double)total->phase_ns[i] / 1e9);
        sum_ns += total->phase_ns[i];
    }
    heading(out, latency, "histogram", "From taking a tick's frame to queueing its result.");
    uint64_t count = 0;
    for (size_t i = 0; i < METRICS_BUCKETS; i++) {
        count += total->tick_buckets[i];
        fprintf(out, "%s_bucket{le=\"%g\"} %" PRIu64 "\n", latency,
                (double)metrics_bucket_ns[i] / 1e9, count);
    }
    count += total->tick_buckets[METRICS_BUCKETS];
    fprintf(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", latency, count);
    fprintf(out, "%s_sum %.9f\n%s_count %" PRIu64 "\n", latency, (double)sum_ns / 1e9, latency,
            count);
}

void exposition_write(FILE *out, const service_metrics *now, const service_limits *limits) {
    heading(out, "collide_build_info", "gauge", "The version, as a label.");
    fputs("collide_build_info{version=\"" COLLIDE_VERSION "\"} 1\n", out);
    write_gauges(out, now);
    write_counters(out, now);
    write_requests(out, &now->total);
    write_ticks(out, &now->total);
    heading(out, "collide_limit", "gauge", "The limits in force. 0 is none.");
    for (size_t i = 0; i < LIMIT_COUNT; i++) {
        fprintf(out, "collide_limit{name=\"%s\"} %" PRIu64 "\n", limit_specs[i].name,
                limit_value(limits, i));
    }
}
