/* The queries on a pair of parts whose host is curved. All is in the host's frame. */
#pragma once
#include "shape/sweep.h"

/* One search of surfaces that all but coincide is as dear as thousands of others. What repeats such
 * searches settles for what it has once they have taken this long. */
static inline bool curved_is_weary(const workspace *work, uint64_t steps_before) {
    return work->curved_steps - steps_before > 1 << 17;
}

/* Where they were closest before, and are now. */
typedef struct {
    feature_cache features;
    piece_pair pieces;
} curved_track;

/* Adds their contact to the findings if it is within `reach`, or else returns a lower bound on the
 * distance. `track` has a cold cache unless it holds a place to start from. */
double curved_contact(findings *found, double reach, bool every_region, curved_track *track);

/* Whether their surfaces are within `reach`. */
bool curved_within(const part_pair *pair, double reach, workspace *work);

/* The first touch of their surfaces, as `convex_first_touch`. It finds none for a target at which
 * the cores would overlap. */
bool curved_first_touch(const part_pair *pair, const motion *move, double target, double from,
                        double until, workspace *work, timed_contact *first);

enum { MAX_RESTING_POINTS = 96 };

/* Points within `reach` at which they face each other along `normal`. Returns how many. */
int curved_resting_points(const part_pair *pair, dvec3 normal, double reach, workspace *work,
                          proximity points[MAX_RESTING_POINTS]);
