/* Reads a workload's folder. tests/bench/README.md describes the format. */
#pragma once
#include <jansson.h>

#include "base/arena.h"
#include "shape/spec.h"

typedef struct {
    const char *folder, *name, *kind;
    json_t *header;
    arena memory; /* Holds all that is read from it. */
} workload;

typedef struct {
    float position[3], rotation[4];
} workload_pose;

typedef struct {
    float origin[3], direction[3], length;
} workload_cast;

void workload_open(workload *work, const char *folder);
void workload_close(workload *work);

/* A positive whole number in the header. */
size_t workload_count(const workload *work, const char *key);

/* Zeroed memory that lasts until the workload is closed. */
void *workload_memory(workload *work, size_t count, size_t item_bytes);

/* `rows` may be NULL. */
void *workload_array(workload *work, const char *name, size_t row_bytes, size_t *rows);

#define WORKLOAD_NEW(work, type, count) ((type *)workload_memory((work), (count), sizeof(type)))
#define WORKLOAD_ARRAY(work, type, name, rows)                                                     \
    ((type *)workload_array((work), (name), sizeof(type), (rows)))

/* The arrays `vertices` and `triangles`, with `prefix` before their names. */
shape_spec workload_mesh(workload *work, const char *prefix);

/* The mesh of the sibling folder that the header names. */
shape_spec workload_level(workload *work);

shape_spec *workload_shapes(workload *work, size_t *count);
