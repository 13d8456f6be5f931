#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/deadline.h"
#include "base/macros.h"

enum {
    SCRATCH_KEEP_BYTES = 32 << 20,
    STACK_BYTES = 4 << 20,
    /* The loops of one tick follow each other faster than a sleeping thread wakes. */
    SPINS_BEFORE_SLEEP = 400,
};

typedef struct loop {
    worker_loop_body *body;
    void *context;
    size_t count, chunk;
    deadline *limit; /* Of the job, for its helpers. */
    _Atomic size_t next_begin;
    _Atomic unsigned helpers;
    struct loop *next;
} loop;

typedef struct {
    pool_job *first, *last;
} job_queue;

typedef struct {
    _Alignas(BUDGET_ALIGNMENT) worker self;
    pthread_t thread;
} thread_slot;

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t work_added, helper_left;
    job_queue queues[2];
    loop *loops;
    _Atomic unsigned news;        /* Changes whenever work is added. */
    _Atomic unsigned urgent_jobs; /* Waiting ones: a helper leaves its loop for them. */
    unsigned size, started, running_background;
    int niceness;
    bool stopping, urgent_job_started;
    thread_slot *threads;
};

static bool run_chunk(loop *shared, worker *self) {
    const size_t begin = atomic_fetch_add(&shared->next_begin, shared->chunk);
    if (begin >= shared->count) {
        return false;
    }
    shared->body(shared->context, self, begin, size_min(begin + shared->chunk, shared->count));
    return true;
}

/* This and `help_a_loop` hold the lock on entry and exit, but not while they work. */
static bool run_a_job(pool *workers, worker *self, pool_priority priority) {
    job_queue *queue = &workers->queues[priority];
    const bool background = priority == POOL_BACKGROUND;
    pool_job *job = queue->first;
    if (job == NULL ||
        (background && workers->size > 1 && workers->running_background + 1 == workers->size)) {
        return false;
    }
    queue->first = job->next;
    workers->urgent_jobs -= !background;
    workers->urgent_job_started |= !background;
    workers->running_background += background;
    pthread_mutex_unlock(&workers->lock);
    job->run(job, self);
    arena_reset(&self->scratch, SCRATCH_KEEP_BYTES);
    pthread_mutex_lock(&workers->lock);
    workers->running_background -= background;
    return true;
}

static bool help_a_loop(pool *workers, worker *self) {
    loop *shared = workers->loops;
    while (shared != NULL && shared->next_begin >= shared->count) {
        shared = shared->next;
    }
    if (shared == NULL) {
        return false;
    }
    shared->helpers++;
    pthread_mutex_unlock(&workers->lock);
    deadline_adopt(shared->limit);
    while (workers->urgent_jobs == 0 && run_chunk(shared, self)) {
    }
    deadline_adopt(NULL);
    pthread_mutex_lock(&workers->lock);
    if (--shared->helpers == 0) {
        pthread_cond_broadcast(&workers->helper_left);
    }
    return true;
}

static void linger(pool *workers) {
    const unsigned seen = workers->news;
    pthread_mutex_unlock(&workers->lock);
    for (int spin = 0; spin < SPINS_BEFORE_SLEEP && workers->news == seen; spin++) {
        sched_yield();
    }
    pthread_mutex_lock(&workers->lock);
}

static void *work(void *argument) {
    worker *self = argument;
    pool *workers = self->pool;
    bool helped = false;
    if (workers->niceness != 0) {
        /* On Linux, each thread has a priority of its own. */
        const id_t thread = (id_t)gettid();
        setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + workers->niceness);
    }
    pthread_mutex_lock(&workers->lock);
    for (;;) {
        if (run_a_job(workers, self, POOL_URGENT)) {
            continue;
        }
        if (help_a_loop(workers, self)) {
            helped = true;
        } else if (run_a_job(workers, self, POOL_BACKGROUND)) {
            helped = false;
        } else if (workers->stopping) {
            break;
        } else if (helped) {
            helped = false;
            linger(workers);
        } else {
            pthread_cond_wait(&workers->work_added, &workers->lock);
        }
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

static void start_threads(pool *workers, budget *account) {
    sigset_t all;
    sigset_t former;
    pthread_attr_t attributes;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    for (; workers->started < workers->size; workers->started++) {
        thread_slot *slot = &workers->threads[workers->started];
        slot->self = (worker){workers, workers->started, {.account = account}};
        if (pthread_create(&slot->thread, &attributes, work, &slot->self) != 0) {
            break;
        }
    }
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &former, NULL);
}

