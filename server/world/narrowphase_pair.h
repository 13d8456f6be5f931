/* One pair in one tick, for the files that look at its end and at the way there. */
#pragma once
#include "world/narrowphase.h"

typedef struct {
    const world *space;
    const pair_gate *gate;
    pair *state;
    terrain *ground; /* NULL unless the pair is concave. */
    const body *a, *b;
    tick_lane *lane;
    double skins; /* How much further their contacts reach, if they are characters. */
    uint32_t index;
} pair_tick;

static inline double touch_at(const pair_tick *t) {
    return t->space->settings.contact_distance + t->skins;
}

static inline double begin_at(const pair_tick *t) {
    return begin_distance(t->space) + t->skins;
}

static inline double hold_at(const pair_tick *t) {
    return hold_distance(t->space) + t->skins;
}

static inline row_subject subject_of(const body *a, const body *b, uint32_t index) {
    return (row_subject){
        {a->id, b->id}, {a->shape, b->shape}, {&a->at, &b->at}, a->id > b->id, index};
}

/* Looks for an IMPACT of a concave pair that was in contact and has moved. `at_end` is NULL if it
 * has parted. */
void path_follow_contact(const pair_tick *t, const contact_regions *at_end);

/* Looks for the BEGIN of a pair that was apart, and says whether there was one. `regions` is NULL
 * unless a concave pair ends near. */
bool path_find_contact(const pair_tick *t, const contact *at_end, const contact_regions *regions);

/* Notes what a concave pair touches, so that the next tick can tell what is new. */
void path_remember_touches(const pair_tick *t, const contact_regions *regions);
