#include "world/history.h"

#include <string.h>

#include "base/macros.h"

enum { PREFETCH_TRACKS = 8 };

/* A window gives its memory back if it needed less than one part in this many. */
enum { WINDOW_WASTE = 8, SMALL_WINDOW = 64 };

bool history_create(world *space) {
    const size_t steps = space->settings.history_ticks;
    if (steps == 0) {
        return true;
    }
    history *past = space->history = BUDGET_NEW(space->account, history);
    if (past == NULL) {
        return false;
    }
    const size_t windows = steps / WINDOW_STRIDE + 2;
    *past =
        (history){.step_count = steps,
                  .window_count = windows,
                  .steps = BUDGET_ARRAY(space->account, history_step, steps),
                  .windows = budget_alloc_zeroed(space->account, windows, sizeof(history_window)),
                  .first_free_track = NO_INDEX,
                  .ended_of_id = {.account = space->account},
                  .rings = {.account = space->account}};
    return past->steps != NULL && past->windows != NULL;
}

static void free_track(history *past, uint32_t index) {
    track *gone = &past->tracks.items[index];
    if (gone->ended == NEVER) {
        past->slots.items[gone->slot].track = NO_INDEX;
    } else {
        shape_release(gone->shape);
    }
    if (table_get(&past->ended_of_id, gone->id) == index) {
        table_remove(&past->ended_of_id, gone->id);
    }
    track_release_ring(gone, &past->rings);
    gone->slot = past->first_free_track;
    past->first_free_track = index;
}

static void free_window(history_window *window) {
    box_tree_free(&window->tree);
    LIST_FREE(&window->tracks);
    *window = (history_window){0};
}

void history_destroy(world *space) {
    history *past = space->history;
    if (past == NULL) {
        return;
    }
    for (uint32_t i = 0; i < past->tracks.count; i++) {
        if (past->tracks.items[i].ring != NULL) {
            free_track(past, i);
        }
    }
    for (size_t i = 0; past->windows != NULL && i < past->window_count; i++) {
        free_window(&past->windows[i]);
    }
    ring_stock_free(&past->rings);
    box_tree_free(&past->rests);
    table_free(&past->ended_of_id);
    LIST_FREE(&past->slots);
    LIST_FREE(&past->tracks);
    LIST_FREE(&past->named);
    LIST_FREE(&past->waiting);
    LIST_FREE(&past->order);
    budget_free(past->steps);
    budget_free(past->windows);
    budget_free(past);
}

/* The windows that hold the changes of a step: two, unless the earlier has expired. */
typedef struct {
    uint64_t first, last;
} window_range;

static window_range windows_of(const history *past, uint64_t step) {
    const uint64_t last = (step - 1) / WINDOW_STRIDE;
    return (window_range){last - (last > past->first_window), last};
}

/* Whether some window lies within the time from a sample until `end`. */
static bool is_long_rest(const track *of, const track_sample *began, uint64_t end) {
    return end > window_end(window_after(of, began));
}

static bool open_track(world *space, uint32_t slot) {
    history *past = space->history;
    const body *of = &space->bodies.items[slot];
    track opened = {.born = past->slots.items[slot].changed_in,
                    .ended = NEVER,
                    .group = of->group,
                    .id = of->id,
                    .shape = of->shape,
                    .layer = of->layer,
                    .sensor = of->sensor,
                    .extent = of->extent,
                    .slot = slot};
    uint32_t index = past->first_free_track;
    if (!LIST_RESERVE(space->account, &past->tracks, (size_t)(index == NO_INDEX)) ||
        !track_grow(&opened, &past->rings)) {
        return false;
    }
    if (index == NO_INDEX) {
        index = (uint32_t)past->tracks.count++;
    } else {
        past->first_free_track = past->tracks.items[index].slot;
    }
    track_add(&opened, opened.born, &of->at);
    past->tracks.items[index] = opened;
    past->slots.items[slot].track = index;
    return true;
}

static bool has_room(const history *past, const track *of, uint64_t step) {
    return of->count < of->capacity || of->capacity >= past->step_count ||
           track_sample_of(of, of->count - 2)->step <= history_oldest(past, step);
}

