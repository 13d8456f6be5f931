#include "world/snapshot.h"

#include <string.h>

#include "world/history.h"

/* Rough costs, in rays. */
enum {
    CONVEX_ROW_COST = 4,
    CONCAVE_ROW_COST = 4096,
    BODIES_COPIED_PER_RAY = 4,
    CHANGES_COPIED_PER_RAY = 2,
    /* Under a millisecond. */
    SHORT_COST = 2048,
};

struct snapshot {
    world copy;
    LIST(shape *) held;
};

typedef struct {
    arena *memory;
    snapshot *made;
    bool failed;
} copier;

static bool is_concave(const world *space, const pair_operand *operand) {
    const uint32_t index = table_get(&space->body_of_id, operand->body);
    return operand->shape != NULL
               ? !operand->shape->convex
               : index != TABLE_MISSING && !space->bodies.items[index].shape->convex;
}

static size_t cost_of(const world *space, const query *question) {
    const size_t per_row[2] = {CONCAVE_ROW_COST, CONVEX_ROW_COST};
    switch (question->kind) {
    case QUERY_RAYS:
        return question->rays.count;
    case QUERY_SWEEPS:
        return question->sweeps.count * per_row[question->sweeps.shape->convex];
    case QUERY_OVERLAPS:
        return question->overlaps.count * per_row[question->overlaps.shape->convex];
    case QUERY_PAIR:
        return per_row[!is_concave(space, &question->pair.a) ||
                       !is_concave(space, &question->pair.b)];
    default:
        return 0;
    }
}

static bool needs_history(const world *space, const query *questions, size_t count) {
    for (size_t i = 0; space->history != NULL && i < count; i++) {
        if (questions[i].rewind.wanted) {
            return true;
        }
    }
    return false;
}

bool snapshot_pays(const world *space, const query *questions, size_t count) {
    size_t asking = 0;
    for (size_t i = 0; i < count; i++) {
        asking += questions[i].fault == NULL ? cost_of(space, &questions[i]) : 0;
    }
    size_t copying = space->bodies.count / BODIES_COPIED_PER_RAY;
    if (asking > SHORT_COST && needs_history(space, questions, count)) {
        for (size_t i = 0; i < space->history->window_count; i++) {
            copying += space->history->windows[i].tracks.count / CHANGES_COPIED_PER_RAY;
        }
    }
    return asking > SHORT_COST + copying;
}

/* Aligned as the budget's memory is. */
static void *copy_of(copier *self, const void *items, size_t bytes) {
    char *room = bytes == 0 ? NULL : arena_alloc(self->memory, 1, bytes + BUDGET_ALIGNMENT);
    if (room == NULL) {
        self->failed |= bytes > 0;
        return NULL;
    }
    return memcpy(room + -(uintptr_t)room % BUDGET_ALIGNMENT, items, bytes);
}

/* Points `items` at a copy of what it pointed at. */
#define DETACH(self, items, count) ((items) = copy_of((self), (items), (count) * sizeof *(items)))
#define DETACH_LIST(self, list) DETACH((self), (list).items, (list).count)

static void hold(copier *self, const shape *used) {
    snapshot *made = self->made;
    if (used == NULL || (made->held.count > 0 && made->held.items[made->held.count - 1] == used)) {
        return;
    }
    if (LIST_RESERVE_IN(self->memory, &made->held, 1)) {
        LIST_PUSH(&made->held, shape_retain((shape *)used));
    } else {
        self->failed = true;
    }
}

static void hold_shapes_of(copier *self, const query *question) {
    if (question->kind == QUERY_SWEEPS) {
        hold(self, question->sweeps.shape);
    } else if (question->kind == QUERY_OVERLAPS) {
        hold(self, question->overlaps.shape);
    } else if (question->kind == QUERY_PAIR) {
        hold(self, question->pair.a.shape);
        hold(self, question->pair.b.shape);
    }
}

static void detach_history(copier *self, history *past) {
    DETACH(self, past->steps, past->step_count);
    DETACH(self, past->windows, past->window_count);
    DETACH(self, past->ended_of_id.slots, past->ended_of_id.capacity);
    DETACH_LIST(self, past->rests.nodes);
    DETACH_LIST(self, past->slots);
    DETACH_LIST(self, past->tracks);
    for (size_t i = 0; !self->failed && i < past->window_count; i++) {
        DETACH_LIST(self, past->windows[i].tree.nodes);
        DETACH_LIST(self, past->windows[i].tracks);
    }
    for (size_t i = 0; !self->failed && i < past->tracks.count; i++) {
        track *copied = &past->tracks.items[i];
        if (copied->ring != NULL) {
            hold(self, copied->shape);
            DETACH(self, copied->ring, copied->capacity);
        }
    }
}

snapshot *snapshot_take(const world *space, const query *questions, size_t count, arena *memory) {
    copier self = {memory, ARENA_ARRAY(memory, snapshot, 1), false};
    if (self.made == NULL) {
        return NULL;
    }
    *self.made = (snapshot){.copy = {.settings = space->settings,
                                     .limits = space->limits,
                                     .tick = space->tick,
                                     .step = space->step,
                                     .bodies = space->bodies,
                                     .body_of_id = space->body_of_id}};
    world *copy = &self.made->copy;
    DETACH_LIST(&self, copy->bodies);
    for (size_t i = 0; i < WORLD_TREES; i++) {
        copy->trees[i] = space->trees[i];
        copy->layers[i] = space->layers[i];
        DETACH_LIST(&self, copy->trees[i].nodes);
    }
    DETACH(&self, copy->body_of_id.slots, copy->body_of_id.capacity);
    if (needs_history(space, questions, count)) {
        copy->history = copy_of(&self, space->history, sizeof(history));
    }
    if (copy->history != NULL) {
        detach_history(&self, copy->history);
    }
    for (size_t i = 0; i < space->bodies.count; i++) {
        hold(&self, space->bodies.items[i].shape);
    }
    for (size_t i = 0; i < count; i++) {
        if (questions[i].fault == NULL) {
            hold_shapes_of(&self, &questions[i]);
        }
    }
    if (self.failed) {
        snapshot_release(self.made);
        return NULL;
    }
    return self.made;
}

void snapshot_release(snapshot *taken) {
    for (size_t i = 0; i < taken->held.count; i++) {
        shape_release(taken->held.items[i]);
    }
}

const world *snapshot_world(const snapshot *taken) {
    return &taken->copy;
}
