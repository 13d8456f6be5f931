#include "geometry/nearest.h"
#include "shape/bvh_pair.h"
#include "shape/search_leaf.h"

pose triangle_frame(const dvec3 corners[3], bounds *box) {
    const dvec3 along = dvec3_unit(dvec3_sub(corners[1], corners[0]));
    const dvec3 normal = dvec3_unit(triangle_normal(corners));
    const pose frame = {{{along, dvec3_cross(normal, along), normal}}, corners[0]};
    const dvec3 local[3] = {dvec3_splat(0), pose_unapply(&frame, corners[1]),
                            pose_unapply(&frame, corners[2])};
    *box = bounds_of_triangle(local);
    return frame;
}

static bvh_side side_of(const part *own, const part *other, const pose *own_in_other) {
    pose map = *own_in_other;
    if (own->stretch != NULL) {
        map.rotation = dmat3_mul(&map.rotation, &own->stretch->map);
    }
    if (other->stretch != NULL) {
        map = pose_compose(&(pose){.rotation = other->stretch->inverse}, &map);
    }
    bvh_side side = {.nodes = own->mesh->nodes,
                     .shift = dvec3_narrow(map.position),
                     .least_stretch = (float)least_stretch(own)};
    for (int k = 0; k < 3; k++) {
        side.map.col[k] = dvec3_narrow(map.rotation.column[k]);
        side.map_sizes.col[k] = dvec3_narrow(dvec3_abs(map.rotation.column[k]));
    }
    return side;
}

static bvh_branch root_of(const part *of) {
    const bounds *box = &of->mesh->box;
    const bounds grown = bounds_grown(*box, 2e-7 * bounds_extent(box));
    return (bvh_branch){0, dvec3_narrow(grown.centre), dvec3_narrow(grown.half)};
}

static bool visit_two_leaves(const part_pair *pair, const pose *a_in_b,
                             const bvh_branch_pair *leaves, piece_search *search) {
    const bvh_branch *of_a = &leaves->sides[0];
    bounds box = {dvec3_from_floats(of_a->centre.raw), dvec3_from_floats(of_a->half.raw)};
    box = pair->a->stretch == NULL ? box : bounds_mapped(&box, &pair->a->stretch->map);
    const leaf_probe around_a = leaf_probe_of(pair->b, a_in_b, &box);
    float gaps[BVH_WIDTH];
    for (uint32_t near = cull_leaf(pair->b, leaves->sides[1].ref, &around_a, search, gaps);
         near != 0;) {
        const uint32_t lane = take_least_lane(&near, gaps);
        if (!still_near(search, gaps[lane])) {
            continue;
        }
        const uint32_t triangle = bvh_leaf_first(leaves->sides[1].ref) + lane;
        dvec3 corners[3];
        part_corners(pair->b, triangle, corners);
        const pose in_b = triangle_frame(corners, &box);
        const pose in_a = pose_compose(&pair->b_in_a, &in_b);
        const leaf_probe probe = leaf_probe_of(pair->a, &in_a, &box);
        if (!visit_leaf(pair->a, of_a->ref, &probe, triangle, search)) {
            return false;
        }
    }
    return true;
}

bool search_two_meshes(const part_pair *pair, piece_search *search) {
    const pose a_in_b = pose_inverse(&pair->b_in_a);
    bvh_pair_cursor cursor;
    cursor.sides[0] = side_of(pair->a, pair->b, &a_in_b);
    cursor.sides[1] = side_of(pair->b, pair->a, &pair->b_in_a);
    cursor.size = 1;
    cursor.least_skipped = INFINITY;
    cursor.stack[0] = (bvh_branch_pair){{root_of(pair->a), root_of(pair->b)}, 0};
    for (bvh_branch_pair leaves; bvh_next_pair(&cursor, (float)search->reach, &leaves);) {
        if (!visit_two_leaves(pair, &a_in_b, &leaves, search)) {
            return false;
        }
    }
    note_skipped(search, cursor.least_skipped);
    return true;
}
