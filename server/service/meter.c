#include "service/meter.h"

#include "base/clock.h"
#include "service/room.h"

const uint64_t metrics_bucket_ns[METRICS_BUCKETS] = {
    50000,   100000,   250000,   500000,   1000000,   2000000,    4000000,
    8000000, 16000000, 32000000, 64000000, 250000000, 1000000000, 5000000000,
};

static void count_kernels(metrics_counters *total, const tally *before, const tally *after) {
    const uint64_t walks = after->walks - before->walks;
    total->walks += walks;
    total->walk_fallbacks += walks - (after->walks_settled - before->walks_settled) -
                             (after->walks_overlaps - before->walks_overlaps);
    total->gjk_runs += after->gjk_runs - before->gjk_runs;
    total->epa_runs += after->epa_runs - before->epa_runs;
    total->gave_up += after->gave_up - before->gave_up;
}

static void count_tick(const task *work) {
    metrics_counters *total = &work->host->counters;
    const tick_measure *tick = &work->measure;
    const uint64_t latency_ns = clock_now_ns() - work->created_ns;
    size_t bucket = 0;
    while (bucket < METRICS_BUCKETS && latency_ns > metrics_bucket_ns[bucket]) {
        bucket++;
    }
    total->tick_buckets[bucket]++;
    const uint64_t busy_ns = tick->ends_ns[PHASE_ENCODE] - tick->ends_ns[PHASE_WAIT];
    total->phase_ns[PHASE_WAIT] += latency_ns - busy_ns;
    for (size_t phase = PHASE_DECODE; phase < PHASE_COUNT; phase++) {
        total->phase_ns[phase] += tick->ends_ns[phase] - tick->ends_ns[phase - 1];
    }
    total->overflows += tick->overflowed;
    total->rejected_rows += tick->rejected_rows;
    total->events += tick->events;

    room_meter *meter = &work->room->meter;
    const world_stats stats = world_get_stats(work->room->space);
    count_kernels(total, &meter->kernels, &stats.kernels);
    if (tick->overflowed && !meter->overflowing) {
        meter_report(work->host, SERVICE_TICKS_OVERFLOW, work->room, work->client, &work->problem);
    }
    *meter = (room_meter){meter->ticks + 1, meter->busy_ns + busy_ns, stats.pairs, stats.kernels,
                          tick->overflowed};
}

void meter_task(const task *work) {
    work->host->counters.heavy_requests += work->lane == LANE_HEAVY;
    if (work->refused) {
        meter_report(work->host, SERVICE_REQUEST_REFUSED, work->room, work->client, &work->problem);
    } else if (work->measure.ends_ns[PHASE_ENCODE] != 0) {
        count_tick(work);
    }
}

void meter_report(service *host, service_event_kind kind, const room *place,
                  const service_client *client, const error *reason) {
    host->counters.worlds += kind == SERVICE_WORLD_CREATED;
    if (kind == SERVICE_REQUEST_REFUSED) {
        host->counters.refusals[reason->code]++;
    } else if (kind == SERVICE_NOTICE_SENT) {
        host->counters.notices[reason->code]++;
    }
    if (host->options.observe == NULL || host->stopping) {
        return;
    }
    service_event event = {
        .kind = kind, .reason = reason, .world = place == NULL ? NULL : place->name};
    const service_token *token = NULL;
    if (client != NULL) {
        event.client = client->context;
        if (access_identify(&host->access, &client->shown, "", &token, &(error){0}) == STATUS_OK &&
            token->name[0] != '\0') {
            event.token = token->name;
        }
    }
    host->options.observe(host->options.context, &event);
}

service_metrics service_get_metrics(const service *host) {
    service_metrics now = {.total = host->counters,
                           .connections = host->client_count,
                           .worlds = host->room_count,
                           .requests_in_progress = host->task_count,
                           .memory_bytes = host->memory.used_bytes,
                           .allocations = host->memory.allocations,
                           .draining = host->draining};
    CHAIN_EACH(link, &host->rooms) {
        const room *place = CONTAINER_OF(link, room, host_link);
        now.abandoned_worlds += !chain_is_empty(&place->abandoned_link);
        now.shapes += place->summary.shapes;
        now.bodies += place->summary.bodies;
        now.pairs += place->meter.pairs;
        now.contacts += place->summary.contacts;
        now.world_memory_bytes += place->memory.used_bytes;
    }
    return now;
}

const char *metrics_request_name(size_t kind) {
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field(&collide__v1__request__descriptor, (unsigned)kind);
    return field != NULL && field->type == PROTOBUF_C_TYPE_MESSAGE ? field->name : NULL;
}

const char *metrics_code_name(status code) {
    static const char *const names[METRICS_CODES] = {
        [STATUS_INVALID_ARGUMENT] = "invalid_argument",
        [STATUS_NOT_FOUND] = "not_found",
        [STATUS_ALREADY_EXISTS] = "already_exists",
        [STATUS_FAILED_PRECONDITION] = "failed_precondition",
        [STATUS_OUT_OF_RANGE] = "out_of_range",
        [STATUS_LIMIT_EXCEEDED] = "limit_exceeded",
        [STATUS_UNAUTHENTICATED] = "unauthenticated",
        [STATUS_PERMISSION_DENIED] = "permission_denied",
        [STATUS_UNIMPLEMENTED] = "unimplemented",
        [STATUS_DRAINING] = "draining",
        [STATUS_SUPERSEDED] = "superseded",
        [STATUS_LAGGING] = "lagging",
        [STATUS_INTERNAL] = "internal",
    };
    return names[code];
}
