#include "shape/joints.h"

#include "shape/seam.h"

enum { MAX_PARTS = 8, MAX_VERTICES = 256 };

/* Parts of one compound, and the hull of them all in the compound's frame. */
typedef struct {
    const shape *of;
    workspace *work;
    const part *parts[MAX_PARTS];
    int part_count;
    dvec3 vertices[MAX_VERTICES];
    uint32_t vertex_count;
} joined_parts;

static double part_reach(const part *of, dvec3 direction) {
    return dvec3_dot(direction, of->at.position) +
           convex_reach(&of->piece, dmat3_apply_transposed(&of->at.rotation, direction));
}

static bool join(joined_parts *joined, const part *added) {
    const convex *piece = &added->piece;
    if (!part_is_convex(added) || !convex_is_polytope(piece) || piece->radius > 0 ||
        joined->part_count == MAX_PARTS ||
        joined->vertex_count + piece->vertex_count > MAX_VERTICES) {
        return false;
    }
    joined->parts[joined->part_count++] = added;
    for (uint32_t i = 0; i < piece->vertex_count; i++) {
        joined->vertices[joined->vertex_count++] = pose_apply(&added->at, piece->vertices[i]);
    }
    return true;
}

/* Joins the parts at the contact's point that rise past it. Returns one there that does not, unless
 * some did. */
static const part *survey(joined_parts *joined, const proximity *near) {
    const dvec3 origin = dvec3_splat(0);
    const convex point = convex_polytope(CONVEX_POINT, &polytope_point, &origin);
    const aabb around = aabb_around(&(bounds){.centre = near->point});
    const part *level = NULL;
    bool rises = false;
    bvh_cursor cursor;
    bvh_start(&cursor, joined->of->nodes, 0);
    for (bvh_ref leaf = 0; bvh_next_near(&cursor, &around, (float)SEAM_TOLERANCE, &leaf);) {
        const part *there = &joined->of->parts[bvh_leaf_first(leaf)];
        const pose at = pose_from_offset(pose_unapply(&there->at, near->point));
        proximity unused;
        if (!part_is_convex(there) ||
            !convex_proximity(&there->piece, &point, &at, SEAM_TOLERANCE, &(feature_cache){0},
                              joined->work, &unused)) {
            continue;
        }
        if (part_reach(there, near->normal) >
            dvec3_dot(near->normal, near->point) + SEAM_TOLERANCE) {
            rises = true;
            join(joined, there);
        } else {
            level = there;
        }
    }
    return rises ? NULL : level;
}

static bool are_flush(const joined_parts *joined, const proximity *near) {
    for (int i = 0; i < joined->part_count; i++) {
        if (part_reach(joined->parts[i], near->normal) <
            dvec3_dot(near->normal, near->point) - SEAM_TOLERANCE) {
            return false;
        }
    }
    return true;
}

static void mend_first(const shape *a, const pose *b_in_a, workspace *work, contact *touch) {
    joined_parts joined;
    joined.of = a;
    joined.work = work;
    joined.part_count = 0;
    joined.vertex_count = 0;
    if (!join(&joined, touch->part_a) || survey(&joined, &touch->near) != NULL) {
        return;
    }
    piece_storage storage;
    const convex *other = part_piece(touch->part_b, touch->piece_b, &storage);
    const pose at = pose_compose(b_in_a, &touch->part_b->at);
    for (int tried = 1; tried < joined.part_count;) {
        tried = joined.part_count;
        const convex hull = convex_cloud(joined.vertices, joined.vertex_count);
        proximity near;
        convex_proximity(&hull, other, &at, INFINITY, &(feature_cache){0}, work, &near);
        const part *under = survey(&joined, &near);
        /* Joining parts makes nothing shallower, but one triangle of a mesh can make it seem so. */
        if (under != NULL && are_flush(&joined, &near) &&
            near.distance <= touch->near.distance + SEAM_TOLERANCE) {
            touch->near = near;
            touch->part_a = under;
        }
    }
}

void joints_mend(const shape *a, const shape *b, const pose *b_in_a, workspace *work,
                 contact *touch) {
    if (touch->near.distance > 0 || contact_is_curved(touch)) {
        return;
    }
    if (a->part_count > 1) {
        mend_first(a, b_in_a, work, touch);
    }
    if (b->part_count > 1) {
        const pose a_in_b = pose_inverse(b_in_a);
        contact seen_from_b = contact_flipped(touch);
        seen_from_b.near = proximity_moved(&seen_from_b.near, &a_in_b);
        mend_first(b, &a_in_b, work, &seen_from_b);
        if (seen_from_b.near.distance < touch->near.distance) {
            seen_from_b.near = proximity_moved(&seen_from_b.near, b_in_a);
            *touch = contact_flipped(&seen_from_b);
        }
    }
}
