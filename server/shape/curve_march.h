/* Following the line along which two curved pieces cross. */
#pragma once
#include "shape/curve_trace.h"
#include "surface/encounter.h"

enum { MARCH_BUCKETS = 256 };

typedef struct {
    chord line; /* It runs the way of the cross product of the two normals. */
    double sag;
    uint32_t pieces[2];
    uint32_t next; /* One more than the place of the bucket's next, or 0. */
} marched_chord;

/* What has been followed so far between two surfaces. Zero it to start afresh. */
typedef struct {
    LIST(marched_chord) chords;
    uint32_t buckets[MARCH_BUCKETS];
} march_record;

/* Keeps the branch through a point where the surfaces meet, as far as it stays on both pieces,
 * unless it has been followed before. `piece_b` names b's piece in the record. */
void curve_march(tracer *trace, const placed_surface surfaces[2], const encounter *seed,
                 uint32_t piece_b, march_record *record);
