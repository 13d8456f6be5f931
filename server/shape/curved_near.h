/* Where a curved part and another are closest, over all of both. Distances here are between
 * surfaces and cores, so b's radius is left out, and the inside of a solid mesh or surface too. */
#pragma once
#include "shape/curved_pair.h"

typedef struct {
    double reach;  /* What is further apart is not sought. */
    double enough; /* The search ends once it has found them this near. */
    double leeway; /* It may be out by this share of the distance over `enough`. */
    bool resumes;  /* Whether `best` holds spots to start from. */
    encounter best;
    double least_skipped; /* A bound on the distance, if that is over the reach. */
} curved_nearest;

/* True if they are within the reach. Otherwise `best` may hold anything, or a distance of INFINITY.
 */
bool curved_find_nearest(curved_pair *pair, curved_nearest *nearest);

/* Visits the pairs of small nodes that may be within the reach, until `visit` returns false. */
typedef struct curved_survey {
    double reach;
    bool (*visit)(struct curved_survey *survey, curved_node *const nodes[2], const node_gap *gap);
} curved_survey;

void curved_survey_near(curved_pair *pair, curved_survey *survey);
