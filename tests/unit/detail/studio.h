/* Builds shapes, each with a description that shares no geometry with the engine, and asks a world
 * about pairs of them. */
#pragma once
#include "base/macros.h"
#include "shape/store.h"
#include "support/random.h"
#include "support/test.h"
#include "world/world.h"

#define ACCURACY 1e-4

/* Each is the set where a gauge is at most 1. The meshes are solid. */
typedef enum {
    LUMP_SPHERE,
    LUMP_CAPSULE, /* Its half height is its radius. */
    LUMP_CYLINDER,
    LUMP_CONE,
    LUMP_BOX,
    LUMP_OCTAHEDRON,
    LUMP_BOX_MESH,
    LUMP_OCTAHEDRON_MESH,
    LUMP_KINDS,
} lump_kind;

typedef struct {
    lump_kind kind;
    dvec3 scale;
    pose_spec at;
} lump;

enum { MAX_LUMPS = 5 };

/* A union of lumps at a pose. A test may give just a shape, and then cannot ask what it holds. */
typedef struct {
    shape *shape;
    pose_spec at;
    lump lumps[MAX_LUMPS];
    int count;
} model;

/* A cmocka group's fixtures. Shapes and answers last until the studio closes. */
int studio_open(void **state);
int studio_close(void **state);

shape *studio_shape(const shape_spec *spec);
tick_result studio_tick(const tick_input *input);
answer studio_ask(const query *question);

/* The one row of a Pair query. */
contact_columns studio_pair(const model *a, const model *b, contact_detail detail);

static inline pose_spec spot(double x, double y, double z) {
    return (pose_spec){{x, y, z}, {0, 0, 0, 1}};
}

/* `spin` is an axis times an angle. */
pose_spec turned(pose_spec at, dvec3 spin);
pose pose_of(const pose_spec *spec);

model model_of(const lump *lumps, int count, pose_spec at);
model model_of_one(lump_kind kind, dvec3 scale, pose_spec at);

/* All of its lumps as one mesh that is not solid. They must be box meshes. */
model model_of_boxes(const lump *lumps, int count, pose_spec at);

/* A level heightfield of 16 by 16 cells around the origin, 8 m wide. */
model model_of_field(void);

/* Kinds from LUMP_KINDS on are compounds. With `on_grid`, sizes and poses are multiples of a
 * half and a right angle, so that faces, edges and corners coincide. */
model model_at_random(int kind, double size, bool on_grid, random_source *random);

/* In the world. The least of the lumps' gauges, so below 1 inside. */
double model_gauge(const model *of, dvec3 point);
double model_lump_gauge(const model *of, int index, dvec3 point);

/* Where a ray from a lump's centre leaves it. `way` is in the lump's own frame. */
dvec3 model_lump_point(const model *of, int index, dvec3 way);

/* Whether a lump has points inside and outside within `reach`. */
bool model_lump_is_near(const model *of, int index, dvec3 point, double reach);
bool model_some_lump_is_near(const model *of, dvec3 point, double reach);

/* The same, unless the point is deeper than that in another lump. */
bool model_surface_is_near(const model *of, dvec3 point, double reach);
