#include "shape/sweep.h"

#include "base/macros.h"
#include "shape/curved_query.h"
#include "shape/escape.h"
#include "shape/seam.h"

/* How much deeper than it started a touching cast must go to have run into something. */
#define PRESSING 3e-5

typedef struct {
    piece_sweep pieces;
    sweep *search;
    const part_pair *pair;
    const motion *move;
    bool found;
    /* A plane that b stays above from then on, and that the last triangle it missed was behind. */
    proximity shield;
    double shield_from;
} part_sweeper;

static bool is_shielded(const part_sweeper *sweeper, uint32_t piece_a, double from) {
    const proximity *plane = &sweeper->shield;
    return from == sweeper->shield_from && piece_reach(sweeper->pair->a, piece_a, plane->normal) <=
                                               dvec3_dot(plane->normal, plane->point) + 1e-9;
}

static void sweep_pieces(piece_sweep *pieces, uint32_t piece_a, uint32_t piece_b, double from,
                         double until) {
    part_sweeper *sweeper = CONTAINER_OF(pieces, part_sweeper, pieces);
    sweep *search = sweeper->search;
    const part_pair *pair = sweeper->pair;
    if (is_shielded(sweeper, piece_a, from) ||
        (search->follows != NULL && !search->follows(search, pair, piece_a))) {
        return;
    }
    piece_storage storage[2];
    feature_cache features = search->features;
    touch_time touch;
    if (!convex_first_touch(part_piece(pair->a, piece_a, &storage[0]),
                            part_piece(pair->b, piece_b, &storage[1]), sweeper->move,
                            search->target, from, until, &features, search->work, &touch)) {
        if (touch.time == from && touch.near.distance > 0 && pair->b->mesh == NULL) {
            sweeper->shield = touch.near;
            sweeper->shield_from = from;
        }
        return;
    }
    if (search->found && touch.time == search->first.time &&
        touch.near.distance >= search->first.touch.near.distance) {
        return;
    }
    timed_contact hit = {touch.time, {touch.near, pair->a, pair->b, piece_a, piece_b}};
    if (search->accepts != NULL) {
        const part_pair then = {pair->a, pair->b, motion_pose(sweeper->move, hit.time),
                                pair->swapped};
        if (!search->accepts(search, &then, &hit)) {
            return;
        }
    }
    search->first = hit;
    search->found = sweeper->found = true;
    search->until = pieces->until = hit.time;
}

static bool sweep_curved(sweep *search, const part_pair *pair, const motion *move) {
    timed_contact hit;
    if (!curved_first_touch(pair, move, search->target, search->from, search->until, search->work,
                            &hit)) {
        return false;
    }
    search->first = hit;
    search->found = true;
    search->until = hit.time;
    return true;
}

bool sweep_parts(sweep *search, const part_pair *pair, const motion *move) {
    if (pair->a->curved != NULL) {
        return sweep_curved(search, pair, move);
    }
    const double reach = real_max(search->target + pair->b->piece.radius, 0) + ADVANCE_TOLERANCE;
    part_sweeper sweeper = {
        {reach, search->from, search->until, sweep_pieces}, search, pair, move, .shield_from = NAN};
    search_pieces_along(pair, move, &sweeper.pieces);
    return sweeper.found;
}

typedef struct {
    part_sweep parts;
    sweep *search;
    part_pair first; /* That of the first touch. */
} shape_sweeper;

static void visit_parts(part_sweep *parts, const part_pair *pair, const motion *move) {
    shape_sweeper *sweeper = CONTAINER_OF(parts, shape_sweeper, parts);
    if (sweep_parts(sweeper->search, pair, move)) {
        sweeper->first = *pair;
        parts->until = sweeper->search->until;
    }
}

bool sweep_shapes(sweep *search, const shape *a, const shape *b, const motion *move) {
    shape_sweeper sweeper = {{search->target + ADVANCE_TOLERANCE, search->until, visit_parts},
                             .search = search};
    search_parts_along(a, b, move, &sweeper.parts);
    if (search->found && (sweeper.first.swapped || sweeper.first.a->placed)) {
        const pose then = motion_pose(move, search->first.time);
        search->first.touch = part_pair_report(&sweeper.first, &then, &search->first.touch);
    }
    return search->found;
}

/* Pieces that are met together are told apart only to within the tolerance, which can let a seam
 * tilt the normal. The closest point at that moment has the true one. */
static void settle(const shape *a, const shape *b, const motion *move, workspace *work,
                   timed_contact *hit) {
    const contact *touch = &hit->touch;
    const bool on_face = touch->near.distance > 0 && hit->time > 0 &&
                         (contact_is_curved(touch) ||
                          (a->plain && !a->convex && b->convex &&
                           seam_is_face_normal(touch->part_a, touch->piece_a, touch->near.normal)));
    if (on_face || (a->convex && b->convex)) {
        return;
    }
    const pose then = motion_pose(move, hit->time);
    contact closest;
    if (shape_contact(a, b, &then, real_max(touch->near.distance, 0) + ADVANCE_TOLERANCE,
                      &(contact_cache){0}, work, &closest, NULL) &&
        /* A bare touch where there is no room to move clear can be measured as a deep one. */
        (hit->time == 0 || closest.near.distance >= touch->near.distance - SWEEP_TOUCHING)) {
        hit->touch = closest;
    }
}

