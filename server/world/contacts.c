#include "world/contacts.h"

#include "base/macros.h"
#include "base/sort.h"
#include "world/broadphase.h"
#include "world/narrowphase.h"
#include "world/pairs.h"

enum {
    LEAST_CHUNK = 128,
    CHUNKS_PER_WORKER = 12,
    /* Following a body's list costs about this many checks of a gate. */
    COST_OF_LISTS = 16,
    LANE_KEEP_BYTES = 64 << 20,
};

typedef struct {
    const world *space;
    const sort_entry *chosen; /* Pairs by their keys here, or NULL for all. */
} narrowphase_job;

bool contacts_reserve(world *space, const worker *self) {
    while (space->lanes.count < worker_count(self)) {
        if (!LIST_RESERVE(space->account, &space->lanes, 1)) {
            return false;
        }
        LIST_PUSH(&space->lanes, (tick_lane){.memory = {.account = space->account}});
    }
    return true;
}

static void start_lanes(world *space, contact_detail detail) {
    for (tick_lane *lane = space->lanes.items; lane < space->lanes.items + space->lanes.count;
         lane++) {
        const size_t last_rows = lane->rows.rows.count;
        arena_reset(&lane->memory, LANE_KEEP_BYTES + 8 * last_rows * sizeof(contact_row));
        *lane =
            (tick_lane){.memory = lane->memory, .rows = {&lane->memory, &lane->work, detail, {0}}};
        /* Only a head start: if it fails, so will the first row. */
        (void)LIST_RESERVE_IN(&lane->memory, &lane->rows.rows, last_rows + last_rows / 4);
    }
}

static void step_pairs(void *context, worker *self, size_t begin, size_t end) {
    const narrowphase_job *job = context;
    tick_lane *lane = &job->space->lanes.items[self->index];
    lane->work.scratch = &self->scratch;
    uint32_t indices[NARROWPHASE_MAX_BATCH];
    size_t count = 0;
    for (size_t i = begin; i < end; i++) {
        const uint32_t index = (uint32_t)(job->chosen == NULL ? i : job->chosen[i].key);
        indices[count] = index;
        count += job->chosen == NULL || i == 0 || job->chosen[i - 1].key != index;
    }
    narrowphase_run(job->space, indices, count, lane);
}

/* The pairs of the bodies that moved, in order and some twice. NULL if memory ran out. */
static const sort_entry *pairs_of_moved(const world *space, arena *scratch, size_t *count) {
    LIST(sort_entry) found = {0};
    for (size_t i = 0; i < space->moved.count; i++) {
        const uint32_t moved = space->moved.items[i];
        for (uint32_t at = space->bodies.items[moved].first_pair; at != NO_INDEX;
             at = pairs_next(space, at, moved)) {
            if (!LIST_RESERVE_IN(scratch, &found, 1)) {
                return NULL;
            }
            LIST_PUSH(&found, (sort_entry){at, 0});
        }
    }
    sort_entry *spare = ARENA_ARRAY(scratch, sort_entry, found.count);
    if (spare == NULL) {
        return NULL;
    }
    *count = found.count;
    return found.count == 0 ? spare : sort_entries(found.items, spare, found.count);
}

static void run_narrowphase(world *space, bool stay, worker *self) {
    const arena_mark mark = arena_save(&self->scratch);
    narrowphase_job job = {space, NULL};
    size_t count = space->gates.count;
    if (space->behind) {
        for (size_t i = 0; i < count; i++) {
            space->gates.items[i].wake_at = -INFINITY;
        }
    } else if (!stay && space->moved.count * COST_OF_LISTS < space->body_of_id.count) {
        job.chosen = pairs_of_moved(space, &self->scratch, &count);
    }
    const size_t workers = worker_count(self);
    const size_t share = workers == 1 ? count : count / (CHUNKS_PER_WORKER * workers);
    worker_for(self, count, size_min(size_max(share, LEAST_CHUNK), NARROWPHASE_MAX_BATCH),
               step_pairs, &job);
    arena_restore(&self->scratch, mark);
}

static void apply_lane(world *space, const tick_lane *lane) {
    for (size_t i = 0; i < lane->rows.rows.count; i++) {
        const contact_row *row = &lane->rows.rows.items[i];
        if (row->event == EVENT_STAY || row->event == EVENT_IMPACT) {
            continue;
        }
        pair_gate *gate = &space->gates.items[row->pair];
        space->contact_count += row->event == EVENT_BEGIN;
        space->contact_count -= row->event == EVENT_END;
        gate->touching = row->event != EVENT_END;
        gate->penetrating = row->event == EVENT_PENETRATE;
    }
    for (size_t i = 0; i < lane->retired.count; i++) {
        pairs_remove(space, lane->retired.items[i]);
    }
    tally_add(&space->kernels, &lane->work.counts);
}

static bool merge_lanes(const world *space, worker *self, arena *out, contact_columns *columns) {
    tick_lane *first = &space->lanes.items[0];
    row_sink lost = {&first->memory, &first->work, first->rows.detail, {0}};
    for (size_t i = 0; i < space->lost.count; i++) {
        const row_subject about = {.ids = {space->lost.items[i].a, space->lost.items[i].b}};
        rows_add(&lost, &about, EVENT_LOST, 0, NULL);
    }
    /* The lost come first, since a body that is put back may begin a new contact at once. */
    const row_sink *sinks[POOL_MAX_WORKERS + 1];
    sinks[0] = &lost;
    for (size_t i = 0; i < space->lanes.count; i++) {
        sinks[i + 1] = &space->lanes.items[i].rows;
        if (space->lanes.items[i].work.out_of_memory) {
            return false;
        }
    }
    return rows_merge(sinks, space->lanes.count + 1, self, out, columns);
}

status contacts_update(world *space, contact_detail detail, worker *self, arena *out,
                       contact_columns *columns, error *err) {
    start_lanes(space, detail);
    status result = broadphase_find_pairs(space, self, err);
    if (result == STATUS_OK) {
        run_narrowphase(space, detail.stay, self);
        result = merge_lanes(space, self, out, columns) ? STATUS_OK
                                                        : error_no_memory(err, "the contacts");
    }
    space->behind = result != STATUS_OK;
    for (size_t i = 0; result == STATUS_OK && i < space->lanes.count; i++) {
        apply_lane(space, &space->lanes.items[i]);
        space->lost.count = 0;
    }
    return result;
}
