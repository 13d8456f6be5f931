/* A gap along one fixed axis is the sum of two heights, one from each mesh. So it can be exact,
 * down to the vertices, at a price that is paid once for each branch and not for each pair of them.
 */
#include "shape/bvh_pair_wide.h"

/* The cosine of a turn, about two degrees, that is too slight to be worth new summits. */
#define SAME_WAY 0.9995

static float summit_of(const mesh *triangles, summits *along, bvh_ref ref);

static float summit_of_leaf(const mesh *triangles, const summits *along, bvh_ref leaf) {
    const wide_triangles t = load_around(triangles, leaf, &(vec3s){0});
    const f32x8 depths = lowest(heights_on(wide3_negate(wide3_splat(along->axis.raw)), &t));
    return -wide_least(first_lanes(depths, bvh_leaf_count(leaf)));
}

static float summit_of_node(const mesh *triangles, summits *along, bvh_ref index) {
    const bvh_node *node = &triangles->nodes[index];
    const cut_boxes boxes = cut_children(node, &triangles->slabs[index]);
    const wide3 axis = wide3_splat(along->axis.raw);
    const f32x8 tops = wide_add(wide3_dot(axis, boxes.centre), cut_reach(&boxes, axis));
    f32x8 depths = first_lanes(wide_sub(wide_splat(0), tops), node->count);
    float summit = -FLT_MAX;
    for (float least = wide_least(depths); - least > summit; least = wide_least(depths)) {
        const bvh_ref child = node->children[spend_lane(&depths, least)];
        const float height = summit_of(triangles, along, child);
        summit = height > summit ? height : summit;
    }
    return summit;
}

static float summit_of(const mesh *triangles, summits *along, bvh_ref ref) {
    const uint32_t slot = ref * 0x9e3779b1u >> (32 - SUMMIT_BITS);
    if (along->known[slot].ref != ref) {
        along->known[slot].height = bvh_is_leaf(ref) ? summit_of_leaf(triangles, along, ref)
                                                     : summit_of_node(triangles, along, ref);
        along->known[slot].ref = ref;
    }
    return along->known[slot].height;
}

static dvec3 normal_between(const part_pair *parts, const uint32_t triangles[2]) {
    piece_storage storage[2];
    proximity near = {0};
    bool meet = false;
    convex_gap(part_piece(parts->a, triangles[0], &storage[0]),
               part_piece(parts->b, triangles[1], &storage[1]), &parts->b_in_a, INFINITY,
               &(feature_cache){0}, &(workspace){0}, &near, &meet);
    return dvec3_unit(near.normal);
}

static void start_summits(summits *along, const mesh_side *side, dvec3 way) {
    along->axis = dvec3_narrow(dmat3_apply_transposed(&side->exact.rotation, way));
    memset(along->known, 0xff, sizeof along->known); /* No mesh has such a leaf. */
}

static void aim(mesh_pair *pair) {
    divide *between = &pair->between;
    const dvec3 normal = normal_between(pair->parts, between->triangles);
    between->stale = false;
    if (dvec3_dot(normal, between->normal) < SAME_WAY) {
        between->normal = normal;
        between->origins_gap = (float)dvec3_dot(normal, pair->parts->b_in_a.position);
        start_summits(&between->sides[0], &pair->sides[0], normal);
        start_summits(&between->sides[1], &pair->sides[1], dvec3_negate(normal));
    }
}

float WIDE_NAME(bvh_pair_divided)(mesh_pair *pair, const bvh_ref refs[2]) {
    divide *between = &pair->between;
    if (between->stale) {
        aim(pair);
    }
    return between->origins_gap - summit_of(pair->sides[0].triangles, &between->sides[0], refs[0]) -
           summit_of(pair->sides[1].triangles, &between->sides[1], refs[1]);
}
