#include "world/narrowphase.h"

typedef struct {
    const world *space;
    const pair_gate *gate;
    pair *state;
    const body *a, *b;
    row_subject about;
    row_sink *sink;
    workspace *work;
} pair_tick;

static row_subject subject_of(const world *space, uint32_t index) {
    const body *a = &space->bodies.items[space->gates.items[index].bodies[0]];
    const body *b = &space->bodies.items[space->gates.items[index].bodies[1]];
    return (row_subject){
        {a->id, b->id}, {a->shape, b->shape}, {&a->at, &b->at}, a->id > b->id, index};
}

void narrowphase_report(const world *space, uint32_t index, contact_event event, bool last,
                        row_sink *sink) {
    const row_subject about = subject_of(space, index);
    const pair *state = &space->pairs.items[index];
    rows_add(sink, &about, event, 1, &state->last);
    if (last) {
        rows_describe_last(sink, &about, state->last.near.distance, hold_distance(space),
                           &state->cache);
    }
}

static motion motion_of(const pair_tick *t) {
    const path routes[2] = {body_path(t->space, t->a), body_path(t->space, t->b)};
    return motion_between(&routes[0], &routes[1]);
}

static void add_timed_row(const pair_tick *t, contact_event event, const timed_contact *hit) {
    const path routes[2] = {body_path(t->space, t->a), body_path(t->space, t->b)};
    const placement then[2] = {path_at(&routes[0], hit->time), path_at(&routes[1], hit->time)};
    row_subject about = t->about;
    about.at[0] = &then[0];
    about.at[1] = &then[1];
    contact touch;
    contact_to_world(&hit->touch, &then[0], &touch);
    rows_add(t->sink, &about, event, hit->time, &touch);
}

static void look_for_impact(const pair_tick *t, const motion *move, double from) {
    timed_contact hit;
    if (shape_new_touch(t->a->shape, t->b->shape, move, t->space->settings.contact_distance,
                        hold_distance(t->space), from, &t->state->touches, t->work, &hit)) {
        add_timed_row(t, EVENT_IMPACT, &hit);
    }
}

static void remember_touches(const pair_tick *t, const contact_regions *regions) {
    if (!t->state->knows_touches) {
        t->state->touches.count = 0;
    }
    known_touches_update(&t->state->touches, regions, begin_distance(t->space));
    t->state->knows_touches = true;
}

static bool nothing_new_on_the_way(const pair_tick *t, const motion *move) {
    const bool from_last_pose =
        !body_jumped(t->space, t->a) && !body_jumped(t->space, t->b) && !t->space->behind;
    return from_last_pose && clearing_suits(t->a->shape, t->b->shape) &&
           clearing_holds_path(&t->state->surroundings, t->b->shape, move, begin_distance(t->space),
                               t->gate->touching);
}

/* A pair in contact, one of them concave, is on the move. */
static void follow_contact(const pair_tick *t) {
    const motion move = motion_of(t);
    if (nothing_new_on_the_way(t, &move)) {
        return;
    }
    if (!t->state->knows_touches || body_jumped(t->space, t->a) || body_jumped(t->space, t->b) ||
        t->space->behind) {
        const pose start = motion_pose(&move, 0);
        contact deepest;
        contact_regions regions;
        shape_contact(t->a->shape, t->b->shape, &start, hold_distance(t->space),
                      &(contact_cache){0}, t->work, &deepest, &regions);
        remember_touches(t, &regions);
    }
    look_for_impact(t, &move, 0);
}

/* Most often the plane that parts two convex shapes at the end has parted them all along. */
static bool plane_parts_them(const pair_tick *t, const motion *move, const proximity *at_end) {
    const shape *a = t->a->shape;
    const shape *b = t->b->shape;
    return a->convex && a->plain && b->plain &&
           convex_lowest_on_path(&b->only_part.piece, move, at_end->normal) -
                   convex_reach(&a->only_part.piece, at_end->normal) >
               begin_distance(t->space);
}

