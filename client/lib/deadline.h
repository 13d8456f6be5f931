/* One timeout spread over several waits. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

typedef struct {
    bool never;
    int64_t at_ns; /* On the monotonic clock. */
} deadline;

static inline int64_t deadline_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* A negative timeout never ends. */
static inline deadline deadline_after(int timeout_ms) {
    return (deadline){timeout_ms < 0, deadline_now_ns() + (int64_t)timeout_ms * 1000000};
}

/* As poll takes it. Rounded up, so that a wait never ends early. */
static inline int deadline_left_ms(deadline end) {
    if (end.never) {
        return -1;
    }
    const int64_t left_ns = end.at_ns - deadline_now_ns();
    return left_ns <= 0 ? 0 : (int)((left_ns + 999999) / 1000000);
}
