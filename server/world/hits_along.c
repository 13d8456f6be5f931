/* Takes rays and sweeps through the world's trees of bodies, as a flock. */
#include <float.h>

#include "world/hits.h"

static bool is_open(const hit_search *search) {
    return !search->done && !search->rejected;
}

/* A box of the past holds many ticks' poses, so most of those that a beam meets are false alarms.
 */
static bool may_meet(const hit_beams *beams, uint32_t search, const stand_in *past) {
    const aabb box = moment_box(beams->searches->when, past);
    return bvh_beam_meets(&beams->group.members[search].beam, &box,
                          (float)beams->searches[search].limit);
}

/* Returns how many are left. */
static uint32_t pose_in_the_past(const hit_beams *beams, hit_candidate *candidates,
                                 stand_in *stand_ins, uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (candidates[i].target != &stand_ins[i].seen ||
            may_meet(beams, candidates[i].search, &stand_ins[i])) {
            moment_pose(beams->searches->when, candidates[i].target, &stand_ins[i]);
            candidates[kept++] = candidates[i];
        }
    }
    return kept;
}

static void try_visible(hit_beams *beams, const moment_tree *tree, const flock_visits *leaves) {
    const moment *when = beams->searches->when;
    hit_candidate candidates[FLOCK_SIZE];
    stand_in stand_ins[FLOCK_SIZE];
    uint32_t count = 0;
    for (const flock_visit *at = leaves->items; at < leaves->items + leaves->count; at++) {
        const body *target =
            moment_body(when, tree->kind, bvh_leaf_first(at->leaf), &stand_ins[count]);
        candidates[count] = (hit_candidate){at->member, target};
        count += target != NULL && hits_may_see(&beams->searches[at->member], target);
    }
    count = when->rewound ? pose_in_the_past(beams, candidates, stand_ins, count) : count;
    if (count > 0) {
        beams->try_bodies(beams, candidates, count);
    }
}

/* A level is often one body, and its own hierarchy turns rows away as quickly as its box would.
 * False if the tree holds anything else. */
static bool try_lone_level(hit_beams *beams, const moment_tree *tree) {
    const bvh_ref leaf = tree->boxes->nodes.items[tree->boxes->root].children[0];
    if (tree->kind != HOLDS_PRESENT || tree->boxes->item_count > 1 || !bvh_is_leaf(leaf) ||
        beams->searches->when->space->bodies.items[bvh_leaf_first(leaf)].shape->convex) {
        return false;
    }
    flock_visits leaves;
    leaves.count = 0;
    for (uint32_t i = 0; i < beams->count; i++) {
        leaves.items[leaves.count] = (flock_visit){i, leaf};
        leaves.count += is_open(&beams->searches[i]);
    }
    try_visible(beams, tree, &leaves);
    return true;
}

static void widen(bvh_beam *beam, float margin) {
    for (int k = 0; k < 3; k++) {
        const float size = fabsf(beam->enter_origin[k]) + fabsf(beam->leave_origin[k]);
        const float backward = copysignf(margin + size * FLT_EPSILON, beam->slowness[k]);
        beam->enter_origin[k] -= backward;
        beam->leave_origin[k] += backward;
    }
}

static void launch(hit_beams *beams, const moment_tree *tree) {
    flock_clear(&beams->group);
    for (uint32_t i = 0; i < beams->count; i++) {
        if (is_open(&beams->searches[i])) {
            beams->group.members[i].beam = beams->beam_of(beams, i);
            if (tree->margin > 0) {
                widen(&beams->group.members[i].beam, tree->margin);
            }
            flock_launch(&beams->group, i, tree->boxes->nodes.items, tree->boxes->root,
                         (float)beams->searches[i].limit);
        }
    }
}

static void search_tree(hit_beams *beams, const moment_tree *tree) {
    flock *group = &beams->group;
    launch(beams, tree);
    while (flock_is_searching(group)) {
        /* All wait until they are at bodies, so that those at meshes make a full flock there. */
        while (group->at_nodes.count > 0) {
            flock_step(group);
        }
        flock_visits leaves;
        flock_take_leaves(group, &leaves);
        try_visible(beams, tree, &leaves);
        for (const flock_visit *at = leaves.items; at < leaves.items + leaves.count; at++) {
            if (beams->searches[at->member].done) {
                flock_stop(&group->members[at->member]);
            } else {
                flock_shorten(&group->members[at->member],
                              (float)beams->searches[at->member].limit);
            }
        }
        flock_resume(group, &leaves);
    }
}

void hits_search_along(hit_beams *beams) {
    const moment *when = beams->searches->when;
    for (const moment_tree *tree = when->trees; tree < when->trees + when->tree_count; tree++) {
        if (!try_lone_level(beams, tree)) {
            search_tree(beams, tree);
        }
    }
}
