#include "base/deadline.h"
#include "shape/search.h"

static bool hosts(const part *a, const part *b) {
    if ((a->curved == NULL) != (b->curved == NULL)) {
        return b->curved == NULL;
    }
    if (a->curved == NULL && (a->mesh == NULL || b->mesh == NULL)) {
        return b->mesh == NULL;
    }
    return dvec3_norm2(a->core.half) >= dvec3_norm2(b->core.half);
}

part_pair part_pair_of(const part *of_a, const part *of_b, const pose *b_in_a) {
    pose at = of_b->placed ? pose_compose(b_in_a, &of_b->at) : *b_in_a;
    if (of_a->placed) {
        at = pose_relative(&of_a->at, &at);
    }
    return hosts(of_a, of_b) ? (part_pair){of_a, of_b, at, false}
                             : (part_pair){of_b, of_a, pose_inverse(&at), true};
}

contact part_pair_report(const part_pair *pair, const pose *b_in_a, const contact *touch) {
    contact moved = *touch;
    if (pair->a->placed) {
        moved.near = proximity_moved(&moved.near, &pair->a->at);
    }
    if (!pair->swapped) {
        return moved;
    }
    moved.near = proximity_moved(&moved.near, b_in_a);
    return contact_flipped(&moved);
}

/* The parts of one shape near a box, whether or not it has a hierarchy. */
static void start_parts(bvh_cursor *cursor, const shape *of) {
    bvh_start(cursor, of->nodes, of->nodes == NULL ? bvh_leaf(0, 1) : 0);
}

static const part *next_part_near(bvh_cursor *cursor, const shape *of, const aabb *box,
                                  part_search *search) {
    bvh_ref leaf = 0;
    if (bvh_next_near(cursor, box, (float)real_max(search->reach, 0), &leaf)) {
        return &of->parts[bvh_leaf_first(leaf)];
    }
    search->least_skipped =
        real_min(search->least_skipped, sqrtf(cursor->least_skipped) * 0.999999);
    return NULL;
}

bool search_parts_near(const shape *a, const shape *b, const pose *b_in_a, part_search *search) {
    if (deadline_has_passed()) {
        return true;
    }
    if (a->part_count == 1 && b->part_count == 1) {
        const part_pair pair = part_pair_of(a->parts, b->parts, b_in_a);
        return search->visit(search, &pair);
    }
    const pose a_in_b = pose_inverse(b_in_a);
    const bounds all_of_b = bounds_moved(&b->box, b_in_a);
    const aabb around_b = aabb_around(&all_of_b);
    bvh_cursor in_a;
    start_parts(&in_a, a);
    for (const part *of_a; (of_a = next_part_near(&in_a, a, &around_b, search)) != NULL;) {
        const pose at = pose_compose(&a_in_b, &of_a->at);
        const bounds box = bounds_grown(bounds_moved(&of_a->core, &at), of_a->piece.radius);
        const aabb around_part = aabb_around(&box);
        bvh_cursor in_b;
        start_parts(&in_b, b);
        for (const part *of_b; (of_b = next_part_near(&in_b, b, &around_part, search)) != NULL;) {
            const part_pair pair = part_pair_of(of_a, of_b, b_in_a);
            if (!search->visit(search, &pair) || deadline_has_passed()) {
                return false;
            }
        }
    }
    return true;
}

/* A beam that holds `box`, which is in the moving frame, for the whole tick. */
static bvh_beam beam_around(const bounds *box, const motion *move, double reach) {
    const pose poses[2] = {motion_pose(move, 0), motion_pose(move, 1)};
    const bounds first = bounds_moved(box, &poses[0]);
    const bounds last = bounds_moved(box, &poses[1]);
    const double stray = motion_bend(move, bounds_extent(box)) / 8;
    const bounds start = bounds_grown((bounds){first.centre, dvec3_max(first.half, last.half)},
                                      real_max(reach, 0) + stray);
    return bvh_beam_of(&start, dvec3_sub(last.centre, first.centre));
}

static void sweep_two_parts(const part *of_a, const part *of_b, const motion *move,
                            part_sweep *sweep) {
    motion between =
        of_a->placed || of_b->placed ? motion_of_parts(move, &of_a->at, &of_b->at) : *move;
    part_pair pair = {.a = of_a, .b = of_b};
    if (!hosts(of_a, of_b)) {
        pair = (part_pair){.a = of_b, .b = of_a, .swapped = true};
        between = motion_reversed(&between);
    }
    sweep->visit(sweep, &pair, &between);
}

void search_parts_along(const shape *a, const shape *b, const motion *move, part_sweep *sweep) {
    if (deadline_has_passed()) {
        return;
    }
    if (a->part_count == 1 && b->part_count == 1) {
        sweep_two_parts(a->parts, b->parts, move, sweep);
        return;
    }
    const motion reversed = motion_reversed(move);
    const bvh_beam all_of_b = beam_around(&b->box, move, sweep->reach);
    bvh_cursor in_a;
    start_parts(&in_a, a);
    for (bvh_ref leaf_a = 0; bvh_next_along(&in_a, &all_of_b, (float)sweep->until, &leaf_a);) {
        const part *of_a = &a->parts[bvh_leaf_first(leaf_a)];
        const bounds box = part_bounds(of_a);
        const bvh_beam beam = beam_around(&box, &reversed, sweep->reach);
        bvh_cursor in_b;
        start_parts(&in_b, b);
        for (bvh_ref leaf_b = 0; bvh_next_along(&in_b, &beam, (float)sweep->until, &leaf_b);) {
            sweep_two_parts(of_a, &b->parts[bvh_leaf_first(leaf_b)], move, sweep);
            if (deadline_has_passed()) {
                return;
            }
        }
    }
}
