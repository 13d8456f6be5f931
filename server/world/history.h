/* What a world was like in its latest ticks. Only a body that changed has a track of its poses; the
 * rest are where the world has them now.
 *
 * To find tracks by place, time is cut into windows that overlap by half, so that a blend between
 * two steps up to a stride apart lies within one. A window is a hierarchy over the tracks that
 * changed in it. So at a step, in the window that began last, a body is in just one of three
 * places: that window; `rests`, if it stood still throughout but has changed since; or the world.
 */
#pragma once
#include "world/bodies.h"
#include "world/track.h"

enum { WINDOW_STRIDE = 8 };

/* Window n shows the steps from this one, and holds the changes after it, */
static inline uint64_t window_start(uint64_t number) {
    return number * WINDOW_STRIDE;
}

/* up to and including this one. */
static inline uint64_t window_end(uint64_t number) {
    return (number + 2) * WINDOW_STRIDE;
}

typedef struct {
    box_tree tree;
    LIST(uint32_t) tracks; /* By item. */
    size_t most_wanted;    /* The most tracks that it had to have room for. */
} history_window;

typedef struct {
    uint64_t tick;
    double travel; /* The furthest that the origin of any track moved. */
} history_step;

typedef struct {
    uint64_t changed_in;
    uint32_t track; /* Or NO_INDEX. */
} history_slot;

struct history {
    size_t step_count, window_count;
    history_step *steps;      /* A ring, as is */
    history_window *windows;  /* this. */
    uint64_t first_window;    /* Those before it have expired. */
    box_tree rests;           /* Its items are tracks. */
    LIST(history_slot) slots; /* By body. */
    LIST(track) tracks;
    uint32_t first_free_track;
    table ended_of_id;    /* The last track that ended, for each id. */
    LIST(uint32_t) named; /* The tracks of the bodies that the tick may change. */
    /* The boxes of a window's first tracks wait here, to be sorted and loaded all at once. */
    LIST(aabb) waiting;
    LIST(sort_entry) order;
    ring_stock rings;
    /* The last step in which every body of a tree moved, as hitboxes do. It has nothing to show of
     * any earlier one. */
    uint64_t all_moved_in[WORLD_TREES];
};

/* These do nothing for a world that keeps no history. Those that return false ran out of memory. */
bool history_create(world *space);
void history_destroy(world *space);

/* Before a tick changes anything: notes the bodies that it names, and makes all the room that
 * `history_record` needs. Unless this fails, the tick must be applied. */
bool history_prepare(world *space, const tick_input *input);

/* Before a body is removed or put: it is not blended across this. */
void history_break(world *space, uint32_t index);

/* The same for the bodies that `bodies_transform` has just teleported. */
void history_break_teleported(world *space, const transform_columns *columns,
                              const transform_row *rows);

/* Once the tick's bodies are where they will stay. */
void history_record(world *space);

/* The first step that can be rewound to, once `step` has been applied. */
static inline uint64_t history_oldest(const history *past, uint64_t step) {
    return step < past->step_count ? 1 : step - past->step_count + 1;
}

static inline history_window *history_window_of(const history *past, uint64_t number) {
    return &past->windows[number % past->window_count];
}

/* The first window that does not hold the change which a sample began with. */
static inline uint64_t window_after(const track *of, const track_sample *began) {
    return (began->step + (began->step == of->born ? 0 : WINDOW_STRIDE - 1)) / WINDOW_STRIDE;
}
