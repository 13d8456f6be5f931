/* One shape cast many times. */
#pragma once
#include "shape/sweep.h"

typedef struct {
    const shape *target;
    motion move;
    double until;
    bool hit;
    timed_contact first;
} shape_sweep;

/* `shape_cast` of `mover` at up to FLOCK_SIZE targets, which can be much faster than one by one. */
void shape_cast_each(const shape *mover, shape_sweep *casts, uint32_t count, workspace *work);
