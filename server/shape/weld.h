/* Which of a mesh's vertices are the same point, and whether its triangles then close up. */
#pragma once
#include "base/arena.h"
#include "base/error.h"
#include "shape/spec.h"

/* For each vertex, the first one with the same position. NULL if memory ran out. */
const uint32_t *weld_vertices(const mesh_spec *spec, arena *scratch);

/* Fails, naming an edge, unless an even number of triangles meet at every one. `oriented` says
 * whether as many run along each edge one way as the other. */
status weld_check_closed(const mesh_spec *spec, const uint32_t *welded, budget *account,
                         bool *oriented, error *err);
