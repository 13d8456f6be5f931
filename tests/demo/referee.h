/* A second opinion on where segments cross a level's triangles: plain code, all in doubles. */
#pragma once
#include "level.h"

typedef struct referee referee;

typedef struct {
    size_t count;
    double first;    /* The fraction of the way to the first crossing, if there is one. */
    size_t triangle; /* The one crossed there. */
} crossings;

/* NULL if memory ran out. The level must outlive it. */
referee *referee_create(const level *stage);
void referee_destroy(referee *self);

crossings referee_trace(const referee *self, vec from, vec to);

/* For a closed level. */
bool referee_is_inside(const referee *self, vec point);
