/* Compares the results of a replay with those that were recorded. */
#pragma once
#include "base/error.h"
#include "base/table.h"
#include "collide.pb-c.h"

/* `(verifier){.exact = ...}` is a new one. Only a replay from a world's creation can be exact. One
 * that begins later lacks the history, and what pairs remembered of earlier ticks. */
typedef struct {
    bool exact;
    uint64_t first_tick;
    table unsettled; /* Pairs that the replay began in another state. */
} verifier;

void verifier_free(verifier *self);

/* For the tick that puts the world so far. */
status verify_start(verifier *self, const Collide__V1__TickResult *recorded,
                    const Collide__V1__TickResult *replayed, error *err);

/* For each later one. An error names the first difference. Both results lose their timing. */
status verify_tick(verifier *self, const Collide__V1__Tick *tick, Collide__V1__TickResult *recorded,
                   Collide__V1__TickResult *replayed, error *err);
