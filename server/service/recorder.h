/* Writes worlds to recordings. A thread of its own does all that touches the disk, so a slow or
 * full one stops a recording and nothing else. All these are for the transport's thread. */
#pragma once
#include <limits.h>

#include "base/pool.h"
#include "service/buffer.h"
#include "service/service.h"

enum { STUDIO_MAX_FAILURES = 16 };

/* What a service's recorders share. */
typedef struct {
    char directory[PATH_MAX]; /* Empty if new worlds are not recorded. */
    pool *writer;             /* Started when it is first needed. */
    const service_options *options;
    budget *account;
    pthread_mutex_t lock; /* Guards the failures, and each recorder's queue. */
    error failures[STUDIO_MAX_FAILURES];
    _Atomic size_t failure_count;
} studio;

void studio_init(studio *shared, const service_options *options, budget *account);

/* Every recorder must have been ended. Waits until all is written. */
void studio_free(studio *shared);

/* Takes the oldest reason why a recording stopped; false if there is none. */
bool studio_next_failure(studio *shared, error *why);

typedef struct recorder recorder;

/* NULL after a failure, which the studio will tell. Up to `most_bytes` may wait for the disk. */
recorder *recorder_start(studio *shared, const char *name, uint64_t epoch, size_t most_bytes);

/* These take NULL for a world that is not recorded. */
bool recorder_is_running(const recorder *tape);
void recorder_end(recorder *tape);

/* Retains `frames`, which are Responses. NULL means that some did not fit in memory. */
void recorder_add(recorder *tape, buffer *frames);
