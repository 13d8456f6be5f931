#include "shape/search_leaf.h"

static bool search_mesh(const part *host, const pose *frame, const bounds *box,
                        piece_search *search) {
    const bounds in_part = bounds_moved(box, frame);
    const bounds in_mesh = part_unstretched(host, &in_part);
    const aabb around = aabb_around(&in_mesh);
    const leaf_probe probe = leaf_probe_of(host, frame, box);
    const double stretch = least_stretch(host);
    bvh_cursor cursor;
    bvh_start(&cursor, host->mesh->nodes, 0);
    for (bvh_ref leaf = 0;
         bvh_next_near(&cursor, &around, (float)(search->reach / stretch), &leaf);) {
        if (!visit_leaf(host, leaf, &probe, 0, search)) {
            return false;
        }
    }
    note_skipped(search, sqrtf(cursor.least_skipped) * stretch);
    return true;
}

bool search_pieces_near(const part_pair *pair, piece_search *search) {
    if (pair->a->mesh == NULL) {
        return search->visit(search, 0, 0);
    }
    return pair->b->mesh == NULL ? search_mesh(pair->a, &pair->b_in_a, &pair->b->core, search)
                                 : search_two_meshes(pair, search);
}

bool search_pieces_at(const part *host, dvec3 point, piece_search *search) {
    const pose at = pose_from_offset(point);
    return search_mesh(host, &at, &(bounds){0}, search);
}
