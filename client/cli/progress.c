#include "cli/progress.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "cli/escape.h"

/* A terminal has one line that counts up. A log gets a new line now and then. */
enum { LOG_SECONDS = 10 };

static bool finishes_by(progress *step, const struct timespec *deadline) {
    int result = 0;
    while ((result = sem_clockwait(&step->finished, CLOCK_MONOTONIC, deadline)) != 0 &&
           errno == EINTR) {
    }
    return result == 0;
}

static void *tick(void *context) {
    progress *step = context;
    const bool terminal = isatty(STDERR_FILENO);
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    unsigned seconds = 0;
    sem_post(&step->started);
    for (deadline.tv_sec++; !finishes_by(step, &deadline); deadline.tv_sec++) {
        if (++seconds % LOG_SECONDS == 0 || terminal) {
            fprintf(stderr, "%scollide: %s ", terminal ? "\r" : "", step->doing);
            escape_for_terminal(stderr, step->subject);
            fprintf(stderr, ": %u s%s", seconds, terminal ? "" : "\n");
        }
    }
    if (terminal && seconds > 0) {
        fputs("\r\033[K", stderr);
    }
    return NULL;
}

void progress_begin(progress *step, const char *doing, const char *subject) {
    *step = (progress){.doing = doing, .subject = subject};
    sem_init(&step->finished, 0, 0);
    sem_init(&step->started, 0, 0);
    step->running = pthread_create(&step->ticker, NULL, tick, step) == 0;
    /* The step may fork, and a thread that is starting can hold a sanitizer's allocator locked. */
    while (step->running && sem_wait(&step->started) != 0) {
    }
}

void progress_end(progress *step) {
    if (step->running) {
        sem_post(&step->finished);
        pthread_join(step->ticker, NULL);
    }
    sem_destroy(&step->started);
    sem_destroy(&step->finished);
}
