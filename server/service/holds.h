/* References to the shapes that a request gave inline. They outlive it by one request, so a client
 * that casts the same capsule every tick finds it in the store and builds nothing.
 * `(holds){.account = ...}` is empty. */
#pragma once
#include "base/list.h"
#include "shape/store.h"

typedef struct {
    budget *account;
    LIST(shape *) shapes;
    size_t earlier_count; /* The first ones are the previous request's. */
} holds;

/* Takes over the reference; if memory ran out, releases it and returns false. */
bool holds_add(holds *held, shape *built);

/* Ends a request, and lets go of the shapes of the one before. */
void holds_turn(holds *held);
void holds_free(holds *held);
