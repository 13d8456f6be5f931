#include "unit/geometry/oracle.h"

enum { MAX_ROUNDS = 100, MAX_REFINEMENTS = 12, MAX_STARTS = 2000, QUICK_STARTS = 12 };

#define PRECISION 1e-9

oracle_set oracle_mapped(const oracle_set *set, const pose *map, dvec3 *points) {
    oracle_set mapped = *set;
    for (uint32_t i = 0; i < set->count; i++) {
        points[i] = pose_apply(map, set->points[i]);
    }
    mapped.points = points;
    if (set->kind != ORACLE_POINTS) {
        mapped.map = pose_compose(map, &set->map);
    }
    return mapped;
}

oracle_set oracle_without_radius(const oracle_set *set) {
    const dvec3 first = set->points[0];
    const dvec3 last = set->points[set->count - 1];
    const dvec3 axis = dvec3_unit(dvec3_sub(last, first));
    const dvec3 side = dvec3_scale(dvec3_perpendicular(axis), set->radius);
    return (oracle_set){.kind = ORACLE_CAPSULE,
                        .half_height = dvec3_distance(first, last) / (2 * set->radius),
                        .map = {{{side, dvec3_scale(axis, set->radius), dvec3_cross(side, axis)}},
                                dvec3_lerp(first, last, 0.5)}};
}

static dvec3 unit_support(const oracle_set *set, dvec3 way) {
    const double up = way.y < 0 ? -1 : 1;
    if (set->kind == ORACLE_CAPSULE) {
        return dvec3_add(dvec3_unit(way), dvec3_of(0, up * set->half_height, 0));
    }
    const double across = sqrt(way.x * way.x + way.z * way.z);
    if (set->kind == ORACLE_CONE && 2 * way.y >= across) {
        return dvec3_of(0, 1, 0);
    }
    const double y = set->kind == ORACLE_CONE ? -1 : up;
    return across > 1e-150 ? dvec3_of(way.x / across, y, way.z / across) : dvec3_of(0, y, 0);
}

dvec3 oracle_support(const oracle_set *set, dvec3 direction) {
    if (set->kind != ORACLE_POINTS) {
        const dvec3 way = dmat3_apply_transposed(&set->map.rotation, direction);
        return pose_apply(&set->map, unit_support(set, way));
    }
    uint32_t best = 0;
    double highest = -INFINITY;
    for (uint32_t i = 0; i < set->count; i++) {
        const double height = dvec3_dot(set->points[i], direction);
        best = height > highest ? i : best;
        highest = real_max(height, highest);
    }
    return set->points[best];
}

static dvec3 lowest_difference(const oracle_set *a, const oracle_set *b, dvec3 normal) {
    return dvec3_sub(oracle_support(b, dvec3_negate(normal)), oracle_support(a, normal));
}

double oracle_gap(const oracle_set *a, const oracle_set *b, dvec3 normal) {
    return dvec3_dot(normal, lowest_difference(a, b, normal)) - a->radius - b->radius;
}

/* The foot of the origin on the span of `base` and `edges`, if it falls among them. It is summed
 * from its weights, so that however wrong those are, it is a true point of their hull. */
static bool foot_among(dvec3 base, const dvec3 *edges, int count, dvec3 *foot) {
    double weights[3] = {0};
    double whole = 1;
    if (count == 1) {
        whole = dvec3_norm2(edges[0]);
        weights[0] = -dvec3_dot(base, edges[0]);
    } else if (count > 1) {
        const dvec3 third = count == 3 ? edges[2] : dvec3_cross(edges[0], edges[1]);
        const dvec3 axes[3] = {edges[0], edges[1], third};
        whole = dvec3_dot(dvec3_cross(axes[0], axes[1]), third);
        for (int k = 0; k < count; k++) {
            weights[k] = -dvec3_dot(base, dvec3_cross(axes[(k + 1) % 3], axes[(k + 2) % 3]));
        }
    }
    double sum = 0;
    *foot = base;
    for (int k = 0; k < count; k++) {
        if (!(weights[k] * whole > 0)) {
            return false;
        }
        sum += weights[k] / whole;
        *foot = dvec3_step(*foot, edges[k], weights[k] / whole);
    }
    return sum <= 1;
}

/* Tries the new point with every subset of the old ones, and keeps the set that comes nearest. */
static dvec3 keep_nearest_subset(dvec3 kept[4], int *count, dvec3 fresh) {
    dvec3 nearest = fresh;
    int best = 0;
    for (int subset = 1; subset < 1 << *count; subset++) {
        dvec3 edges[3];
        int size = 0;
        for (int k = 0; k < *count; k++) {
            if (subset >> k & 1) {
                edges[size++] = dvec3_sub(kept[k], fresh);
            }
        }
        dvec3 foot;
        if (foot_among(fresh, edges, size, &foot) && dvec3_norm2(foot) < dvec3_norm2(nearest)) {
            nearest = foot;
            best = subset;
        }
    }
    int size = 0;
    for (int k = 0; k < *count; k++) {
        if (best >> k & 1) {
            kept[size++] = kept[k];
        }
    }
    kept[size] = fresh;
    *count = size + 1;
    return nearest;
}

/* Wolfe's method, without the radii and with b moved by `shift`. It stops as soon as the bounds
 * are on one side of `level`, which NaN never lets them be. */
