#include "world/pairs.h"

#include "base/macros.h"

bool pairs_reserve(world *space, size_t extra) {
    const size_t free_slots = space->pairs.count - space->pair_of_key.count;
    const size_t more = extra > free_slots ? extra - free_slots : 0;
    return LIST_RESERVE(space->account, &space->gates, more) &&
           LIST_RESERVE(space->account, &space->pairs, more) &&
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

void pairs_add(world *space, uint64_t key) {
    uint32_t index = space->first_free_pair;
    if (index == NO_INDEX) {
        index = (uint32_t)space->pairs.count++;
        space->gates.count++;
    } else {
        space->first_free_pair = space->pairs.items[index].next[0];
    }
    pair_gate gate = {{(uint32_t)(key >> 32), (uint32_t)key}, .wake_at = -INFINITY};
    if (!body_hosts(&space->bodies.items[gate.bodies[0]], &space->bodies.items[gate.bodies[1]])) {
        SWAP(gate.bodies[0], gate.bodies[1]);
    }
    gate.class = class_of(space, &gate);
    space->gates.items[index] = gate;
    pair *added = &space->pairs.items[index];
    added->cache = (contact_cache){0};
    if (gate.class >= PAIR_CLASS_CONCAVE) {
        added->surroundings = (clearing){0};
    }
    added->knows_touches = false;
    for (int side = 0; side < 2; side++) {
        uint32_t *first = &space->bodies.items[gate.bodies[side]].first_pair;
        added->previous[side] = NO_INDEX;
        added->next[side] = *first;
        if (*first != NO_INDEX) {
            space->pairs.items[*first].previous[side_of(space, *first, gate.bodies[side])] = index;
        }
        *first = index;
    }
    table_put(&space->pair_of_key, key, index);
}

void pairs_remove(world *space, uint32_t index) {
    pair_gate *gate = &space->gates.items[index];
    pair *pairs = space->pairs.items;
    for (int side = 0; side < 2; side++) {
        const uint32_t of_body = gate->bodies[side];
        const uint32_t next = pairs[index].next[side];
        const uint32_t previous = pairs[index].previous[side];
        *(previous == NO_INDEX ? &space->bodies.items[of_body].first_pair
                               : &pairs[previous].next[side_of(space, previous, of_body)]) = next;
        if (next != NO_INDEX) {
            pairs[next].previous[side_of(space, next, of_body)] = previous;
        }
    }
    if (gate->touching) {
        const uint64_t a = space->bodies.items[gate->bodies[0]].id;
        const uint64_t b = space->bodies.items[gate->bodies[1]].id;
        LIST_PUSH(&space->lost, a < b ? (id_pair){a, b} : (id_pair){b, a});
        space->contact_count--;
    }
    table_remove(&space->pair_of_key, pair_key(gate->bodies[0], gate->bodies[1]));
    *gate = (pair_gate){{NO_INDEX, NO_INDEX}, .wake_at = INFINITY};
    pairs[index].next[0] = space->first_free_pair;
    space->first_free_pair = index;
}

void pairs_reshape(world *space, uint32_t index) {
    pair_gate *gate = &space->gates.items[index];
    pair *changed = &space->pairs.items[index];
    changed->cache = (contact_cache){0};
    changed->surroundings = (clearing){0};
    changed->knows_touches = false;
    changed->last.part_a = changed->last.part_b = NULL;
    if (!body_hosts(&space->bodies.items[gate->bodies[0]], &space->bodies.items[gate->bodies[1]])) {
        SWAP(gate->bodies[0], gate->bodies[1]);
        SWAP(changed->next[0], changed->next[1]);
        SWAP(changed->previous[0], changed->previous[1]);
        changed->last = contact_flipped(&changed->last);
    }
    gate->class = class_of(space, gate);
}
