#include <math.h>
#include <string.h>

#include "cli/command.h"
#include "cli/model.h"
#include "cli/report.h"
#include "cli/value.h"
#include "import/patch.h"

static double triangle_area(const cld_mesh *mesh, size_t triangle) {
    const uint32_t *corners = mesh->indices + 3 * triangle;
    const cld_vec3 a = mesh->vertices[corners[0]], b = mesh->vertices[corners[1]],
                   c = mesh->vertices[corners[2]];
    const cld_dvec3 u = {(double)b.x - a.x, (double)b.y - a.y, (double)b.z - a.z};
    const cld_dvec3 v = {(double)c.x - a.x, (double)c.y - a.y, (double)c.z - a.z};
    const cld_dvec3 n = {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
    return sqrt(n.x * n.x + n.y * n.y + n.z * n.z) / 2;
}

static int compare_edges(const void *a, const void *b) {
    const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

/* Those that only one triangle has. `edges` has room for three a triangle. */
static size_t count_open_edges(const cld_mesh *mesh, uint64_t *edges) {
    size_t count = 0, open = 0;
    for (size_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        const uint32_t *v = mesh->indices + 3 * triangle;
        for (int i = 0; i < 3 && v[0] != v[1] && v[1] != v[2] && v[2] != v[0]; i++) {
            const uint64_t from = v[i], to = v[(i + 1) % 3];
            edges[count++] = from < to ? from << 32 | to : to << 32 | from;
        }
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    for (size_t i = 0; i < count; i++) {
        open +=
            (i == 0 || edges[i - 1] != edges[i]) && (i + 1 == count || edges[i + 1] != edges[i]);
    }
    return open;
}

static void note_repair(json_t *facts, size_t count, const char *what) {
    if (count == 0) {
        return;
    }
    if (json_object_get(facts, "repairs") == NULL) {
        json_object_set_new(facts, "repairs", json_array());
    }
    json_array_append_new(json_object_get(facts, "repairs"), json_sprintf("%s: %zu", what, count));
}

static outcome measure_mesh(session *run, const import_model *model, json_t *facts) {
    const cld_mesh *mesh = &model->shape.mesh;
    uint64_t *edges = ARENA_ARRAY(&run->memory, uint64_t, 3 * mesh->triangle_count);
    if (edges == NULL) {
        return fail_with(OUTCOME_BAD_FILE, "not enough memory for the mesh's edges");
    }
    double area = 0;
    size_t without_area = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const double own = triangle_area(mesh, i);
        area += own;
        without_area += own == 0;
    }
    json_object_set_new(facts, "area", value_double(area));
    json_object_set_new(facts, "vertices", value_count(mesh->vertex_count));
    json_object_set_new(facts, "open_edges", value_count(count_open_edges(mesh, edges)));
    json_object_set_new(facts, "zero_area_triangles", value_count(without_area));
    note_repair(facts, without_area, "triangles without area left out");
    note_repair(facts, model->mirrored_count, "mirrored triangles turned to face outward");
    return OUTCOME_OK;
}

/* Each half of a cell has one side along X and one along Z, whichever way it is split. */
static double heightfield_area(const cld_heightfield *field) {
    const double x = field->spacing_x, z = field->spacing_z;
    double area = 0;
    for (size_t row = 0; row + 1 < field->rows; row++) {
        const float *near = field->heights + row * field->columns, *far = near + field->columns;
        for (size_t i = 0; i + 1 < field->columns; i++) {
            const double along_x[2] = {(double)near[i + 1] - near[i], (double)far[i + 1] - far[i]};
            const double along_z[2] = {(double)far[i] - near[i], (double)far[i + 1] - near[i + 1]};
            for (int half = 0; half < 2; half++) {
                const double a = z * along_x[half];
                const double b = x * along_z[field->flip_diagonals ? half : !half];
                area += sqrt(a * a + b * b + x * x * z * z) / 2;
            }
        }
    }
    return area;
}

static double nurbs_area(const cld_nurbs *nurbs) {
    double area = 0;
    for (size_t i = 0; i < nurbs->patch_count; i++) {
        area += patch_area(&nurbs->patches[i]);
    }
    return area;
}

static void list_nodes(const import_names *nodes, json_t *facts) {
    if (nodes->count == 0) {
        return;
    }
    json_t *names = json_array();
    for (const char *name = nodes->text; name < nodes->text + nodes->bytes;
         name += strlen(name) + 1) {
        json_array_append_new(names, value_text(name));
    }
    json_object_set_new(facts, "nodes", names);
}

static outcome inspect(session *run) {
    import_model model;
    TRY(model_read(run, run->args.operands[0], MODEL_AS_MESH, false, &model));
    const cld_vec3 low = model.bounds_min, high = model.bounds_max;
    const cld_shape *shape = &model.shape;
    json_t *facts = json_object();
    json_object_set_new(facts, "format", value_text(model.format));
    model_report_size(&model, facts);
    json_object_set_new(facts, "size",
                        value_vec3((cld_vec3){high.x - low.x, high.y - low.y, high.z - low.z}));
    if (shape->kind != CLD_SHAPE_MESH) {
        json_object_set_new(facts, "area",
                            value_double(shape->kind == CLD_SHAPE_NURBS
                                             ? nurbs_area(&shape->nurbs)
                                             : heightfield_area(&shape->heightfield)));
    } else if (measure_mesh(run, &model, facts) != OUTCOME_OK) {
        json_decref(facts);
        return OUTCOME_BAD_FILE;
    }
    model_report_materials(&model, facts);
    list_nodes(&model.nodes, facts);
    report_record(run, facts);
    return OUTCOME_OK;
}

const command command_inspect = {
    .name = "inspect",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .optional = FILE_OPTIONS,
    .summary = "measure a file",
    .details = "Measures what `load` would take from a file. It needs no daemon.\n" MODEL_FORMATS,
    .examples = "  collide inspect level.glb\n"
                "  collide inspect level.glb --node Bridge --json | jq .triangles\n",
    .run = inspect,
};
