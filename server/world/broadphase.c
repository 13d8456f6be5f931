#include "world/broadphase.h"

#include "base/macros.h"
#include "world/pairs.h"

enum {
    BODIES_PER_CHUNK = 64,
    LEAVES_AT_ONCE = 64,
    CANDIDATES_AT_ONCE = 128,
    /* Moving one box in the hierarchy costs about as much as loading this many. */
    COST_OF_A_MOVE = 6,
    LEAST_TO_RELOAD = 64,
};

/* More room means fewer searches, but more pairs to watch. */
#define TICKS_OF_ROOM 12
#define ROOM_IN_SIZES 2.0

/* In sizes. A new body may set off any way, and without room a whole wave would leave its boxes at
 * once. */
#define ROOM_AT_REST 0.4

/* Each point keeps near the chord between its two places. */
static bounds bounds_of_route(const body *of, const path *route) {
    const pose end = placement_pose(&of->at);
    const bounds at_end = bounds_moved(&of->shape->box, &end);
    const double turn2 = dvec3_norm2(route->spin);
    if (turn2 == 0) {
        return (bounds){dvec3_step(at_end.centre, route->travel, -0.5),
                        dvec3_step(at_end.half, dvec3_abs(route->travel), 0.5)};
    }
    const pose start = placement_pose(&route->start);
    const bounds at_start = bounds_moved(&of->shape->box, &start);
    return bounds_grown(bounds_union(&at_start, &at_end),
                        (turn2 / 8 + SPIN_MISMATCH) * of->shape->extent);
}

static bounds bounds_of_any_turn(const body *of, const path *route) {
    return (bounds){dvec3_step(route->start.position, route->travel, 0.5),
                    dvec3_step(dvec3_splat(of->extent), dvec3_abs(route->travel), 0.5)};
}

static void fit_around(const world *space, body *of, const bounds *on_route, const bounds *any_turn,
                       dvec3 travel, double turn) {
    const bounds turning = bounds_grown(*on_route, 4 * TICKS_OF_ROOM * turn * of->shape->swing);
    bounds box = bounds_grown(bounds_intersection(&turning, any_turn), contact_room(space, of));
    const double speed = dvec3_norm(travel);
    const double most_room = ROOM_IN_SIZES * of->shape->size;
    of->fat_fits = speed <= most_room;
    if (of->fat_fits && speed > 0) {
        const dvec3 ahead = dvec3_scale(travel, real_min(TICKS_OF_ROOM, most_room / speed));
        box.centre = dvec3_step(box.centre, ahead, 0.5);
        box.half = dvec3_step(box.half, dvec3_abs(ahead), 0.5);
    }
    const double at_rest =
        of->motion == MOTION_STATIC || space->behind ? 0 : ROOM_AT_REST * of->shape->size;
    box = bounds_grown(box, speed == 0 ? at_rest
                                       : real_min(2 * speed + 0.05 * of->shape->size, most_room));
    of->fat = aabb_around(&box);
}

void broadphase_fit(const world *space, body *of, const path *route, dvec3 travel, double turn) {
    const bounds on_route = bounds_of_route(of, route);
    const bounds any_turn = bounds_of_any_turn(of, route);
    fit_around(space, of, &on_route, &any_turn, travel, turn);
}

bool broadphase_refit(const world *space, body *of, const path *route, dvec3 travel, double turn) {
    const double room = contact_room(space, of);
    const bounds any_turn = bounds_of_any_turn(of, route);
    if (of->fat_fits && fat_holds(&of->fat, any_turn, room)) {
        return false;
    }
    const bounds on_route = bounds_of_route(of, route);
    if (of->fat_fits && fat_holds(&of->fat, bounds_intersection(&on_route, &any_turn), room)) {
        return false;
    }
    fit_around(space, of, &on_route, &any_turn, travel, turn);
    return true;
}

static void note_entered(world *space, uint32_t index) {
    body *entered = &space->bodies.items[index];
    entered->in_tree = true;
    space->layers[tree_of(entered)] |= UINT64_C(1) << entered->layer;
    if (!entered->unpaired && entered->ignore_layers != UINT64_MAX) {
        entered->unpaired = true;
        LIST_PUSH(&space->unpaired, index);
    }
}

void broadphase_enter(world *space, uint32_t index) {
    body *entering = &space->bodies.items[index];
    if (entering->in_tree) {
        box_tree_move(&space->trees[tree_of(entering)], index, &entering->fat);
    } else {
        box_tree_insert(&space->trees[tree_of(entering)], index, &entering->fat);
    }
    note_entered(space, index);
}

