/* What a world keeps for a body that moves can drive. */
#pragma once
#include "geometry/motion.h"
#include "world/request.h"

/* A gap within this of the skin is the skin, so that a character at rest is left alone. */
#define SKIN_TOLERANCE 5e-5

enum { TRAIL_POINTS = 12 };

/* The way that a character went in one tick, in straight legs. */
typedef struct {
    uint32_t count;
    double times[TRAIL_POINTS];  /* Rising from 0 to 1. */
    dvec3 offsets[TRAIL_POINTS]; /* From where it would be then, had it gone straight. */
} trail;

/* What a character stood on after its last move, and where both were. */
typedef struct {
    uint64_t id; /* 0 in the air. */
    uint64_t added_in;
    uint32_t index;
    placement ground;
    dvec3 position;
} footing;

typedef struct {
    character_spec spec;
    double skin;
    double least_upright; /* The cosine of the steepest slope that it walks up. */
    bool has_been_clear;  /* Of everything, since it was added or set down far away. */
    footing stood;
    uint64_t bent_in; /* The step that `way` is of. */
    trail way;
    uint32_t next_free;
} character;

void character_configure(character *of, const character_spec *spec);

/* How much further than other bodies its contacts reach. */
static inline double character_reach(const character *of) {
    return of->skin + 2 * SKIN_TOLERANCE;
}

/* Lays a trail through some points at an even speed, and returns its length. `stray` receives its
 * longest offset. One that is as good as straight is left with no points. */
double trail_through(trail *way, const dvec3 *points, uint32_t count, double *stray);

/* The first time after `time` at which a trail bends or ends. NULL is a straight one. */
double trail_next_bend(const trail *way, double time);

/* The stretch of a route between two times, with no bend of its trail in between. */
path trail_leg(const trail *way, const path *route, double from, double until);