/* `slot` may be TABLE_MISSING. */
static bool name_slot(world *space, uint32_t slot) {
    history *past = space->history;
    if (slot == TABLE_MISSING) {
        return true;
    }
    if (!LIST_RESERVE(space->account, &past->named, 1) ||
        (past->slots.items[slot].track == NO_INDEX && !open_track(space, slot))) {
        return false;
    }
    track *named = &past->tracks.items[past->slots.items[slot].track];
    if (!named->named) {
        named->named = true;
        LIST_PUSH(&past->named, past->slots.items[slot].track);
    }
    return true;
}

static bool name_ids(world *space, const uint64_t *ids, size_t count) {
    for (size_t row = 0; row < count; row++) {
        if (!name_slot(space, table_get(&space->body_of_id, ids[row]))) {
            return false;
        }
    }
    return true;
}

static bool same_bits(const placement *a, const placement *b) {
    return memcmp((const char *)a, (const char *)b, sizeof *a) == 0;
}

/* Many games send every pose in every tick. */
static bool repeats_pose(const transform_columns *columns, size_t row, const placement *at) {
    placement to = {dvec3_from_doubles(&columns->positions[3 * row]), at->rotation};
    return to.position.x == at->position.x &&
           (columns->rotations == NULL ||
            dquat_from_floats(&columns->rotations[4 * row], &to.rotation)) &&
           same_bits(&to, at);
}

/* Goes by the last tick's rows. */
static void prefetch_row(const world *space, size_t row) {
    const uint32_t slot =
        row < space->row_guesses.count ? space->row_guesses.items[row].body : TABLE_MISSING;
    if (slot != TABLE_MISSING) {
        const uint32_t index = space->history->slots.items[slot].track;
        prefetch(&space->bodies.items[slot], offsetof(body, added_in));
        if (index != NO_INDEX) {
            prefetch(&space->history->tracks.items[index], sizeof(track));
        }
    }
}

static bool name_all(world *space, const tick_input *input) {
    const transform_columns *columns = &input->transforms;
    for (size_t row = 0; row < columns->count; row++) {
        prefetch_row(space, row + PREFETCH_TRACKS);
        const uint32_t slot = guess_holds(space, row, columns->ids[row])
                                  ? space->row_guesses.items[row].body
                                  : table_get(&space->body_of_id, columns->ids[row]);
        if (slot != TABLE_MISSING && !repeats_pose(columns, row, &space->bodies.items[slot].at) &&
            !name_slot(space, slot)) {
            return false;
        }
    }
    for (size_t row = 0; row < input->put_count; row++) {
        if (!name_ids(space, &input->put[row].id, 1)) {
            return false;
        }
    }
    return name_ids(space, input->remove, input->remove_count) &&
           name_ids(space, columns->teleports, columns->teleport_count) &&
           name_ids(space, input->moves.ids, input->moves.count);
}

static bool reserve_slots(world *space, size_t puts) {
    history *past = space->history;
    while (past->slots.count < space->bodies.count + puts) {
        if (!LIST_RESERVE(space->account, &past->slots, 1)) {
            return false;
        }
        LIST_PUSH(&past->slots, (history_slot){.track = NO_INDEX});
    }
    return true;
}

static bool reserve_changes(world *space) {
    history *past = space->history;
    const uint64_t step = space->step + 1;
    const window_range open = windows_of(past, step);
    size_t joining[2] = {0, 0};
    size_t waking = 0;
    for (size_t i = 0; i < past->named.count; i++) {
        track *named = &past->tracks.items[past->named.items[i]];
        if (!has_room(past, named, step) && !track_grow(named, &past->rings)) {
            return false;
        }
        joining[0] += named->windows_joined <= open.first;
        joining[1] += named->windows_joined <= open.last;
        waking += named->moved_in + WINDOW_STRIDE < step;
    }
    for (uint64_t number = open.first; number <= open.last; number++) {
        history_window *window = history_window_of(past, number);
        const size_t more = joining[number - open.first];
        window->most_wanted = size_max(window->most_wanted, window->tracks.count + more);
        if (!LIST_RESERVE(space->account, &window->tracks, more) ||
            !box_tree_reserve(&window->tree, window->tracks.count + more, more, space->account)) {
            return false;
        }
    }
    return LIST_RESERVE(space->account, &past->waiting, joining[1]) &&
           LIST_RESERVE(space->account, &past->order, 2 * joining[1]) &&
           box_tree_reserve(&past->rests, past->tracks.count, waking, space->account) &&
           table_reserve(&past->ended_of_id, past->named.count);
}

