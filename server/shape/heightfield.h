/* A heightfield is built as a mesh, in which triangles 2i and 2i + 1 are cell i. */
#pragma once
#include "base/arena.h"
#include "base/error.h"
#include "shape/spec.h"

/* A hole's triangles have no area. The arrays live in `scratch`. */
status heightfield_triangulate(const heightfield_spec *field, size_t max_triangles, arena *scratch,
                               mesh_spec *triangles, error *err);
