#include "service/service.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/clock.h"
#include "service/lobby.h"
#include "service/meter.h"
#include "service/room.h"

enum { TRIM_MS = 10000 }; /* So that a burst does not leave its buffers behind for good. */

uint64_t host_now_ms(const service *host) {
    if (host->options.now_ms != NULL) {
        return host->options.now_ms(host->options.context);
    }
    return clock_now_ns() / 1000000;
}

/* Epochs count up from here, so they differ between servers and between runs of one. The top bit is
 * clear, so the count never comes round to 0. */
static uint64_t first_epoch(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const int64_t seed[] = {now.tv_sec, now.tv_nsec, getpid()};
    return XXH3_64bits(seed, sizeof seed) >> 1;
}

static void init_host(service *host, const service_options *options) {
    host->limits = options->limits == NULL ? service_default_limits() : *options->limits;
    host->options = *options;
    host->options.limits = &host->limits;
    host->memory.limit_bytes = host->limits.memory_bytes;
    host->scratch.account = &host->memory;
    host->last_epoch = first_epoch();
    buffer_pool_init(&host->buffers, &host->memory);
    studio_init(&host->recordings, &host->options, &host->memory);
    pthread_mutex_init(&host->limits_lock, NULL);
    pthread_mutex_init(&host->finished_lock, NULL);
    pthread_cond_init(&host->task_finished, NULL);
    chain_init(&host->finished);
    chain_init(&host->clients);
    chain_init(&host->changed_clients);
    chain_init(&host->deferred_clients);
    chain_init(&host->strangers);
    chain_init(&host->rooms);
    chain_init(&host->abandoned_rooms);
    chain_init(&host->spare_tasks);
}

status service_create(const service_options *options, service **created, error *err) {
    const unsigned workers = options->workers;
    if (workers < 1 || workers > POOL_MAX_WORKERS) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "workers is %u, but must be 1 to %d",
                         workers, POOL_MAX_WORKERS);
    }
    service *host = BUDGET_NEW(NULL, service);
    if (host == NULL) {
        return error_no_memory(err, "the service");
    }
    init_host(host, options);
    host->store = shape_store_create(&host->memory);
    if (!lanes_init(&host->lanes, workers, options->shared, &host->memory) || host->store == NULL) {
        service_destroy(host);
        return error_set(err, STATUS_LIMIT_EXCEEDED, "not enough memory or threads for %u workers",
                         workers);
    }
    lanes_set_request_bytes(&host->lanes, host->limits.request_bytes);
    *created = host;
    return STATUS_OK;
}

static void publish(const task *work) {
    if (work->updates[FEED_SCENE].due) {
        recorder_add(work->room->tape, work->updates[FEED_SCENE].frames);
    }
    CHAIN_EACH(link, &work->room->members) {
        service_client *member = CONTAINER_OF(link, service_client, member_link);
        if (work->updates[member->feed].due) {
            client_send_update(member, &work->updates[member->feed]);
        }
    }
}

/* The task keeps its turn until everyone has been told, so subscribers miss nothing and hear
 * nothing twice. */
static void collect(task *work) {
    service_client *client = work->client;
    lanes_collect(&work->host->lanes, work->lane);
    meter_task(work);
    if (client != NULL) {
        client_collect(client, work);
    }
    if (work->outcome == TASK_LOST_RESULT) {
        /* Going on would hide that tick's events from the game for good. */
        error_prefix(&work->problem, "a tick failed halfway, so its world has ended: ");
        lobby_end_room(work->room, &work->problem);
    } else if (work->updates[FEED_CONTACTS].due || work->updates[FEED_SCENE].due) {
        publish(work);
    }
    room_finish(work);
    if (client != NULL) {
        client_advance(client);
    }
}

static void collect_finished(service *host, bool block) {
    chain batch;
    task_take_finished(host, block, &batch);
    while (!chain_is_empty(&batch)) {
        task *work = CONTAINER_OF(batch.next, task, queue_link);
        chain_remove(&work->queue_link);
        collect(work);
    }
}

