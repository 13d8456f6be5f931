/* Boxes square to the axes. */
#pragma once
#include "geometry/vector.h"

typedef struct {
    dvec3 centre, half;
} bounds;

/* In floats, as hierarchies hold them. */
typedef struct {
    vec3s min, max;
} aabb;

static inline bounds bounds_between(dvec3 low, dvec3 high) {
    return (bounds){dvec3_lerp(low, high, 0.5), dvec3_scale(dvec3_sub(high, low), 0.5)};
}

static inline dvec3 bounds_low(const bounds *box) {
    return dvec3_sub(box->centre, box->half);
}

static inline dvec3 bounds_high(const bounds *box) {
    return dvec3_add(box->centre, box->half);
}

static inline bounds bounds_of_triangle(const dvec3 corners[3]) {
    return bounds_between(dvec3_min(dvec3_min(corners[0], corners[1]), corners[2]),
                          dvec3_max(dvec3_max(corners[0], corners[1]), corners[2]));
}

static inline bounds bounds_grown(bounds box, double margin) {
    return (bounds){box.centre, dvec3_add(box.half, dvec3_splat(margin))};
}

static inline bounds bounds_union(const bounds *a, const bounds *b) {
    return bounds_between(dvec3_min(bounds_low(a), bounds_low(b)),
                          dvec3_max(bounds_high(a), bounds_high(b)));
}

/* For boxes that do not meet, the space between them. */
static inline bounds bounds_intersection(const bounds *a, const bounds *b) {
    const bounds both = bounds_between(dvec3_max(bounds_low(a), bounds_low(b)),
                                       dvec3_min(bounds_high(a), bounds_high(b)));
    return (bounds){both.centre, dvec3_abs(both.half)};
}

static inline bounds bounds_mapped(const bounds *box, const dmat3 *map) {
    return (bounds){dmat3_apply(map, box->centre), dmat3_apply_to_extents(map, box->half)};
}

static inline bounds bounds_moved(const bounds *box, const pose *frame) {
    return (bounds){pose_apply(frame, box->centre),
                    dmat3_apply_to_extents(&frame->rotation, box->half)};
}

static inline double bounds_gap(const bounds *a, const bounds *b) {
    const dvec3 apart = dvec3_abs(dvec3_sub(a->centre, b->centre));
    return dvec3_norm(dvec3_max(dvec3_sub(apart, dvec3_add(a->half, b->half)), dvec3_splat(0)));
}

/* No point of the box is further from the origin. */
static inline double bounds_extent(const bounds *box) {
    return dvec3_norm(dvec3_add(dvec3_abs(box->centre), box->half));
}

/* Rounded outward, and never flat. */
static inline aabb aabb_around(const bounds *box) {
    const dvec3 size = dvec3_add(dvec3_abs(box->centre), box->half);
    const dvec3 half = dvec3_add(dvec3_step(box->half, size, 1.2e-7), dvec3_splat(1e-9));
    return (aabb){dvec3_narrow(dvec3_sub(box->centre, half)),
                  dvec3_narrow(dvec3_add(box->centre, half))};
}

static inline bounds aabb_widen(const aabb *box) {
    return bounds_between(dvec3_from_floats(box->min.raw), dvec3_from_floats(box->max.raw));
}

static inline aabb aabb_union(const aabb *a, const aabb *b) {
    aabb both;
    for (int k = 0; k < 3; k++) {
        both.min.raw[k] = a->min.raw[k] < b->min.raw[k] ? a->min.raw[k] : b->min.raw[k];
        both.max.raw[k] = a->max.raw[k] > b->max.raw[k] ? a->max.raw[k] : b->max.raw[k];
    }
    return both;
}

static inline bool aabb_contains(const aabb *outer, const aabb *inner) {
    return (outer->min.x <= inner->min.x) & (outer->min.y <= inner->min.y) &
           (outer->min.z <= inner->min.z) & (inner->max.x <= outer->max.x) &
           (inner->max.y <= outer->max.y) & (inner->max.z <= outer->max.z);
}

static inline bool aabb_overlap(const aabb *a, const aabb *b) {
    return (a->min.x <= b->max.x) & (a->min.y <= b->max.y) & (a->min.z <= b->max.z) &
           (b->min.x <= a->max.x) & (b->min.y <= a->max.y) & (b->min.z <= a->max.z);
}

/* Half of the surface area, which is how likely a search is to meet the box. */
static inline float aabb_area(const aabb *box) {
    const vec3s size = {
        {box->max.x - box->min.x, box->max.y - box->min.y, box->max.z - box->min.z}};
    return size.x * size.y + size.y * size.z + size.z * size.x;
}
