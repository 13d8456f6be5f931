#include <cglm/struct/vec3.h>

#include "shape/bvh_node_wide.h"
#include "shape/bvh_pair.h"

#define ROUNDING 1e-6f

ALWAYS_INLINE vec3s mapped(const mat3s *map, vec3s v) {
    return glms_vec3_add(
        glms_vec3_add(glms_vec3_scale(map->col[0], v.x), glms_vec3_scale(map->col[1], v.y)),
        glms_vec3_scale(map->col[2], v.z));
}

ALWAYS_INLINE wide3 wide_mapped(const mat3s *map, wide3 v) {
    return wide3_add(wide3_add(wide3_scale(wide3_splat(map->col[0].raw), v.x),
                               wide3_scale(wide3_splat(map->col[1].raw), v.y)),
                     wide3_scale(wide3_splat(map->col[2].raw), v.z));
}

/* The gap between boxes, where `size` bounds the numbers that went into their centres. */
ALWAYS_INLINE f32x8 gaps_between(wide3 apart, wide3 halves, f32x8 size, float stretch) {
    const f32x8 slop = wide_mul(wide_add(size, wide3_largest(halves)), wide_splat(ROUNDING));
    const wide3 gaps = wide3_sub(wide3_abs(apart), wide3_add(halves, (wide3){slop, slop, slop}));
    return wide_mul(wide3_excess2(gaps), wide_splat(stretch * stretch));
}

/* Lower bounds on the gaps from `other` to the children, along the axes of both hierarchies. */
ALWAYS_INLINE f32x8 gaps_to_children(const bvh_side *own, wide3 centres, wide3 halves,
                                     const bvh_side *far, const bvh_branch *other) {
    const vec3s turned = mapped(&far->map, other->centre);
    const vec3s centre = glms_vec3_add(turned, far->shift);
    const vec3s half = mapped(&far->map_sizes, other->half);
    const float size = glms_vec3_max(mapped(&far->map_sizes, glms_vec3_abs(other->centre))) +
                       glms_vec3_max(glms_vec3_abs(far->shift));
    const f32x8 here = gaps_between(wide3_sub(centres, wide3_splat(centre.raw)),
                                    wide3_add(halves, wide3_splat(half.raw)), wide_splat(size),
                                    own->least_stretch);
    const vec3s shift = glms_vec3_sub(own->shift, other->centre);
    const float far_size =
        glms_vec3_max(glms_vec3_abs(own->shift)) + glms_vec3_max(glms_vec3_abs(other->centre));
    const f32x8 there =
        gaps_between(wide3_add(wide_mapped(&own->map, centres), wide3_splat(shift.raw)),
                     wide3_add(wide_mapped(&own->map_sizes, halves), wide3_splat(other->half.raw)),
                     wide_splat(far_size), far->least_stretch);
    return wide_sqrt(wide_max(here, there));
}

static void open_branch(bvh_pair_cursor *cursor, const bvh_branch_pair *pair, int side,
                        float reach) {
    const bvh_node *node = &cursor->sides[side].nodes[pair->sides[side].ref];
    const wide3 low = wide3_load(node->min);
    const wide3 high = wide3_load(node->max);
    const wide3 centres = wide3_scale(wide3_add(low, high), wide_splat(0.5f));
    const wide3 halves = wide3_max(wide3_sub(high, centres), wide3_sub(centres, low));
    const f32x8 gaps = gaps_to_children(&cursor->sides[side], centres, halves,
                                        &cursor->sides[!side], &pair->sides[!side]);
    float lanes[7][BVH_WIDTH];
    const f32x8 columns[7] = {centres.x, centres.y, centres.z, halves.x, halves.y, halves.z, gaps};
    memcpy(lanes, columns, sizeof lanes);
    const int base = cursor->size;
    for (uint32_t lane = 0; lane < node->count; lane++) {
        const float bound = lanes[6][lane];
        if (bound > reach) {
            cursor->least_skipped = glm_min(cursor->least_skipped, bound);
            continue;
        }
        int at = cursor->size++;
        for (; at > base && cursor->stack[at - 1].bound < bound; at--) {
            cursor->stack[at] = cursor->stack[at - 1];
        }
        cursor->stack[at].bound = bound;
        cursor->stack[at].sides[!side] = pair->sides[!side];
        cursor->stack[at].sides[side] =
            (bvh_branch){node->children[lane],
                         {{lanes[0][lane], lanes[1][lane], lanes[2][lane]}},
                         {{lanes[3][lane], lanes[4][lane], lanes[5][lane]}}};
    }
}

/* How much opening this branch can gain; below 0 for a leaf. */
static float branch_size(const bvh_pair_cursor *cursor, const bvh_branch_pair *pair, int side) {
    const bvh_branch *branch = &pair->sides[side];
    return bvh_is_leaf(branch->ref)
               ? -1
               : glms_vec3_max(branch->half) * cursor->sides[side].least_stretch;
}

bool WIDE_NAME(bvh_next_pair)(bvh_pair_cursor *cursor, float reach, bvh_branch_pair *leaves) {
    reach *= BVH_ROUNDING;
    while (cursor->size > 0) {
        *leaves = cursor->stack[--cursor->size];
        if (leaves->bound > reach) {
            cursor->least_skipped = glm_min(cursor->least_skipped, leaves->bound);
        } else if (bvh_is_leaf(leaves->sides[0].ref & leaves->sides[1].ref)) {
            return true;
        } else {
            open_branch(cursor, leaves,
                        branch_size(cursor, leaves, 1) > branch_size(cursor, leaves, 0), reach);
        }
    }
    return false;
}
