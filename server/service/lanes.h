/* Which threads run a task, so that heavy work never holds up light work for long.
 *
 * A task cannot be interrupted, but a thread can. So there are several pools of the same size, and
 * the kernel shares the processors between them. Work that is known to be long has pools of lower
 * priority. When work that only turns out to be long blocks a pool, whatever waits behind it moves
 * to a pool that is otherwise idle. */
#pragma once
#include <stdint.h>

#include "base/pool.h"

typedef enum {
    LANE_QUICK,
    LANE_RELIEF,
    LANE_HEAVY, /* For clients whose requests have been long. */
    LANE_BUILD,
    LANE_ASIDE, /* For guests' long queries, which must hold up no work of an owner's. */
    LANE_COUNT
} lane_kind;

/* Where a worker unpacks a request and collects its results. The budget is `request_bytes`. */
typedef struct {
    budget account;
    arena memory;
} request_arena;

static inline void request_arena_init(request_arena *place, budget *parent, size_t limit_bytes) {
    *place = (request_arena){.account = {parent, limit_bytes}, .memory.account = &place->account};
}

typedef struct {
    pool *pools[LANE_COUNT];
    unsigned count;        /* With 1, that pool stands for all. */
    unsigned width;        /* Of each pool. */
    request_arena *arenas; /* One for each thread. */

    /* The transport's thread only. */
    size_t quick_jobs; /* Submitted and not yet collected. */
    uint64_t next_check_ms;
} lane_set;

/* Whether or not this works, the set must be freed. */
bool lanes_init(lane_set *lanes, unsigned width, bool separate, budget *account);

/* Runs the jobs that were submitted. */
void lanes_free(lane_set *lanes);

void lanes_set_request_bytes(lane_set *lanes, size_t limit_bytes);

/* Safe from any worker. */
request_arena *lanes_arena(const lane_set *lanes, const worker *self);

/* A job for LANE_QUICK must be followed by `lanes_collect` once it has run. */
void lanes_submit(lane_set *lanes, lane_kind lane, pool_job *job);
void lanes_collect(lane_set *lanes, lane_kind lane);

/* Whether a quick job may be waiting. If so, call `lanes_relieve` at `next_check_ms`. */
bool lanes_are_crowded(const lane_set *lanes);
void lanes_relieve(lane_set *lanes, uint64_t now_ms);

/* A client's strain says how long its recent requests were. One long request, as when a level is
 * loaded, is not enough to move it to the heavy lane, and two short ones bring it back. */
unsigned lanes_add_strain(unsigned strain, uint64_t request_ns);
lane_kind lanes_for_strain(unsigned strain);
