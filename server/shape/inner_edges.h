/* Finds the edges of a mesh across which its surface goes on. */
#pragma once
#include "shape/mesh.h"

/* Fills in `inner_edges`. False if memory ran out. */
bool mesh_find_inner_edges(mesh *triangles, budget *account, arena *scratch);