static bool starts_within(const shape *a, const shape *b, const motion *move, double distance,
                          workspace *work, timed_contact *first) {
    const pose start = motion_pose(move, 0);
    first->time = 0;
    return shape_contact(a, b, &start, distance, &(contact_cache){0}, work, &first->touch, NULL);
}

bool shape_first_touch(const shape *a, const shape *b, const motion *move, double distance,
                       const contact_cache *cache, workspace *work, timed_contact *first) {
    /* What starts inside a solid need not meet its surface. */
    if ((a->solid_mesh || b->solid_mesh) && starts_within(a, b, move, distance, work, first)) {
        return true;
    }
    sweep search = {.target = distance, .until = 1, .work = work};
    if (a->convex && b->convex) {
        search.features = cache->features;
    }
    if (!sweep_shapes(&search, a, b, move)) {
        return false;
    }
    *first = search.first;
    settle(a, b, move, work, first);
    return true;
}

/* Takes a hit that has gone `excess` too deep back to where it began to press. */
static void rewind_hit(const shape *a, const shape *b, const motion *move, double excess,
                       workspace *work, timed_contact *hit) {
    const proximity *near = &hit->touch.near;
    const motion_state then = motion_state_at(move, hit->time);
    const dvec3 arm = dvec3_sub(near->point, then.at.position);
    const double closing =
        -dvec3_dot(near->normal, dvec3_add(then.velocity, dvec3_cross(then.spin, arm)));
    if (closing <= 0 || excess <= 0) {
        return;
    }
    const double time = real_max(hit->time - excess / closing, 0);
    const pose pressed = motion_pose(move, time);
    contact closest;
    if (!shape_contact(a, b, &pressed, PRESSING, &(contact_cache){0}, work, &closest, NULL)) {
        return;
    }
    /* A face that b only slides on is as near as the one that stops it. */
    if (dvec3_dot(closest.near.normal, near->normal) > 0.99) {
        *hit = (timed_contact){time, closest};
    } else if (dvec3_norm(then.velocity) * (hit->time - time) <= 2 * excess && !move->b_turns) {
        hit->time = time;
    }
}

static bool touch_when_shifted(const shape *a, const shape *b, const motion *move, dvec3 shift,
                               workspace *work, timed_contact *hit) {
    motion shifted = *move;
    shifted.offset = dvec3_add(move->offset, shift);
    return shape_first_touch(a, b, &shifted, 0, &(contact_cache){0}, work, hit);
}

/* Tries b shifted a little every way, and keeps the latest hit. False if some way gets past. */
static bool every_shift_touches(const shape *a, const shape *b, const motion *move, double length,
                                workspace *work, timed_contact *latest, dvec3 *shift) {
    const uint64_t steps_before = work->curved_steps;
    for (int i = 0; i < LATTICE_DIRECTIONS && !curved_is_weary(work, steps_before); i++) {
        const dvec3 tried = dvec3_scale(lattice_direction(i), length);
        timed_contact hit;
        if (!touch_when_shifted(a, b, move, tried, work, &hit)) {
            return false;
        }
        if (hit.time > latest->time) {
            *latest = hit;
            *shift = tried;
        }
    }
    return true;
}

/* A hit that was found with b shifted, or a moment later, gets a point between its two pieces. */
static void anchor(const motion *move, workspace *work, timed_contact *hit) {
    contact *touch = &hit->touch;
    if (contact_is_curved(touch)) {
        touch->near.distance = real_min(touch->near.distance, 0);
        return;
    }
    const pose then = motion_pose(move, hit->time);
    const pose of_b = pose_compose(&then, &touch->part_b->at);
    const pose b_in_a = pose_relative(&touch->part_a->at, &of_b);
    piece_storage storage[2];
    proximity own;
    convex_proximity(part_piece(touch->part_a, touch->piece_a, &storage[0]),
                     part_piece(touch->part_b, touch->piece_b, &storage[1]), &b_in_a, INFINITY,
                     &(feature_cache){0}, work, &own);
    own = proximity_moved(&own, &touch->part_a->at);
    touch->near.distance = real_min(own.distance * dvec3_dot(own.normal, touch->near.normal), 0);
    touch->near.point = dvec3_step(dvec3_step(own.point, own.normal, own.distance / 2),
                                   touch->near.normal, -touch->near.distance / 2);
}

/* Whether b is well inside a solid at that time, which it can be without pressing on a triangle. */
static bool passes_inside(const shape *a, const shape *b, const motion *move, double time,
                          double level, workspace *work) {
    const pose then = motion_pose(move, time);
    contact deepest;
    return (a->solid_mesh || b->solid_mesh) &&
           shape_contact(a, b, &then, level - 2 * PRESSING, &(contact_cache){0}, work, &deepest,
                         NULL);
}

