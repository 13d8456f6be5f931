#include "base/deadline.h"

#include "base/clock.h"

static _Thread_local deadline *current;

void deadline_set(deadline *limit, uint64_t ms) {
    limit->due_ns = clock_read_ns(CLOCK_MONOTONIC_COARSE) + ms * 1000000;
}

void deadline_adopt(deadline *limit) {
    current = limit;
}

deadline *deadline_current(void) {
    return current;
}

bool deadline_has_passed(void) {
    deadline *limit = current;
    if (limit == NULL) {
        return false;
    }
    if (clock_read_ns(CLOCK_MONOTONIC_COARSE) >= limit->due_ns) {
        limit->missed = true;
    }
    return limit->missed;
}
