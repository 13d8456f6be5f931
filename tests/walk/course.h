/* A generated level that is full of what trips characters up: rough ground, stairs, ramps on both
 * sides of the slope limit, low roofs, gutters, sharp corners and loose triangles. */
#pragma once
#include "base/arena.h"
#include "shape/spec.h"

/* False if memory ran out. */
bool course_build(uint64_t seed, arena *memory, mesh_spec *course);
