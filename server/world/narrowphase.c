#include "world/narrowphase.h"

typedef struct {
    const world *space;
    const pair_gate *gate;
    pair *state;
    terrain *ground; /* NULL unless the pair is concave. */
    const body *a, *b;
    row_subject about;
    row_sink *sink;
    workspace *work;
    double skins; /* How much further their contacts reach, if they are characters. */
} pair_tick;

/* A stretch of the tick in which both bodies go straight. Only a character's tick has several. */
typedef struct {
    double from, until;
    path routes[2];
    motion move;
} leg;

static double skins_of(const world *space, const pair_gate *gate) {
    return body_skin(space, &space->bodies.items[gate->bodies[0]]) +
           body_skin(space, &space->bodies.items[gate->bodies[1]]);
}

static double touch_at(const pair_tick *t) {
    return t->space->settings.contact_distance + t->skins;
}

static double begin_at(const pair_tick *t) {
    return begin_distance(t->space) + t->skins;
}

static double hold_at(const pair_tick *t) {
    return hold_distance(t->space) + t->skins;
}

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
        rows_describe_last(sink, &about, state->last.near.distance,
                           hold_distance(space) + skins_of(space, &space->gates.items[index]),
                           &state->cache);
    }
}

static bool is_whole_tick(const leg *on) {
    return on->from == 0 && on->until == 1;
}

static void start_leg(const pair_tick *t, double from, leg *on) {
    on->from = from;
    on->until = 1;
    on->routes[0] = body_path(t->space, t->a);
    on->routes[1] = body_path(t->space, t->b);
    const trail *trails[2] = {body_trail(t->space, t->a), body_trail(t->space, t->b)};
    if (trails[0] != NULL || trails[1] != NULL) {
        on->until = real_min(trail_next_bend(trails[0], from), trail_next_bend(trails[1], from));
        on->routes[0] = trail_leg(trails[0], &on->routes[0], from, on->until);
        on->routes[1] = trail_leg(trails[1], &on->routes[1], from, on->until);
    }
    on->move = motion_between(&on->routes[0], &on->routes[1]);
}

static bool next_leg(const pair_tick *t, leg *on) {
    if (on->until == 1) {
        return false;
    }
    start_leg(t, on->until, on);
    return true;
}

static void add_timed_row(const pair_tick *t, contact_event event, const leg *on,
                          const timed_contact *hit) {
    const placement then[2] = {path_at(&on->routes[0], hit->time),
                               path_at(&on->routes[1], hit->time)};
    row_subject about = t->about;
    about.at[0] = &then[0];
    about.at[1] = &then[1];
    contact touch;
    contact_to_world(&hit->touch, &then[0], &touch);
    rows_add(t->sink, &about, event, on->from + hit->time * (on->until - on->from), &touch);
}

/* From a time within a leg to the end of the tick. */
static void look_for_impact(const pair_tick *t, leg *on, double from,
                            const contact_regions *at_end) {
    timed_contact hit;
    while (!shape_new_touch(t->a->shape, t->b->shape, &on->move, touch_at(t), hold_at(t), from,
                            &t->ground->touches, on->until == 1 ? at_end : NULL, t->work, &hit)) {
        if (!next_leg(t, on)) {
            return;
        }
        from = 0;
    }
    add_timed_row(t, EVENT_IMPACT, on, &hit);
}

static void remember_touches(const pair_tick *t, const contact_regions *regions) {
    if (!t->ground->knows_touches) {
        t->ground->touches.count = 0;
    }
    known_touches_update(&t->ground->touches, regions, begin_at(t));
    t->ground->knows_touches = true;
}

static bool clearing_saw_the_start(const pair_tick *t) {
    return t->ground != NULL && !body_jumped(t->space, t->a) && !body_jumped(t->space, t->b) &&
           !t->space->behind && clearing_suits(t->a->shape, t->b->shape);
}

/* Goes by how far a pair in contact has travelled, which spares working out its motion. */
static bool nothing_new_nearby(const pair_tick *t) {
    const double travelled = pair_odometer(t->space, t->gate) - t->gate->wake_at;
    return clearing_saw_the_start(t) &&
           clearing_has_room(&t->ground->surroundings, begin_at(t) + travelled);
}

static bool nothing_new_on_the_way(const pair_tick *t, const leg *on) {
    return clearing_saw_the_start(t) && is_whole_tick(on) &&
           clearing_holds_path(&t->ground->surroundings, t->b->shape, &on->move, begin_at(t),
                               t->gate->touching);
}