/* False, with nothing changed, if memory ran out. */
static bool reload(world *space, world_tree which, arena *scratch) {
    box_tree *tree = &space->trees[which];
    const size_t slots = space->bodies.count;
    aabb *boxes = ARENA_ARRAY(scratch, aabb, slots);
    uint32_t *items = ARENA_ARRAY(scratch, uint32_t, slots);
    sort_entry *spare = ARENA_ARRAY(scratch, sort_entry, 2 * slots);
    /* The rest of the tick was promised room, and every node may now be full. */
    if (boxes == NULL || items == NULL || spare == NULL ||
        !box_tree_reserve(tree, slots, 2 * slots + space->moved.capacity, space->account)) {
        return false;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < slots; i++) {
        const body *of = &space->bodies.items[i];
        boxes[count] = of->fat;
        items[count] = i;
        count += of->shape != NULL && tree_of(of) == which;
    }
    box_tree_clear(tree);
    box_tree_load(tree, boxes, items, count, spare);
    return true;
}

/* In the order of the leaves, so that neighbours search, and get their pairs, one after another. */
static void note_reloaded(world *space, const box_tree *tree) {
    for (const bvh_node *node = tree->nodes.items;
         node < tree->nodes.items + tree->nodes.count && node->height == 0; node++) {
        for (uint32_t lane = 0; lane < node->count; lane++) {
            const uint32_t index = bvh_leaf_first(node->children[lane]);
            if (!space->bodies.items[index].in_tree) {
                note_entered(space, index);
            }
        }
    }
}

static bool is_worth_reloading(const world *space, size_t changes) {
    return changes >= LEAST_TO_RELOAD && changes * COST_OF_A_MOVE >= space->bodies.count;
}

void broadphase_enter_all(world *space, const uint32_t *indices, size_t count, arena *scratch) {
    size_t changes[WORLD_TREES] = {0};
    for (size_t i = 0; is_worth_reloading(space, count) && i < count; i++) {
        changes[tree_of(&space->bodies.items[indices[i]])]++;
    }
    bool reloaded[WORLD_TREES] = {false};
    for (world_tree which = TREE_MOVING; which < WORLD_TREES; which++) {
        const arena_mark mark = arena_save(scratch);
        reloaded[which] =
            is_worth_reloading(space, changes[which]) && reload(space, which, scratch);
        arena_restore(scratch, mark);
    }
    for (size_t i = 0; i < count; i++) {
        body *entering = &space->bodies.items[indices[i]];
        if (reloaded[tree_of(entering)]) {
            entering->in_tree = false;
        } else {
            broadphase_enter(space, indices[i]);
        }
    }
    for (world_tree which = TREE_MOVING; which < WORLD_TREES; which++) {
        if (reloaded[which]) {
            note_reloaded(space, &space->trees[which]);
        }
    }
}

typedef struct {
    world *space;
    size_t room; /* For new pairs. */
    _Atomic size_t found;
} pairing_job;

static bool is_new_pair(const world *space, uint32_t index, uint32_t other_index) {
    const body *other = &space->bodies.items[other_index];
    /* Of two that both search, the lower reports the pair. */
    return table_get(&space->pair_of_key, pair_key(index, other_index)) == TABLE_MISSING &&
           (!other->unpaired || index < other_index) &&
           bodies_are_tested(&space->bodies.items[index], other);
}

/* Pairs whose boxes overlap. Most are known, and they wait here while the table is fetched. */
typedef struct {
    uint32_t bodies[CANDIDATES_AT_ONCE][2];
    size_t count;
} candidates;

static void keep_new_pairs(pairing_job *job, candidates *waiting, tick_lane *lane) {
    const size_t count = waiting->count;
    waiting->count = 0;
    if (!LIST_RESERVE_IN(&lane->memory, &lane->found, count)) {
        lane->work.out_of_memory = true;
        return;
    }
    const size_t before = lane->found.count;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *both = waiting->bodies[i];
        if (is_new_pair(job->space, both[0], both[1])) {
            LIST_PUSH(&lane->found, pair_key(both[0], both[1]));
        }
    }
    job->found += lane->found.count - before;
}

