/* When two moving convex pieces first come within a distance, by conservative advancement. */
#pragma once
#include "geometry/motion.h"
#include "geometry/proximity.h"

/* A touch is found when the distance is at most this far above the target. */
#define ADVANCE_TOLERANCE 1e-6

typedef struct {
    double time;
    proximity near; /* In a's frame at that time. */
} touch_time;

/* Searches the times from `from` to `until`. A negative target asks when they are that deep. */
bool convex_first_touch(const convex *a, const convex *b, const motion *move, double target,
                        double from, double until, feature_cache *cache, workspace *work,
                        touch_time *touch);

/* How long, up to `limit`, b surely stays above the plane at `level` along the unit `normal`. It
 * is `clearance` above it now. */
double convex_time_above(const convex *b, const motion *move, const motion_state *now, dvec3 normal,
                         double level, double clearance, double limit);

/* A lower bound, for the whole tick, on how low along the unit `normal` b reaches. */
double convex_lowest_on_path(const convex *b, const motion *move, dvec3 normal);
