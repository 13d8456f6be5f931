/* Sifts a batch of pairs in passes, each reading more memory of fewer pairs than the one before. */
#include <string.h>

#include "base/macros.h"
#include "world/narrowphase.h"

enum { BODIES_AHEAD = 8, PAIRS_AHEAD = 2, BUCKETS = 2 * PAIR_CLASSES };

typedef struct {
    uint32_t indices[NARROWPHASE_MAX_BATCH];
    size_t count;
} batch;

static void keep_awake(const world *space, const uint32_t *indices, size_t count, row_sink *sink,
                       batch *awake) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const pair_gate *gate = &space->gates.items[indices[i]];
        if (gate->bodies[0] == NO_INDEX) {
            continue;
        }
        const double odometer = pair_odometer(space, gate);
        awake->indices[kept] = indices[i];
        kept += odometer > gate->wake_at;
        if (odometer == gate->wake_at && gate->touching && sink->detail.stay) {
            narrowphase_report(space, indices[i], EVENT_STAY, true, sink);
        }
    }
    awake->count = kept;
}

/* Drops the pairs whose boxes have parted, and puts to sleep those whose bounding balls are apart.
 */
static void keep_close(const world *space, batch *awake, tick_lane *lane) {
    const body *bodies = space->bodies.items;
    const double begin = begin_distance(space);
    size_t kept = 0;
    for (size_t i = 0; i < awake->count; i++) {
        if (i + BODIES_AHEAD < awake->count) {
            const pair_gate *soon = &space->gates.items[awake->indices[i + BODIES_AHEAD]];
            prefetch(&bodies[soon->bodies[0]], 1);
            prefetch(&bodies[soon->bodies[1]], 1);
        }
        const uint32_t index = awake->indices[i];
        pair_gate *gate = &space->gates.items[index];
        const body *a = &bodies[gate->bodies[0]];
        const body *b = &bodies[gate->bodies[1]];
        const double odometer = pair_odometer(space, gate);
        const double gap =
            dvec3_distance(a->at.position, b->at.position) - a->extent - b->extent - begin;
        const bool may_sweep = (a->motion == MOTION_SWEPT) | (b->motion == MOTION_SWEPT);
        const bool parted = !gate->touching & !aabb_overlap(&a->fat, &b->fat);
        const bool sleeps =
            !gate->touching & (gap > 0) & (!may_sweep | (gap > odometer - gate->wake_at));
        gate->wake_at = sleeps ? odometer + gap : gate->wake_at;
        lane->retired.items[lane->retired.count] = index;
        lane->retired.count += parted;
        awake->indices[kept] = index;
        kept += !(parted | sleeps);
    }
    awake->count = kept;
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

/* Keeps the pairs that are left for the next pass. */
static void step_each(const world *space, batch *pairs, narrowphase_pass pass, tick_lane *lane) {
    size_t left = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        if (i + 2 * PAIRS_AHEAD < pairs->count) {
            prefetch_pair(space, pairs->indices[i + 2 * PAIRS_AHEAD]);
            prefetch_shapes(space, pairs->indices[i + PAIRS_AHEAD]);
        }
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the sort filled every place. */
        const uint32_t index = pairs->indices[i];
        pairs->indices[left] = index;
        left += !narrowphase_step(space, index, pass, lane);
    }
    pairs->count = left;
}

void narrowphase_run(const world *space, const uint32_t *indices, size_t count, tick_lane *lane) {
    batch close;
    batch sorted;
    memset(close.indices, 0, count * sizeof *indices); /* For static analysis, which loses count. */
    keep_awake(space, indices, count, &lane->rows, &close);
    if (!LIST_RESERVE_IN(&lane->memory, &lane->retired, close.count)) {
        lane->work.out_of_memory = true;
        return;
    }
    keep_close(space, &close, lane);
    sort_by_class(space, &close, &sorted);
    step_each(space, &sorted, PASS_FIRST, lane);
    step_each(space, &sorted, PASS_SEARCH, lane);
}
