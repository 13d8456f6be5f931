/* What a world answers: the protocol's columns in plain C, ready to be sent as they are. All of it
 * lives in the arena that the caller passed. A column that was not asked for is NULL. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* The numbers are those of the protocol's Event. */
typedef enum {
    EVENT_BEGIN = 1,
    EVENT_IMPACT = 2,
    EVENT_PENETRATE = 3,
    EVENT_EMERGE = 4,
    EVENT_STAY = 5,
    EVENT_END = 6,
    EVENT_LOST = 7,
} contact_event;

/* As many rows as the columns that hold it, or all NULL. */
typedef struct {
    uint32_t *features; /* The protocol's Feature. */
    uint32_t *parts, *elements, *materials;
    float *uv;
} site_columns;

typedef struct {
    size_t count;
    uint32_t *rows;
    double *points;
    float *normals, *distances;
} manifold_columns;

typedef struct {
    uint32_t row;
    size_t point_count;
    double *points;
    bool closed;
} contact_curve;

typedef struct {
    size_t count;
    uint64_t *a, *b;
    uint32_t *events; /* contact_event */
    float *times, *distances, *normals;
    double *points;
    site_columns on_a, on_b;
    manifold_columns manifolds;
    contact_curve *curves;
    size_t curve_count;
} contact_columns;

typedef struct {
    size_t count;
    uint32_t *rows;
    uint64_t *bodies;
    float *distances; /* This, `points`, `normals` and `sites` are NULL with PICK_ANY. */
    double *points;
    float *normals;
    site_columns sites;
    uint32_t *truncated;
    size_t truncated_count;
} hit_columns;

typedef struct {
    const char *field;
    uint32_t row;
    error error;
} rejection;

typedef struct {
    rejection *items;
    size_t count, capacity;
} rejection_list;

typedef enum { ANSWER_ERROR, ANSWER_HITS, ANSWER_CONTACTS } answer_kind;

typedef struct {
    answer_kind kind;
    union {
        error error;
        hit_columns hits;
        contact_columns contacts;
    };
    rejection_list rejections;
    bool has_separation;
    float separation[3];
} answer;

typedef struct {
    size_t count;
    double *positions;
    uint64_t *ground;
    float *ground_normals;
    hit_columns hits;
} move_results;

typedef struct {
    contact_columns contacts;
    move_results moves;
    answer *answers; /* One for each query. */
    rejection_list rejections;
    error overflow; /* STATUS_OK unless the tick had more pairs than fit. */
    uint64_t placed_ns, walked_ns, paired_ns; /* When bodies, moves and contacts were done. */
} tick_result;
