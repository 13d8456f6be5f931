/* Sifts a batch of pairs in passes, each reading more memory of fewer pairs than the one before. */
#include "base/deadline.h"
#include "base/wide.h"
#include "world/narrowphase.h"

enum { BODIES_AHEAD = 16, PAIRS_AHEAD = 2, BUCKETS = 2 * PAIR_CLASSES };

typedef struct {
    uint32_t indices[NARROWPHASE_MAX_BATCH];
    size_t count;
} batch;

typedef enum { PAIR_ASLEEP, PAIR_RESTING, PAIR_APART, PAIR_TOUCHING, PAIR_STATES } pair_state;

/* Deals the pairs out by whether they have woken and whether they are in contact. Neither can be
 * predicted, so nothing here branches. */
static void deal(const world *space, const uint32_t *indices, size_t count,
                 batch dealt[PAIR_STATES]) {
    const pair_gate *gates = space->gates.items;
    const double *odometers = space->odometers.items;
    size_t counts[PAIR_STATES] = {0};
    for (size_t i = 0; i < count; i++) {
        const pair_gate *gate = &gates[indices[i]];
        const uint32_t in_use = -(uint32_t)(gate->bodies[0] != NO_INDEX);
        const double odometer =
            odometers[gate->bodies[0] & in_use] + odometers[gate->bodies[1] & in_use];
        const uint32_t state = (2u * (odometer > gate->wake_at) + gate->touching) & in_use;
#pragma GCC unroll 3
        for (uint32_t k = PAIR_RESTING; k < PAIR_STATES; k++) {
            dealt[k].indices[counts[k]] = indices[i];
            counts[k] += state == k;
        }
    }
    for (int k = 0; k < PAIR_STATES; k++) {
        dealt[k].count = counts[k];
    }
}

ALWAYS_INLINE bool boxes_meet(const body *a, const body *b) {
    /* The fourth lanes are whatever follows each corner. */
    return (quad_mask_le(quad_load(a->fat.min.raw), quad_load(b->fat.max.raw)) &
            quad_mask_le(quad_load(b->fat.min.raw), quad_load(a->fat.max.raw)) & 7) == 7;
}

/* Drops the pairs whose boxes have parted, puts to sleep those whose bounding balls are apart, and
 * adds the rest to `close`. */
static void keep_close(const world *space, const batch *apart, batch *close, tick_lane *lane) {
    const body *bodies = space->bodies.items;
    const double *odometers = space->odometers.items;
    pair_gate *gates = space->gates.items;
    uint32_t *retired = lane->retired.items + lane->retired.count;
    const double begin = begin_distance(space);
    size_t kept = close->count;
    for (size_t i = 0; i < apart->count; i++) {
        const pair_gate *soon =
            &gates[apart->indices[size_min(i + BODIES_AHEAD, apart->count - 1)]];
        prefetch(&bodies[soon->bodies[0]], 1);
        prefetch(&bodies[soon->bodies[1]], 1);
        const uint32_t index = apart->indices[i];
        pair_gate *gate = &gates[index];
        const body *a = &bodies[gate->bodies[0]];
        const body *b = &bodies[gate->bodies[1]];
        const double odometer = odometers[gate->bodies[0]] + odometers[gate->bodies[1]];
        const double gap =
            dvec3_distance(a->at.position, b->at.position) - a->extent - b->extent - begin;
        const bool may_sweep = (a->motion == MOTION_SWEPT) | (b->motion == MOTION_SWEPT);
        const bool parted = !boxes_meet(a, b);
        const bool sleeps = (gap > 0) & (!may_sweep | (gap > odometer - gate->wake_at));
        const double wake_at[2] = {gate->wake_at, odometer + gap};
        gate->wake_at = wake_at[sleeps];
        *retired = close->indices[kept] = index;
        retired += parted;
        kept += !(parted | sleeps);
    }
    lane->retired.count = (size_t)(retired - lane->retired.items);
    close->count = kept;
}

static uint32_t bucket_of(const pair_gate *gate) {
    return 2u * gate->class + gate->touching;
}

