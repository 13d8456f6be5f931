/* Turns a description into a shape. The store decides when that is needed. */
#pragma once
#include "shape/shape.h"

typedef struct {
    const shape_limits *limits;
    budget *account;
    arena *scratch;
    shape *made;
} shape_builder;

/* The shape has no references yet, and holds one to each shape that it names. */
status shape_build(const shape_spec *spec, const shape_limits *limits, budget *account,
                   arena *scratch, shape **built, error *err);
void shape_destroy(shape *built);

/* Memory that lasts as long as the shape being built. NULL if it ran out. */
void *shape_builder_alloc(shape_builder *b, size_t count, size_t item_bytes);
void *shape_builder_copy(shape_builder *b, const void *items, size_t count, size_t item_bytes);

/* These fill in the parts of the shape being built. */
status shape_build_compound(shape_builder *b, const compound_spec *spec, error *err);
status shape_build_scaled(shape_builder *b, const scaled_spec *spec, error *err);
status shape_build_torus(shape_builder *b, const torus_spec *spec, error *err);
status shape_build_nurbs(shape_builder *b, const nurbs_spec *spec, error *err);
status shape_build_implicit(shape_builder *b, const implicit_spec *spec, error *err);
