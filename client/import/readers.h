/* One reader for each format. They run in a child process, so the caller survives a library that
 * does not. */
#pragma once
#include "import/builder.h"

typedef status reader(const source *file, builder *mesh, error *err);

status obj_read(const source *file, builder *mesh, error *err);
status stl_read(const source *file, builder *mesh, error *err);
status ply_read(const source *file, builder *mesh, error *err);
status fbx_read(const source *file, builder *mesh, error *err);
status gltf_read(const source *file, builder *mesh, error *err); /* GLB too. */
