/* The shortest translation that parts a curved part and another. */
#pragma once
#include "shape/curved_near.h"
#include "shape/escape.h"

enum { MAX_PLANES = 6 };

typedef struct {
    contact planes[MAX_PLANES]; /* Each with its distance at no offset. */
    encounter places[MAX_PLANES];
    int count;
    int idle;     /* So many more follow, which b has met but does not rest on for now. */
    dvec3 offset; /* At which the places are. */
} plane_set;

typedef struct {
    plane_set against;
    double length;
    dvec3 direction, clear; /* The latter is an offset at which b was found clear. */
} way_out;

typedef struct {
    curved_pair *pair; /* Its pose is changed. */
    part_pair moved;
    dvec3 origin;
    double skin;   /* The gap that b keeps, across which the planes are measured. */
    double most;   /* Any offset this long is clear. */
    bool is_local; /* b need only clear the stretch of surface around the start. */
    encounter start;
    curved_nearest nearest;
    int probes_left;
    way_out ways[MAX_GUESSES];
    int way_count, best;
} curved_escape;

static inline double curved_escape_skin(const curved_pair *pair) {
    return 100 * pair->finest;
}

void curved_escape_start(curved_escape *self, curved_pair *pair, const part_pair *parts,
                         bool is_local);

/* Looks along the directions that a place suggests, where they cross or else are nearest. The
 * lengths tried run from `least` to `most`, in long strides up to `fine_from`. */
void curved_escape_from(curved_escape *self, const encounter *at, double least, double most,
                        double fine_from);

/* Then looks in all directions, and more closely if the best way is not `shallow`. */
void curved_escape_widely(curved_escape *self, double shallow);

/* That of the best way so far, or INFINITY. */
double curved_escape_length(const curved_escape *self);

/* For a local search: whether the offset parts them around a place. */
bool curved_escape_clears(curved_escape *self, const encounter *at, dvec3 offset);
