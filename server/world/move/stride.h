/* One character's move through a world that stands still: slide, step and snap. */
#pragma once
#include "world/move/stance.h"

enum { MAX_BUMPS = 8, MAX_WAYPOINTS = TRAIL_POINTS - 2 };

typedef struct {
    double fraction; /* Of the displacement that had been used. */
    touch with;
} bump;

typedef struct {
    vicinity *around;
    dvec3 up;
    stance now;
    bool on_its_feet; /* It stood on something earlier in this move, or after the last. */
    bool is_wedged;   /* There is no room for its skin. */
    double stepped;   /* How high steps have taken it in this move. */
    int bump_count;
    bump bumps[MAX_BUMPS];
    int waypoint_count; /* The last is where it is now. The start is not among them. */
    dvec3 waypoints[MAX_WAYPOINTS];
} stride;

/* Gathers what a move of about that displacement will need. */
void stride_open(stride *s, vicinity *around, dvec3 up, dvec3 displacement);

void stride_walk(stride *s, dvec3 displacement);

/* A move that is not of its own doing, and so only slides. */
void stride_drift(stride *s, dvec3 displacement);
