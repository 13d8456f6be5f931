/* The last resort against a request that would keep a thread for minutes or days, as a few shapes
 * of many coincident parts can. Loops whose steps may be long ask here, and leave the rest undone.
 * All that was computed under a deadline that was missed is wrong, and must be thrown away. So a
 * shape's build never asks, since other worlds would share the shape. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    _Atomic int64_t left_ns; /* Of processor time, so that a busy machine is no one's fault. */
    _Atomic bool missed;     /* Some work was left undone. */
} deadline;

/* For all the threads that adopt it together. One that has been missed stays so. */
void deadline_set(deadline *limit, uint64_t ms);

/* The calling thread's; NULL, as at first, is none. */
void deadline_adopt(deadline *limit);
deadline *deadline_current(void);

/* Whether the caller should give up. It takes a few nanoseconds. */
bool deadline_has_passed(void);