static void resume_deferred(service *host) {
    chain waiting;
    chain_take_all(&waiting, &host->deferred_clients);
    while (!chain_is_empty(&waiting)) {
        service_client *client = CONTAINER_OF(waiting.next, service_client, deferred_link);
        chain_remove(&client->deferred_link);
        client_advance(client);
    }
}

void service_poll(service *host) {
    host->round++;
    collect_finished(host, false);
    resume_deferred(host);
    lobby_expire(host);
    for (error why; studio_next_failure(&host->recordings, &why);) {
        meter_report(host, SERVICE_RECORDING_STOPPED, NULL, NULL, &why);
    }
    const uint64_t now_ms = host_now_ms(host);
    if (lanes_are_crowded(&host->lanes)) {
        lanes_relieve(&host->lanes, now_ms);
    }
    if (now_ms >= host->next_trim_ms) {
        host->next_trim_ms = now_ms + TRIM_MS;
        buffer_pool_trim(&host->buffers);
    }
}

int64_t service_timeout_ms(const service *host) {
    const int64_t check_ms =
        lanes_are_crowded(&host->lanes) ? host_ms_until(host, host->lanes.next_check_ms) : -1;
    return timeout_sooner(check_ms, lobby_timeout_ms(host));
}

static void advance_all(service *host) {
    CHAIN_EACH(link, &host->clients) {
        service_client *client = CONTAINER_OF(link, service_client, host_link);
        client_advance(client);
        client_mark_changed(client);
    }
}

void service_set_limits(service *host, const service_limits *limits) {
    pthread_mutex_lock(&host->limits_lock);
    host->limits = *limits;
    pthread_mutex_unlock(&host->limits_lock);
    host->memory.limit_bytes = limits->memory_bytes;
    lanes_set_request_bytes(&host->lanes, limits->request_bytes);
    advance_all(host);
}

status service_set_tokens(service *host, const service_token *tokens, size_t count, error *err) {
    /* Outside the budget, so that a token can be revoked on a daemon that is full. */
    service_token *copy = BUDGET_ARRAY(NULL, service_token, count);
    if (copy == NULL) {
        return error_no_memory(err, "the tokens");
    }
    for (size_t i = 0; i < count; i++) {
        copy[i] = tokens[i];
    }
    budget_free(host->access.tokens);
    host->access = (access_list){copy, count};
    lobby_review_access(host);
    return STATUS_OK;
}

void service_set_record_directory(service *host, const char *path) {
    snprintf(host->recordings.directory, sizeof host->recordings.directory, "%s", path);
}

void service_drain(service *host) {
    host->draining = true;
    advance_all(host);
}

service_stats service_get_stats(const service *host) {
    return (service_stats){host->client_count, host->room_count, host->memory.used_bytes,
                           host->memory.allocations, host->task_count};
}

void service_destroy(service *host) {
    if (host == NULL) {
        return;
    }
    host->stopping = true;
    CHAIN_EACH(link, &host->clients) {
        service_detach(CONTAINER_OF(link, service_client, host_link));
    }
    CHAIN_EACH(link, &host->rooms) {
        lobby_end_room(CONTAINER_OF(link, room, host_link), NULL);
    }
    while (host->task_count > 0) {
        collect_finished(host, true);
    }
    lanes_free(&host->lanes);
    if (host->store != NULL) {
        shape_store_destroy(host->store);
    }
    studio_free(&host->recordings);
    task_free_spares(host);
    budget_free(host->access.tokens);
    arena_free(&host->scratch);
    buffer_pool_free(&host->buffers);
    pthread_cond_destroy(&host->task_finished);
    pthread_mutex_destroy(&host->finished_lock);
    pthread_mutex_destroy(&host->limits_lock);
    budget_free(host);
}
