/* The inside of a service.
 *
 * The transport's thread owns the clients, the rooms' members and every queue, and so needs no lock
 * for them. It cuts input into requests (client.c), answers those about connections itself
 * (lobby.c), and makes a task of each other one. A room (room.c) starts tasks on the workers as its
 * world comes free. There they are unpacked, served and packed (serve_*.c), and then handed back
 * through `finished`. */
#pragma once
#include "service/access.h"
#include "service/buffer.h"
#include "service/chain.h"
#include "service/lanes.h"
#include "service/metrics.h"
#include "service/recorder.h"
#include "shape/store.h"

struct service {
    /* Constant, or safe from any thread. */
    service_options options;
    budget memory;
    lane_set lanes;
    shape_store *store;
    buffer_pool buffers;
    _Atomic bool stopping;

    /* The transport's thread writes them under the lock, and so reads them without it. */
    pthread_mutex_t limits_lock;
    service_limits limits;

    pthread_mutex_t finished_lock;
    pthread_cond_t task_finished;
    chain finished;

    /* The transport's thread only. */
    chain clients, changed_clients;
    chain deferred_clients; /* They have had their share of this round. */
    uint64_t round;         /* Counts polls. */
    chain strangers;        /* Clients that have yet to be admitted, oldest first. */
    access_list access;
    chain rooms, abandoned_rooms; /* The latter in order of expiry. */
    chain spare_tasks;
    size_t client_count; /* Without those that are closing. */
    size_t room_count, task_count;
    uint64_t last_epoch;
    uint64_t next_trim_ms;
    metrics_counters counters;
    arena scratch;
    studio recordings;
    bool draining;
};

uint64_t host_now_ms(const service *host);

/* 0 once that time has come. */
static inline int64_t host_ms_until(const service *host, uint64_t due_ms) {
    const uint64_t now = host_now_ms(host);
    return due_ms <= now ? 0 : (int64_t)(due_ms - now);
}

/* Of two timeouts, where -1 is never. */
static inline int64_t timeout_sooner(int64_t a, int64_t b) {
    return a < 0 || (b >= 0 && b < a) ? b : a;
}
