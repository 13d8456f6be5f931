/* A shape as a client describes it: the protocol's Shape, in plain C. Arrays are borrowed. Counts
 * are of rows, so whoever fills these in has checked that columns have whole rows; the values are
 * checked when the shape is built. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct shape shape;

typedef enum {
    SHAPE_SPHERE,
    SHAPE_BOX,
    SHAPE_CAPSULE,
    SHAPE_CYLINDER,
    SHAPE_CONE,
    SHAPE_ELLIPSOID,
    SHAPE_HULL,
    SHAPE_MESH,
    SHAPE_HEIGHTFIELD,
    SHAPE_COMPOUND,
    SHAPE_SCALED,
} shape_kind;

/* A pose as it was sent: not yet checked or normalised. No rotation is 0, 0, 0, 1. */
typedef struct {
    double position[3];
    float rotation[4];
} pose_spec;

/* A sphere, capsule, cylinder or cone. A sphere's half height is 0. */
typedef struct {
    float radius, half_height;
} round_spec;

typedef struct {
    const float *points;
    size_t point_count;
} hull_spec;

typedef struct {
    const float *vertices;
    size_t vertex_count;
    const uint32_t *indices;
    size_t triangle_count;
    const uint32_t *materials; /* 1 a triangle, or NULL. */
    bool solid;
} mesh_spec;

/* Its counts follow from `columns` and `rows`, and are checked against them when it is built. */
typedef struct {
    uint32_t columns, rows;
    float spacing_x, spacing_z;
    const float *heights;
    size_t height_count;
    const uint32_t *holes;
    size_t hole_count;
    const uint32_t *materials;
    size_t material_count;
    bool flip_diagonals;
} heightfield_spec;

typedef struct {
    shape *shape;
    pose_spec pose;
    uint32_t material;
} part_spec;

typedef struct {
    const part_spec *parts;
    size_t part_count;
} compound_spec;

typedef struct {
    shape *shape;
    float scale[3];
} scaled_spec;

typedef struct {
    shape_kind kind;
    union {
        round_spec round;
        float half_extents[3]; /* A box's, or an ellipsoid's radii. */
        hull_spec hull;
        mesh_spec mesh;
        heightfield_spec heightfield;
        compound_spec compound;
        scaled_spec scaled;
    };
} shape_spec;
