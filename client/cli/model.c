#include "cli/model.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "cli/parse.h"
#include "cli/progress.h"
#include "cli/value.h"

static outcome parse_scale(const char *text, double scale[3]) {
    if (text == NULL) {
        return OUTCOME_OK;
    }
    const size_t count = parse_list(text, scale, 3);
    if (count == 1) {
        scale[1] = scale[2] = scale[0];
    }
    if ((count != 1 && count != 3) || scale[0] <= 0 || scale[1] <= 0 || scale[2] <= 0) {
        return fail_with(OUTCOME_USAGE,
                         "--scale is '%s', but must be one or three numbers above 0, as in 0.01 or "
                         "2,50,2",
                         text);
    }
    return OUTCOME_OK;
}

static outcome parse_options(const session *run, import_options *out) {
    int up = IMPORT_UP_Y;
    uint64_t columns = 0;
    TRY(parse_scale(session_option(run, OPTION_SCALE), out->scale));
    TRY(parse_choice("--up", session_option(run, OPTION_UP), "x, y, z, -x, -y, -z", &up));
    TRY(parse_whole("--columns", session_option(run, OPTION_COLUMNS), 2, UINT32_MAX, &columns));
    out->overrides_up = session_has(run, OPTION_UP);
    out->up = (import_up)up;
    out->node = session_option(run, OPTION_NODE);
    out->columns = (uint32_t)columns;
    out->flip_diagonals = session_has(run, OPTION_FLIP_DIAGONALS);
    return OUTCOME_OK;
}

/* Surveys and city models often sit at map coordinates, where floats are decimetres apart. */
static void warn_if_coarse(const char *path, cld_vec3 low, cld_vec3 high) {
    const float size = fmaxf(high.x - low.x, fmaxf(high.y - low.y, high.z - low.z));
    const float reach =
        fmaxf(fmaxf(high.x, fmaxf(high.y, high.z)), -fminf(low.x, fminf(low.y, low.z)));
    const float step = reach * FLT_EPSILON;
    if (step > 1e-3f && step > 1e-5f * size) {
        complain("warning: %s lies %.3g from its origin, where vertices are rounded by up to %.2g; "
                 "export it near the origin and place it with a position",
                 path, reach, step / 2);
    }
}

static outcome put_to_use(const char *path, model_use use, cld_shape *shape) {
    if (use == MODEL_AS_MESH) {
        return OUTCOME_OK;
    }
    if (shape->kind == CLD_SHAPE_MESH) {
        shape->mesh.solid = true;
        *shape = use == MODEL_AS_HULL
                     ? cld_shape_hull(shape->mesh.vertices, shape->mesh.vertex_count)
                     : *shape;
    } else if (shape->kind == CLD_SHAPE_NURBS && use == MODEL_AS_SOLID) {
        shape->nurbs.solid = true;
    } else {
        return fail_with(OUTCOME_USAGE, "%s holds %s, which cannot be made a %s", path,
                         shape->kind == CLD_SHAPE_NURBS ? "curved surfaces" : "a height map",
                         use == MODEL_AS_HULL ? "hull" : "solid");
    }
    return OUTCOME_OK;
}

outcome model_read(session *run, const char *path, model_use use, bool share, import_model *out) {
    import_options options = {.share = share && use == MODEL_AS_MESH};
    TRY(parse_options(run, &options));
    run->read_a_file = true;
    progress step;
    error err;
    progress_begin(&step, "reading", path);
    const status result = import_file(path, &options, &run->memory, out, &err);
    progress_end(&step);
    if (result != STATUS_OK) {
        return fail_with(OUTCOME_BAD_FILE, "cannot read %s: %s", path, err.message);
    }
    if (out->shape.kind == CLD_SHAPE_MESH) {
        warn_if_coarse(path, out->bounds_min, out->bounds_max);
    }
    return put_to_use(path, use, &out->shape);
}

outcome model_assemble(session *run, const import_model *model, model_registrar *enrol,
                       void *context, cld_shape *out) {
    if (model->instance_count == 0) {
        *out = model->shape;
        return OUTCOME_OK;
    }
    uint64_t *shared = ARENA_ARRAY(&run->memory, uint64_t, model->shared_count);
    cld_part *parts = ARENA_ZEROED(&run->memory, cld_part, model->instance_count + 1);
    if (shared == NULL || parts == NULL) {
        return fail_with(OUTCOME_REFUSED, "not enough memory for the instances");
    }
    for (size_t i = 0; i < model->shared_count; i++) {
        TRY(enrol(context, (cld_shape){CLD_SHAPE_MESH, .mesh = model->shared[i]}, &shared[i]));
    }
    size_t count = 0;
    if (model->shape.mesh.triangle_count > 0) {
        TRY(enrol(context, model->shape, &parts[count++].shape));
    }
    for (size_t i = 0; i < model->instance_count; i++) {
        const import_instance *copy = &model->instances[i];
        const cld_scaled scaled = {shared[copy->mesh], copy->scale};
        cld_part *part = &parts[count++];
        *part = (cld_part){.shape = scaled.shape, .pose = copy->pose};
        if (copy->scale.x != 1 || copy->scale.y != 1 || copy->scale.z != 1) {
            TRY(enrol(context, (cld_shape){CLD_SHAPE_SCALED, .scaled = scaled}, &part->shape));
        }
    }
    *out = (cld_shape){CLD_SHAPE_COMPOUND, .compound = {parts, count}};
    return OUTCOME_OK;
}

outcome model_register(session *run, uint64_t id, cld_shape shape, const char *doing,
                       const char *what) {
    const cld_shape_info *info = NULL;
    progress step;
    progress_begin(&step, doing, what);
    const cld_code code = cld_register_shape(run->client, id, shape, &info);
    progress_end(&step);
    TRY(session_call(run, code));
    for (size_t i = 0; i < info->warning_count; i++) {
        complain("warning: %s", info->warnings[i]);
    }
    return OUTCOME_OK;
}

outcome model_check_options_used(const session *run) {
    for (size_t i = 0; i < OPTION_COUNT && !run->read_a_file; i++) {
        if ((FILE_OPTIONS >> i & 1) != 0 && session_has(run, (option)i)) {
            return fail_with(OUTCOME_USAGE, "%s is only for shapes from files",
                             option_specs[i].name);
        }
    }
    return OUTCOME_OK;
}

void model_report_size(const import_model *model, json_t *record) {
    json_object_set_new(record, "triangles", value_count(model->triangle_count));
    if (model->shape.kind == CLD_SHAPE_NURBS) {
        json_object_set_new(record, "patches", value_count(model->shape.nurbs.patch_count));
    }
    if (model->shape.kind == CLD_SHAPE_HEIGHTFIELD) {
        json_object_set_new(record, "columns", value_count(model->shape.heightfield.columns));
        json_object_set_new(record, "rows", value_count(model->shape.heightfield.rows));
    }
    if (model->instance_count > 0) {
        json_object_set_new(record, "instances", value_count(model->instance_count));
    }
    json_object_set_new(record, "bounds_min", value_vec3(model->bounds_min));
    json_object_set_new(record, "bounds_max", value_vec3(model->bounds_max));
}

void model_report_materials(const import_model *model, json_t *record) {
    if (model->materials.count == 0) {
        return;
    }
    json_t *numbers = json_object();
    const char *name = model->materials.text;
    for (size_t number = 1; number <= model->materials.count; number++, name += strlen(name) + 1) {
        json_object_set_new_nocheck(numbers, name, value_count(number));
    }
    json_object_set_new(record, "materials", numbers);
}
