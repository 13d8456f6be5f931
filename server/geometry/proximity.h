/* The signed distance between two convex pieces, in the frame of `a`. Shares nothing, so any worker
 * may call it with its own workspace. */
#pragma once
#include "base/arena.h"
#include "geometry/convex.h"
#include "geometry/tally.h"

typedef struct {
    arena *scratch;
    tally counts;
    bool out_of_memory;    /* Once set, answers may be incomplete, and must not be passed on. */
    uint64_t curved_steps; /* Pairs of cells ever visited, by which long searches are limited. */
} workspace;

typedef struct {
    double distance; /* The gap, or minus the shortest translation that parts them. */
    dvec3 normal;    /* From a to b. */
    dvec3 point;     /* On a. The one on b is `distance` further along the normal. */
} proximity;

/* A vertex, edge or face of a polytope: its number times four, plus its dimension. */
typedef uint32_t feature;

/* What a pair remembers from one call to the next. Zero it for a new pair. */
typedef struct {
    feature a, b;
    vec3s axis; /* The last normal, when the features do not tell it. */
    enum { CACHE_COLD, CACHE_FEATURES, CACHE_AXIS, CACHE_OVERLAP } state;
} feature_cache;

/* True if the pieces are within `reach`. If not, all that `found` holds is a lower bound on the
 * distance, and a normal that proves it. */
bool convex_proximity(const convex *a, const convex *b, const pose *b_in_a, double reach,
                      feature_cache *cache, workspace *work, proximity *found);

/* The same, but where the cores meet it does not measure how deeply: it sets `cores_meet`, and
 * `found` is left alone. */
bool convex_gap(const convex *a, const convex *b, const pose *b_in_a, double reach,
                feature_cache *cache, workspace *work, proximity *found, bool *cores_meet);

/* The depth of `b` in a triangle, if it is quick to prove that the way out is along the triangle's
 * normal. False says nothing. */
bool convex_face_depth(const convex *triangle, const convex *b, const pose *b_in_a,
                       feature_cache *cache, proximity *found);

static inline dvec3 proximity_point_on_b(const proximity *near) {
    return dvec3_step(near->point, near->normal, near->distance);
}

static inline proximity proximity_moved(const proximity *near, const pose *frame) {
    return (proximity){near->distance, dmat3_apply(&frame->rotation, near->normal),
                       pose_apply(frame, near->point)};
}

/* With the roles of a and b exchanged, in the same frame. */
static inline proximity proximity_flipped(const proximity *near) {
    return (proximity){near->distance, dvec3_negate(near->normal), proximity_point_on_b(near)};
}
