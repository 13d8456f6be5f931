/* What a reader finds in a file, in the file's own units and axes. It lives only in the child
 * process that reads, and so is never freed. */
#pragma once
#include "import/names.h"
#include "import/patch.h"
#include "import/welder.h"

typedef struct {
    piece part;
    affine transform;
} placing;

typedef struct {
    const import_options *options;
    double metres_per_unit;
    affine axes; /* From the file's to ours. */

    LIST(placing) placings;
    size_t triangle_count;
    LIST(patch) patches;
    float *heights; /* Row after row, a unit apart. */
    uint32_t columns, rows;

    name_list materials, nodes;
    bool found_node, out_of_memory;
} builder;

static inline builder builder_empty(const import_options *options) {
    return (builder){.options = options, .metres_per_unit = 1, .axes = AFFINE_IDENTITY};
}

/* What these are given must stay where it is. */
status builder_place(builder *found, const piece *part, const affine *transform, error *err);
status builder_add_patch(builder *found, const patch *surface, error *err);

/* The number of the material of this name. */
uint32_t builder_material(builder *found, const char *name, size_t length);

/* Notes a node's name, and says whether it is the one that was asked for. */
bool builder_chooses(builder *found, const char *name, size_t length);

static inline bool builder_takes_all(const builder *found) {
    return found->options->node == NULL;
}
