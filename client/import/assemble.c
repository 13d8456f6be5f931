#include "import/assemble.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "import/sharing.h"

typedef struct {
    double low[3], high[3];
} extent;

static void extend(extent *box, const double point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = fmin(box->low[axis], point[axis]);
        box->high[axis] = fmax(box->high[axis], point[axis]);
    }
}

static void extend_by_mesh(extent *box, const cld_mesh *mesh, const affine *transform) {
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const cld_vec3 v = mesh->vertices[i];
        double placed[3];
        affine_apply(transform, (double[]){v.x, v.y, v.z}, placed);
        extend(box, placed);
    }
}

static affine choose_space(const builder *found) {
    /* The shortest turn that brings each axis to Y. */
    static const affine upright[] = {
        [IMPORT_UP_X] = {{{0, -1, 0}, {1, 0, 0}, {0, 0, 1}}},
        [IMPORT_UP_Y] = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
        [IMPORT_UP_Z] = {{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}},
        [IMPORT_UP_MINUS_X] = {{{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}}},
        [IMPORT_UP_MINUS_Y] = {{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}},
        [IMPORT_UP_MINUS_Z] = {{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}},
    };
    const import_options *options = found->options;
    affine stretch = {0};
    for (int axis = 0; axis < 3; axis++) {
        stretch.m[axis][axis] =
            options->scale[axis] > 0 ? options->scale[axis] : found->metres_per_unit;
    }
    return affine_multiply(&stretch, options->overrides_up ? &upright[options->up] : &found->axes);
}

static status assemble_heights(builder *found, const affine *space, extent *box,
                               import_model *model, error *err) {
    if (found->options->overrides_up && found->options->up != IMPORT_UP_Y) {
        return source_invalid(err, "a height map always has Y up; turn it with --rotation");
    }
    for (size_t i = 0; i < (size_t)found->columns * found->rows; i++) {
        const size_t column = i % found->columns, row = i / found->columns;
        double placed[3];
        affine_apply(space, (double[]){(double)column, found->heights[i], (double)row}, placed);
        if (!(fabs(placed[1]) <= FLT_MAX)) {
            return source_invalid(err, "sample (%zu, %zu) has no finite height", column, row);
        }
        found->heights[i] = (float)placed[1];
        extend(box, placed);
    }
    model->shape = (cld_shape){.kind = CLD_SHAPE_HEIGHTFIELD,
                               .heightfield = {.columns = found->columns,
                                               .rows = found->rows,
                                               .spacing_x = (float)space->m[0][0],
                                               .spacing_z = (float)space->m[2][2],
                                               .heights = found->heights,
                                               .flip_diagonals = found->options->flip_diagonals}};
    return STATUS_OK;
}

/* A triangle is a flat patch with one side collapsed, so polygons can join surfaces in one shape.
 */
static status add_as_patches(builder *found, const placing *placed, arena *memory, error *err) {
    for (size_t i = 0; i < placed->part.triangle_count; i++) {
        patch flat;
        if (patch_bezier(&flat, 1, 1, memory, err) != STATUS_OK ||
            builder_add_patch(found, &flat, err) != STATUS_OK) {
            return err->code;
        }
        for (size_t k = 0; k < 4; k++) {
            const size_t vertex = placed->part.indices[3 * i + (k < 2 ? 0 : k - 1)];
            affine_apply(&placed->transform, placed->part.positions + 3 * vertex,
                         flat.points + 3 * k);
        }
    }
    return STATUS_OK;
}