/* The least shift that takes b clear of all that it starts touching. False if it is wedged. */
static bool lift_clear(const shape *a, const shape *b, const motion *move, workspace *work,
                       dvec3 *shift) {
    const pose start = motion_pose(move, 0);
    contact deepest;
    contact_regions regions;
    shape_contact(a, b, &start, SWEEP_TOUCHING, &(contact_cache){0}, work, &deepest, &regions);
    return regions.count <= 4 &&
           escape_shortest(regions.items, regions.count, PRESSING, shift) >= 0 &&
           dvec3_norm(*shift) <= 4 * SWEEP_TOUCHING;
}

/* A tip that starts on a sheet may be on either side of it. */
static bool gets_by_beneath(const shape *a, const shape *b, const motion *move, dvec3 lift,
                            workspace *work) {
    pose start = motion_pose(move, 0);
    start.position = dvec3_sub(start.position, lift);
    timed_contact hit;
    return !shape_within(a, b, &start, 0, &(contact_cache){0}, work) &&
           !touch_when_shifted(a, b, move, dvec3_negate(lift), work, &hit);
}

/* On a curved surface, b is lifted a little and cast from there. What slides into a rising curve
 * presses on it from the start, though it takes a while to make up for the lift. */
static bool cast_lifted(const shape *a, const shape *b, const motion *move, dvec3 shift,
                        workspace *work, timed_contact *first) {
    const timed_contact start = *first;
    const double level = real_min(start.touch.near.distance, 0);
    if (!touch_when_shifted(a, b, move, shift, work, first) ||
        gets_by_beneath(a, b, move, shift, work)) {
        return false;
    }
    rewind_hit(a, b, move, dvec3_dot(shift, first->touch.near.normal) + level, work, first);
    const pose soon = motion_pose(move, first->time / 4);
    contact deepest;
    if (start.touch.near.distance <= ADVANCE_TOLERANCE &&
        dvec3_dot(start.touch.near.normal, first->touch.near.normal) > 0.99 &&
        shape_contact(a, b, &soon, level - PRESSING / 256, &(contact_cache){0}, work, &deepest,
                      NULL)) {
        *first = start;
    }
    anchor(move, work, first);
    return true;
}

/* Slides along what it touches, and stops where it goes deeper. Tips and sheets go through a
 * triangle with no depth at all, and for those, b is stopped only if no slight shift gets it by. */
static bool cast_from_touching(const shape *a, const shape *b, const motion *move, double until,
                               workspace *work, timed_contact *first) {
    const double level = real_min(first->touch.near.distance, 0);
    dvec3 shift;
    if (contact_is_curved(&first->touch) && lift_clear(a, b, move, work, &shift)) {
        return cast_lifted(a, b, move, shift, work, first) && first->time <= until;
    }
    shift = dvec3_scale(first->touch.near.normal, PRESSING - level);
    if (!touch_when_shifted(a, b, move, shift, work, first)) {
        return false;
    }
    sweep search = {.target = level - PRESSING, .until = 1, .work = work};
    const bool pressed = sweep_shapes(&search, a, b, move);
    const pose then = motion_pose(move, search.first.time);
    contact deepest;
    if (pressed &&
        shape_contact(a, b, &then, level - PRESSING / 2, &(contact_cache){0}, work, &deepest,
                      NULL) &&
        deepest.near.distance > level - 3 * PRESSING &&
        !passes_inside(a, b, move, (first->time + search.first.time) / 2, level, work)) {
        *first = (timed_contact){search.first.time, deepest};
        rewind_hit(a, b, move, level - deepest.near.distance, work, first);
        anchor(move, work, first);
        return first->time <= until;
    }
    if (!every_shift_touches(a, b, move, PRESSING - level, work, first, &shift)) {
        return false;
    }
    if (first->time > 0) {
        rewind_hit(a, b, move, dvec3_dot(shift, first->touch.near.normal) + level, work, first);
    } else if (pressed) { /* It is wedged between surfaces, with no room to shift. */
        *first = search.first;
    } else {
        return false;
    }
    anchor(move, work, first);
    return first->time <= until;
}

bool shape_cast(const shape *a, const shape *b, const motion *move, double until, workspace *work,
                timed_contact *first) {
    /* What starts inside a solid, however slightly, need not meet its surface. */
    if ((a->solid_mesh || b->solid_mesh) &&
        starts_within(a, b, move, SWEEP_TOUCHING, work, first)) {
        return first->touch.near.distance < -SWEEP_TOUCHING ||
               cast_from_touching(a, b, move, until, work, first);
    }
    sweep search = {.until = until, .work = work};
    if (!sweep_shapes(&search, a, b, move)) {
        return false;
    }
    /* Only a hit can make the start matter, and most starts are clear, which is quick to see. */
    const pose start = motion_pose(move, 0);
    if (shape_within(a, b, &start, SWEEP_TOUCHING, &(contact_cache){0}, work) &&
        starts_within(a, b, move, SWEEP_TOUCHING, work, first)) {
        return first->touch.near.distance < -SWEEP_TOUCHING ||
               cast_from_touching(a, b, move, until, work, first);
    }
    *first = search.first;
    settle(a, b, move, work, first);
    return true;
}
