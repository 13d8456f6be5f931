#include "base/deadline.h"

#include <stdatomic.h>

#include "base/clock.h"

/* Reading a thread's processor time costs a system call, so a quick request never does. */
enum { READING_INTERVAL_NS = 10000000 };

static _Thread_local struct {
    deadline *limit;
    uint64_t next_reading_ns;
    uint64_t processor_ns; /* At the last reading; 0 before the first. */
} current;

void deadline_set(deadline *limit, uint64_t ms) {
    limit->left_ns = (int64_t)ms * 1000000;
}

void deadline_adopt(deadline *limit) {
    current.limit = limit;
    if (limit != NULL) {
        current.next_reading_ns = clock_read_ns(CLOCK_MONOTONIC_COARSE) + READING_INTERVAL_NS;
        current.processor_ns = 0;
    }
}

deadline *deadline_current(void) {
    return current.limit;
}

bool deadline_has_passed(void) {
    deadline *limit = current.limit;
    if (limit == NULL) {
        return false;
    }
    const uint64_t now_ns = clock_read_ns(CLOCK_MONOTONIC_COARSE);
    if (now_ns >= current.next_reading_ns) {
        const uint64_t before_ns = current.processor_ns;
        current.processor_ns = clock_thread_ns();
        current.next_reading_ns = now_ns + READING_INTERVAL_NS;
        const int64_t spent_ns = before_ns == 0 ? 0 : (int64_t)(current.processor_ns - before_ns);
        if (atomic_fetch_sub(&limit->left_ns, spent_ns) < spent_ns) {
            limit->missed = true;
        }
    }
    return limit->missed;
}