pool *pool_create(unsigned workers, budget *account) {
    return pool_create_nice(workers, 0, account);
}

pool *pool_create_nice(unsigned workers, int niceness, budget *account) {
    pool *created = workers < 1 || workers > POOL_MAX_WORKERS ? NULL : BUDGET_NEW(account, pool);
    if (created == NULL) {
        return NULL;
    }
    pthread_mutex_init(&created->lock, NULL);
    pthread_cond_init(&created->work_added, NULL);
    pthread_cond_init(&created->helper_left, NULL);
    created->size = workers;
    created->niceness = niceness;
    created->threads = BUDGET_ARRAY(account, thread_slot, workers);
    if (created->threads != NULL) {
        start_threads(created, account);
    }
    if (created->started < workers) {
        pool_destroy(created);
        return NULL;
    }
    return created;
}

void pool_destroy(pool *workers) {
    if (workers == NULL) {
        return;
    }
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    pthread_cond_broadcast(&workers->work_added);
    pthread_mutex_unlock(&workers->lock);
    for (unsigned i = 0; i < workers->started; i++) {
        pthread_join(workers->threads[i].thread, NULL);
        arena_free(&workers->threads[i].self.scratch);
    }
    pthread_cond_destroy(&workers->helper_left);
    pthread_cond_destroy(&workers->work_added);
    pthread_mutex_destroy(&workers->lock);
    budget_free(workers->threads);
    budget_free(workers);
}

void pool_submit(pool *workers, pool_job *job, pool_priority priority) {
    job_queue *queue = &workers->queues[priority];
    job->next = NULL;
    pthread_mutex_lock(&workers->lock);
    *(queue->first == NULL ? &queue->first : &queue->last->next) = job;
    queue->last = job;
    workers->urgent_jobs += priority == POOL_URGENT;
    workers->news++;
    pthread_cond_signal(&workers->work_added);
    pthread_mutex_unlock(&workers->lock);
}

bool pool_hand_over_if_stuck(pool *workers, pool *other) {
    pool_job *waiting = NULL;
    pthread_mutex_lock(&workers->lock);
    if (!workers->urgent_job_started) {
        SWAP(waiting, workers->queues[POOL_URGENT].first);
        workers->urgent_jobs = 0;
    }
    workers->urgent_job_started = false;
    pthread_mutex_unlock(&workers->lock);
    for (pool_job *job = waiting, *next = NULL; job != NULL; job = next) {
        next = job->next;
        pool_submit(other, job, POOL_URGENT);
    }
    return waiting != NULL;
}

unsigned worker_count(const worker *self) {
    return self->pool == NULL ? 1 : self->pool->size;
}

static void offer_loop(pool *workers, loop *shared) {
    shared->limit = deadline_current();
    pthread_mutex_lock(&workers->lock);
    shared->next = workers->loops;
    workers->loops = shared;
    workers->news++;
    const size_t wanted = size_min((shared->count - 1) / shared->chunk, workers->size - 1);
    for (size_t i = 0; i < wanted; i++) {
        pthread_cond_signal(&workers->work_added);
    }
    pthread_mutex_unlock(&workers->lock);
}

static void withdraw_loop(pool *workers, loop *shared) {
    for (int spin = 0; spin < SPINS_BEFORE_SLEEP && shared->helpers > 0; spin++) {
        sched_yield();
    }
    pthread_mutex_lock(&workers->lock);
    loop **link = &workers->loops;
    while (*link != shared) {
        link = &(*link)->next;
    }
    *link = shared->next;
    while (shared->helpers > 0) {
        pthread_cond_wait(&workers->helper_left, &workers->lock);
    }
    pthread_mutex_unlock(&workers->lock);
}

void worker_for(worker *self, size_t count, size_t chunk, worker_loop_body *body, void *context) {
    loop shared = {.body = body, .context = context, .count = count, .chunk = chunk};
    const bool share = count > chunk && worker_count(self) > 1;
    if (share) {
        offer_loop(self->pool, &shared);
    }
    while (run_chunk(&shared, self)) {
    }
    if (share) {
        withdraw_loop(self->pool, &shared);
    }
}
