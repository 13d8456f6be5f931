#include "lib/resolve.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

/* getaddrinfo has no timeout and cannot be interrupted, so it gets a thread that the caller can
 * walk away from. Whichever of the two leaves last frees the lookup. */
typedef struct {
    host_port name;
    pthread_mutex_t lock;
    pthread_cond_t finished;
    bool done, abandoned;
    int result;
    struct addrinfo *found;
} lookup;

static int look_up(const host_port *name, int flags, struct addrinfo **found) {
    const struct addrinfo hints = {.ai_flags = AI_NUMERICSERV | flags, .ai_socktype = SOCK_STREAM};
    return getaddrinfo(name->host, name->port, &hints, found);
}

static lookup *lookup_create(const host_port *name) {
    lookup *job = calloc(1, sizeof *job);
    if (job == NULL) {
        return NULL;
    }
    job->name = *name;
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&job->finished, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&job->lock, NULL);
    return job;
}

static void lookup_free(lookup *job) {
    pthread_cond_destroy(&job->finished);
    pthread_mutex_destroy(&job->lock);
    free(job);
}

static void *lookup_run(void *argument) {
    lookup *job = argument;
    job->result = look_up(&job->name, 0, &job->found);

    pthread_mutex_lock(&job->lock);
    const bool abandoned = job->abandoned;
    job->done = true;
    pthread_cond_signal(&job->finished);
    pthread_mutex_unlock(&job->lock);

    if (abandoned) {
        if (job->result == 0) {
            freeaddrinfo(job->found);
        }
        lookup_free(job);
    }
    return NULL;
}

/* The game's signals are not for our thread. */
static bool lookup_start(lookup *job, pthread_t *thread) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool started = pthread_create(thread, NULL, lookup_run, job) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

/* If this returns false, the lookup now belongs to its thread. */
static bool lookup_wait(lookup *job, deadline end) {
    const struct timespec until = {end.at_ns / 1000000000, end.at_ns % 1000000000};
    pthread_mutex_lock(&job->lock);
    int expired = 0;
    while (!job->done && !expired) {
        expired = end.never ? pthread_cond_wait(&job->finished, &job->lock)
                            : pthread_cond_timedwait(&job->finished, &job->lock, &until);
    }
    const bool done = job->done;
    job->abandoned = !done;
    pthread_mutex_unlock(&job->lock);
    return done;
}

int resolve_host(const host_port *name, deadline end, struct addrinfo **found) {
    if (look_up(name, AI_NUMERICHOST, found) == 0) {
        return 0;
    }
    lookup *job = lookup_create(name);
    if (job == NULL) {
        return EAI_MEMORY;
    }
    pthread_t thread;
    if (!lookup_start(job, &thread)) {
        lookup_free(job);
        return EAI_MEMORY;
    }
    if (!lookup_wait(job, end)) {
        pthread_detach(thread);
        return EAI_AGAIN;
    }
    pthread_join(thread, NULL);
    const int result = job->result;
    *found = job->found;
    lookup_free(job);
    return result;
}
