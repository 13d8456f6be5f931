/* Random rays, sweeps and overlaps, and their answers checked by asking each body in turn. */
#pragma once
#include "crowd.h"

enum { INQUIRY_ROWS = 70 };

/* A query with the columns that it points to. One row is bad. */
typedef struct {
    query question;
    double positions[2][3 * INQUIRY_ROWS];
    float rotations[2][4 * INQUIRY_ROWS], directions[3 * INQUIRY_ROWS], lengths[INQUIRY_ROWS];
    uint32_t groups[INQUIRY_ROWS];
    uint64_t ignored[8];
} inquiry;

void inquiry_draw(crowd *c, query_kind kind, inquiry *q);

/* Asks with every pick, and prints each answer that the model does not bear out. */
size_t inquiry_count_faults(rig *r, model *m, query *question, uint64_t seed, size_t *hit_count);
