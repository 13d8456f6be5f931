/* Shows on standard error that a long step is going on, and for how long. A quick one shows
 * nothing. Print nothing else between the two calls. */
#pragma once
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

typedef struct {
    const char *doing, *subject;
    bool running;
    pthread_t ticker;
    sem_t started, finished;
} progress;

/* As in "reading" and a path. */
void progress_begin(progress *step, const char *doing, const char *subject);
void progress_end(progress *step);
