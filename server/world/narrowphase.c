#include "world/narrowphase_pair.h"

void narrowphase_report(const world *space, uint32_t index, contact_event event, bool last,
                        row_sink *sink) {
    const body *a = &space->bodies.items[space->gates.items[index].bodies[0]];
    const body *b = &space->bodies.items[space->gates.items[index].bodies[1]];
    const row_subject about = subject_of(a, b, index);
    const pair *state = &space->pairs.items[index];
    rows_add(sink, &about, event, 1, &state->last);
    if (last) {
        rows_describe_last(sink, &about, state->last.near.distance,
                           hold_distance(space) + (body_skin(space, a) + body_skin(space, b)),
                           &state->cache);
    }
}

/* The rows that show the end of the tick, for a pair that is in contact then. */
static void report_end_of_tick(const pair_tick *t, size_t rows_before) {
    row_sink *sink = &t->lane->rows;
    const contact *last = &t->state->last;
    const double depth = -last->near.distance;
    const double threshold = t->space->settings.penetration_depth + THRESHOLD_SLACK;
    const bool penetrating = t->gate->penetrating;
    if (penetrating != (depth > threshold * (1 - 0.5 * penetrating))) {
        narrowphase_report(t->space, t->index, penetrating ? EVENT_EMERGE : EVENT_PENETRATE, false,
                           sink);
    }
    if (!rows_are_plain(sink)) {
        const row_subject about = subject_of(t->a, t->b, t->index);
        if (sink->detail.stay) {
            rows_add(sink, &about, EVENT_STAY, 1, last);
        }
        if (sink->rows.count > rows_before) {
            rows_describe_last(sink, &about, -depth, hold_at(t), &t->state->cache);
        }
    } else if (sink->detail.stay) {
        const row_subject about = subject_of(t->a, t->b, t->index);
        rows_add_plain(sink, &about, EVENT_STAY, 1, &last->near);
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
        within = shape_contact(a, b, &b_in_a, reach, cache, &t->lane->work, found, regions);
    } else if (pass == PASS_FIRST) {
        return clearing_consult(&t->ground->surroundings, a, b, &b_in_a, reach, cache, found,
                                regions);
    } else {
        within = clearing_search(&t->ground->surroundings, a, b, &b_in_a, reach, cache,
                                 &t->lane->work, found, regions);
    }
    return within ? CLEARING_WITHIN : CLEARING_APART;
}

static pair_tick pair_tick_of(const world *space, uint32_t index, tick_lane *lane) {
    const pair_gate *gate = &space->gates.items[index];
    const body *a = &space->bodies.items[gate->bodies[0]];
    const body *b = &space->bodies.items[gate->bodies[1]];
    return (pair_tick){
        .space = space,
        .gate = gate,
        .state = &space->pairs.items[index],
        .ground = gate->terrain == NO_INDEX ? NULL : &space->terrains.items[gate->terrain],
        .a = a,
        .b = b,
        .lane = lane,
        .skins = body_skin(space, a) + body_skin(space, b),
        .index = index,
    };
}

bool narrowphase_step(const world *space, uint32_t index, narrowphase_pass pass, tick_lane *lane) {
    pair_gate *gate = &space->gates.items[index];
    const pair_tick t = pair_tick_of(space, index, lane);
    const bool may_sweep = (t.a->motion == MOTION_SWEPT) | (t.b->motion == MOTION_SWEPT);
    const bool swept = may_sweep && (body_swept(space, t.a) | body_swept(space, t.b));
    const bool has_impacts = may_sweep && t.ground != NULL;
    const size_t rows_before = lane->rows.rows.count;

    contact found;
    contact_regions regions;
    const clearing_verdict verdict =
        measure(&t, gate->touching || swept ? hold_at(&t) : begin_at(&t), pass, &found,
                has_impacts ? &regions : NULL);
    if (verdict == CLEARING_UNKNOWN) {
        return false;
    }
    const bool near = verdict == CLEARING_WITHIN;
    const contact_regions *at_end = near && has_impacts ? &regions : NULL;
    const double gap = found.near.distance - begin_at(&t);
    const double odometer = pair_odometer(space, gate);
    bool touched = gate->touching;
    if (swept && touched && has_impacts) {
        path_follow_contact(&t, at_end);
    } else if (swept && !touched && gap <= odometer - gate->wake_at) {
        /* Otherwise the gaps at the two ends add up to more than the bodies travelled. */
        touched = path_find_contact(&t, &found, at_end);
    }
    if (near) {
        contact_to_world(&found, &t.a->at, &t.state->last);
    }
    if (!touched && near && gap <= 0) {
        touched = true;
        narrowphase_report(space, index, EVENT_BEGIN, false, &lane->rows);
    }
    if (touched && near) {
        gate->wake_at = odometer;
        report_end_of_tick(&t, rows_before);
    } else {
        gate->wake_at = odometer + real_max(gap, 0);
        if (touched) {
            const row_subject about = subject_of(t.a, t.b, index);
            rows_add(&lane->rows, &about, EVENT_END, 1, NULL);
        }
    }
    if (touched && at_end != NULL) {
        path_remember_touches(&t, at_end);
    } else if (t.ground != NULL) {
        t.ground->knows_touches = false;
    }
    return true;
}
