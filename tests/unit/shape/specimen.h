/* Random shapes of every kind. The engine's shape and the oracle's figure are each made from the
 * same numbers, and neither from the other. */
#pragma once
#include "unit/shape/figure.h"
#include "unit/shape/shop.h"

/* The first kinds are the convex primitives and hulls. */
enum { SPECIMEN_CONVEX_KINDS = 11, SPECIMEN_CONVEX_SOLID = 14, SPECIMEN_KINDS = 18 };

/* These follow the SPECIMEN_KINDS flat ones. The last is a compound with a curved part. */
enum { SPECIMEN_CURVED_KINDS = 8 };

typedef struct {
    const char *kind;
    bool scaled;
    shape *built;
    figure form;
    bool convex;   /* Solid and convex, whatever it is built from. */
    double size;   /* Roughly its half width. */
    double extent; /* No point is further from its origin. */
} specimen;

/* From a millimetre to a kilometre across, but a curved one at most 32 m. Some are slivers, and
 * some are scaled or mirrored. */
void specimen_make(specimen *made, uint32_t kind, shop *place, random_source *rng);
