/* Seidel's method: if the answer for the first few half-spaces is outside the next, the answer for
 * all of them is on that one's plane, which is the same problem in one dimension less. */
#include "geometry/halfspaces.h"

/* Below this sine, two directions are parallel. */
#define PARALLEL 1e-7

/* Moves `point` along the unit `line` as little as it takes. */
static bool nearest_on_line(const halfspace *sides, int count, dvec3 line, double tolerance,
                            dvec3 *point) {
    double range[2] = {-INFINITY, INFINITY};
    double shift = 0;
    for (int i = 0; i < count; i++) {
        const double height = halfspace_height(&sides[i], *point);
        const double slope = dvec3_dot(sides[i].normal, line);
        if (height + shift * slope < -tolerance) {
            shift = -height / slope;
            if (fabs(slope) < PARALLEL || shift < range[0] || shift > range[1]) {
                return false;
            }
        }
        if (slope > PARALLEL) {
            range[0] = real_max(range[0], -(height + tolerance) / slope);
        } else if (slope < -PARALLEL) {
            range[1] = real_min(range[1], -(height + tolerance) / slope);
        }
    }
    *point = dvec3_step(*point, line, shift);
    return true;
}

/* On the plane of side `count`, and inside the sides before it. */
static bool nearest_on_plane(const halfspace *sides, int count, dvec3 target, double tolerance,
                             dvec3 *point) {
    const dvec3 normal = sides[count].normal;
    const dvec3 foot = dvec3_step(target, normal, -halfspace_height(&sides[count], target));
    *point = foot;
    for (int i = 0; i < count; i++) {
        if (halfspace_height(&sides[i], *point) >= -tolerance) {
            continue;
        }
        const dvec3 crease = dvec3_cross(normal, sides[i].normal);
        const double sine = dvec3_norm(crease);
        if (sine < PARALLEL) {
            return false;
        }
        const dvec3 line = dvec3_scale(crease, 1 / sine);
        *point =
            dvec3_step(foot, dvec3_cross(line, normal), -halfspace_height(&sides[i], foot) / sine);
        if (!nearest_on_line(sides, i, line, tolerance, point)) {
            return false;
        }
    }
    return true;
}

bool halfspaces_nearest(const halfspace *sides, int count, dvec3 target, double tolerance,
                        dvec3 *nearest) {
    *nearest = target;
    for (int i = 0; i < count; i++) {
        if (halfspace_height(&sides[i], *nearest) < -tolerance &&
            !nearest_on_plane(sides, i, target, tolerance, nearest)) {
            return false;
        }
    }
    return true;
}
