/* Floors with seams, what may stand on them, and things that slide. */
#pragma once
#include "rig.h"

/* Each is flat at y = 0, from -5 to 5 in x and z. */
typedef enum {
    FLOOR_WELDED,
    FLOOR_PATCHWORK, /* No shared vertices, T-junctions, and mixed winding. */
    FLOOR_HEIGHTFIELD,
    FLOOR_MESH_TILES, /* A compound. */
    FLOOR_BOX_TILES,
    FLOOR_COUNT,
} floor_kind;

/* A slab that starts at x = 5, at height `from`, and goes on by `way` in x and y. */
typedef struct {
    double from;
    double way[2];
} extension;

/* `beyond` may be NULL. NULL if this kind of floor cannot go on like that. */
shape *terrain_floor(rig *r, floor_kind kind, const extension *beyond);

/* Each reaches 0.5 down and 0.5 along x. */
typedef enum {
    SLIDER_SPHERE,
    SLIDER_CAPSULE,
    SLIDER_BOX,
    SLIDER_HULL,
    SLIDER_CYLINDER,
    SLIDER_WHEEL,
    SLIDER_MESH,
    SLIDER_COMPOUND,
    SLIDER_COUNT,
} slider_kind;

/* `stance` is the rotation that it stands in. */
shape *terrain_slider(rig *r, slider_kind kind, dquat *stance);
