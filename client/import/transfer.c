/* One walk over the model serves both ends. The receiver first gets the sender's pointers, which
 * tell it only whether an array is there, and replaces each in turn. */
#include "import/transfer.h"

typedef struct {
    FILE *stream;
    arena *memory; /* NULL when sending. */
    bool failed;
} channel;

/* Returns where the items now are, or NULL after a failure. */
static void *carry(channel *link, const void *items, size_t count, size_t item_bytes) {
    if (items == NULL || link->failed) {
        return NULL;
    }
    if (link->memory == NULL) {
        link->failed = fwrite(items, item_bytes, count, link->stream) != count;
        return (void *)items;
    }
    void *copy = arena_alloc(link->memory, count, item_bytes);
    link->failed = copy == NULL || fread(copy, item_bytes, count, link->stream) != count;
    return link->failed ? NULL : copy;
}

#define CARRY(link, items, count) ((items) = carry((link), (items), (count), sizeof *(items)))

static void carry_mesh(channel *link, cld_mesh *mesh) {
    CARRY(link, mesh->vertices, mesh->vertex_count);
    CARRY(link, mesh->indices, 3 * mesh->triangle_count);
    CARRY(link, mesh->materials, mesh->triangle_count);
}

static void carry_nurbs(channel *link, cld_nurbs *nurbs) {
    cld_nurbs_patch *patches = (cld_nurbs_patch *)CARRY(link, nurbs->patches, nurbs->patch_count);
    for (size_t i = 0; patches != NULL && i < nurbs->patch_count; i++) {
        cld_nurbs_patch *one = &patches[i];
        CARRY(link, one->knots_u, (size_t)one->count_u + one->degree_u + 1);
        CARRY(link, one->knots_v, (size_t)one->count_v + one->degree_v + 1);
        CARRY(link, one->points, (size_t)one->count_u * one->count_v);
        CARRY(link, one->weights, (size_t)one->count_u * one->count_v);
    }
}

static bool carry_arrays(channel *link, import_model *model) {
    cld_heightfield *field = &model->shape.heightfield;
    if (model->shape.kind == CLD_SHAPE_MESH) {
        carry_mesh(link, &model->shape.mesh);
    } else if (model->shape.kind == CLD_SHAPE_NURBS) {
        carry_nurbs(link, &model->shape.nurbs);
    } else {
        CARRY(link, field->heights, (size_t)field->columns * field->rows);
    }
    cld_mesh *shared = (cld_mesh *)CARRY(link, model->shared, model->shared_count);
    for (size_t i = 0; shared != NULL && i < model->shared_count; i++) {
        carry_mesh(link, &shared[i]);
    }
    CARRY(link, model->instances, model->instance_count);
    CARRY(link, model->materials.text, model->materials.bytes);
    CARRY(link, model->nodes.text, model->nodes.bytes);
    return !link->failed;
}

bool transfer_send(FILE *out, import_model *model) {
    return fwrite(model, sizeof *model, 1, out) == 1 &&
           carry_arrays(&(channel){.stream = out}, model);
}

bool transfer_receive(FILE *in, arena *memory, import_model *model) {
    return fread(model, sizeof *model, 1, in) == 1 &&
           carry_arrays(&(channel){.stream = in, .memory = memory}, model);
}
