/* Keeps one copy of a mesh that a file places many times, where that is worth a compound. */
#pragma once
#include "import/builder.h"

/* Moves such placings out of `found`, and into the model's shared meshes and instances. */
status sharing_extract(builder *found, arena *memory, import_model *model, error *err);

affine sharing_transform(const import_instance *instance);
