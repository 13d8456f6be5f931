#include "import/builder.h"

#include <string.h>

/* Shared meshes are not copied, so only the number of their instances has to be bounded. */
enum { MAX_SHARED_PLACINGS = 1000 * 1000 };

status builder_place(builder *found, const piece *part, const affine *transform, error *err) {
    if (part->triangle_count == 0) {
        return STATUS_OK;
    }
    found->triangle_count += part->triangle_count;
    const bool may_share = found->options->share && found->placings.count < MAX_SHARED_PLACINGS;
    if (!may_share && welder_check_count(found->triangle_count, err) != STATUS_OK) {
        return err->code;
    }
    if (!LIST_RESERVE(NULL, &found->placings, 1)) {
        return error_no_memory(err, "the scene");
    }
    LIST_PUSH(&found->placings, (placing){*part, *transform});
    return STATUS_OK;
}

status builder_add_patch(builder *found, const patch *surface, error *err) {
    if (!LIST_RESERVE(NULL, &found->patches, 1)) {
        return error_no_memory(err, "the surfaces");
    }
    LIST_PUSH(&found->patches, *surface);
    return STATUS_OK;
}

uint32_t builder_material(builder *found, const char *name, size_t length) {
    const uint32_t number = names_number(&found->materials, name, length);
    found->out_of_memory |= number == 0;
    return number;
}

bool builder_chooses(builder *found, const char *name, size_t length) {
    if (length == 0) {
        return false;
    }
    found->out_of_memory |= names_number(&found->nodes, name, length) == 0;
    const char *wanted = found->options->node;
    const bool chosen =
        wanted != NULL && strlen(wanted) == length && memcmp(wanted, name, length) == 0;
    found->found_node |= chosen;
    return chosen;
}