static void sort_by_class(const world *space, const batch *from, batch *to) {
    uint32_t starts[BUCKETS + 1] = {0};
    for (size_t i = 0; i < from->count; i++) {
        starts[bucket_of(&space->gates.items[from->indices[i]]) + 1]++;
    }
    for (int i = 0; i < BUCKETS; i++) {
        starts[i + 1] += starts[i];
    }
    for (size_t i = 0; i < from->count; i++) {
        to->indices[starts[bucket_of(&space->gates.items[from->indices[i]])]++] = from->indices[i];
    }
    to->count = from->count;
}

ALWAYS_INLINE void prefetch_pair(const world *space, uint32_t index) {
    const pair_gate *gate = &space->gates.items[index];
    prefetch(&space->pairs.items[index], sizeof(pair));
    if (gate->terrain != NO_INDEX) {
        prefetch(&space->terrains.items[gate->terrain], 128);
        prefetch(&space->terrains.items[gate->terrain].knows_touches, 1);
    }
    prefetch(&space->bodies.items[gate->bodies[0]], 128);
    prefetch(&space->bodies.items[gate->bodies[1]], 128);
}

/* Reads what `prefetch_pair` fetched. */
ALWAYS_INLINE void prefetch_shapes(const world *space, uint32_t index) {
    for (int side = 0; side < 2; side++) {
        const body *of = &space->bodies.items[space->gates.items[index].bodies[side]];
        prefetch(of->shape, offsetof(shape, only_part.mesh));
        prefetch(of->shape->vertices, 1);
        if (of->swept) {
            prefetch(body_route(space, of), sizeof(path));
        }
    }
}

/* The triangle under a body is two trips to memory away: its corners, and then their vertices. */
ALWAYS_INLINE void prefetch_ground(const world *space, uint32_t index, bool vertices) {
    const pair_gate *gate = &space->gates.items[index];
    if (gate->terrain == NO_INDEX) {
        return;
    }
    const clearing *around = &space->terrains.items[gate->terrain].surroundings;
    if (around->resting == 0) {
        return;
    }
    const mesh *level = space->bodies.items[gate->bodies[0]].shape->only_part.mesh;
    const uint32_t *corners = level->corners[clearing_rest_triangle(around)];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        prefetch(vertices ? (const void *)&level->vertices[corners[k]] : &corners[k], 1);
    }
}

/* Keeps the pairs that are left for the next pass. */
static void step_each(const world *space, batch *pairs, narrowphase_pass pass, tick_lane *lane) {
    size_t left = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        if (i + 3 * PAIRS_AHEAD < pairs->count) {
            prefetch_pair(space, pairs->indices[i + 3 * PAIRS_AHEAD]);
            prefetch_shapes(space, pairs->indices[i + 2 * PAIRS_AHEAD]);
            prefetch_ground(space, pairs->indices[i + 2 * PAIRS_AHEAD], false);
            prefetch_ground(space, pairs->indices[i + PAIRS_AHEAD], true);
        }
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the sort filled every place. */
        const uint32_t index = pairs->indices[i];
        pairs->indices[left] = index;
        left += !narrowphase_step(space, index, pass, lane);
    }
    pairs->count = left;
}

void narrowphase_run(const world *space, const uint32_t *indices, size_t count, tick_lane *lane) {
    if (deadline_has_passed()) {
        return;
    }
    batch dealt[PAIR_STATES];
    deal(space, indices, count, dealt);
    for (size_t i = 0; lane->rows.detail.stay && i < dealt[PAIR_RESTING].count; i++) {
        narrowphase_report(space, dealt[PAIR_RESTING].indices[i], EVENT_STAY, true, &lane->rows);
    }
    if (!LIST_RESERVE_IN(&lane->memory, &lane->retired, dealt[PAIR_APART].count + 1)) {
        lane->work.out_of_memory = true;
        return;
    }
    batch *close = &dealt[PAIR_TOUCHING];
    batch *sorted = &dealt[PAIR_APART];
    keep_close(space, &dealt[PAIR_APART], close, lane);
    sort_by_class(space, close, sorted);
    step_each(space, sorted, PASS_FIRST, lane);
    step_each(space, sorted, PASS_SEARCH, lane);
}
