/* A swarm playing in a level through a server, with a referee watching every tick. */
#pragma once
#include "referee.h"
#include "swarm.h"

/* A match in which fewer paths met the level has shown nothing. */
enum { MATCH_MIN_CROSSINGS = 100, MATCH_FAULT_BYTES = 512 };

typedef struct {
    uint64_t ticks;
    uint64_t events[CLD_EVENT_LOST + 1]; /* By cld_event. */
    uint64_t compute_microseconds;
    uint64_t crossings;  /* Planned paths on which the referee saw a body cross a triangle. */
    uint64_t unreported; /* Those for which the server gave no touch at or before that moment. */
    uint64_t entries, unreported_entries; /* The same for bodies' middles, and obstacles. */
    uint64_t escaped;                     /* Bodies that have been outside a closed level. */
} match_score;

typedef struct {
    cld_client *client;
    referee *judge;
    swarm game;
    match_score score;
    double round_trip_seconds; /* In all. */
    bool outside[SWARM_BODIES];
    char fault[MATCH_FAULT_BYTES]; /* The first thing that went wrong. */
} match;

/* These return false and fill `fault` if play cannot go on. Call match_end in any case. */
bool match_start(match *self, const char *address, const level *stage, cld_motion motion,
                 uint64_t seed);
bool match_tick(match *self);

/* Why the match so far is a failure, or NULL if it is not. */
const char *match_verdict(const match *self);

void match_end(match *self);

/* On the monotonic clock. */
double match_now_seconds(void);
