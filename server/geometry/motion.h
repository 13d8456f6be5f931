/* Movement over one tick, from time 0 to time 1. */
#pragma once
#include "geometry/bounds.h"
#include "geometry/rotation.h"

/* A straight line, with an even turn about the mover's own origin. */
typedef struct {
    placement start;
    dvec3 travel, spin;
} path;

/* How frame b moves as seen from frame a, when each is fixed to something that follows a path.
 * All is in a's axes at time 0. */
typedef struct {
    dvec3 pivot;          /* What a turns about. */
    dvec3 offset, travel; /* From there to what b turns about, and how that changes. */
    pose arm;             /* Frame b, from what it turns about. */
    dvec3 spin_a, spin_b;
    bool a_turns, b_turns;
} motion;

/* Frame b at one moment, and how fast that is changing, in frame a. */
typedef struct {
    pose at;
    dvec3 velocity, spin;
} motion_state;

placement path_at(const path *route, double time);

/* Holds `box`, which is in the mover's frame, all the way. No point in it is beyond `extent`. */
bounds path_bounds(const path *route, const bounds *box, double extent);

motion motion_between(const path *a, const path *b);

/* `start`, sliding by `travel` with no turn. */
motion motion_straight(const pose *start, dvec3 travel);

/* The same movement between a frame at `in_a` within a, and one at `in_b` within b. */
motion motion_of_parts(const motion *move, const pose *in_a, const pose *in_b);

/* How a moves as seen from b. */
motion motion_reversed(const motion *move);

pose motion_pose(const motion *move, double time);
motion_state motion_state_at(const motion *move, double time);

/* Bounds the acceleration of every point within `extent` of b's origin, for the whole tick. */
double motion_bend(const motion *move, double extent);

/* The same along one unit direction, which is 0 for a top that spins about it. */
double motion_bend_along(const motion *move, double extent, dvec3 direction);

/* Bounds the speed that turning adds to those points. */
double motion_swing(const motion *move, double extent);
