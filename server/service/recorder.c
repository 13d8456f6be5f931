#include "service/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/frame.h"
#include "base/macros.h"
#include "recording/recording.h"

/* With the epoch and the extension, it is within what every file system allows. */
enum { MAX_STEM_BYTES = 96, MAX_FILE_NAME_BYTES = MAX_STEM_BYTES + 32 };

typedef struct {
    buffer *frames;
    uint64_t microseconds;
} take;

typedef LIST(take) take_list;

struct recorder {
    /* Constant, or safe from any thread. */
    studio *shared;
    uint64_t began_ns;
    size_t most_bytes;
    _Atomic size_t waiting_bytes;
    _Atomic bool stopped;
    char path[PATH_MAX + MAX_FILE_NAME_BYTES];

    /* Under the studio's lock. */
    take_list queue;
    bool scheduled, ended;

    /* The writing thread only. */
    pool_job job;
    take_list batch;
    recording_writer file;
    bool broken;
};

void studio_init(studio *shared, const service_options *options, budget *account) {
    *shared = (studio){.options = options, .account = account};
    pthread_mutex_init(&shared->lock, NULL);
}

void studio_free(studio *shared) {
    pool_destroy(shared->writer);
    pthread_mutex_destroy(&shared->lock);
}

static void tell_failure(studio *shared, const char *file_name, const char *cause) {
    pthread_mutex_lock(&shared->lock);
    if (shared->failure_count < STUDIO_MAX_FAILURES) {
        error_format(&shared->failures[shared->failure_count++], STATUS_INTERNAL, "%s: %s",
                     file_name, cause);
    }
    pthread_mutex_unlock(&shared->lock);
    shared->options->wake(shared->options->context);
}

bool studio_next_failure(studio *shared, error *why) {
    if (shared->failure_count == 0) {
        return false;
    }
    pthread_mutex_lock(&shared->lock);
    *why = shared->failures[0];
    memmove(shared->failures, shared->failures + 1, --shared->failure_count * sizeof(error));
    pthread_mutex_unlock(&shared->lock);
    return true;
}

static void stop(recorder *tape, const char *cause) {
    if (!atomic_exchange(&tape->stopped, true)) {
        tell_failure(tape->shared, strrchr(tape->path, '/') + 1, cause);
    }
}

static status create_file(recorder *tape, error *err) {
    const int descriptor = open(tape->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0640);
    char text[128];
    return descriptor < 0
               ? error_set(err, STATUS_INTERNAL, "%s", strerror_r(errno, text, sizeof text))
               : recording_begin(&tape->file, descriptor, err);
}

static status write_take(recorder *tape, const take *next, error *err) {
    status outcome = tape->file.descriptor < 0 ? create_file(tape, err) : STATUS_OK;
    for (size_t at = 0; outcome == STATUS_OK && at < next->frames->count;) {
        const uint8_t *frame = next->frames->bytes + at;
        const recording_entry entry = {frame + FRAME_HEADER_BYTES, frame_read_length(frame),
                                       next->microseconds};
        outcome = recording_append(&tape->file, &entry, err);
        at += FRAME_HEADER_BYTES + entry.size;
    }
    return outcome;
}

static void finish(recorder *tape) {
    char text[128];
    if (tape->file.descriptor >= 0 && close(tape->file.descriptor) != 0) {
        stop(tape, strerror_r(errno, text, sizeof text));
    }
    LIST_FREE(&tape->queue);
    LIST_FREE(&tape->batch);
    budget_free(tape);
}

/* One batch at a time, so that the worlds take turns. */
static void write_queue(pool_job *job, worker *self) {
    (void)self;
    recorder *tape = CONTAINER_OF(job, recorder, job);
    pthread_mutex_lock(&tape->shared->lock);
    SWAP(tape->queue, tape->batch);
    const bool last = tape->ended;
    tape->scheduled = false;
    pthread_mutex_unlock(&tape->shared->lock);
    for (size_t i = 0; i < tape->batch.count; i++) {
        take *next = &tape->batch.items[i];
        error err;
        if (!tape->broken && write_take(tape, next, &err) != STATUS_OK) {
            tape->broken = true;
            stop(tape, err.message);
        }
        tape->waiting_bytes -= next->frames->capacity;
        buffer_release(&next->frames);
    }
    tape->batch.count = 0;
    if (last) {
        finish(tape);
    }
}

/* Under the lock. */
static void schedule(recorder *tape) {
    if (!tape->scheduled) {
        tape->scheduled = true;
        pool_submit(tape->shared->writer, &tape->job, POOL_URGENT);
    }
}

/* A world's name is a client's text, so only the plainest of its bytes stand for themselves. */
static void name_file(const char *name, uint64_t epoch, char out[MAX_FILE_NAME_BYTES]) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    int length = 0;
    for (const char *c = name; *c != '\0' && length + 3 <= MAX_STEM_BYTES; c++) {
        if (strchr(plain, *c) != NULL && !(c == name && *c == '-')) {
            out[length++] = *c;
        } else {
            length += snprintf(out + length, 4, "%%%02X", (unsigned char)*c);
        }
    }
    snprintf(out + length, (size_t)(MAX_FILE_NAME_BYTES - length), ".%" PRIu64 ".collide", epoch);
}

recorder *recorder_start(studio *shared, const char *name, uint64_t epoch, size_t most_bytes) {
    char file_name[MAX_FILE_NAME_BYTES];
    name_file(name[0] == '\0' ? "private" : name, epoch, file_name);
    if (shared->writer == NULL) {
        shared->writer = pool_create(1, shared->account);
    }
    recorder *tape = shared->writer == NULL ? NULL : BUDGET_NEW(shared->account, recorder);
    if (tape == NULL) {
        tell_failure(shared, file_name, "not enough memory or threads to begin");
        return NULL;
    }
    tape->shared = shared;
    tape->began_ns = clock_now_ns();
    tape->most_bytes = most_bytes;
    tape->job.run = write_queue;
    tape->file.descriptor = -1;
    snprintf(tape->path, sizeof tape->path, "%s/%s", shared->directory, file_name);
    return tape;
}

bool recorder_is_running(const recorder *tape) {
    return tape != NULL && !tape->stopped;
}

void recorder_add(recorder *tape, buffer *frames) {
    if (!recorder_is_running(tape)) {
        return;
    }
    if (tape->waiting_bytes > tape->most_bytes) {
        stop(tape, "the disk has fallen too far behind");
        return;
    }
    const uint64_t microseconds = (clock_now_ns() - tape->began_ns) / 1000;
    pthread_mutex_lock(&tape->shared->lock);
    const bool fits = frames != NULL && LIST_RESERVE(tape->shared->account, &tape->queue, 1);
    if (fits) {
        tape->waiting_bytes += frames->capacity;
        LIST_PUSH(&tape->queue, (take){buffer_retain(frames), microseconds});
        schedule(tape);
    }
    pthread_mutex_unlock(&tape->shared->lock);
    if (!fits) {
        stop(tape, "not enough memory");
    }
}

void recorder_end(recorder *tape) {
    if (tape != NULL) {
        studio *shared = tape->shared;
        pthread_mutex_lock(&shared->lock);
        tape->ended = true;
        schedule(tape);
        pthread_mutex_unlock(&shared->lock);
    }
}
