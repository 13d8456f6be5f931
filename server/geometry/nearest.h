/* Closest points among points, segments and triangles, any of which may have collapsed. */
#pragma once
#include "base/macros.h"
#include "geometry/vector.h"

/* The fraction of the way from `from` to `to` that is nearest to `point`. */
static inline double nearest_on_segment(dvec3 point, dvec3 from, dvec3 to) {
    const dvec3 way = dvec3_sub(to, from);
    const double along = dvec3_dot(dvec3_sub(point, from), way);
    const double length2 = dvec3_norm2(way);
    return along <= 0 ? 0 : along >= length2 ? 1 : along / length2;
}

/* The fractions along two segments at which they are nearest. */
ALWAYS_INLINE void nearest_between_segments(const dvec3 a[2], const dvec3 b[2], double *on_a,
                                            double *on_b) {
    const dvec3 way_a = dvec3_sub(a[1], a[0]);
    const dvec3 way_b = dvec3_sub(b[1], b[0]);
    const dvec3 apart = dvec3_sub(b[0], a[0]);
    /* Cross products keep their digits when the segments are almost parallel; the usual
     * difference of dot products does not. */
    const dvec3 normal = dvec3_cross(way_a, way_b);
    const double area2 = dvec3_norm2(normal);
    const double along = dvec3_dot(dvec3_cross(apart, way_b), normal);
    *on_a = along <= 0 ? 0 : along >= area2 ? 1 : along / area2;
    *on_b = nearest_on_segment(dvec3_step(a[0], way_a, *on_a), b[0], b[1]);
    if (*on_b == 0 || *on_b == 1) {
        *on_a = nearest_on_segment(b[*on_b == 1], a[0], a[1]);
    }
}

static inline dvec3 triangle_normal(const dvec3 corners[3]) {
    return dvec3_cross(dvec3_sub(corners[1], corners[0]), dvec3_sub(corners[2], corners[0]));
}

/* Entry k is positive when `point` lies over the inner side of the edge from corner k to the next.
 * Divided by their sum, it is the weight of the corner that faces that edge. */
static inline dvec3 triangle_sides(const dvec3 corners[3], dvec3 normal, dvec3 point) {
    dvec3 sides;
    for (int k = 0; k < 3; k++) {
        const dvec3 edge = dvec3_sub(corners[k == 2 ? 0 : k + 1], corners[k]);
        sides.raw[k] = dvec3_dot(dvec3_cross(normal, edge), dvec3_sub(point, corners[k]));
    }
    return sides;
}

static inline bool triangle_sides_inside(dvec3 sides) {
    return (sides.x > 0) & (sides.y > 0) & (sides.z > 0);
}

/* Whether `point` lies over the triangle, at least `margin` in from every edge. The normal
 * is its own, at unit length. */
static inline bool triangle_holds(const dvec3 corners[3], dvec3 normal, dvec3 point,
                                  double margin) {
    const dvec3 sides = triangle_sides(corners, normal, point);
    bool inside = triangle_sides_inside(sides);
    for (int k = 0; k < 3; k++) {
        const double edge2 = dvec3_norm2(dvec3_sub(corners[(k + 1) % 3], corners[k]));
        inside &= sides.raw[k] * sides.raw[k] >= margin * margin * edge2;
    }
    return inside;
}

enum { TRIANGLE_INSIDE = 3 };

typedef struct {
    dvec3 point;
    int edge;        /* The one that the point is on, or TRIANGLE_INSIDE. */
    double fraction; /* Along that edge. */
} triangle_spot;

static inline triangle_spot nearest_on_triangle(dvec3 point, const dvec3 corners[3]) {
    const dvec3 normal = triangle_normal(corners);
    const dvec3 sides = triangle_sides(corners, normal, point);
    if (triangle_sides_inside(sides)) {
        const double height = dvec3_dot(normal, dvec3_sub(point, corners[0])) / dvec3_norm2(normal);
        return (triangle_spot){dvec3_step(point, normal, -height), TRIANGLE_INSIDE, 0};
    }
    triangle_spot best = {corners[0], 0, 0};
    double least = INFINITY;
    for (int k = 0; k < 3; k++) {
        if (sides.raw[k] <= 0) {
            const dvec3 next = corners[k == 2 ? 0 : k + 1];
            const double fraction = nearest_on_segment(point, corners[k], next);
            const dvec3 spot = dvec3_lerp(corners[k], next, fraction);
            const double distance2 = dvec3_norm2(dvec3_sub(spot, point));
            if (distance2 < least) {
                least = distance2;
                best = (triangle_spot){spot, k, fraction};
            }
        }
    }
    return best;
}
