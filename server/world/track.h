/* The poses of one body for as long as it may be blended: from a put or a teleport to the next, or
 * to its removal. Time is counted in steps, which are the ticks that were applied. */
#pragma once
#include "base/budget.h"
#include "geometry/bounds.h"
#include "geometry/rotation.h"
#include "shape/store.h"

#define NEVER UINT64_MAX

/* A pose, held from `step` until the next sample's. */
typedef struct {
    uint64_t step;
    placement at;
} track_sample;

typedef struct {
    /* What a query reads. */
    _Alignas(64) uint64_t born;
    uint64_t ended;    /* The first step that it does not hold for, or NEVER. */
    uint64_t moved_in; /* The step of the newest sample. */
    track_sample *ring;
    uint32_t newest, capacity; /* The capacity is a power of two. */
    uint16_t streak;           /* At least this many samples lead up to the newest, a step apart. */
    uint8_t layer;
    bool sensor;
    uint32_t group;
    uint64_t id;
    shape *shape; /* Borrowed from the body until the track ends, and then retained. */

    uint32_t count;
    float extent;
    bool named;              /* By the tick that is being applied. */
    uint32_t slot;           /* Its body's, until it ends. In a free track, the next free one. */
    uint64_t windows_joined; /* One more than the number of the last window that holds it. */
    uint32_t seats[2];       /* Its items in the last two windows, by their parity. */
    uint64_t rested_until;   /* The end of its last long rest, or 0. */
    union {
        aabb room; /* Until it ends: a box that those two windows have taken in. */
        struct {
            uint32_t earlier;       /* Afterwards: the track that had the id before, */
            uint64_t earlier_ended; /* and when that ended, or 0. */
        };
    };
} track;

/* The newest has age 0. */
static inline const track_sample *track_sample_of(const track *of, uint32_t age) {
    return &of->ring[(of->newest - age) & (of->capacity - 1)];
}

uint32_t track_search(const track *of, uint64_t step);

/* The age of the sample that holds at `step`, which must be one that the track still covers. Most
 * bodies that move at all do so in every step, and then this waits for no sample to be loaded. */
static inline uint32_t track_age_at(const track *of, uint64_t step) {
    const uint64_t back = of->moved_in - (step < of->moved_in ? step : of->moved_in);
    return back <= of->streak ? (uint32_t)back : track_search(of, step);
}

/* The step at which a sample stopped holding, or NEVER. */
static inline uint64_t track_sample_end(const track *of, uint32_t age) {
    return age == 0 ? of->ended : track_sample_of(of, age - 1)->step;
}

/* If the ring is full, this takes the place of the oldest. */
static inline void track_add(track *to, uint64_t step, const placement *at) {
    to->newest = (to->newest + 1) & (to->capacity - 1);
    to->ring[to->newest] = (track_sample){step, *at};
    to->streak = step == to->moved_in + 1 && to->count > 0
                     ? (uint16_t)(to->streak + (to->streak < UINT16_MAX))
                     : 0;
    to->count += to->count < to->capacity;
    to->moved_in = step;
}

/* The rings of one capacity. */
typedef struct {
    void *first_spare;
    size_t spare, used, peak;
} ring_shelf;

/* Keeps rings that are not in use, so that bodies can come and go without allocating.
 * `(ring_stock){.account = ...}` is empty. */
typedef struct {
    budget *account;
    ring_shelf shelves[32]; /* By power of two. */
} ring_stock;

/* Gives the track its first ring, or one twice as big. False if memory ran out. */
bool track_grow(track *of, ring_stock *stock);
void track_release_ring(track *of, ring_stock *stock);

/* Call it regularly: it frees the spares that have not been needed for a while. */
void ring_stock_trim(ring_stock *stock);
void ring_stock_free(ring_stock *stock);
