#include <math.h>

#include "cli/command.h"
#include "cli/report.h"
#include "cli/shape.h"
#include "cli/value.h"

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

static outcome inspect(session *run) {
    mesh_file file;
    TRY(shape_read_file(run, run->args.operands[0], &file));
    const cld_mesh *mesh = &file.mesh;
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
    const cld_vec3 low = file.bounds_min, high = file.bounds_max;
    json_t *facts = json_object();
    json_object_set_new(facts, "format", value_text(file.format));
    json_object_set_new(facts, "triangles", value_count(mesh->triangle_count));
    json_object_set_new(facts, "vertices", value_count(mesh->vertex_count));
    json_object_set_new(facts, "area", value_double(area));
    json_object_set_new(facts, "bounds_min", value_vec3(low));
    json_object_set_new(facts, "bounds_max", value_vec3(high));
    json_object_set_new(facts, "size",
                        value_vec3((cld_vec3){high.x - low.x, high.y - low.y, high.z - low.z}));
    json_object_set_new(facts, "open_edges", value_count(count_open_edges(mesh, edges)));
    json_object_set_new(facts, "zero_area_triangles", value_count(without_area));
    report_record(run, facts);
    return OUTCOME_OK;
}

const command command_inspect = {
    .name = "inspect",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "measure a mesh file",
    .details = "Measures the triangles that `load` would take from an OBJ, glTF, GLB, STL, PLY or\n"
               "FBX file. It needs no daemon.\n",
    .examples = "  collide inspect level.glb\n"
                "  collide inspect level.glb --json | jq .triangles\n",
    .run = inspect,
};