/* Returns whether they touched on the way. */
static bool sweep_for_contact(const pair_tick *t, const contact *at_end, bool ends_near) {
    const motion move = motion_of(t);
    timed_contact hit;
    if (plane_parts_them(t, &move, &at_end->near) || nothing_new_on_the_way(t, &move) ||
        !shape_first_touch(t->a->shape, t->b->shape, &move, t->space->settings.contact_distance,
                           &t->state->cache, t->work, &hit)) {
        return false;
    }
    add_timed_row(t, EVENT_BEGIN, &hit);
    /* What passes right through has one BEGIN and one END, however many surfaces it crossed. */
    if (ends_near && !t->a->shape->convex) {
        t->state->touches.count = 0;
        t->state->knows_touches = true;
        known_touches_update(&t->state->touches, &(contact_regions){{hit.touch}, 1}, INFINITY);
        look_for_impact(t, &move, hit.time);
    }
    return true;
}

/* The rows that show the end of the tick, for a pair that is in contact then. */
static void report_end_of_tick(const pair_tick *t, size_t rows_before) {
    const pair *state = t->state;
    const double depth = -state->last.near.distance;
    const double threshold = t->space->settings.penetration_depth + THRESHOLD_SLACK;
    if (t->gate->penetrating ? depth <= threshold / 2 : depth > threshold) {
        rows_add(t->sink, &t->about, t->gate->penetrating ? EVENT_EMERGE : EVENT_PENETRATE, 1,
                 &state->last);
    }
    if (t->sink->detail.stay) {
        rows_add(t->sink, &t->about, EVENT_STAY, 1, &state->last);
    }
    if (t->sink->rows.count > rows_before) {
        rows_describe_last(t->sink, &t->about, -depth, hold_distance(t->space), &state->cache);
    }
}

/* True if they end within `reach`. If not, `found` holds a lower bound on their distance. */
static bool measure(const pair_tick *t, double reach, contact *found, contact_regions *regions) {
    const pose b_in_a = placement_relative(&t->a->at, &t->b->at);
    if (clearing_suits(t->a->shape, t->b->shape)) {
        return clearing_contact(&t->state->surroundings, t->a->shape, t->b->shape, &b_in_a, reach,
                                &t->state->cache, t->work, found, regions);
    }
    return shape_contact(t->a->shape, t->b->shape, &b_in_a, reach, &t->state->cache, t->work, found,
                         regions);
}

void narrowphase_step(const world *space, uint32_t index, tick_lane *lane) {
    pair_gate *gate = &space->gates.items[index];
    pair *state = &space->pairs.items[index];
    const body *a = &space->bodies.items[gate->bodies[0]];
    const body *b = &space->bodies.items[gate->bodies[1]];
    const pair_tick t = {space,       gate,       state, a, b, subject_of(space, index),
                         &lane->rows, &lane->work};
    const bool swept = body_swept(space, a) | body_swept(space, b);
    const bool has_impacts = gate->class >= PAIR_CLASS_CONCAVE &&
                             (a->motion == MOTION_SWEPT || b->motion == MOTION_SWEPT);
    const double begin = begin_distance(space);
    const double odometer = pair_odometer(space, gate);
    const size_t rows_before = lane->rows.rows.count;

    contact found;
    contact_regions regions;
    const bool near = measure(&t, gate->touching || swept ? hold_distance(space) : begin, &found,
                              has_impacts ? &regions : NULL);
    const double gap = found.near.distance - begin;
    bool touched = gate->touching;
    if (touched && swept && has_impacts) {
        follow_contact(&t);
    } else if (!touched && swept && gap <= odometer - gate->wake_at) {
        /* Otherwise the gaps at the two ends add up to more than the bodies travelled. */
        touched = sweep_for_contact(&t, &found, near);
    }
    if (near) {
        contact_to_world(&found, &a->at, &state->last);
    }
    if (!touched && near && gap <= 0) {
        touched = true;
        rows_add(t.sink, &t.about, EVENT_BEGIN, 1, &state->last);
    }
    if (touched && near) {
        gate->wake_at = odometer;
        report_end_of_tick(&t, rows_before);
    } else {
        gate->wake_at = odometer + real_max(gap, 0);
        if (touched) {
            rows_add(t.sink, &t.about, EVENT_END, 1, NULL);
        }
    }
    if (touched && near && has_impacts) {
        remember_touches(&t, &regions);
    } else {
        state->knows_touches = false;
    }
}
