/* Random shapes of every kind, each also described as pieces for the oracle. */
#pragma once
#include "oracle.h"
#include "rig.h"
#include "support/random.h"

/* The convex kinds come first. */
typedef enum {
    FORM_SPHERE,
    FORM_CAPSULE,
    FORM_BOX,
    FORM_HULL,
    FORM_CYLINDER,
    FORM_CONE,
    FORM_ELLIPSOID,
    FORM_RIBBON, /* A folded strip of triangles. */
    FORM_HEIGHTFIELD,
    FORM_COMPOUND,
    FORM_SCALED,
    FORM_SOLID_MESH, /* The oracle knows only its surface. */
    FORM_COUNT,
} form;

enum { MAX_SOLIDS = 12 };

typedef struct {
    shape *shape;
    solid solids[MAX_SOLIDS];
    int count;
} specimen;

/* It reaches about `size` from its origin, and is often thin. */
specimen specimen_of(rig *r, form kind, double size, random_source *random);
