/* Jobs only record what they see, since cmocka's assertions belong to the main thread. A pool that
 * fails to run something hangs, which the test's timeout reports. */
#include <pthread.h>
#include <semaphore.h>

#include "base/macros.h"
#include "base/pool.h"
#include "support/test.h"

enum { ITEMS = 1000, ROUNDS = 20, JOBS = 12 };

typedef struct {
    pool_job job;
    size_t count, chunk;
    int visits[ITEMS]; /* Plain, so that TSan sees a loop that returns too early. */
    _Atomic int faults;
    bool repeats;
} looping_job;

static void visit(void *context, worker *self, size_t begin, size_t end) {
    looping_job *loop = context;
    loop->faults += self->index >= worker_count(self) || begin % loop->chunk != 0 ||
                    end != size_min(begin + loop->chunk, loop->count);
    for (size_t i = begin; i < end; i++) {
        loop->visits[i]++;
    }
}

static void run_loops(pool_job *job, worker *self) {
    looping_job *loop = CONTAINER_OF(job, looping_job, job);
    for (int round = 0; round < ROUNDS; round++) {
        worker_for(self, loop->count, loop->chunk, visit, loop);
    }
    if (loop->repeats) {
        loop->repeats = false;
        pool_submit(self->pool, job, POOL_BACKGROUND);
    }
}

static void test_every_item_of_every_loop_is_visited_once(void **state) {
    (void)state;
    for (unsigned size = 1; size <= 8; size *= 2) {
        budget account = {0};
        pool *workers = pool_create(size, &account);
        looping_job jobs[JOBS];
        for (size_t i = 0; i < JOBS; i++) {
            jobs[i] = (looping_job){.job.run = run_loops,
                                    .count = i * ITEMS / (JOBS - 1),
                                    .chunk = 1 + i * i * i % 200,
                                    .repeats = true};
            pool_submit(workers, &jobs[i].job, i % 3 == 0 ? POOL_BACKGROUND : POOL_URGENT);
        }
        pool_destroy(workers);
        assert_int_equal(account.used_bytes, 0);
        for (size_t i = 0; i < JOBS; i++) {
            assert_int_equal(jobs[i].faults, 0);
            for (size_t k = 0; k < ITEMS; k++) {
                assert_int_equal(jobs[i].visits[k], k < jobs[i].count ? 2 * ROUNDS : 0);
            }
        }
    }
}

typedef struct {
    pool_job job;
    sem_t *started, *may_end; /* The second is optional. */
    _Atomic int *clock;
    int began_at;
} waiting_job;

static void run_waiting(pool_job *job, worker *self) {
    (void)self;
    waiting_job *waiting = CONTAINER_OF(job, waiting_job, job);
    waiting->began_at = (*waiting->clock)++;
    sem_post(waiting->started);
    if (waiting->may_end != NULL) {
        sem_wait(waiting->may_end);
    }
}

/* The first job holds a worker until `to_start` jobs have begun. */
static void check_order(unsigned size, int to_start, const int expected[5]) {
    static const pool_priority priorities[] = {POOL_BACKGROUND, POOL_BACKGROUND, POOL_URGENT,
                                               POOL_BACKGROUND, POOL_URGENT};
    sem_t started;
    sem_t may_end;
    sem_init(&started, 0, 0);
    sem_init(&may_end, 0, 0);
    _Atomic int clock = 0;
    waiting_job jobs[5];
    pool *workers = pool_create(size, NULL);
    for (int i = 0; i < 5; i++) {
        jobs[i] =
            (waiting_job){{run_waiting, NULL}, &started, i == 0 ? &may_end : NULL, &clock, -1};
        pool_submit(workers, &jobs[i].job, priorities[i]);
        if (i == 0) {
            sem_wait(&started);
        }
    }
    for (int i = 1; i < to_start; i++) {
        sem_wait(&started);
    }
    sem_post(&may_end);
    pool_destroy(workers);
    for (int i = 0; i < 5; i++) {
        assert_int_equal(jobs[i].began_at, expected[i]);
    }
}

static void test_urgent_jobs_go_first_and_each_kind_in_order(void **state) {
    (void)state;
    check_order(1, 1, (int[]){0, 3, 1, 4, 2});
}

static void test_background_jobs_leave_the_last_worker_free(void **state) {
    (void)state;
    check_order(2, 3, (int[]){0, 3, 1, 4, 2});
}

typedef struct {
    pool_job job;
    pthread_barrier_t all_in;
    _Atomic unsigned seen;
    sem_t done;
} meeting_job;

static void meet(void *context, worker *self, size_t begin, size_t end) {
    (void)begin;
    (void)end;
    meeting_job *meeting = context;
    meeting->seen |= 1u << self->index;
    pthread_barrier_wait(&meeting->all_in);
}

static void run_meeting(pool_job *job, worker *self) {
    meeting_job *meeting = CONTAINER_OF(job, meeting_job, job);
    worker_for(self, 4, 1, meet, meeting);
    sem_post(&meeting->done);
}

static void test_idle_workers_all_join_a_loop(void **state) {
    (void)state;
    pool *workers = pool_create(4, NULL);
    meeting_job meeting = {.job.run = run_meeting};
    pthread_barrier_init(&meeting.all_in, NULL, 4);
    sem_init(&meeting.done, 0, 0);
    for (int round = 0; round < ROUNDS; round++) {
        meeting.seen = 0;
        pool_submit(workers, &meeting.job, POOL_URGENT);
        sem_wait(&meeting.done);
        assert_int_equal(meeting.seen, 0xf);
    }
    pool_destroy(workers);
    pthread_barrier_destroy(&meeting.all_in);
}

static void test_a_pool_that_cannot_be_made_leaves_nothing(void **state) {
    (void)state;
    budget account = {.limit_bytes = 1000};
    assert_null(pool_create(0, NULL));
    assert_null(pool_create(POOL_MAX_WORKERS + 1, NULL));
    assert_null(pool_create(100, &account));
    assert_int_equal(account.used_bytes, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_item_of_every_loop_is_visited_once),
        cmocka_unit_test(test_urgent_jobs_go_first_and_each_kind_in_order),
        cmocka_unit_test(test_background_jobs_leave_the_last_worker_free),
        cmocka_unit_test(test_idle_workers_all_join_a_loop),
        cmocka_unit_test(test_a_pool_that_cannot_be_made_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
