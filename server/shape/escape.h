/* The shortest translation out of something concave. It finds an offset at which b is clear, then
 * slides b back toward where it was until it can get no nearer. b stays clear all the while, so the
 * answer always parts the two, and its normals come from gaps, where seams play no part. */
#pragma once
#include "shape/sweep.h"

/* What b must get clear of. Embed it in whatever the functions need. */
typedef struct escape_barrier {
    bool (*blocks)(struct escape_barrier *self, dvec3 offset, double skin);
    bool (*cast)(struct escape_barrier *self, dvec3 offset, dvec3 travel, double skin,
                 timed_contact *hit);
    double range;  /* Set by the search: it looks at no longer offsets for now. */
    bool is_weary; /* Set by the barrier: the search is to settle for the first way that it has. */
} escape_barrier;

enum { MAX_GUESSES = 40 };

typedef struct {
    dvec3 directions[MAX_GUESSES];
    int count;
    int trusted;       /* That many of the first are followed even where others have led. */
    bool looks_around; /* Whether to try directions near the best way for a shorter one. */
} escape_guesses;

/* Ignores a unit direction that is much like one it has, or one too many. */
void escape_guess(escape_guesses *guesses, dvec3 direction);

typedef struct {
    contact way;       /* The translation, as a normal and a depth. */
    contact planes[3]; /* The surfaces that b then rests against, each with its own depth. */
    int plane_count;
    dvec3 rest; /* The translation with a thin skin left between b and each of them. */
} escape_route;

/* An offset is clear of a plane when it goes at least the plane's depth along its normal. */
static inline double escape_clearance(const contact *plane, dvec3 offset) {
    return dvec3_dot(plane->near.normal, offset) + plane->near.distance;
}

/* The shortest offset that is `skin` clear of a few planes. Returns a bit for each plane that
 * bears on it, or -1 if there is no such offset. */
int escape_shortest(const contact *planes, int count, double skin, dvec3 *offset);

enum { ESCAPE_RING_DIRECTIONS = 60 };

/* A direction in one of several ever wider rings around `axis`. */
dvec3 escape_direction_near(dvec3 axis, int index);

/* The answer is no shorter than `least`, and any offset of length `most` is clear. There must be a
 * guess. False if the barrier does not touch b after all. */
bool escape_find(escape_barrier *from, const escape_guesses *guesses, double least, double most,
                 escape_route *best);