static oracle_range close_in(const oracle_set *a, const oracle_set *b, dvec3 shift, dvec3 normal,
                             double level) {
    oracle_range range = {-INFINITY, INFINITY, normal};
    dvec3 kept[4];
    int count = 0;
    for (int round = 0; round < MAX_ROUNDS && count < 4; round++) {
        const dvec3 fresh = dvec3_add(lowest_difference(a, b, normal), shift);
        if (dvec3_dot(fresh, normal) > range.lower) {
            range.lower = dvec3_dot(fresh, normal);
            range.normal = normal;
        }
        if (range.lower >= level || range.upper - range.lower < PRECISION) {
            break;
        }
        const dvec3 nearest = keep_nearest_subset(kept, &count, fresh);
        const double length = dvec3_norm(nearest);
        if (length > range.upper + PRECISION) {
            break;
        }
        range.upper = length;
        if (length < level || length < PRECISION) {
            break;
        }
        normal = dvec3_scale(nearest, 1 / length);
        if (count == 3) { /* A wide triangle knows its normal better than a short gap does. */
            const dvec3 face = dvec3_unit_or(
                dvec3_cross(dvec3_sub(kept[1], kept[0]), dvec3_sub(kept[2], kept[0])), normal);
            normal = dvec3_dot(face, normal) < 0 ? dvec3_negate(face) : face;
        }
    }
    return range;
}

oracle_range oracle_distance(const oracle_set *a, const oracle_set *b) {
    oracle_range range = close_in(a, b, dvec3_splat(0), dvec3_of(0, 1, 0), NAN);
    range.lower -= a->radius + b->radius;
    range.upper -= a->radius + b->radius;
    return range;
}

/* Moved just clear along a normal, b is parted from a by a better one. */
static double refined_gap(const oracle_set *a, const oracle_set *b, dvec3 *best, int rounds,
                          double enough) {
    double gap = oracle_gap(a, b, *best);
    for (int round = 0; round < rounds && gap < enough; round++) {
        const double depth = -gap - a->radius - b->radius;
        const dvec3 shift = dvec3_scale(*best, depth + 1e-3 * fabs(depth) + 1e-6);
        const dvec3 normal = close_in(a, b, shift, *best, NAN).normal;
        const double next = oracle_gap(a, b, normal);
        if (next <= gap + PRECISION) {
            break;
        }
        gap = next;
        *best = normal;
    }
    return gap;
}

/* Flat sets part along directions that sampling would hardly find. */
static dvec3 some_normal(const oracle_set *a, const oracle_set *b, random_source *rng) {
    const oracle_set *owner = random_below(rng, 2) ? a : b;
    dvec3 edges[2];
    for (int k = 0; k < 2; k++) {
        edges[k] = owner->kind != ORACLE_POINTS
                       ? owner->map.rotation.column[random_below(rng, 3)]
                       : dvec3_sub(owner->points[random_below(rng, owner->count)],
                                   owner->points[random_below(rng, owner->count)]);
        owner = random_below(rng, 2) ? a : b;
    }
    const dvec3 normal = dvec3_scale(dvec3_cross(edges[0], edges[1]), random_between(rng, -1, 1));
    return dvec3_norm2(normal) > 1e-60 ? dvec3_unit(normal) : random_direction(rng);
}

bool oracle_nearer_than(const oracle_set *a, const oracle_set *b, double level, dvec3 hint) {
    const double core_level = level + a->radius + b->radius;
    const oracle_range cores = close_in(a, b, dvec3_splat(0), hint, core_level);
    if (cores.lower >= core_level || core_level > 0) {
        return cores.upper < core_level;
    }
    random_source rng = {1};
    for (int start = 0; start < MAX_STARTS; start++) {
        dvec3 normal = start == 0       ? cores.normal
                       : start % 4 == 0 ? random_direction(&rng)
                                        : some_normal(a, b, &rng);
        const int rounds = start < 16 ? 0 : start % 64 == 0 ? 40 * MAX_REFINEMENTS : 2;
        if (refined_gap(a, b, &normal, rounds, level) >= level) {
            return false;
        }
    }
    return true;
}

bool oracle_parts(const oracle_set *a, const oracle_set *b, double level, dvec3 *normal) {
    const double core_level = level + a->radius + b->radius;
    const oracle_range cores = close_in(a, b, dvec3_splat(0), *normal, core_level);
    *normal = cores.normal;
    if (cores.lower >= core_level || core_level > 0) {
        return cores.upper >= core_level;
    }
    random_source rng = {1};
    double widest = oracle_gap(a, b, *normal);
    for (int start = 0; start < QUICK_STARTS && widest < level; start++) {
        const dvec3 other = some_normal(a, b, &rng);
        const double gap = oracle_gap(a, b, other);
        *normal = gap > widest ? other : *normal;
        widest = real_max(gap, widest);
    }
    return refined_gap(a, b, normal, 3, level) >= level;
}

double oracle_best_gap(const oracle_set *a, const oracle_set *b, int samples, random_source *rng) {
    dvec3 best = dvec3_of(0, 1, 0);
    double widest = -INFINITY;
    for (int i = 0; i < samples; i++) {
        const dvec3 normal = some_normal(a, b, rng);
        const double gap = oracle_gap(a, b, normal);
        best = gap > widest ? normal : best;
        widest = real_max(gap, widest);
    }
    return refined_gap(a, b, &best, 1 + samples / 16, INFINITY);
}

pose oracle_pose_at(const placement *start, dvec3 travel, dvec3 spin, double time) {
    const dvec3 axis = dvec3_unit(spin);
    const double sine = sin(dvec3_norm(spin) * time);
    const double versine = 1 - cos(dvec3_norm(spin) * time);
    pose at = placement_pose(start);
    for (int k = 0; k < 3; k++) {
        const dvec3 side = dvec3_cross(axis, at.rotation.column[k]);
        at.rotation.column[k] = dvec3_step(dvec3_step(at.rotation.column[k], side, sine),
                                           dvec3_cross(axis, side), versine);
    }
    at.position = dvec3_step(at.position, travel, time);
    return at;
}