/* A track that was opened for a body that then did not change has nothing to tell. */
static void forget_named(history *past) {
    for (size_t i = 0; i < past->named.count; i++) {
        track *named = &past->tracks.items[past->named.items[i]];
        named->named = false;
        if (named->windows_joined == 0) {
            free_track(past, past->named.items[i]);
        }
    }
    past->named.count = 0;
}

bool history_prepare(world *space, const tick_input *input) {
    if (space->history == NULL || (reserve_slots(space, input->put_count) &&
                                   name_all(space, input) && reserve_changes(space))) {
        return true;
    }
    forget_named(space->history);
    return false;
}

void history_break(world *space, uint32_t index) {
    history *past = space->history;
    if (past == NULL) {
        return;
    }
    const uint32_t open = past->slots.items[index].track;
    past->slots.items[index] = (history_slot){space->step, NO_INDEX};
    if (open != NO_INDEX) {
        track *ending = &past->tracks.items[open];
        ending->ended = space->step;
        shape_retain(ending->shape);
        ending->earlier = table_get(&past->ended_of_id, ending->id);
        ending->earlier_ended =
            ending->earlier == TABLE_MISSING ? 0 : past->tracks.items[ending->earlier].ended;
        table_put(&past->ended_of_id, ending->id, open);
    }
}

void history_break_teleported(world *space, const transform_columns *columns,
                              const transform_row *rows) {
    const bool any = space->history != NULL && columns->teleport_count > 0;
    for (size_t i = 0; any && i < columns->count; i++) {
        if (rows[i].jumps && !rows[i].rejected) {
            history_break(space, rows[i].body);
        }
    }
}

/* It holds the body however that is turned, so a box around two of them holds any blend. */
ALWAYS_INLINE aabb box_at(const track *of, dvec3 position) {
    return aabb_around(&(bounds){position, dvec3_splat(of->extent + THRESHOLD_SLACK)});
}

/* The newest sample is about to stop holding. One box stands for all of a track's long rests. */
static void note_rest(history *past, uint32_t index, uint64_t step) {
    track *woken = &past->tracks.items[index];
    aabb box = box_at(woken, track_sample_of(woken, 0)->at.position);
    for (uint32_t age = 1;
         age < woken->count && track_sample_end(woken, age) > history_oldest(past, step); age++) {
        if (is_long_rest(woken, track_sample_of(woken, age), track_sample_end(woken, age))) {
            const aabb earlier = box_at(woken, track_sample_of(woken, age)->at.position);
            box = aabb_union(&box, &earlier);
        }
    }
    (woken->rested_until == 0 ? box_tree_insert : box_tree_move)(&past->rests, index, &box);
    woken->rested_until = step;
}

/* Makes both open windows hold the track, with all of `box`. `former` is where it has been. */
static void enter_windows(history *past, uint32_t index, window_range open, const aabb *former,
                          const aabb *box) {
    track *changed = &past->tracks.items[index];
    for (uint64_t number = open.first; number <= open.last; number++) {
        history_window *window = history_window_of(past, number);
        uint32_t *seat = &changed->seats[number % 2];
        if (changed->windows_joined > number) {
            box_tree_grow(&window->tree, *seat, box);
            continue;
        }
        const aabb both = aabb_union(former, box);
        *seat = (uint32_t)window->tracks.count;
        LIST_PUSH(&window->tracks, index);
        if (number == open.last && window->tree.item_count == 0) {
            LIST_PUSH(&past->waiting, both);
        } else {
            box_tree_insert(&window->tree, *seat, &both);
        }
    }
    changed->windows_joined = open.last + 1;
}

