/* Slow answers about two convex sets, to judge the engine by. It shares only vector arithmetic with
 * the engine, and every bound that it gives rests on a proof: a plane between the two sets, or a
 * point of each. */
#pragma once
#include "support/random.h"

typedef enum {
    ORACLE_POINTS, /* Their hull. */
    /* The rest have radius 1 and stand along Y, before `map`. */
    ORACLE_CYLINDER,
    ORACLE_CONE,
    ORACLE_CAPSULE,
} oracle_kind;

typedef struct {
    oracle_kind kind;
    uint32_t count;
    const dvec3 *points;
    double radius; /* Added all round. */
    double half_height;
    pose map; /* Any affine map, not only a rigid one. */
} oracle_set;

typedef struct {
    double lower, upper; /* On the signed distance. */
    dvec3 normal;        /* Proves `lower`. */
} oracle_range;

static inline oracle_set oracle_hull(const dvec3 *points, uint32_t count) {
    return (oracle_set){.count = count, .points = points};
}

/* `set` under an affine map that leaves its radius alone. Its points go to `points`. */
oracle_set oracle_mapped(const oracle_set *set, const pose *map, dvec3 *points);

/* A sphere or capsule in the form that can be stretched. */
oracle_set oracle_without_radius(const oracle_set *set);

/* The furthest point along a direction, without the radius. */
dvec3 oracle_support(const oracle_set *set, dvec3 direction);

/* How far b is beyond a along a unit normal. The signed distance is the most that this can be. */
double oracle_gap(const oracle_set *a, const oracle_set *b, dvec3 normal);

/* The bounds meet unless the sets overlap by more than their radii. */
oracle_range oracle_distance(const oracle_set *a, const oracle_set *b);

/* Whether the signed distance is below `level`. Depth has no short proof, so for that it means
 * that a long search found no way out. `hint` is a unit normal to try first. */
bool oracle_nearer_than(const oracle_set *a, const oracle_set *b, double level, dvec3 hint);

/* Whether a short search shows the signed distance to be `level` or more. It starts from `normal`,
 * and leaves the best that it found there. */
bool oracle_parts(const oracle_set *a, const oracle_set *b, double level, dvec3 *normal);

/* The widest gap along sampled normals, after refining the best of them. */
double oracle_best_gap(const oracle_set *a, const oracle_set *b, int samples, random_source *rng);

/* Where something on this path is at a time, by libm's trigonometry. */
pose oracle_pose_at(const placement *start, dvec3 travel, dvec3 spin, double time);
