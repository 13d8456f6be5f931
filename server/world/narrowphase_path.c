/* What happens to a swept pair between the two ends of a tick. */
#include "world/narrowphase_pair.h"

/* A stretch of the tick in which both bodies go straight. Only a character's tick has several. */
typedef struct {
    double from, until;
    path routes[2];
    motion move;
} leg;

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
    row_subject about = subject_of(t->a, t->b, t->index);
    about.at[0] = &then[0];
    about.at[1] = &then[1];
    contact touch;
    contact_to_world(&hit->touch, &then[0], &touch);
    rows_add(&t->lane->rows, &about, event, on->from + hit->time * (on->until - on->from), &touch);
}

/* From a time within a leg to the end of the tick. */
static void look_for_impact(const pair_tick *t, leg *on, double from,
                            const contact_regions *at_end) {
    timed_contact hit;
    while (!shape_new_touch(t->a->shape, t->b->shape, &on->move, touch_at(t), hold_at(t), from,
                            &t->ground->touches, on->until == 1 ? at_end : NULL, &t->lane->work,
                            &hit)) {
        if (!next_leg(t, on)) {
            return;
        }
        from = 0;
    }
    add_timed_row(t, EVENT_IMPACT, on, &hit);
}

void path_remember_touches(const pair_tick *t, const contact_regions *regions) {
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

void path_follow_contact(const pair_tick *t, const contact_regions *at_end) {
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
        shape_contact(t->a->shape, t->b->shape, &start, hold_at(t), &(contact_cache){0},
                      &t->lane->work, &deepest, &regions);
        path_remember_touches(t, &regions);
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

bool path_find_contact(const pair_tick *t, const contact *at_end, const contact_regions *regions) {
    leg on;
    start_leg(t, 0, &on);
    timed_contact hit;
    while (plane_parts_them(t, &on.move, &at_end->near) || nothing_new_on_the_way(t, &on) ||
           !shape_first_touch(t->a->shape, t->b->shape, &on.move, touch_at(t), &t->state->cache,
                              &t->lane->work, &hit)) {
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
