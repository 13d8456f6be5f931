/* What the clients of one run share: chance, the clock, and what each match's owner was told. The
 * simulation runs them against a service in process, and the soak against a daemon. */
#pragma once
#include "base/list.h"
#include "service/service.h"
#include "simulation/model.h"
#include "support/random.h"

enum { MATCH_HISTORY_TICKS = 4 };

typedef struct {
    layout bodies;
    layout judged; /* As of the last tick that did not overflow, which is what contacts show. */
    bool overflowed;
} match_tick;

typedef struct {
    char name[32];
    uint64_t epoch;         /* 0 until its owner has heard. */
    uint64_t sent;          /* The greatest tick number so far. */
    LIST(match_tick) ticks; /* Those that were answered, by number; 0 is the empty world. */
    bool over;              /* No more will be. */
} match;

typedef struct {
    uint64_t matches, ticks, events, updates, answers;
    uint64_t resumes, repeats, fencings, lags, overflows, refusals, lost_worlds;
} stage_tally;

typedef struct {
    uint64_t seed, now_ms;
    random_source random;
    service_limits limits;
    uint64_t failures; /* Allocations that were made to fail. Only they excuse a refusal. */
    LIST(match *) matches;
    arena messages; /* Emptied for each response. */
    stage_tally tally;
} stage;

_Noreturn void stage_fail(const stage *scene, const char *file, int line, const char *what);

#define EXPECT(scene, condition)                                                                   \
    ((condition) ? (void)0 : stage_fail((scene), __FILE__, __LINE__, #condition))

static inline bool stage_one_in(stage *scene, uint32_t odds) {
    return random_below(&scene->random, odds) == 0;
}

match *stage_add_match(stage *scene);

static inline uint64_t match_answered(const match *played) {
    return played->ticks.count - 1;
}

/* Fails unless it is a LIMIT_EXCEEDED, and `failures` has grown past `since`. */
void stage_excuse(stage *scene, const Collide__V1__Error *refusal, uint64_t since);

void stage_print_tally(const stage_tally *tally);

/* Keeps the tally. */
void stage_clear(stage *scene);
