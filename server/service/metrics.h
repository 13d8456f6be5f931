/* What a service has done so far and what it holds now, for its operator. */
#pragma once
#include "service/service.h"

enum { METRICS_BUCKETS = 14, METRICS_CODES = STATUS_INTERNAL + 1, METRICS_REQUEST_KINDS = 16 };

typedef enum {
    PHASE_WAIT, /* For the world's turn, for a worker, and to be collected. */
    PHASE_DECODE,
    PHASE_BODIES,
    PHASE_MOVES,
    PHASE_CONTACTS,
    PHASE_QUERIES,
    PHASE_ENCODE,
    PHASE_COUNT
} metrics_phase;

/* The upper bounds of the tick latency's buckets. */
extern const uint64_t metrics_bucket_ns[METRICS_BUCKETS];

/* These only grow. */
typedef struct {
    uint64_t connections, worlds;
    uint64_t received_bytes, sent_bytes;
    uint64_t requests[METRICS_REQUEST_KINDS]; /* By the number of the field in Request. */
    uint64_t refusals[METRICS_CODES], notices[METRICS_CODES];
    uint64_t heavy_requests;

    /* Of the ticks that were applied. A bucket counts only those over the bound before it. */
    uint64_t tick_buckets[METRICS_BUCKETS + 1];
    uint64_t phase_ns[PHASE_COUNT];
    uint64_t overflows, rejected_rows, events;
    uint64_t walks, walk_fallbacks, gjk_runs, epa_runs, gave_up;
} metrics_counters;

typedef struct {
    metrics_counters total;
    uint64_t connections, worlds, abandoned_worlds, requests_in_progress;
    uint64_t shapes, bodies, pairs, contacts;
    uint64_t memory_bytes, world_memory_bytes, allocations;
    bool draining;
} service_metrics;

/* Takes time in proportion to the worlds. */
service_metrics service_get_metrics(const service *host);

/* As in "tick" and "not_found"; NULL for a number that is none. */
const char *metrics_request_name(size_t kind);
const char *metrics_code_name(status code);
