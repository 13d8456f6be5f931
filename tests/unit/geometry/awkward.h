/* Random numbers and turns that favour exact and almost exact coincidences. */
#pragma once
#include "support/random.h"

/* Spread evenly over the orders of magnitude. */
static inline double awkward_magnitude(random_source *rng, double least, double most) {
    return least * pow(most / least, random_between(rng, 0, 1));
}

static inline double awkward_sign(random_source *rng) {
    return random_below(rng, 2) ? 1 : -1;
}

/* None, or a tiny to sizeable one of either sign. */
static inline double awkward_gap(random_source *rng, double most) {
    const double least = random_below(rng, 2) ? 1e-10 * most : 1e-2 * most;
    const double gap = awkward_magnitude(rng, least, most);
    return random_below(rng, 5) == 0 ? 0 : awkward_sign(rng) * gap;
}

static inline dvec3 awkward_axis(random_source *rng) {
    dvec3 axis = dvec3_splat(0);
    const uint32_t k = random_below(rng, 3);
    axis.raw[k] = awkward_sign(rng);
    return axis;
}

static inline dvec3 awkward_direction(random_source *rng) {
    const dvec3 axis = awkward_axis(rng);
    const uint32_t choice = random_below(rng, 5);
    return choice < 2   ? axis
           : choice < 3 ? dvec3_unit(dvec3_add(axis, awkward_axis(rng)))
                        : random_direction(rng);
}

static inline dquat awkward_rotation(random_source *rng) {
    const uint32_t choice = random_below(rng, 6);
    if (choice < 2) {
        return random_rotation(rng);
    }
    const dvec3 axis = awkward_axis(rng);
    const dquat square = dquat_from_spin(dvec3_scale(axis, PI / 2 * random_below(rng, 3)));
    if (choice < 4) {
        return square;
    }
    const dvec3 tilt = awkward_direction(rng);
    return dquat_mul(dquat_from_spin(dvec3_scale(tilt, awkward_gap(rng, 1))), square);
}
