#include "support/stepper.h"

#include <stdlib.h>

#include "base/pool.h"

enum { MAX_POOLS = 8, MAX_JOBS = 1024 };

typedef struct {
    pool_job *job;
    worker *runner;
} waiting_job;

static worker runners[MAX_POOLS];
static waiting_job waiting[MAX_JOBS];
static size_t waiting_count;
static bool holding;

static worker *runner_of(const pool *workers) {
    for (size_t i = 0; i < MAX_POOLS; i++) {
        if (runners[i].pool == workers) {
            return &runners[i];
        }
    }
    abort();
}

void stepper_hold(bool hold) {
    holding = hold;
    while (!holding && waiting_count > 0) {
        stepper_run(0);
    }
}

size_t stepper_waiting(void) {
    return waiting_count;
}

void stepper_run(size_t index) {
    const waiting_job chosen = waiting[index];
    waiting[index] = waiting[--waiting_count];
    chosen.job->run(chosen.job, chosen.runner);
    arena_reset(&chosen.runner->scratch, 0);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
pool *__real_pool_create_nice(unsigned workers, int niceness, budget *account);
void __real_pool_destroy(pool *workers);

/* A pool of one never shares a loop, so its thread only sleeps. */
pool *__wrap_pool_create_nice(unsigned workers, int niceness, budget *account) {
    (void)workers;
    pool *created = __real_pool_create_nice(1, niceness, account);
    *runner_of(NULL) = (worker){.pool = created, .scratch.account = account};
    return created;
}

void __wrap_pool_destroy(pool *workers) {
    worker *runner = runner_of(workers);
    arena_free(&runner->scratch);
    runner->pool = NULL;
    __real_pool_destroy(workers);
}

void __wrap_pool_submit(pool *workers, pool_job *job, pool_priority priority) {
    (void)priority;
    if (waiting_count == MAX_JOBS) {
        abort();
    }
    waiting[waiting_count++] = (waiting_job){job, runner_of(workers)};
    stepper_hold(holding);
}
/* NOLINTEND(bugprone-reserved-identifier) */
