/* One reader for each format. They run in a child process, so the caller survives a library that
 * does not. */
#pragma once
#include "import/builder.h"

#define TRIMMED_MESSAGE "it is trimmed, which is not supported; export it untrimmed or as polygons"

typedef status reader(const source *file, builder *found, error *err);

status obj_read(const source *file, builder *found, error *err);
status stl_read(const source *file, builder *found, error *err);
status ply_read(const source *file, builder *found, error *err);
status fbx_read(const source *file, builder *found, error *err);
status gltf_read(const source *file, builder *found, error *err); /* GLB too. */

status bpt_read(const source *file, builder *found, error *err);
status newell_read(const source *file, builder *found, error *err);
status geomdl_read(const source *file, builder *found, error *err);

/* Height maps, whose white or largest sample is one unit high. */
status png_heights_read(const source *file, builder *found, error *err);
status raw_heights_read(const source *file, builder *found, error *err);
