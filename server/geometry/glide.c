/* The core first comes within its radius of a triangle at one of: an end and the face, an end and
 * an edge or corner, the axis and an edge, or the axis and a corner. Each is a point that runs into
 * a plane, a cylinder or a ball. Only the face is settled at once; the rest compete on time. */
#include "geometry/glide.h"

#include "base/macros.h"
#include "geometry/nearest.h"

/* Below this squared sine an edge and the axis are parallel, and so meet at an end of one. */
#define PARALLEL 1e-12

/* The earliest touch so far. */
typedef struct {
    double time;
    dvec3 point, away; /* On the triangle, and from there toward the core. */
    bool found;
} earliest;

/* When a point at `offset` from a ball's centre enters it; infinite if it never does. */
static double time_to_ball(dvec3 offset, dvec3 travel, double radius) {
    const double speed2 = dvec3_norm2(travel);
    const double closing = -dvec3_dot(offset, travel);
    const double room = radius * radius * speed2 - dvec3_norm2(dvec3_cross(offset, travel));
    return (closing > 0) & (room >= 0) ? (closing - sqrt(room)) / speed2 : INFINITY;
}

/* The same for all within `radius` of the segment from the origin to `way`, which is not 0. Times
 * after `until` may come back infinite. `along` receives the fraction of the way. */
ALWAYS_INLINE double time_to_rod(dvec3 offset, dvec3 travel, dvec3 way, double radius, double until,
                                 double *along) {
    const double length2 = dvec3_norm2(way);
    const dvec3 lever = dvec3_cross(way, offset);
    double time = 0;
    if (dvec3_norm2(lever) > radius * radius * length2) {
        const dvec3 drift = dvec3_cross(way, travel);
        const double drift2 = dvec3_norm2(drift);
        const double closing = -dvec3_dot(lever, drift);
        const double miss = dvec3_dot(lever, travel);
        const double room = radius * radius * drift2 - miss * miss;
        const double scaled_time = closing - sqrt(fabs(room) * length2);
        if (!((closing > 0) & (room >= 0) & (scaled_time < until * drift2))) {
            return INFINITY;
        }
        time = scaled_time / drift2;
    }
    /* Inside the endless cylinder but beyond an end, only that end's ball can be met. */
    const double level = dvec3_dot(dvec3_step(offset, travel, time), way) / length2;
    *along = real_clamp(level, 0, 1);
    return *along == level ? time : time_to_ball(dvec3_step(offset, way, -*along), travel, radius);
}

static void end_to_edge(const glider *mover, dvec3 end, dvec3 corner, dvec3 edge, earliest *first) {
    double along = 0;
    const double time = time_to_rod(dvec3_sub(end, corner), mover->travel, edge, mover->radius,
                                    first->time, &along);
    if (time <= first->time) {
        const dvec3 point = dvec3_step(corner, edge, along);
        *first =
            (earliest){time, point, dvec3_sub(dvec3_step(end, mover->travel, time), point), true};
    }
}

static void axis_to_corner(const glider *mover, dvec3 axis, dvec3 corner, earliest *first) {
    const dvec3 offset = dvec3_sub(corner, mover->ends[0]);
    double along = 0;
    const double time =
        time_to_rod(offset, dvec3_negate(mover->travel), axis, mover->radius, first->time, &along);
    if (time <= first->time) {
        const dvec3 moved = dvec3_step(dvec3_scale(axis, along), mover->travel, time);
        *first = (earliest){time, corner, dvec3_sub(moved, offset), true};
    }
}

/* True if that settles the edge and its corners: the two lines touch within both segments, or do
 * not touch in time. */
static bool axis_to_edge(const glider *mover, dvec3 axis, dvec3 corner, dvec3 edge,
                         earliest *first) {
    const dvec3 across = dvec3_cross(edge, axis);
    const double across2 = dvec3_norm2(across);
    const dvec3 offset = dvec3_sub(mover->ends[0], corner);
    const double height = dvec3_dot(across, offset);
    const double gap = fabs(height) - mover->radius * sqrt(across2);
    if ((across2 <= PARALLEL * dvec3_norm2(edge) * dvec3_norm2(axis)) | (gap <= 0)) {
        return false;
    }
    const dvec3 away = dvec3_scale(across, copysign(1, height));
    const double closing = -dvec3_dot(away, mover->travel);
    if (gap > closing * first->time) {
        return true;
    }
    const double time = gap / closing;
    const dvec3 lever = dvec3_cross(across, dvec3_step(offset, mover->travel, time));
    const double on_edge = dvec3_dot(lever, axis);
    const double on_axis = dvec3_dot(lever, edge);
    if (real_min(on_edge, on_axis) < 0 || real_max(on_edge, on_axis) > across2) {
        return false;
    }
    *first = (earliest){time, dvec3_step(corner, edge, on_edge / across2), away, true};
    return true;
}

/* True if that settles the triangle: the lower end lands on it, or misses its plane. */
static bool end_to_face(const glider *mover, const dvec3 corners[3], earliest *first) {
    const dvec3 normal = triangle_normal(corners);
    const double normal2 = dvec3_norm2(normal);
    const double heights[2] = {dvec3_dot(normal, dvec3_sub(mover->ends[0], corners[0])),
                               dvec3_dot(normal, dvec3_sub(mover->ends[1], corners[0]))};
    const double side = copysign(1, heights[0]);
    const int lower = side * heights[1] < side * heights[0];
    const double gap = side * heights[lower] - mover->radius * sqrt(normal2);
    if (gap <= 0) {
        return false;
    }
    const dvec3 away = dvec3_scale(normal, side);
    const double closing = -dvec3_dot(away, mover->travel);
    if (gap > closing * first->time) {
        return true;
    }
    const double time = gap / closing;
    const dvec3 end = dvec3_step(mover->ends[lower], mover->travel, time);
    if (!triangle_sides_inside(triangle_sides(corners, normal, end))) {
        return false;
    }
    *first = (earliest){time, dvec3_step(end, away, -mover->radius / sqrt(normal2)), away, true};
    return true;
}

static void glide_to_edges(const glider *mover, const dvec3 corners[3], earliest *first) {
    const dvec3 axis = dvec3_sub(mover->ends[1], mover->ends[0]);
    const bool has_axis = dvec3_norm2(axis) > 0;
    for (int k = 0; k < 3; k++) {
        const dvec3 edge = dvec3_sub(corners[k == 2 ? 0 : k + 1], corners[k]);
        if (!has_axis) {
            end_to_edge(mover, mover->ends[0], corners[k], edge, first);
        } else if (!axis_to_edge(mover, axis, corners[k], edge, first)) {
            end_to_edge(mover, mover->ends[0], corners[k], edge, first);
            end_to_edge(mover, mover->ends[1], corners[k], edge, first);
            axis_to_corner(mover, axis, corners[k], first);
        }
    }
}

bool glide_first_touch(const glider *mover, const dvec3 corners[3], touch_time *touch) {
    earliest first = {.time = touch->time};
    if (!end_to_face(mover, corners, &first)) {
        glide_to_edges(mover, corners, &first);
    }
    if (first.found) {
        *touch = (touch_time){real_clamp(first.time, 0, touch->time),
                              {0, dvec3_unit(first.away), first.point}};
    }
    return first.found;
}
