#include "shape/search_leaf.h"

enum { LEAVES_AT_ONCE = 32 };

typedef struct {
    const part *host;
    aabb around;
    leaf_probe probe;
    double stretch;
    bvh_cursor cursor;
} mesh_search;

static bool visit_nearest_first(mesh_search *self, piece_search *search) {
    for (bvh_ref leaf = 0; bvh_next_near(&self->cursor, &self->around,
                                         (float)(search->reach / self->stretch), &leaf);) {
        if (!visit_leaf(self->host, leaf, &self->probe, 0, search)) {
            return false;
        }
    }
    return true;
}

static bool visit_in_any_order(mesh_search *self, piece_search *search) {
    bvh_ref leaves[LEAVES_AT_ONCE];
    float gaps2[LEAVES_AT_ONCE];
    while (self->cursor.size > 0) {
        const uint32_t count =
            bvh_all_near(&self->cursor, &self->around, (float)(search->reach / self->stretch),
                         leaves, gaps2, LEAVES_AT_ONCE);
        mesh_prefetch_leaves(self->host->mesh, leaves, count);
        for (uint32_t i = 0; i < count; i++) {
            if (!visit_leaf(self->host, leaves[i], &self->probe, 0, search)) {
                return false;
            }
        }
    }
    return true;
}

/* `size` is that of what is searched around. A reach within it leaves little to gain by order. */
static bool search_mesh(const part *host, const pose *frame, const bounds *box, double size,
                        piece_search *search) {
    const bounds in_part = bounds_moved(box, frame);
    const bounds in_mesh = part_unstretched(host, &in_part);
    mesh_search self;
    self.host = host;
    self.around = aabb_around(&in_mesh);
    self.probe = leaf_probe_of(host, frame, box);
    self.stretch = least_stretch(host);
    bvh_start(&self.cursor, host->mesh->nodes, 0);
    if (!(search->reach <= size ? visit_in_any_order(&self, search)
                                : visit_nearest_first(&self, search))) {
        return false;
    }
    note_skipped(search, sqrtf(self.cursor.least_skipped) * self.stretch);
    return true;
}

bool search_pieces_near(const part_pair *pair, piece_search *search) {
    if (pair->a->mesh == NULL) {
        return search->visit(search, 0, 0);
    }
    const double size = 1.25 * (pair->b->piece.extent + pair->b->piece.radius);
    return pair->b->mesh == NULL ? search_mesh(pair->a, &pair->b_in_a, &pair->b->core, size, search)
                                 : search_two_meshes(pair, search);
}

bool search_pieces_at(const part *host, dvec3 point, piece_search *search) {
    const pose at = pose_from_offset(point);
    return search_mesh(host, &at, &(bounds){0}, 1e-3, search);
}
