#include "world/pairs.h"

#include "base/macros.h"

bool pairs_reserve(world *space, size_t extra) {
    const size_t free_slots = space->pairs.count - space->pair_of_key.count;
    const size_t more = extra > free_slots ? extra - free_slots : 0;
    return LIST_RESERVE(space->account, &space->gates, more) &&
           LIST_RESERVE(space->account, &space->pairs, more) &&
           LIST_RESERVE(space->account, &space->links, more) &&
           LIST_RESERVE(space->account, &space->terrains,
                        space->pairs.count + more - space->terrains.count) &&
           table_reserve(&space->pair_of_key, extra);
}

static int side_of(const world *space, uint32_t index, uint32_t of_body) {
    return space->gates.items[index].bodies[1] == of_body;
}

/* Equal shapes go by id, so that the order does not depend on which slots the bodies got. */
static bool body_hosts(const body *a, const body *b) {
    return a->shape == b->shape ? a->id < b->id : shape_hosts(a->shape, b->shape);
}

static uint8_t class_of(const world *space, const pair_gate *gate) {
    int kinds[2];
    for (int side = 0; side < 2; side++) {
        const convex_kind kind =
            space->bodies.items[gate->bodies[side]].shape->only_part.piece.kind;
        kinds[side] = kind <= CONVEX_SEGMENT ? (int)kind
                      : kind == CONVEX_BOX   ? 2
                      : kind == CONVEX_HULL  ? 3
                                             : 4;
    }
    return (uint8_t)((space->bodies.items[gate->bodies[0]].shape->convex ? 5 * kinds[0]
                                                                         : PAIR_CLASS_CONCAVE) +
                     kinds[1]);
}

static void drop_terrain(world *space, pair_gate *gate) {
    if (gate->terrain != NO_INDEX) {
        space->terrains.items[gate->terrain].next_free = space->first_free_terrain;
        space->first_free_terrain = gate->terrain;
        gate->terrain = NO_INDEX;
    }
}

/* Sorts a pair whose host comes first into its class, with nothing known of its shapes. */
static void classify(world *space, uint32_t index) {
    pair_gate *gate = &space->gates.items[index];
    gate->class = class_of(space, gate);
    space->pairs.items[index].cache = (contact_cache){0};
    if (gate->class < PAIR_CLASS_CONCAVE) {
        return;
    }
    gate->terrain = space->first_free_terrain;
    if (gate->terrain == NO_INDEX) {
        gate->terrain = (uint32_t)space->terrains.count++;
    } else {
        space->first_free_terrain = space->terrains.items[gate->terrain].next_free;
    }
    space->terrains.items[gate->terrain] = (terrain){0};
}

void pairs_add(world *space, uint64_t key) {
    pair_links *links = space->links.items;
    uint32_t index = space->first_free_pair;
    if (index == NO_INDEX) {
        index = (uint32_t)space->pairs.count++;
        space->gates.count++;
        space->links.count++;
    } else {
        space->first_free_pair = links[index].next[0];
    }
    pair_gate gate = {{(uint32_t)(key >> 32), (uint32_t)key}, -INFINITY, .terrain = NO_INDEX};
    if (!body_hosts(&space->bodies.items[gate.bodies[0]], &space->bodies.items[gate.bodies[1]])) {
        SWAP(gate.bodies[0], gate.bodies[1]);
    }
    space->gates.items[index] = gate;
    classify(space, index);
    for (int side = 0; side < 2; side++) {
        uint32_t *first = &space->bodies.items[gate.bodies[side]].first_pair;
        links[index].previous[side] = NO_INDEX;
        links[index].next[side] = *first;
        if (*first != NO_INDEX) {
            links[*first].previous[side_of(space, *first, gate.bodies[side])] = index;
        }
        *first = index;
    }
    table_put(&space->pair_of_key, key, index);
}

void pairs_remove(world *space, uint32_t index) {
    pair_gate *gate = &space->gates.items[index];
    pair_links *links = space->links.items;
    for (int side = 0; side < 2; side++) {
        const uint32_t of_body = gate->bodies[side];
        const uint32_t next = links[index].next[side];
        const uint32_t previous = links[index].previous[side];
        *(previous == NO_INDEX ? &space->bodies.items[of_body].first_pair
                               : &links[previous].next[side_of(space, previous, of_body)]) = next;
        if (next != NO_INDEX) {
            links[next].previous[side_of(space, next, of_body)] = previous;
        }
    }
    drop_terrain(space, gate);
    if (gate->touching) {
        const uint64_t a = space->bodies.items[gate->bodies[0]].id;
        const uint64_t b = space->bodies.items[gate->bodies[1]].id;
        LIST_PUSH(&space->lost, a < b ? (id_pair){a, b} : (id_pair){b, a});
        space->contact_count--;
    }
    table_remove(&space->pair_of_key, pair_key(gate->bodies[0], gate->bodies[1]));
    *gate = (pair_gate){{NO_INDEX, NO_INDEX}, .wake_at = INFINITY};
    links[index].next[0] = space->first_free_pair;
    space->first_free_pair = index;
}

void pairs_reshape(world *space, uint32_t index) {
    pair_gate *gate = &space->gates.items[index];
    pair *changed = &space->pairs.items[index];
    pair_links *links = &space->links.items[index];
    changed->last.part_a = changed->last.part_b = NULL;
    if (!body_hosts(&space->bodies.items[gate->bodies[0]], &space->bodies.items[gate->bodies[1]])) {
        SWAP(gate->bodies[0], gate->bodies[1]);
        SWAP(links->next[0], links->next[1]);
        SWAP(links->previous[0], links->previous[1]);
        changed->last = contact_flipped(&changed->last);
    }
    drop_terrain(space, gate);
    classify(space, index);
}
