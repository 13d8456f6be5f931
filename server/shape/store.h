/* Builds shapes, and keeps one copy of equal content for all worlds. Shapes are immutable and
 * counted by reference. Every function is safe from any thread. */
#pragma once
#include "base/arena.h"
#include "base/error.h"
#include "shape/spec.h"

typedef struct shape_store shape_store;

typedef struct {
    size_t parts;     /* In a compound, counting those of nested ones. */
    size_t triangles; /* In a mesh or heightfield; also the points of a hull. */
} shape_limits;

#define SHAPE_DEFAULT_LIMITS ((shape_limits){.parts = 65536, .triangles = 16000000})

enum { SHAPE_MAX_WARNINGS = 2 };

typedef struct {
    float bounds_min[3], bounds_max[3];
    uint64_t triangles;
    uint64_t memory_bytes;                    /* Its own, without the shapes that it refers to. */
    const char *warnings[SHAPE_MAX_WARNINGS]; /* They live as long as the shape. */
    size_t warning_count;
} shape_info;

/* Shapes are charged to `account`. NULL if memory ran out. */
shape_store *shape_store_create(budget *account);

/* Every shape must have been released. */
void shape_store_destroy(shape_store *store);

/* Returns a new reference. While a shape lives, equal content gives the same pointer. A message
 * names its field from the Shape down, as in "mesh.indices". */
status shape_store_build(shape_store *store, const shape_spec *spec, const shape_limits *limits,
                         arena *scratch, shape **built, error *err);

shape *shape_retain(shape *held);
void shape_release(shape *held); /* NULL is ignored. */

shape_info shape_get_info(const shape *held);

/* A description that builds the same geometry, with the same element numbers. Its arrays live in
 * `memory` or in the shape, and the shapes that it names are borrowed. */
status shape_describe(const shape *held, arena *memory, shape_spec *spec, error *err);
