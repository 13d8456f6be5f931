/* A mesh in a mesh. Their surfaces cross along curves, and each curve bounds a region. */
#include "base/macros.h"
#include "base/sets.h"
#include "base/table.h"
#include "shape/depth.h"

enum { MAX_SEARCHES = 16 };

/* Consecutive stretches of a curve share a triangle of one mesh or the other. */
static uint32_t *join_curves(const findings *found) {
    const uint32_t count = (uint32_t)found->crossing.count;
    uint32_t *curves = sets_create(found->work->scratch, count);
    table first_use = {0};
    if (curves == NULL || !table_reserve_in(&first_use, found->work->scratch, 2 * (size_t)count)) {
        return NULL;
    }
    for (uint32_t i = 0; i < count; i++) {
        const piece_pair pieces = found->crossing.items[i];
        const uint64_t keys[2] = {UINT64_C(1) << 32 | pieces.a, UINT64_C(2) << 32 | pieces.b};
        for (int side = 0; side < 2; side++) {
            const uint32_t first = table_get(&first_use, keys[side]);
            if (first == TABLE_MISSING) {
                table_put(&first_use, keys[side], i);
            } else {
                sets_join(curves, first, i);
            }
        }
    }
    return curves;
}

static bounds where_they_cross(const part_pair *pair, piece_pair pieces) {
    dvec3 a[3];
    dvec3 b[3];
    part_corners(pair->a, pieces.a, a);
    part_corners(pair->b, pieces.b, b);
    for (int k = 0; k < 3; k++) {
        b[k] = pose_apply(&pair->b_in_a, b[k]);
    }
    const bounds boxes[2] = {bounds_of_triangle(a), bounds_of_triangle(b)};
    return bounds_intersection(&boxes[0], &boxes[1]);
}

void depth_resolve_meshes(findings *found) {
    const size_t count = found->crossing.count;
    uint32_t *curves = join_curves(found);
    piece_pair *members = ARENA_ARRAY(found->work->scratch, piece_pair, count);
    if (curves == NULL || members == NULL) {
        found->work->out_of_memory = true;
        return;
    }
    int searches = 0;
    for (uint32_t first = 0; first < count; first++) {
        if (sets_find(curves, first) != first) {
            continue;
        }
        /* The last search takes all the curves that are left as one region. */
        const bool last = ++searches == MAX_SEARCHES;
        region_scope scope = {.has_box = true,
                              .box = where_they_cross(found->pair, found->crossing.items[first])};
        size_t member_count = 0;
        for (uint32_t i = first; i < count; i++) {
            if (last ? sets_find(curves, i) >= first : sets_find(curves, i) == first) {
                const bounds box = where_they_cross(found->pair, found->crossing.items[i]);
                scope.box = bounds_union(&scope.box, &box);
                members[member_count++] = found->crossing.items[i];
            }
        }
        depth_escape(found, &scope, members, member_count);
        if (last) {
            return;
        }
    }
}
