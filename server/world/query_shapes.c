/* Sweeps and overlaps: a shape against the bodies of the world. */
#include "shape/check.h"
#include "shape/sweep_each.h"
#include "world/hits.h"

/* Without a column of rotations, `at` keeps the one that it has. */
static status read_pose(const char *field, const pose_columns *columns, size_t row, placement *at,
                        error *err) {
    if (check_position("positions", &columns->positions[3 * row], &at->position, err) !=
            STATUS_OK ||
        (columns->rotations != NULL && check_rotation("rotations", &columns->rotations[4 * row],
                                                      &at->rotation, err) != STATUS_OK)) {
        error_prefix(err, "%s.", field);
        return STATUS_INVALID_ARGUMENT;
    }
    return STATUS_OK;
}

static void offer_contact(hit_search *search, const body *target, double distance,
                          const contact *touch) {
    hits_offer(search, target, distance, touch->part_a, touch->piece_a, touch->near.point,
               touch->near.normal);
}

static status read_sweep(const query *question, size_t row, path *route, error *err) {
    const sweep_query *sweeps = &question->sweeps;
    placement start = {.rotation = DQUAT_IDENTITY};
    if (read_pose("starts", &sweeps->starts, row, &start, err) != STATUS_OK) {
        return STATUS_INVALID_ARGUMENT;
    }
    placement end = start;
    if (read_pose("ends", &sweeps->ends, row, &end, err) != STATUS_OK) {
        return STATUS_INVALID_ARGUMENT;
    }
    *route = (path){start, dvec3_sub(end.position, start.position), dvec3_splat(0)};
    if (sweeps->ends.rotations != NULL && sweeps->shape->swing > 0) {
        route->spin = dquat_spin_between(start.rotation, end.rotation);
    }
    return STATUS_OK;
}

static void explain_sweep(const query *question, size_t row, error *err) {
    path route;
    read_sweep(question, row, &route, err);
}

typedef struct {
    path routes[FLOCK_SIZE];
    hit_beams beams;
} sweep_rows;

static bvh_beam beam_of_sweep(const hit_beams *beams, uint32_t search) {
    const shape *mover = beams->searches->question->sweeps.shape;
    const path *route = &CONTAINER_OF(beams, sweep_rows, beams)->routes[search];
    const pose start = placement_pose(&route->start);
    const bounds turning =
        dvec3_norm2(route->spin) == 0
            ? bounds_moved(&mover->box, &start)
            : path_bounds(&(path){route->start, .spin = route->spin}, &mover->box, mover->extent);
    const bounds wide = bounds_grown(turning, 2 * ADVANCE_TOLERANCE);
    return bvh_beam_of(&wide, route->travel);
}

static motion motion_at_body(const path *route, const body *target) {
    if (body_is_turned(target) || dvec3_norm2(route->spin) > 0) {
        return motion_between(&(path){.start = target->at}, route);
    }
    const pose start = {dquat_to_matrix(route->start.rotation),
                        dvec3_sub(route->start.position, target->at.position)};
    return motion_straight(&start, route->travel);
}

static void sweep_at_bodies(hit_beams *beams, const hit_candidate *candidates, uint32_t count) {
    const sweep_rows *rows = CONTAINER_OF(beams, sweep_rows, beams);
    shape_sweep casts[FLOCK_SIZE];
    for (uint32_t i = 0; i < count; i++) {
        const body *target = candidates[i].target;
        casts[i].target = target->shape;
        casts[i].move = motion_at_body(&rows->routes[candidates[i].search], target);
        casts[i].until = beams->searches[candidates[i].search].limit;
    }
    shape_cast_each(beams->searches->question->sweeps.shape, casts, count, beams->searches->work);
    for (uint32_t i = 0; i < count; i++) {
        if (casts[i].hit) {
            offer_contact(&beams->searches[candidates[i].search], candidates[i].target,
                          casts[i].first.time, &casts[i].first.touch);
        }
    }
}

static void answer_sweeps(hit_search *searches, uint32_t count) {
    sweep_rows rows;
    for (uint32_t i = 0; i < count; i++) {
        hit_search *search = &searches[i];
        error ignored;
        search->limit = 1;
        search->rejected =
            read_sweep(search->question, search->row, &rows.routes[i], &ignored) != STATUS_OK;
    }
    rows.beams.searches = searches;
    rows.beams.count = count;
    rows.beams.beam_of = beam_of_sweep;
    rows.beams.try_bodies = sweep_at_bodies;
    hits_search_along(&rows.beams);
}

const hit_query query_sweeps = {"sweeps", answer_sweeps, explain_sweep};

static void overlap_body(hit_search *search, const shape *probe, const placement *at,
                         const body *target) {
    const pose relative = placement_relative(&target->at, at);
    contact touch = {0};
    const bool near = search->question->pick == PICK_ANY
                          ? shape_within(target->shape, probe, &relative, search->limit,
                                         &(contact_cache){0}, search->work)
                          : shape_contact(target->shape, probe, &relative, search->limit,
                                          &(contact_cache){0}, search->work, &touch, NULL);
    if (near) {
        offer_contact(search, target, touch.near.distance, &touch);
    }
}

static status read_overlap(const query *question, size_t row, placement *at, error *err) {
    at->rotation = DQUAT_IDENTITY;
    return read_pose("poses", &question->overlaps.poses, row, at, err);
}

static void explain_overlap(const query *question, size_t row, error *err) {
    placement at;
    read_overlap(question, row, &at, err);
}

static void overlap_world(hit_search *search, const placement *at) {
    const overlap_query *overlaps = &search->question->overlaps;
    const bounds box =
        path_bounds(&(path){.start = *at}, &overlaps->shape->box, overlaps->shape->extent);
    const aabb around = aabb_around(&box);
    search->limit = overlaps->max_distance + THRESHOLD_SLACK;
    const moment *when = search->when;
    for (const moment_tree *tree = when->trees; tree < when->trees + when->tree_count; tree++) {
        bvh_cursor cursor;
        box_tree_search(tree->boxes, &cursor);
        for (bvh_ref leaf = 0;
             !search->done &&
             bvh_next_near(&cursor, &around, (float)real_max(search->limit, 0) + tree->margin,
                           &leaf);) {
            stand_in spare;
            const body *target = moment_body(when, tree->kind, bvh_leaf_first(leaf), &spare);
            if (target != NULL && hits_may_see(search, target)) {
                moment_pose(when, target, &spare);
                overlap_body(search, overlaps->shape, at, target);
            }
        }
    }
}

static void answer_overlaps(hit_search *searches, uint32_t count) {
    for (hit_search *search = searches; search < searches + count; search++) {
        placement at;
        error ignored;
        search->rejected = read_overlap(search->question, search->row, &at, &ignored) != STATUS_OK;
        if (!search->rejected) {
            overlap_world(search, &at);
        }
    }
}

const hit_query query_overlaps = {"overlaps", answer_overlaps, explain_overlap};