static status assemble_surfaces(builder *found, const affine *space, arena *memory, extent *box,
                                import_model *model, error *err) {
    for (size_t i = 0; i < found->placings.count; i++) {
        if (add_as_patches(found, &found->placings.items[i], memory, err) != STATUS_OK) {
            return err->code;
        }
    }
    cld_nurbs_patch *patches = ARENA_ARRAY(memory, cld_nurbs_patch, found->patches.count);
    if (patches == NULL) {
        return error_no_memory(err, "the surfaces");
    }
    for (size_t i = 0; i < found->patches.count; i++) {
        const patch *surface = &found->patches.items[i];
        for (size_t k = 0; k < patch_point_count(surface); k++) {
            double placed[3];
            affine_apply(space, surface->points + 3 * k, placed);
            memcpy(surface->points + 3 * k, placed, sizeof placed);
        }
        patches[i] = patch_describe(surface);
        patch_extend_bounds(&patches[i], box->low, box->high);
    }
    model->shape =
        (cld_shape){.kind = CLD_SHAPE_NURBS, .nurbs = {patches, found->patches.count, false}};
    model->triangle_count = 0;
    model->materials = (import_names){0};
    return STATUS_OK;
}

static status assemble_meshes(builder *found, const affine *space, arena *memory, extent *box,
                              import_model *model, error *err) {
    for (size_t i = 0; i < found->placings.count; i++) {
        placing *placed = &found->placings.items[i];
        placed->transform = affine_multiply(space, &placed->transform);
        model->mirrored_count +=
            affine_mirrors(&placed->transform) ? placed->part.triangle_count : 0;
    }
    if (found->options->share && sharing_extract(found, memory, model, err) != STATUS_OK) {
        return err->code;
    }
    size_t triangles = 0;
    for (size_t i = 0; i < found->placings.count; i++) {
        triangles += found->placings.items[i].part.triangle_count;
    }
    welder whole = {0};
    status result = welder_check_count(triangles, err);
    for (size_t i = 0; i < found->placings.count && result == STATUS_OK; i++) {
        const placing *placed = &found->placings.items[i];
        result = welder_add(&whole, &placed->part, &placed->transform, err);
    }
    model->shape = (cld_shape){.kind = CLD_SHAPE_MESH, .mesh = welder_finish(&whole)};
    extend_by_mesh(box, &model->shape.mesh, &AFFINE_IDENTITY);
    for (size_t i = 0; i < model->instance_count; i++) {
        const affine transform = sharing_transform(&model->instances[i]);
        extend_by_mesh(box, &model->shared[model->instances[i].mesh], &transform);
    }
    return result;
}

static status check_found(const builder *found, error *err) {
    const char *node = found->options->node;
    if (found->out_of_memory) {
        return error_no_memory(err, "the file's names");
    }
    if (node != NULL && !found->found_node) {
        return source_invalid(err, "there is no node '%.100s'; %s", node,
                              found->nodes.starts.count > 0 ? "`collide inspect` lists them"
                                                            : "the file names none");
    }
    if (found->heights == NULL &&
        (found->options->columns != 0 || found->options->flip_diagonals)) {
        return source_invalid(err, "--columns and --flip-diagonals are only for height maps");
    }
    if (found->triangle_count == 0 && found->patches.count == 0) {
        return source_invalid(err, "the %s has no faces, so there is nothing to collide with",
                              node != NULL ? "node" : "file");
    }
    return STATUS_OK;
}

status assemble_model(builder *found, arena *memory, import_model *model, error *err) {
    if (check_found(found, err) != STATUS_OK) {
        return err->code;
    }
    *model = (import_model){.triangle_count = found->triangle_count,
                            .materials = names_view(&found->materials),
                            .nodes = names_view(&found->nodes)};
    const affine space = choose_space(found);
    extent box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    const status result = found->heights != NULL ? assemble_heights(found, &space, &box, model, err)
                          : found->patches.count > 0
                              ? assemble_surfaces(found, &space, memory, &box, model, err)
                              : assemble_meshes(found, &space, memory, &box, model, err);
    if (result != STATUS_OK) {
        return result;
    }
    for (int axis = 0; axis < 3; axis++) {
        if (!(fabs(box.low[axis]) <= FLT_MAX && fabs(box.high[axis]) <= FLT_MAX)) {
            return source_invalid(err, "the model has no finite size");
        }
    }
    model->bounds_min = (cld_vec3){(float)box.low[0], (float)box.low[1], (float)box.low[2]};
    model->bounds_max = (cld_vec3){(float)box.high[0], (float)box.high[1], (float)box.high[2]};
    return STATUS_OK;
}
