/* The places where two shapes touch, one for each distinct normal, and the deepest of them all. */
#pragma once
#include "shape/search.h"

enum { MAX_REGIONS = 8 };

#define COS_SAME_REGION 0.985

typedef struct {
    contact items[MAX_REGIONS];
    int count;
} contact_regions;

/* Of two contacts whose normals are within ten degrees, only the deeper is kept; and when there are
 * too many, the deepest. */
static inline void regions_add(contact_regions *regions, const contact *touch) {
    contact *rival = NULL;
    for (contact *known = regions->items; known < regions->items + regions->count; known++) {
        if (dvec3_dot(known->near.normal, touch->near.normal) > COS_SAME_REGION) {
            rival = known;
            break;
        }
        if (regions->count == MAX_REGIONS &&
            (rival == NULL || known->near.distance > rival->near.distance)) {
            rival = known;
        }
    }
    if (rival == NULL) {
        regions->items[regions->count++] = *touch;
    } else if (touch->near.distance < rival->near.distance) {
        *rival = *touch;
    }
}

typedef struct {
    uint32_t a, b;
} piece_pair;

/* What has been found out about two parts, in the host's frame. */
typedef struct {
    const part_pair *pair;
    workspace *work;
    contact deepest; /* Its distance is INFINITY until there is one. */
    contact_regions regions;
    LIST(piece_pair) crossing; /* Pieces whose cores meet, and whose depth is still to be found. */
} findings;

static inline void findings_keep_deepest(findings *found, const contact *touch) {
    if (touch->near.distance < found->deepest.near.distance) {
        found->deepest = *touch;
    }
}

static inline void findings_add(findings *found, const contact *touch) {
    findings_keep_deepest(found, touch);
    regions_add(&found->regions, touch);
}

/* The regions are left unwritten, which matters at this rate. */
static inline void findings_start(findings *found, const part_pair *pair, workspace *work) {
    found->pair = pair;
    found->work = work;
    found->deepest = (contact){.near.distance = INFINITY};
    found->regions.count = 0;
    found->crossing = (__typeof__(found->crossing)){0};
}
