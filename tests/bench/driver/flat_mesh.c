#include "flat_mesh.h"

#include <float.h>
#include <string.h>

#include "base/macros.h"
#include "base/wide.h"
#include "require.h"

enum { LEAF_TRIANGLES = 8, LANES = 8 };

struct flat_boxes {
    _Alignas(BUDGET_ALIGNMENT) float min[3][LANES];
    float max[3][LANES];
};

static shape *build_leaf(const mesh_spec *spec, size_t first, engine *host) {
    const size_t count = size_min(LEAF_TRIANGLES, spec->triangle_count - first);
    float vertices[3 * LEAF_TRIANGLES][3];
    uint32_t indices[3 * LEAF_TRIANGLES];
    for (uint32_t i = 0; i < 3 * count; i++) {
        memcpy(vertices[i], &spec->vertices[3 * spec->indices[3 * first + i]], sizeof vertices[i]);
        indices[i] = i;
    }
    const mesh_spec leaf = {.vertices = vertices[0],
                            .vertex_count = 3 * count,
                            .indices = indices,
                            .triangle_count = count};
    return engine_shape(host, &(shape_spec){.kind = SHAPE_MESH, .mesh = leaf});
}

flat_mesh flat_mesh_build(const mesh_spec *spec, engine *host) {
    flat_mesh level = {.leaf_count = (spec->triangle_count + LEAF_TRIANGLES - 1) / LEAF_TRIANGLES};
    const size_t groups = (level.leaf_count + LANES - 1) / LANES;
    level.leaves = BUDGET_ARRAY(NULL, shape *, level.leaf_count);
    level.boxes = BUDGET_ARRAY(NULL, flat_boxes, groups);
    if (level.leaves == NULL || level.boxes == NULL) {
        die("not enough memory for %zu leaves", level.leaf_count);
    }
    for (size_t i = 0; i < groups * LANES; i++) {
        shape_info info = {.bounds_min = {INFINITY, INFINITY, INFINITY}};
        if (i < level.leaf_count) {
            level.leaves[i] = build_leaf(spec, i * LEAF_TRIANGLES, host);
            info = shape_get_info(level.leaves[i]);
        }
        for (size_t k = 0; k < 3; k++) {
            level.boxes[i / LANES].min[k][i % LANES] = info.bounds_min[k];
            level.boxes[i / LANES].max[k][i % LANES] = info.bounds_max[k];
        }
    }
    return level;
}

void flat_mesh_free(flat_mesh *level) {
    budget_free(level->leaves);
    budget_free(level->boxes);
}

static f32x8 squared_gaps(const flat_boxes *boxes, const f32x8 point[3]) {
    f32x8 sum = wide_splat(0);
    for (size_t k = 0; k < 3; k++) {
        const f32x8 below = wide_sub(wide_load(boxes->min[k]), point[k]);
        const f32x8 above = wide_sub(point[k], wide_load(boxes->max[k]));
        const f32x8 gap = wide_max(wide_max(below, above), wide_splat(0));
        sum = wide_add(sum, wide_mul(gap, gap));
    }
    return sum;
}

double flat_mesh_distance(const flat_mesh *level, const shape *body, double extent, const pose *at,
                          flat_cache *cache, workspace *work) {
    const vec3s centre = dvec3_narrow(at->position);
    const f32x8 point[3] = {wide_splat(centre.x), wide_splat(centre.y), wide_splat(centre.z)};
    const f32x8 reach2 = wide_splat((float)(extent * extent));
    const flat_cache before = *cache;
    f32x8 skipped = wide_splat(INFINITY);
    double least = INFINITY;
    for (size_t first = 0; first < level->leaf_count; first += LANES) {
        const f32x8 gaps2 = squared_gaps(&level->boxes[first / LANES], point);
        skipped = wide_if_le(gaps2, reach2, skipped, wide_min(gaps2, skipped));
        for (uint32_t near = wide_mask_le(gaps2, reach2); near != 0; near &= near - 1) {
            const size_t leaf = first + (size_t)__builtin_ctz(near);
            contact_cache within = leaf == before.leaf ? before.within : (contact_cache){0};
            contact found;
            shape_contact(level->leaves[leaf], body, at, 0, &within, work, &found, NULL);
            if (found.near.distance < least) {
                least = found.near.distance;
                *cache = (flat_cache){leaf, within};
            }
        }
    }
    return real_min(least, real_max(sqrtf(wide_least(skipped)) - extent, DBL_MIN));
}
