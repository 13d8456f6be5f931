#include "shape/mesh.h"

#include <inttypes.h>
#include <string.h>

#include "base/sets.h"
#include "geometry/nearest.h"
#include "shape/check.h"
#include "shape/inner_edges.h"
#include "shape/slabs.h"
#include "shape/weld.h"

/* Wide kernels load a full leaf of triangles, and four floats for a vertex. */
enum { SPARE_TRIANGLES = BVH_WIDTH - 1, SPARE_VERTICES = 1 };

static status check_indices(const mesh_spec *spec, error *err) {
    if (spec->triangle_count == 0) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "mesh.indices is empty, but a mesh needs a triangle");
    }
    for (size_t i = 0; i < 3 * spec->triangle_count; i++) {
        if (spec->indices[i] >= spec->vertex_count) {
            return error_set(err, STATUS_INVALID_ARGUMENT,
                             "mesh.indices: triangle %zu uses vertex %" PRIu32
                             ", but there are only %zu",
                             i / 3, spec->indices[i], spec->vertex_count);
        }
    }
    return STATUS_OK;
}

/* Says which triangles have an area that doubles can take a normal from, and returns how many. */
static uint32_t list_triangles(const mesh_spec *spec, bvh_item *items) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < spec->triangle_count; i++) {
        dvec3 c[3];
        for (int k = 0; k < 3; k++) {
            c[k] =
                dvec3_from_floats(&spec->vertices[3 * (size_t)spec->indices[3 * i + (uint32_t)k]]);
        }
        const dvec3 low = dvec3_min(dvec3_min(c[0], c[1]), c[2]);
        const dvec3 high = dvec3_max(dvec3_max(c[0], c[1]), c[2]);
        const double least_area = 1e-10 * dvec3_norm2(dvec3_sub(high, low)) + 1e-24;
        if (dvec3_norm2(triangle_normal(c)) > least_area * least_area) {
            items[count++] = (bvh_item){dvec3_narrow(low), 0, dvec3_narrow(high), i};
        }
    }
    return count;
}

/* Numbers the vertices as the leaves come to them, so that a leaf's are close in memory, and
 * returns how many there are. `numbers` gets each one's new number plus 1. */
static uint32_t renumber(uint32_t *corners, size_t count, uint32_t *numbers) {
    uint32_t used = 0;
    for (uint32_t *corner = corners; corner < corners + count; corner++) {
        const uint32_t known = numbers[*corner];
        const uint32_t is_new = known == 0; /* A factor, since it cannot be predicted. */
        used += is_new;
        numbers[*corner] = known + is_new * used;
        *corner = known + is_new * used - 1;
    }
    return used;
}

static bool store_triangles(const mesh_spec *spec, const uint32_t *welded, const bvh_item *items,
                            budget *account, arena *scratch, mesh *built) {
    const uint32_t count = built->triangle_count;
    uint32_t *numbers = ARENA_ZEROED(scratch, uint32_t, spec->vertex_count);
    built->corners = budget_alloc_zeroed(account, count + SPARE_TRIANGLES, sizeof *built->corners);
    built->uploaded = BUDGET_ARRAY(account, uint32_t, count);
    if (numbers == NULL || built->corners == NULL || built->uploaded == NULL) {
        return false;
    }
    /* Apart from the numbering, these reads of far places can all be under way at once. */
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *sent = &spec->indices[3 * (size_t)items[i].number];
        const uint32_t corners[3] = {welded[sent[0]], welded[sent[1]], welded[sent[2]]};
        memcpy(built->corners[i], corners, sizeof corners);
        built->uploaded[i] = items[i].number;
    }
    built->vertex_count = renumber((uint32_t *)built->corners, 3 * (size_t)count, numbers);
    built->vertices =
        budget_alloc_zeroed(account, built->vertex_count + SPARE_VERTICES, sizeof(vec3s));
    for (size_t v = 0; built->vertices != NULL && v < spec->vertex_count; v++) {
        if (numbers[v] != 0) {
            memcpy(&built->vertices[numbers[v] - 1], &spec->vertices[3 * v], sizeof(vec3s));
        }
    }
    return built->vertices != NULL;
}

static bool find_islands(budget *account, arena *scratch, mesh *built) {
    uint32_t *parents = sets_create(scratch, built->vertex_count);
    if (parents == NULL) {
        return false;
    }
    built->island_count = built->vertex_count;
    for (uint32_t i = 0; i < built->triangle_count; i++) {
        built->island_count -= sets_join(parents, built->corners[i][0], built->corners[i][1]);
        built->island_count -= sets_join(parents, built->corners[i][0], built->corners[i][2]);
    }
    built->islands = BUDGET_ARRAY(account, uint32_t, built->island_count);
    for (uint32_t v = 0, found = 0; built->islands != NULL && v < built->vertex_count; v++) {
        if (parents[v] == v) {
            built->islands[found++] = v;
        }
    }
    return built->islands != NULL;
}

static bool store_materials(const mesh_spec *spec, budget *account, mesh *built) {
    const size_t count = spec->triangle_count >> built->element_shift;
    if (spec->materials != NULL) {
        built->materials = BUDGET_ARRAY(account, uint32_t, count);
        if (built->materials == NULL) {
            return false;
        }
        memcpy(built->materials, spec->materials, count * sizeof(uint32_t));
    }
    return true;
}

