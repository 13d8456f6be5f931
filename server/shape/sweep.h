/* When two moving shapes first come within a distance of each other. */
#pragma once
#include "geometry/advance.h"
#include "shape/contact.h"

/* A cast that starts this near the surface is touching it, neither apart nor overlapping. */
#define SWEEP_TOUCHING 1e-4

typedef struct {
    double time;
    contact touch; /* In a's frame at that time. */
} timed_contact;

/* A search of the surfaces, for callers that choose which touches count. Set the first fields and
 * zero the rest. */
typedef struct sweep {
    double target, from, until;
    workspace *work;
    /* Optional: whether to follow two pieces at all, and whether their touch counts. The pair's
     * pose and the touch, which may be changed, are in the host part's frame at that time. Neither
     * is asked about a curved part. */
    bool (*follows)(struct sweep *search, const part_pair *pair, uint32_t piece_a);
    bool (*accepts)(struct sweep *search, const part_pair *pair, timed_contact *hit);
    feature_cache features; /* Of two convex shapes. */

    bool found;
    timed_contact first;
} sweep;

bool sweep_parts(sweep *search, const part_pair *pair, const motion *move);
bool sweep_shapes(sweep *search, const shape *a, const shape *b, const motion *move);

/* The first moment at which the shapes are within `distance`; 0 if they start so. */
bool shape_first_touch(const shape *a, const shape *b, const motion *move, double distance,
                       const contact_cache *cache, workspace *work, timed_contact *first);

/* The first moment, up to `until`, at which b runs into a. One that starts overlapping does so at
 * 0. One that starts just touching does not, if it moves along the surface or away. */
bool shape_cast(const shape *a, const shape *b, const motion *move, double until, workspace *work,
                timed_contact *first);
