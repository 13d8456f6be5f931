/* What a world is told and asked: the protocol's Tick and Query in plain C, with the same meanings.
 * Arrays and shapes are borrowed for the call. Whoever fills these in has checked that columns have
 * equal lengths and that enums are known; the world checks the values, row by row. An optional
 * column is NULL when absent. */
#pragma once
#include "base/error.h"
#include "shape/spec.h"

typedef enum { MOTION_SWEPT = 0, MOTION_DISCRETE = 1, MOTION_STATIC = 2 } body_motion;

typedef struct {
    float step_height, max_slope, snap_distance, skin;
} character_spec;

typedef struct {
    uint64_t id;
    shape *shape;
    pose_spec pose;
    body_motion motion;
    uint32_t layer;
    uint64_t ignore_layers;
    uint32_t group;
    bool sensor, is_character;
    character_spec character;
    /* Set if the row could not be decoded, as with an unknown shape: it is rejected with this. */
    const error *fault;
} body_spec;

typedef struct {
    size_t count;
    const uint64_t *ids;
    const double *positions;
    const float *rotations, *spins; /* Optional. */
    size_t teleport_count;
    const uint64_t *teleports;
} transform_columns;

typedef struct {
    size_t count;
    const uint64_t *ids;
    const float *displacements;
} move_columns;

typedef struct {
    bool stay, sites, manifolds, curves;
} contact_detail;

typedef struct {
    uint64_t ignore_layers;
    const uint64_t *ignore_bodies;
    size_t ignore_body_count;
    const uint32_t *ignore_groups; /* Optional; 1 a row of the query. */
    bool sensors;
} query_filter;

typedef struct {
    bool wanted;
    uint64_t from_tick, to_tick;
    float blend;
} query_rewind;

typedef enum { PICK_CLOSEST = 0, PICK_ANY = 1, PICK_ALL = 2 } query_pick;

typedef struct {
    size_t count;
    const double *origins;
    const float *directions;
    const float *lengths; /* Optional. */
} ray_query;

typedef struct {
    const double *positions;
    const float *rotations; /* Optional. */
} pose_columns;

typedef struct {
    const shape *shape;
    size_t count;
    pose_columns starts, ends;
} sweep_query;

typedef struct {
    const shape *shape;
    size_t count;
    pose_columns poses;
    float max_distance;
} overlap_query;

/* A body if `shape` is NULL. */
typedef struct {
    uint64_t body;
    const shape *shape;
    pose_spec pose;
} pair_operand;

typedef struct {
    pair_operand a, b;
    contact_detail detail;
    bool separation;
} pair_query;

typedef struct {
    const uint64_t *bodies;
    size_t body_count;
    contact_detail detail;
} touching_query;

typedef enum { QUERY_RAYS, QUERY_SWEEPS, QUERY_OVERLAPS, QUERY_PAIR, QUERY_TOUCHING } query_kind;

typedef struct {
    query_kind kind;
    query_filter filter;
    query_rewind rewind;
    query_pick pick;
    uint32_t max_hits;
    union {
        ray_query rays;
        sweep_query sweeps;
        overlap_query overlaps;
        pair_query pair;
        touching_query touching;
    };
    /* Set if the query could not be decoded: it is answered with this. */
    const error *fault;
} query;

typedef struct {
    uint64_t number; /* Greater than the last. */
    const uint64_t *remove;
    size_t remove_count;
    const body_spec *put;
    size_t put_count;
    transform_columns transforms;
    move_columns moves;
    const query *queries;
    size_t query_count;
    contact_detail detail;
} tick_input;