static bool keep_slivers(const mesh_spec *spec, budget *account, arena *scratch, mesh *built) {
    const uint32_t count = built->uploaded_count - built->triangle_count;
    if (!built->solid || count == 0) {
        return true;
    }
    bool *stored = ARENA_ZEROED(scratch, bool, built->uploaded_count);
    mesh_sliver *next = built->slivers = BUDGET_ARRAY(account, mesh_sliver, count);
    if (stored == NULL || next == NULL) {
        return false;
    }
    for (uint32_t i = 0; i < built->triangle_count; i++) {
        stored[built->uploaded[i]] = true;
    }
    for (uint32_t i = 0; i < built->uploaded_count; i++) {
        if (stored[i]) {
            continue;
        }
        next->uploaded = i;
        for (uint32_t k = 0; k < 3; k++) {
            const size_t vertex = spec->indices[3 * i + k];
            memcpy(&next->corners[k], &spec->vertices[3 * vertex], sizeof(vec3s));
        }
        next++;
    }
    return true;
}

static bounds root_bounds(const bvh_node *root) {
    aabb box = AABB_EMPTY;
    for (uint32_t lane = 0; lane < root->count; lane++) {
        const aabb child = bvh_child_box(root, lane);
        box = aabb_union(&box, &child);
    }
    return aabb_widen(&box);
}

status mesh_build(const mesh_spec *spec, uint32_t element_shift, budget *account, arena *scratch,
                  mesh *built, error *err) {
    *built = (mesh){.uploaded_count = (uint32_t)spec->triangle_count,
                    .element_shift = element_shift,
                    .solid = spec->solid};
    if (check_coordinates("mesh.vertices", spec->vertices, 3 * spec->vertex_count, err) !=
            STATUS_OK ||
        check_indices(spec, err) != STATUS_OK) {
        return STATUS_INVALID_ARGUMENT;
    }
    const arena_mark mark = arena_save(scratch);
    const uint32_t *welded = weld_vertices(spec, scratch);
    bvh_item *items = ARENA_ARRAY(scratch, bvh_item, spec->triangle_count);
    if (welded == NULL || items == NULL) {
        return error_no_memory(err, "the mesh");
    }
    if (spec->solid &&
        weld_check_closed(spec, welded, account, &built->oriented, err) != STATUS_OK) {
        return err->code;
    }
    built->triangle_count = list_triangles(spec, items);
    if (built->triangle_count == 0) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "mesh.indices: none of the %zu triangles has an area",
                         spec->triangle_count);
    }
    built->nodes = bvh_build(items, built->triangle_count, BVH_WIDTH, account);
    if (built->nodes == NULL || !store_triangles(spec, welded, items, account, scratch, built) ||
        !store_materials(spec, account, built) || !keep_slivers(spec, account, scratch, built)) {
        return error_no_memory(err, "the mesh");
    }
    arena_restore(scratch, mark); /* Memory costs far less to use again than to touch first. */
    if (!mesh_find_inner_edges(built, account, scratch) || !find_islands(account, scratch, built)) {
        return error_no_memory(err, "the mesh");
    }
    built->box = root_bounds(built->nodes);
    built->slabs = slabs_build(built, account);
    return built->slabs == NULL ? error_no_memory(err, "the mesh") : STATUS_OK;
}

void mesh_free(mesh *triangles) {
    budget_free(triangles->nodes);
    budget_free(triangles->slabs);
    budget_free(triangles->vertices);
    budget_free(triangles->corners);
    budget_free(triangles->uploaded);
    budget_free(triangles->materials);
    budget_free(triangles->islands);
    budget_free(triangles->inner_edges);
    budget_free(triangles->slivers);
}

size_t mesh_bytes(const mesh *triangles) {
    return budget_bytes_of(triangles->nodes) + budget_bytes_of(triangles->slabs) +
           budget_bytes_of(triangles->vertices) + budget_bytes_of(triangles->corners) +
           budget_bytes_of(triangles->uploaded) + budget_bytes_of(triangles->materials) +
           budget_bytes_of(triangles->islands) + budget_bytes_of(triangles->inner_edges) +
           budget_bytes_of(triangles->slivers);
}

/* Gives each its own three vertices, which weld as they did before. */
static bool describe_slivers(const mesh *triangles, arena *memory, uint32_t *indices,
                             mesh_spec *spec) {
    const size_t count = triangles->uploaded_count - triangles->triangle_count;
    vec3s *vertices = ARENA_ARRAY(memory, vec3s, spec->vertex_count + 3 * count);
    if (vertices == NULL) {
        return false;
    }
    spec->vertices = memcpy(vertices, triangles->vertices, spec->vertex_count * sizeof *vertices);
    for (size_t i = 0; i < count; i++) {
        for (uint32_t k = 0; k < 3; k++) {
            indices[3 * triangles->slivers[i].uploaded + k] = (uint32_t)spec->vertex_count;
            vertices[spec->vertex_count++] = triangles->slivers[i].corners[k];
        }
    }
    return true;
}

bool mesh_describe(const mesh *triangles, arena *memory, mesh_spec *spec) {
    uint32_t *indices = ARENA_ZEROED(memory, uint32_t, 3 * (size_t)triangles->uploaded_count);
    if (indices == NULL) {
        return false;
    }
    for (uint32_t i = 0; i < triangles->triangle_count; i++) {
        memcpy(&indices[3 * triangles->uploaded[i]], triangles->corners[i], 3 * sizeof(uint32_t));
    }
    *spec =
        (mesh_spec){(const float *)triangles->vertices, triangles->vertex_count, indices,
                    triangles->uploaded_count,          triangles->materials,    triangles->solid};
    return triangles->slivers == NULL || describe_slivers(triangles, memory, indices, spec);
}
