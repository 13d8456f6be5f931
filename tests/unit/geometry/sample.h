/* Random convex pieces, each both as the engine and as the oracle knows it. */
#pragma once
#include "geometry/convex.h"
#include "unit/geometry/oracle.h"

enum { SAMPLE_MAX_VERTICES = 64 };

/* It points into itself, so it must stay where it was made. */
typedef struct {
    convex piece;
    oracle_set set;
    dvec3 vertices[SAMPLE_MAX_VERTICES], moved[SAMPLE_MAX_VERTICES];
    smooth_form form;
    polytope *topology;
} sample;

/* A segment, triangle, box, flat polygon or globe. */
void sample_polytope(sample *made, random_source *rng);

/* Also spheres, capsules and smooth pieces. */
void sample_any(sample *made, random_source *rng);
void sample_free(sample *made);

/* Lasts until the next call for the same sample. */
oracle_set sample_at(sample *made, const pose *at);

/* A pose at which b is near a, touches it, or is inside it. */
placement sample_placement(sample *a, sample *b, random_source *rng);
