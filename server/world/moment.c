#include "world/moment.h"

#include <inttypes.h>

#include "base/macros.h"
#include "world/history.h"

static uint64_t tick_of(const history *past, uint64_t step) {
    return past->steps[step % past->step_count].tick;
}

static status find_step(const world *space, const char *field, uint64_t tick, uint64_t *step,
                        error *err) {
    const history *past = space->history;
    if (past == NULL || space->step == 0) {
        return error_set(err, STATUS_OUT_OF_RANGE, "rewind.%s is %" PRIu64 ", but %s", field, tick,
                         past == NULL ? "the world keeps no history: its history_ticks is 0"
                                      : "no tick has been applied");
    }
    const uint64_t oldest = history_oldest(past, space->step);
    if (tick > space->tick || tick < tick_of(past, oldest)) {
        return error_set(err, STATUS_OUT_OF_RANGE,
                         "rewind.%s is %" PRIu64 ", but the history holds ticks %" PRIu64
                         " to %" PRIu64,
                         field, tick, tick_of(past, oldest), space->tick);
    }
    /* Without gaps in the numbers, it is as many steps back as ticks. */
    *step = space->step - size_min(space->tick - tick, space->step - oldest);
    for (uint64_t last = space->step; tick_of(past, *step) != tick && *step < last;) {
        const uint64_t middle = *step + (last - *step + 1) / 2;
        if (tick_of(past, middle) <= tick) {
            *step = middle;
        } else {
            last = middle - 1;
        }
    }
    if (tick_of(past, *step) != tick) {
        return error_set(err, STATUS_OUT_OF_RANGE,
                         "rewind.%s is %" PRIu64 ", but the ticks went from %" PRIu64
                         " to %" PRIu64,
                         field, tick, tick_of(past, *step), tick_of(past, *step + 1));
    }
    return STATUS_OK;
}

static status read_rewind(const query_rewind *rewind, moment *when, error *err) {
    const bool blends = rewind->to_tick != 0;
    if (blends && rewind->to_tick < rewind->from_tick) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "rewind.to_tick is %" PRIu64 ", but must be 0, or %" PRIu64 " or more",
                         rewind->to_tick, rewind->from_tick);
    }
    if (blends && !(rewind->blend >= 0 && rewind->blend <= 1)) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "rewind.blend is %g, but must be from 0 to 1", rewind->blend);
    }
    if (find_step(when->space, "from_tick", rewind->from_tick, &when->from, err) != STATUS_OK ||
        (blends &&
         find_step(when->space, "to_tick", rewind->to_tick, &when->to, err) != STATUS_OK)) {
        return STATUS_OUT_OF_RANGE;
    }
    when->blend = blends ? rewind->blend : 0;
    when->to = when->blend > 0 ? when->to : when->from;
    when->rewound = when->from < when->space->step;
    return STATUS_OK;
}

static uint64_t window_of(const moment *when) {
    return when->from / WINDOW_STRIDE;
}

/* How far a blend toward a step beyond the window can take a body out of its box there. */
static float margin_of(const moment *when) {
    const history *past = when->space->history;
    double travel = 0;
    for (uint64_t step = window_end(window_of(when)) + 1; step <= when->to; step++) {
        travel += past->steps[step % past->step_count].travel;
    }
    return (float)(travel * when->blend * 1.0001);
}

static void add_tree(moment *when, const box_tree *tree, tree_kind kind, float margin) {
    if (tree->item_count > 0) {
        when->trees[when->tree_count++] = (moment_tree){tree, kind, margin};
    }
}

static void add_present(moment *when, world_tree which, const query_filter *filter) {
    if (tree_shows(when->space, which, filter->ignore_layers) &&
        !(when->rewound && when->space->history->all_moved_in[which] > when->from)) {
        add_tree(when, &when->space->trees[which], HOLDS_PRESENT, 0);
    }
}

status moment_open(const world *space, const query *question, moment *opened, error *err) {
    const query_rewind *rewind = &question->rewind;
    *opened = (moment){.space = space};
    if (rewind->wanted && read_rewind(rewind, opened, err) != STATUS_OK) {
        return err->code;
    }
    add_present(opened, TREE_STATIC, &question->filter);
    if (opened->rewound) {
        const history_window *window = history_window_of(space->history, window_of(opened));
        const float margin = margin_of(opened);
        opened->moved = window->tracks.items;
        add_tree(opened, &window->tree, HOLDS_MOVED, margin);
        add_tree(opened, &space->history->rests, HOLDS_RESTED, margin);
    }
    add_present(opened, TREE_MOVING, &question->filter);
    add_present(opened, TREE_ALOOF, &question->filter);
    return STATUS_OK;
}

