/* Any axis bounds the times at which two things can touch, so only the last step with each axis has
 * to mind rounding. After the boxes and the triangle's normal comes the way from its nearest edge
 * to the core at the earliest time that is left, which is a step of Newton's method. */
#include "shape/leaf_glide.h"
#include "shape/leaf_wide.h"

/* A leaf as the mover sees it. */
typedef struct {
    wide_triangles around;
    f32x8 reach;
    interval when;
    flock_visit at;
} glide_leaf;

ALWAYS_INLINE f32x8 clamped(f32x8 value, float low, float high) {
    return wide_min(wide_max(value, wide_splat(low)), wide_splat(high));
}

ALWAYS_INLINE void narrow_on(glide_leaf *leaf, wide3 way, const leaf_glider *mover, bool has_arm) {
    const wide3 axis = at_most_unit(way);
    const f32x8 a = wide3_dot(axis, leaf->around.corner[0]);
    const f32x8 b = wide3_dot(axis, leaf->around.corner[1]);
    const f32x8 c = wide3_dot(axis, leaf->around.corner[2]);
    const f32x8 reach =
        has_arm ? wide_add(leaf->reach, wide_abs(wide3_dot(axis, wide3_splat(mover->arm.raw))))
                : leaf->reach;
    narrow_times(&leaf->when, (interval){wide_min(wide_min(a, b), c), wide_max(wide_max(a, b), c)},
                 wide3_dot(axis, wide3_splat(mover->travel.raw)), reach);
}

ALWAYS_INLINE void narrow_on_boxes(glide_leaf *leaf, const leaf_glider *mover) {
    const wide3 *c = leaf->around.corner;
    const wide3 low = wide3_min(wide3_min(c[0], c[1]), c[2]);
    const wide3 high = wide3_max(wide3_max(c[0], c[1]), c[2]);
    const f32x8 size = wide3_largest(wide3_max(wide3_abs(low), high));
    const f32x8 reach = wide_add(wide_splat(mover->reach), wide_mul(size, wide_splat(ROUNDING)));
    const wide3 half =
        wide3_add(wide3_abs(wide3_splat(mover->arm.raw)), (wide3){reach, reach, reach});
    const wide3 travel = wide3_splat(mover->travel.raw);
    leaf->reach = reach;
    narrow_times(&leaf->when, (interval){low.x, high.x}, travel.x, half.x);
    narrow_times(&leaf->when, (interval){low.y, high.y}, travel.y, half.y);
    narrow_times(&leaf->when, (interval){low.z, high.z}, travel.z, half.z);
}

/* The shortest way to an edge from a core, where the edge starts at `start` from its centre. */
ALWAYS_INLINE wide3 way_to_edge(wide3 start, wide3 edge, wide3 arm, bool has_arm) {
    const f32x8 tiny = wide_splat(1e-30f);
    const f32x8 edge2 = wide3_dot(edge, edge);
    const f32x8 inverse = wide_div(wide_splat(-1), wide_add(edge2, tiny));
    const f32x8 edge_start = wide3_dot(edge, start);
    if (!has_arm) {
        return wide3_add(start, wide3_scale(edge, clamped(wide_mul(edge_start, inverse), 0, 1)));
    }
    const f32x8 arm2 = wide_add(wide3_dot(arm, arm), tiny);
    const f32x8 both = wide3_dot(edge, arm);
    const f32x8 arm_start = wide3_dot(arm, start);
    const f32x8 skew = wide_max(wide_sub(wide_mul(edge2, arm2), wide_mul(both, both)), tiny);
    const f32x8 between_lines = clamped(
        wide_div(wide_sub(wide_mul(arm_start, edge2), wide_mul(edge_start, both)), skew), -1, 1);
    const f32x8 on_edge =
        clamped(wide_mul(wide_sub(edge_start, wide_mul(both, between_lines)), inverse), 0, 1);
    const f32x8 on_arm =
        clamped(wide_div(wide_add(arm_start, wide_mul(both, on_edge)), arm2), -1, 1);
    return wide3_sub(wide3_add(start, wide3_scale(edge, on_edge)), wide3_scale(arm, on_arm));
}

ALWAYS_INLINE void narrow_on_nearest_edge(glide_leaf *leaf, const leaf_glider *mover,
                                          bool has_arm) {
    const f32x8 time = wide_min(leaf->when.low, wide_splat(1));
    const wide3 centre = wide3_scale(wide3_splat(mover->travel.raw), time);
    wide3 nearest = centre;
    f32x8 least = wide_splat(INFINITY);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const wide3 way =
            way_to_edge(wide3_sub(leaf->around.corner[k], centre), edge_of(&leaf->around, k),
                        wide3_splat(mover->arm.raw), has_arm);
        const f32x8 gap2 = wide3_dot(way, way);
        nearest = k == 0 ? way
                         : (wide3){wide_if_le(gap2, least, way.x, nearest.x),
                                   wide_if_le(gap2, least, way.y, nearest.y),
                                   wide_if_le(gap2, least, way.z, nearest.z)};
        least = wide_min(gap2, least);
    }
    narrow_on(leaf, nearest, mover, has_arm);
}

ALWAYS_INLINE uint32_t lanes_left(const glide_leaf *leaf) {
    return wide_mask_le(leaf->when.low, leaf->when.high) & leaf_lanes(leaf->at.leaf);
}

/* Each pass lists the leaves that are left for the next, so neither has a branch to guess. */
ALWAYS_INLINE size_t approached(const mesh_flock *search, const flock_visits *visits,
                                const leaf_glider *movers, leaf_approach *approaches,
                                bool has_arm) {
    glide_leaf leaves[FLOCK_SIZE];
    uint32_t left[FLOCK_SIZE];
    size_t count = 0;
    for (uint32_t i = 0; i < visits->count; i++) {
        const flock_visit at = visits->items[i];
        const leaf_glider *mover = &movers[at.member];
        glide_leaf *leaf = &leaves[i];
        leaf->at = at;
        leaf->around = load_around(search->meshes[at.member], at.leaf, &mover->centre);
        leaf->when = (interval){wide_splat(0), wide_splat(search->group.members[at.member].limit)};
        narrow_on_boxes(leaf, mover);
        narrow_on(leaf, wide3_cross(edge_of(&leaf->around, 0), edge_of(&leaf->around, 1)), mover,
                  has_arm);
        left[count] = i;
        count += lanes_left(leaf) != 0;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        glide_leaf *leaf = &leaves[left[i]];
        narrow_on_nearest_edge(leaf, &movers[leaf->at.member], has_arm);
        approaches[kept].at = leaf->at;
        approaches[kept].lanes = lanes_left(leaf);
        wide_store(approaches[kept].times, leaf->when.low);
        kept += approaches[kept].lanes != 0;
    }
    return kept;
}

size_t WIDE_NAME(leaves_approached)(const mesh_flock *search, const flock_visits *leaves,
                                    const leaf_glider *movers, bool capsules,
                                    leaf_approach *approaches) {
    return capsules ? approached(search, leaves, movers, approaches, true)
                    : approached(search, leaves, movers, approaches, false);
}
