/* Turns what a reader found into the model: in metres with Y up, welded, and measured. */
#pragma once
#include "import/builder.h"

/* The model points into `found` and `memory`. */
status assemble_model(builder *found, arena *memory, import_model *model, error *err);