/* An even turn the short way round. Each weight, sin(t angle) / sin(angle), is summed as a series
 * in cos(angle) - 1, which takes three or four terms for the turns that a tick sees. */
static dquat turn_between(dquat from, dquat to, double blend) {
    const double cosine = dquat_dot(from, to);
    const double x = fabs(cosine) - 1;
    const double parts[2] = {1 - blend, blend};
    double terms[2] = {parts[0], parts[1]};
    double weights[2] = {parts[0], parts[1]};
    for (int i = 1; fabs(terms[0]) + fabs(terms[1]) > 1e-10; i++) {
        const double factor = x / (i * (2 * i + 1));
        for (int end = 0; end < 2; end++) {
            terms[end] *= (parts[end] * parts[end] - i * i) * factor;
            weights[end] += terms[end];
        }
    }
    weights[1] = copysign(weights[1], cosine);
    return (dquat){dvec3_step(dvec3_scale(from.v, weights[0]), to.v, weights[1]),
                   from.w * weights[0] + to.w * weights[1]};
}

void moment_blend(const moment *when, stand_in *spare) {
    const placement *from = spare->from;
    const placement *to = spare->to;
    spare->seen.at = from == to || when->blend == 1
                         ? *to
                         : (placement){dvec3_lerp(from->position, to->position, when->blend),
                                       turn_between(from->rotation, to->rotation, when->blend)};
}

static const body *stand_in_for(const moment *when, const track *of, stand_in *spare) {
    spare->from = spare->to = &track_sample_of(of, track_age_at(of, when->from))->at;
    if (when->from < when->to && when->to < of->ended) {
        spare->to = &track_sample_of(of, track_age_at(of, when->to))->at;
    }
    prefetch(spare->from, sizeof(placement));
    prefetch(spare->to, sizeof(placement));
    spare->seen.id = of->id;
    spare->seen.shape = of->shape;
    spare->seen.layer = of->layer;
    spare->seen.group = of->group;
    spare->seen.sensor = of->sensor;
    return &spare->seen;
}

/* If not, the window holds it, or the world does. */
static bool rests_throughout(const track *of, uint64_t step, uint64_t window) {
    const uint32_t age = track_age_at(of, step);
    const uint64_t end = track_sample_end(of, age);
    return window_after(of, track_sample_of(of, age)) <= window && end > window_end(window) &&
           end != NEVER;
}

static bool holds_at(const track *of, uint64_t step) {
    return of->born <= step && step < of->ended;
}

const body *moment_past_body(const moment *when, tree_kind kind, uint32_t item, stand_in *spare) {
    const history *past = when->space->history;
    const uint64_t window = window_of(when);
    if (kind == HOLDS_PRESENT) {
        const history_slot *slot = &past->slots.items[item];
        /* With no track it was put, and a put is in no window. */
        const uint64_t latest = slot->track == NO_INDEX ? when->from : window_start(window);
        return slot->changed_in <= latest ? &when->space->bodies.items[item] : NULL;
    }
    const track *of = &past->tracks.items[kind == HOLDS_MOVED ? when->moved[item] : item];
    const bool seen = holds_at(of, when->from) &&
                      (kind == HOLDS_MOVED || rests_throughout(of, when->from, window));
    return seen ? stand_in_for(when, of, spare) : NULL;
}

static const track *ended_track_at(const history *past, uint64_t id, uint64_t step) {
    const uint32_t last = table_get(&past->ended_of_id, id);
    const track *of = last == TABLE_MISSING ? NULL : &past->tracks.items[last];
    while (of != NULL && !holds_at(of, step)) {
        of = of->earlier_ended > step ? &past->tracks.items[of->earlier] : NULL;
    }
    return of;
}

status moment_find(const moment *when, const char *field, uint64_t id, stand_in *spare,
                   const body **found, error *err) {
    const history *past = when->space->history;
    uint32_t index = 0;
    const status present = bodies_find(when->space, field, id, &index, err);
    if (present == STATUS_OK &&
        (!when->rewound || past->slots.items[index].changed_in <= when->from)) {
        *found = &when->space->bodies.items[index];
        return STATUS_OK;
    }
    if (!when->rewound) {
        return present;
    }
    const uint32_t open = present == STATUS_OK ? past->slots.items[index].track : NO_INDEX;
    const track *of = open != NO_INDEX && holds_at(&past->tracks.items[open], when->from)
                          ? &past->tracks.items[open]
                          : ended_track_at(past, id, when->from);
    if (of == NULL) {
        return error_set(err, STATUS_NOT_FOUND,
                         "%s is %" PRIu64 ", but there was no such body at tick %" PRIu64, field,
                         id, tick_of(past, when->from));
    }
    *found = stand_in_for(when, of, spare);
    moment_blend(when, spare);
    return STATUS_OK;
}
