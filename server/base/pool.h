/* The worker pool. It runs whole jobs side by side, such as the ticks of different worlds, and
 * lends idle workers to a job that has a long loop. */
#pragma once
#include <stdbool.h>

#include "base/arena.h"

enum { POOL_MAX_WORKERS = 256 };

typedef struct pool pool;

/* The thread that runs a job. A zeroed worker belongs to no pool and runs every loop by itself;
 * its owner frees its scratch. */
typedef struct {
    pool *pool;
    unsigned index; /* Below `worker_count`. */
    arena scratch;  /* Whoever takes from it gives back before returning. */
} worker;

typedef enum {
    POOL_URGENT,     /* Ticks and queries. */
    POOL_BACKGROUND, /* Shape builds. With several workers, they never occupy the last one. */
} pool_priority;

/* Embed it in the job's own data. The pool does not touch it once `run` has begun. */
typedef struct pool_job {
    void (*run)(struct pool_job *job, worker *self);
    struct pool_job *next;
} pool_job;

/* Starts 1 to POOL_MAX_WORKERS threads, with all signals blocked. NULL if that fails. */
pool *pool_create(unsigned workers, budget *account);

/* The same, with threads that are nicer than the caller by this much. */
pool *pool_create_nice(unsigned workers, int niceness, budget *account);

/* Runs all the jobs that were submitted, and any that those submit, then stops the threads. */
void pool_destroy(pool *workers);

/* Safe from any thread. Jobs of one priority start in the order submitted. */
void pool_submit(pool *workers, pool_job *job, pool_priority priority);

/* If no urgent job has started since this was last called, moves those that wait to `other`.
 * Returns whether any moved. */
bool pool_hand_over_if_stuck(pool *workers, pool *other);

/* How many workers may take part in a loop that `self` runs. */
unsigned worker_count(const worker *self);

typedef void worker_loop_body(void *context, worker *self, size_t begin, size_t end);

/* Calls `body` on [0, chunk), [chunk, 2 chunk) and so on up to `count`, in any order and on any
 * idle workers, and returns when all are done. One chunk wakes nobody. */
void worker_for(worker *self, size_t count, size_t chunk, worker_loop_body *body, void *context);