static void note_move(history *past, uint32_t index, uint64_t step, const placement *to) {
    track *moving = &past->tracks.items[index];
    const dvec3 from = track_sample_of(moving, 0)->at.position;
    const window_range open = windows_of(past, step);
    const aabb box = box_at(moving, to->position);
    track_add(moving, step, to);
    past->slots.items[moving->slot].changed_in = step;
    if (moving->windows_joined <= open.last || !aabb_contains(&moving->room, &box)) {
        /* With room to go on like this until the next window opens. */
        const double steps = (double)(-step % WINDOW_STRIDE);
        const dvec3 travel = dvec3_sub(to->position, from);
        const bounds ahead = {dvec3_step(to->position, travel, steps / 2),
                              dvec3_step(dvec3_splat(moving->extent + dvec3_largest(travel) / 4),
                                         dvec3_abs(travel), steps / 2)};
        const aabb former = box_at(moving, from);
        const aabb room = aabb_around(&ahead);
        moving->room = aabb_union(&room, &box);
        enter_windows(past, index, open, &former, &moving->room);
    }
}

/* Returns the square of how far its origin travelled, and counts it if it did move. */
static double record_track(world *space, uint32_t index, size_t moved[WORLD_TREES]) {
    history *past = space->history;
    const track *named = &past->tracks.items[index];
    const track_sample *before = track_sample_of(named, 0);
    const body *now = &space->bodies.items[named->slot];
    if (named->ended == NEVER && same_bits(&before->at, &now->at)) {
        return 0;
    }
    if (is_long_rest(named, before, space->step)) {
        note_rest(past, index, space->step);
    }
    if (named->ended == NEVER && now->motion == MOTION_STATIC) {
        history_break(space, named->slot);
    }
    if (named->ended != NEVER) {
        const aabb box = box_at(named, before->at.position);
        enter_windows(past, index, windows_of(past, space->step), &box, &box);
        return 0;
    }
    const double travel2 = dvec3_norm2(dvec3_sub(now->at.position, before->at.position));
    note_move(past, index, space->step, &now->at);
    moved[tree_of(now)]++;
    return travel2;
}

static void expire_window(history *past, uint64_t oldest) {
    history_window *window = history_window_of(past, past->first_window++);
    for (size_t i = 0; i < window->tracks.count; i++) {
        const uint32_t index = window->tracks.items[i];
        track *member = &past->tracks.items[index];
        if (member->rested_until != 0 && member->rested_until <= oldest) {
            box_tree_remove(&past->rests, index);
            member->rested_until = 0;
        }
        if (member->windows_joined == past->first_window) {
            free_track(past, index);
        }
    }
    if (window->tracks.capacity > size_max(WINDOW_WASTE * window->most_wanted, SMALL_WINDOW)) {
        free_window(window);
    }
    box_tree_clear(&window->tree);
    window->tracks.count = window->most_wanted = 0;
    ring_stock_trim(&past->rings);
}

void history_record(world *space) {
    history *past = space->history;
    if (past == NULL) {
        return;
    }
    double travel2 = 0;
    size_t moved[WORLD_TREES] = {0};
    for (size_t i = 0; i < past->named.count; i++) {
        if (i + PREFETCH_TRACKS < past->named.count) {
            const track *soon = &past->tracks.items[past->named.items[i + PREFETCH_TRACKS]];
            prefetch(track_sample_of(soon, 0), 2 * sizeof(track_sample));
        }
        travel2 = real_max(travel2, record_track(space, past->named.items[i], moved));
    }
    forget_named(past);
    for (size_t i = 0; i < WORLD_TREES; i++) {
        if (moved[i] == space->trees[i].item_count) {
            past->all_moved_in[i] = space->step;
        }
    }
    if (past->waiting.count > 0) {
        box_tree_load(&history_window_of(past, windows_of(past, space->step).last)->tree,
                      past->waiting.items, NULL, (uint32_t)past->waiting.count, past->order.items);
        past->waiting.count = 0;
    }
    past->steps[space->step % past->step_count] = (history_step){space->tick, sqrt(travel2)};
    const uint64_t oldest = history_oldest(past, space->step);
    if (oldest >= window_start(past->first_window + 1)) {
        expire_window(past, oldest);
    }
}
