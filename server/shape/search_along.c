/* The tick is cut into slices so short that every point of the mover keeps near a straight line.
 * Within a slice, a box of the mover is then a beam through the host's hierarchy. */
#include "shape/leaf.h"
#include "shape/search.h"

enum { MAX_SLICES = 256 };

typedef struct {
    const part_pair *pair;
    piece_sweep *sweep;
    double from, until;
    pose first, last; /* Of the mover. */
    double stray;     /* How far any point leaves its line. */
} slice;

/* The fraction of the slice that is still worth searching. */
static float limit_of(const slice *s) {
    const double left = s->sweep->until - s->from;
    return left >= s->until - s->from ? 1 : (float)(left / (s->until - s->from)) * 1.000001f;
}

static bvh_beam beam_of(const slice *s, const pose *first, const pose *last, const bounds *box) {
    const part *host = s->pair->a;
    const bounds start = bounds_moved(box, first);
    const bounds end = bounds_moved(box, last);
    const bounds wide = bounds_grown((bounds){start.centre, dvec3_max(start.half, end.half)},
                                     s->sweep->reach + s->stray);
    const bounds in_mesh = part_unstretched(host, &wide);
    const dvec3 travel = dvec3_sub(end.centre, start.centre);
    return bvh_beam_of(
        &in_mesh, host->stretch == NULL ? travel : dmat3_apply(&host->stretch->inverse, travel));
}

/* `box` is in a frame that moves from `first` to `last`, and holds one piece of the mover. */
static void sweep_piece(const slice *s, const pose *first, const pose *last, const bounds *box,
                        uint32_t piece) {
    const part *host = s->pair->a;
    const bvh_beam beam = beam_of(s, first, last, box);
    bvh_cursor cursor;
    bvh_start(&cursor, host->mesh->nodes, 0);
    bvh_ref leaf = 0;
    if (!bvh_next_along(&cursor, &beam, limit_of(s), &leaf)) {
        return;
    }
    const pose moved = pose_relative(first, last);
    const bounds end = bounds_moved(box, &moved);
    const leaf_probe probe =
        leaf_probe_of(host, first, &(bounds){box->centre, dvec3_max(box->half, end.half)});
    const vec3s travel = dvec3_narrow(dvec3_sub(end.centre, box->centre));
    const float reach = (float)(s->sweep->reach + s->stray);
    do {
        float times[BVH_WIDTH];
        uint32_t met = leaf_along(host->mesh, leaf, &probe, travel, reach, limit_of(s), times);
        while (met != 0) {
            const uint32_t lane = take_least_lane(&met, times);
            if (times[lane] <= limit_of(s)) {
                s->sweep->visit(s->sweep, bvh_leaf_first(leaf) + lane, piece, s->from,
                                real_min(s->until, s->sweep->until));
            }
        }
    } while (bvh_next_along(&cursor, &beam, limit_of(s), &leaf));
}

static void sweep_leaf(const slice *s, bvh_ref leaf) {
    for (uint32_t i = 0; i < bvh_leaf_count(leaf); i++) {
        dvec3 corners[3];
        bounds box;
        part_corners(s->pair->b, bvh_leaf_first(leaf) + i, corners);
        const pose frame = triangle_frame(corners, &box);
        const pose first = pose_compose(&s->first, &frame);
        const pose last = pose_compose(&s->last, &frame);
        sweep_piece(s, &first, &last, &box, bvh_leaf_first(leaf) + i);
    }
}

/* Roughly when a child of the mover meets some leaf of the host; false if it never does. */
static bool child_meets_host(const slice *s, const bvh_node *node, uint32_t lane, float *time) {
    const aabb stored = bvh_child_box(node, lane);
    bounds box = aabb_widen(&stored);
    box = s->pair->b->stretch == NULL ? box : bounds_mapped(&box, &s->pair->b->stretch->map);
    const bvh_beam beam = beam_of(s, &s->first, &s->last, &box);
    bvh_cursor cursor;
    bvh_start(&cursor, s->pair->a->mesh->nodes, 0);
    bvh_ref leaf = 0;
    if (!bvh_next_along(&cursor, &beam, limit_of(s), &leaf)) {
        return false;
    }
    *time = cursor.stack[cursor.size].bound;
    return true;
}

static void sweep_node(const slice *s, const bvh_node *node) {
    float times[BVH_WIDTH];
    uint32_t met = 0;
    for (uint32_t lane = 0; lane < node->count; lane++) {
        met |= (uint32_t)child_meets_host(s, node, lane, &times[lane]) << lane;
    }
    while (met != 0) {
        const uint32_t lane = take_least_lane(&met, times);
        if (times[lane] > limit_of(s) && !child_meets_host(s, node, lane, &times[lane])) {
            continue;
        }
        if (bvh_is_leaf(node->children[lane])) {
            sweep_leaf(s, node->children[lane]);
        } else {
            sweep_node(s, &s->pair->b->mesh->nodes[node->children[lane]]);
        }
    }
}

void search_pieces_along(const part_pair *pair, const motion *move, piece_sweep *sweep) {
    if (pair->a->mesh == NULL) {
        sweep->visit(sweep, 0, 0, sweep->from, sweep->until);
        return;
    }
    const part *mover = pair->b;
    const double bend = motion_bend(move, bounds_extent(&mover->core));
    const double size = dvec3_norm(mover->core.half) + mover->piece.radius;
    const double allowed_stray = size * (mover->mesh == NULL ? 0.1 : 0.005) + 1e-3;
    const double duration = sweep->until - sweep->from;
    const int count = 1 + (int)real_min(duration * sqrt(bend / (8 * allowed_stray)), MAX_SLICES);
    const double step = duration / count;
    slice s = {.pair = pair,
               .sweep = sweep,
               .until = sweep->from,
               .last = motion_pose(move, sweep->from),
               .stray = bend * step * step / 8};
    for (int i = 1; i <= count && (i == 1 || s.until < sweep->until); i++) {
        s.from = s.until;
        s.first = s.last;
        s.until = i == count ? sweep->until : sweep->from + i * step;
        s.last = motion_pose(move, s.until);
        if (mover->mesh == NULL) {
            sweep_piece(&s, &s.first, &s.last, &mover->core, 0);
        } else {
            sweep_node(&s, mover->mesh->nodes);
        }
    }
}
