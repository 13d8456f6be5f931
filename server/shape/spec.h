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
    SHAPE_TORUS,
    SHAPE_NURBS,
    SHAPE_IMPLICIT,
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

/* All that is within the minor radius of a ring in the XZ plane. */
typedef struct {
    float major_radius, minor_radius;
} torus_spec;

enum { NURBS_MAX_DEGREE = 7, IMPLICIT_MAX_DEGREE = 8 };

/* One direction of a patch, with `count` control points along it. */
typedef struct {
    uint32_t degree, count;
    const double *knots;
    size_t knot_count;
} knot_spec;

typedef struct {
    knot_spec along[2];   /* u, then v. */
    const double *points; /* 3 a row, not multiplied by the weights; v runs fastest. */
    size_t point_count;
    const double *weights; /* 1 a point, or NULL. */
} patch_spec;

typedef struct {
    const patch_spec *patches;
    size_t patch_count;
    bool solid;
} nurbs_spec;

typedef struct {
    double coefficient;
    uint32_t powers[3];
} term_spec;

/* Where the sum of the terms is at most 0, within a box. */
typedef struct {
    const term_spec *terms;
    size_t term_count;
    float half_extents[3];
} implicit_spec;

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
        torus_spec torus;
        nurbs_spec nurbs;
        implicit_spec implicit;
    };
} shape_spec;