/* A pair in contact, one of them concave, is on the move. */
static void follow_contact(const pair_tick *t, const contact_regions *at_end) {
    if (nothing_new_nearby(t)) {
        return;
    }
    leg on;
    start_leg(t, 0, &on);
    if (nothing_new_on_the_way(t, &on)) {
        return;
    }
    if (!t->ground->knows_touches || body_jumped(t->space, t->a) || body_jumped(t->space, t->b) ||
        t->space->behind) {
        const pose start = motion_pose(&on.move, 0);
        contact deepest;
        contact_regions regions;
        shape_contact(t->a->shape, t->b->shape, &start, hold_at(t), &(contact_cache){0}, t->work,
                      &deepest, &regions);
        remember_touches(t, &regions);
    }
    look_for_impact(t, &on, 0, at_end);
}

/* Most often the plane that parts two convex shapes at the end has parted them all along. */
static bool plane_parts_them(const pair_tick *t, const motion *move, const proximity *at_end) {
    const shape *a = t->a->shape;
    const shape *b = t->b->shape;
    return a->convex && a->plain && b->plain &&
           convex_lowest_on_path(&b->only_part.piece, move, at_end->normal) -
                   convex_reach(&a->only_part.piece, at_end->normal) >
               begin_at(t);
}

/* Returns whether they touched on the way. `regions` is NULL unless a concave pair ends near. */
static bool sweep_for_contact(const pair_tick *t, const contact *at_end,
                              const contact_regions *regions) {
    leg on;
    start_leg(t, 0, &on);
    timed_contact hit;
    while (plane_parts_them(t, &on.move, &at_end->near) || nothing_new_on_the_way(t, &on) ||
           !shape_first_touch(t->a->shape, t->b->shape, &on.move, touch_at(t), &t->state->cache,
                              t->work, &hit)) {
        if (!next_leg(t, &on)) {
            return false;
        }
    }
    add_timed_row(t, EVENT_BEGIN, &on, &hit);
    /* What passes right through has one BEGIN and one END, however many surfaces it crossed. */
    if (regions != NULL) {
        t->ground->touches.count = 0;
        t->ground->knows_touches = true;
        known_touches_update(&t->ground->touches, &(contact_regions){{hit.touch}, 1}, INFINITY);
        look_for_impact(t, &on, hit.time, regions);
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
        rows_describe_last(t->sink, &t->about, -depth, hold_at(t), &state->cache);
    }
}

/* Whether they end within `reach`. If not, `found` holds a lower bound on their distance. */
static clearing_verdict measure(const pair_tick *t, double reach, narrowphase_pass pass,
                                contact *found, contact_regions *regions) {
    const shape *a = t->a->shape;
    const shape *b = t->b->shape;
    const pose b_in_a = placement_relative(&t->a->at, &t->b->at);
    contact_cache *cache = &t->state->cache;
    bool within = false;
    if (t->ground == NULL || !clearing_suits(a, b)) {
        within = shape_contact(a, b, &b_in_a, reach, cache, t->work, found, regions);
    } else if (pass == PASS_FIRST) {
        return clearing_consult(&t->ground->surroundings, a, b, &b_in_a, reach, cache, found,
                                regions);
    } else {
        within = clearing_search(&t->ground->surroundings, a, b, &b_in_a, reach, cache, t->work,
                                 found, regions);
    }
    return within ? CLEARING_WITHIN : CLEARING_APART;
}

bool narrowphase_step(const world *space, uint32_t index, narrowphase_pass pass, tick_lane *lane) {
    pair_gate *gate = &space->gates.items[index];
    pair *state = &space->pairs.items[index];
    terrain *ground = gate->terrain == NO_INDEX ? NULL : &space->terrains.items[gate->terrain];
    const body *a = &space->bodies.items[gate->bodies[0]];
    const body *b = &space->bodies.items[gate->bodies[1]];
    const pair_tick t = {space,
                         gate,
                         state,
                         ground,
                         a,
                         b,
                         subject_of(space, index),
                         &lane->rows,
                         &lane->work,
                         skins_of(space, gate)};
    const bool swept = body_swept(space, a) | body_swept(space, b);
    const bool has_impacts =
        ground != NULL && (a->motion == MOTION_SWEPT || b->motion == MOTION_SWEPT);
    const double begin = begin_at(&t);
    const double odometer = pair_odometer(space, gate);
    const size_t rows_before = lane->rows.rows.count;

    contact found;
    contact_regions regions;
    const clearing_verdict verdict = measure(&t, gate->touching || swept ? hold_at(&t) : begin,
                                             pass, &found, has_impacts ? &regions : NULL);
    if (verdict == CLEARING_UNKNOWN) {
        return false;
    }
    const bool near = verdict == CLEARING_WITHIN;
    const double gap = found.near.distance - begin;
    bool touched = gate->touching;
    if (touched && swept && has_impacts) {
        follow_contact(&t, near ? &regions : NULL);
    } else if (!touched && swept && gap <= odometer - gate->wake_at) {
        /* Otherwise the gaps at the two ends add up to more than the bodies travelled. */
        touched = sweep_for_contact(&t, &found, near && has_impacts ? &regions : NULL);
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
    } else if (ground != NULL) {
        ground->knows_touches = false;
    }
    return true;
}
