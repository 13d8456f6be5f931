/* Sweeps and overlaps: a shape against the bodies of the world. */
#include "shape/check.h"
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

static void sweep_world(hit_search *search, const shape *mover, const path *route) {
    const bounds turning =
        path_bounds(&(path){route->start, .spin = route->spin}, &mover->box, mover->extent);
    const bounds start = bounds_grown(turning, 2 * ADVANCE_TOLERANCE);
    const bvh_beam beam = bvh_beam_of(&start, route->travel);
    for (int tree = 1; tree >= 0; tree--) {
        bvh_cursor cursor;
        box_tree_search(&search->space->trees[tree], &cursor);
        for (bvh_ref leaf = 0; cursor.size > 0 && !search->done &&
                               bvh_next_along(&cursor, &beam, (float)search->limit, &leaf);) {
            const body *target = &search->space->bodies.items[bvh_leaf_first(leaf)];
            if (!hits_may_see(search, target)) {
                continue;
            }
            const motion move = motion_between(&(path){.start = target->at}, route);
            timed_contact first;
            if (shape_cast(target->shape, mover, &move, search->limit, search->work, &first)) {
                offer_contact(search, target, first.time, &first.touch);
            }
        }
    }
}

static status answer_sweep(const query *question, size_t row, hit_search *search, error *err) {
    const sweep_query *sweeps = &question->sweeps;
    placement start = {.rotation = DQUAT_IDENTITY};
    if (read_pose("starts", &sweeps->starts, row, &start, err) != STATUS_OK) {
        return STATUS_INVALID_ARGUMENT;
    }
    placement end = start;
    if (read_pose("ends", &sweeps->ends, row, &end, err) != STATUS_OK) {
        return STATUS_INVALID_ARGUMENT;
    }
    if (search != NULL) {
        path route = {.start = start, .travel = dvec3_sub(end.position, start.position)};
        if (sweeps->ends.rotations != NULL && sweeps->shape->swing > 0) {
            route.spin = dquat_spin_between(start.rotation, end.rotation);
        }
        search->limit = 1;
        sweep_world(search, sweeps->shape, &route);
    }
    return STATUS_OK;
}

void query_sweeps(const world *space, const query *question, worker *self, arena *out,
                  answer *reply) {
    hits_answer(space, question, &(hit_query){"sweeps", question->sweeps.count, answer_sweep}, self,
                out, reply);
}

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

static status answer_overlap(const query *question, size_t row, hit_search *search, error *err) {
    const overlap_query *overlaps = &question->overlaps;
    placement at = {.rotation = DQUAT_IDENTITY};
    if (read_pose("poses", &overlaps->poses, row, &at, err) != STATUS_OK) {
        return STATUS_INVALID_ARGUMENT;
    }
    if (search == NULL) {
        return STATUS_OK;
    }
    const bounds box =
        path_bounds(&(path){.start = at}, &overlaps->shape->box, overlaps->shape->extent);
    const aabb around = aabb_around(&box);
    search->limit = overlaps->max_distance + THRESHOLD_SLACK;
    for (int tree = 1; tree >= 0; tree--) {
        bvh_cursor cursor;
        box_tree_search(&search->space->trees[tree], &cursor);
        for (bvh_ref leaf = 0;
             !search->done &&
             bvh_next_near(&cursor, &around, (float)real_max(search->limit, 0), &leaf);) {
            const body *target = &search->space->bodies.items[bvh_leaf_first(leaf)];
            if (hits_may_see(search, target)) {
                overlap_body(search, overlaps->shape, &at, target);
            }
        }
    }
    return STATUS_OK;
}

void query_overlaps(const world *space, const query *question, worker *self, arena *out,
                    answer *reply) {
    if (check_size("overlaps.max_distance", question->overlaps.max_distance, &reply->error) ==
        STATUS_OK) {
        hits_answer(space, question,
                    &(hit_query){"overlaps", question->overlaps.count, answer_overlap}, self, out,
                    reply);
    }
}
