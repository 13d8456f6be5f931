#include "world/character.h"

#define DEFAULT_SKIN 0.01
#define DEFAULT_MAX_SLOPE (50 * PI / 180)

/* Across a thinner gap, rounding would tilt the normals. */
#define LEAST_SKIN (4 * SKIN_TOLERANCE)

/* In radians. A ramp built at just the limit is walkable, however its floats were rounded. */
#define SLOPE_TOLERANCE 1e-4

void character_configure(character *of, const character_spec *spec) {
    const double slope = spec->max_slope == 0 ? DEFAULT_MAX_SLOPE : spec->max_slope;
    double sine = 0;
    /* Not even the steepest limit makes ground of a wall. */
    trig_sin_cos(real_min(slope + SLOPE_TOLERANCE, PI / 2 - 0.01), &sine, &of->least_upright);
    of->spec = *spec;
    of->skin = spec->skin == 0 ? DEFAULT_SKIN : real_max(spec->skin, LEAST_SKIN);
}

double trail_through(trail *way, const dvec3 *points, uint32_t count, double *stray) {
    const dvec3 travel = dvec3_sub(points[count - 1], points[0]);
    double length = 0;
    *way->times = 0;
    *way->offsets = dvec3_splat(0);
    way->count = 1;
    for (uint32_t i = 1; i < count; i++) {
        const double leg = dvec3_distance(points[i], points[i - 1]);
        length += leg;
        way->count += leg > SKIN_TOLERANCE;
        if (way->count > 1) {
            way->times[way->count - 1] = length;
            way->offsets[way->count - 1] = dvec3_sub(points[i], points[0]);
        }
    }
    *stray = 0;
    for (uint32_t i = 1; i < way->count; i++) {
        way->times[i] /= length;
        way->offsets[i] = dvec3_step(way->offsets[i], travel, -way->times[i]);
        *stray = real_max(*stray, dvec3_norm(way->offsets[i]));
    }
    way->count = *stray > SKIN_TOLERANCE ? way->count : 0;
    return length;
}

static uint32_t leg_at(const trail *way, double time) {
    uint32_t leg = 0;
    while (leg + 2 < way->count && way->times[leg + 1] <= time) {
        leg++;
    }
    return leg;
}

double trail_next_bend(const trail *way, double time) {
    return way == NULL ? 1 : way->times[leg_at(way, time) + 1];
}

static dvec3 offset_at(const trail *way, double time) {
    if (way == NULL) {
        return dvec3_splat(0);
    }
    const uint32_t leg = leg_at(way, time);
    return dvec3_lerp(way->offsets[leg], way->offsets[leg + 1],
                      (time - way->times[leg]) / (way->times[leg + 1] - way->times[leg]));
}

path trail_leg(const trail *way, const path *route, double from, double until) {
    const dvec3 first = offset_at(way, from);
    path leg = {path_at(route, from),
                dvec3_step(dvec3_sub(offset_at(way, until), first), route->travel, until - from),
                dvec3_scale(route->spin, until - from)};
    leg.start.position = dvec3_add(leg.start.position, first);
    return leg;
}