static void search_tree(pairing_job *job, const box_tree *tree, uint32_t index, candidates *waiting,
                        tick_lane *lane) {
    const world *space = job->space;
    bvh_cursor cursor;
    box_tree_search(tree, &cursor);
    while (cursor.size > 0) {
        bvh_ref leaves[LEAVES_AT_ONCE];
        const uint32_t count =
            bvh_overlaps(&cursor, &space->bodies.items[index].fat, leaves, LEAVES_AT_ONCE);
        if (waiting->count + count > CANDIDATES_AT_ONCE) {
            keep_new_pairs(job, waiting, lane);
        }
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t other = bvh_leaf_first(leaves[i]);
            table_prefetch(&space->pair_of_key, pair_key(index, other));
            waiting->bodies[waiting->count][0] = index;
            waiting->bodies[waiting->count][1] = other;
            waiting->count += other != index;
        }
    }
}

static void search_bodies(void *context, worker *self, size_t begin, size_t end) {
    pairing_job *job = context;
    const world *space = job->space;
    tick_lane *lane = &space->lanes.items[self->index];
    candidates waiting;
    waiting.count = 0;
    for (size_t i = begin; i < end && job->found <= job->room; i++) {
        const uint32_t index = space->unpaired.items[i];
        prefetch(&space->bodies.items[space->unpaired.items[size_min(i + 2, end - 1)]], 128);
        search_tree(job, &space->trees[TREE_MOVING], index, &waiting, lane);
        if (space->bodies.items[index].motion != MOTION_STATIC) {
            search_tree(job, &space->trees[TREE_STATIC], index, &waiting, lane);
        }
    }
    keep_new_pairs(job, &waiting, lane);
}

/* After an overflow the list may name bodies that have gone since, or one slot twice. */
static void tidy_unpaired(world *space) {
    size_t kept = 0;
    for (size_t i = 0; i < space->unpaired.count; i++) {
        body *listed = &space->bodies.items[space->unpaired.items[i]];
        space->unpaired.items[kept] = space->unpaired.items[i];
        kept += listed->unpaired;
        listed->unpaired = false;
    }
    space->unpaired.count = kept;
    for (size_t i = 0; i < kept; i++) {
        space->bodies.items[space->unpaired.items[i]].unpaired = true;
    }
}

/* Pairs are retired only when a tick looks at them, so some may be taking up room in vain. */
static void retire_distant_pairs(world *space) {
    for (uint32_t i = 0; i < space->gates.count; i++) {
        const uint32_t *both = space->gates.items[i].bodies;
        if (both[0] != NO_INDEX && !space->gates.items[i].touching &&
            !aabb_overlap(&space->bodies.items[both[0]].fat, &space->bodies.items[both[1]].fat)) {
            pairs_remove(space, i);
        }
    }
}

/* A body keeps the box of its last move, which may be what stops the pairs from fitting. */
static void shrink_resting_boxes(world *space) {
    const size_t slots = space->bodies.count;
    bool fits = LIST_RESERVE(space->account, &space->unpaired, slots);
    for (box_tree *tree = space->trees; fits && tree < space->trees + WORLD_TREES; tree++) {
        fits = box_tree_reserve(tree, slots, tree->item_count, space->account);
    }
    for (uint32_t i = 0; fits && i < slots; i++) {
        body *resting = &space->bodies.items[i];
        if (resting->shape != NULL && !body_swept(space, resting)) {
            broadphase_fit(space, resting, &(path){.start = resting->at}, dvec3_splat(0), 0);
            broadphase_enter(space, i);
        }
    }
}

status broadphase_find_pairs(world *space, worker *self, error *err) {
    if (space->behind) {
        shrink_resting_boxes(space);
        tidy_unpaired(space);
    }
    pairing_job job = {space, space->limits.pairs, 0};
    worker_for(self, space->unpaired.count, BODIES_PER_CHUNK, search_bodies, &job);
    if (job.found + space->pair_of_key.count > job.room) {
        retire_distant_pairs(space);
    }
    if (job.found + space->pair_of_key.count > job.room) {
        return error_set(err, STATUS_LIMIT_EXCEEDED,
                         "more than the limit of %zu pairs of bodies are near each other",
                         space->limits.pairs);
    }
    bool fits = pairs_reserve(space, job.found);
    for (size_t i = 0; i < space->lanes.count; i++) {
        fits &= !space->lanes.items[i].work.out_of_memory;
    }
    if (!fits) {
        return error_no_memory(err, "the pairs of bodies that are near each other");
    }
    for (const tick_lane *lane = space->lanes.items; lane < space->lanes.items + space->lanes.count;
         lane++) {
        for (size_t i = 0; i < lane->found.count; i++) {
            pairs_add(space, lane->found.items[i]);
        }
    }
    for (size_t i = 0; i < space->unpaired.count; i++) {
        space->bodies.items[space->unpaired.items[i]].unpaired = false;
    }
    space->unpaired.count = 0;
    return STATUS_OK;
}
