/* Takes rays and sweeps through the world's trees of bodies, as a flock. */
#include "world/hits.h"

static bool is_open(const hit_search *search) {
    return !search->done && !search->rejected;
}

static void try_visible(hit_beams *beams, const flock_visits *leaves) {
    const body *bodies = beams->searches->space->bodies.items;
    hit_candidate candidates[FLOCK_SIZE];
    uint32_t count = 0;
    for (const flock_visit *at = leaves->items; at < leaves->items + leaves->count; at++) {
        candidates[count] = (hit_candidate){at->member, &bodies[bvh_leaf_first(at->leaf)]};
        count += hits_may_see(&beams->searches[at->member], candidates[count].target);
    }
    if (count > 0) {
        beams->try_bodies(beams, candidates, count);
    }
}

/* A level is often one body, and its own hierarchy turns rows away as quickly as its box would.
 * False if the tree holds anything else. */
static bool try_lone_level(hit_beams *beams, const box_tree *tree) {
    const bvh_ref leaf = tree->nodes.items[tree->root].children[0];
    if (tree->item_count > 1 || !bvh_is_leaf(leaf) ||
        beams->searches->space->bodies.items[bvh_leaf_first(leaf)].shape->convex) {
        return false;
    }
    flock_visits leaves;
    leaves.count = 0;
    for (uint32_t i = 0; i < beams->count; i++) {
        leaves.items[leaves.count] = (flock_visit){i, leaf};
        leaves.count += is_open(&beams->searches[i]);
    }
    try_visible(beams, &leaves);
    return true;
}

static void launch(hit_beams *beams, const box_tree *tree) {
    flock_clear(&beams->group);
    for (uint32_t i = 0; i < beams->count; i++) {
        if (is_open(&beams->searches[i])) {
            beams->group.members[i].beam = beams->beam_of(beams, i);
            flock_launch(&beams->group, i, tree->nodes.items, tree->root,
                         (float)beams->searches[i].limit);
        }
    }
}

static void search_tree(hit_beams *beams, const box_tree *tree) {
    flock *group = &beams->group;
    launch(beams, tree);
    while (flock_is_searching(group)) {
        /* All wait until they are at bodies, so that those at meshes make a full flock there. */
        while (group->at_nodes.count > 0) {
            flock_step(group);
        }
        flock_visits leaves;
        flock_take_leaves(group, &leaves);
        try_visible(beams, &leaves);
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
    const box_tree *moving = &beams->searches->space->trees[0];
    const box_tree *fixed = &beams->searches->space->trees[1];
    /* The level first: it stops most rays before they reach most bodies. */
    if (fixed->item_count > 0 && !try_lone_level(beams, fixed)) {
        search_tree(beams, fixed);
    }
    if (moving->item_count > 0) {
        search_tree(beams, moving);
    }
}
