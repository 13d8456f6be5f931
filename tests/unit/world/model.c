#include "model.h"

#include <stdio.h>

#include "shape/sweep.h"

static void lose(model_pair *state) {
    *state = (model_pair){.lost = state->lost || state->touching};
}

void model_remove(model *m, int index) {
    m->bodies[index].present = false;
    for (int other = 0; other < MODEL_BODIES; other++) {
        lose(other < index ? &m->pairs[other][index] : &m->pairs[index][other]);
    }
}

void model_put(model *m, int index, const body_spec *spec) {
    m->bodies[index] = (model_body){*spec, true, .at = placement_of(&spec->pose)};
}

static bool are_tested(const model_body *a, const model_body *b) {
    const bool both_static = a->spec.motion == MOTION_STATIC && b->spec.motion == MOTION_STATIC;
    const bool one_group = a->spec.group != 0 && a->spec.group == b->spec.group;
    const bool ignored = (a->spec.ignore_layers & UINT64_C(1) << b->spec.layer) != 0 ||
                         (b->spec.ignore_layers & UINT64_C(1) << a->spec.layer) != 0;
    return a->present && b->present && !both_static && !one_group && !ignored;
}

void model_end_puts(model *m) {
    for (int i = 0; i < MODEL_BODIES; i++) {
        m->bodies[i].route = (path){.start = m->bodies[i].at};
        for (int k = i + 1; k < MODEL_BODIES; k++) {
            if (!are_tested(&m->bodies[i], &m->bodies[k])) {
                lose(&m->pairs[i][k]);
            }
        }
    }
}

void model_transform(model *m, int index, dvec3 position, const float *rotation, const float *spin,
                     bool jumps) {
    model_body *moving = &m->bodies[index];
    const placement from = moving->at;
    moving->at.position = position;
    moving->route = (path){.start = from, .travel = dvec3_sub(position, from.position)};
    if (rotation != NULL) {
        dquat_from_floats(rotation, &moving->at.rotation);
        moving->route.spin = dquat_spin_between(from.rotation, moving->at.rotation);
    }
    if (spin != NULL && dvec3_norm2(dvec3_from_floats(spin)) > 0) {
        moving->route.spin = dvec3_from_floats(spin);
    }
    if (jumps || moving->spec.motion != MOTION_SWEPT) {
        moving->route = (path){.start = moving->at};
    }
}

double model_distance(model *m, const shape *a, const placement *at_a, const shape *b,
                      const placement *at_b, double reach) {
    if (!shape_hosts(a, b)) {
        return model_distance(m, b, at_b, a, at_a, reach);
    }
    const pose b_in_a = placement_relative(at_a, at_b);
    contact found;
    return shape_contact(a, b, &b_in_a, reach, &(contact_cache){0},
                         &(workspace){.scratch = &m->scratch}, &found, NULL)
               ? found.near.distance
               : INFINITY;
}

/* INFINITY if they never come within `distance`. */
static double first_time_within(model *m, const model_body *a, const model_body *b,
                                double distance) {
    if (!shape_hosts(a->spec.shape, b->spec.shape)) {
        return first_time_within(m, b, a, distance);
    }
    const motion move = motion_between(&a->route, &b->route);
    timed_contact first;
    return shape_first_touch(a->spec.shape, b->spec.shape, &move, distance, &(contact_cache){0},
                             &(workspace){.scratch = &m->scratch}, &first)
               ? first.time
               : INFINITY;
}

typedef struct {
    model *model;
    const contact_columns *columns;
    size_t next;
    const model_body *a, *b;
} reader;

/* Moves past the next row if it is this event for this pair. */
static bool take(reader *rows, contact_event event) {
    const contact_columns *c = rows->columns;
    const bool taken = rows->next < c->count && c->events[rows->next] == event &&
                       c->a[rows->next] == rows->a->spec.id && c->b[rows->next] == rows->b->spec.id;
    rows->next += taken;
    rows->model->events_seen[event] += taken;
    return taken;
}

static double time_taken(const reader *rows) {
    return rows->columns->times[rows->next - 1];
}

static double end_distance(const reader *rows) {
    return model_distance(rows->model, rows->a->spec.shape, &rows->a->at, rows->b->spec.shape,
                          &rows->b->at, 2 * rows->model->settings.contact_distance + ACCURACY);
}

static bool shows_the_end(const reader *rows, double distance) {
    const size_t row = rows->next - 1;
    return time_taken(rows) == 1 && fabs(rows->columns->distances[row] - distance) <= ACCURACY &&
           fabs(dvec3_norm(dvec3_from_floats(&rows->columns->normals[3 * row])) - 1) < 1e-5;
}

static bool stands(const model_body *of) {
    return dvec3_norm2(of->route.travel) == 0 &&
           (dvec3_norm(of->route.spin) < 1e-6 || of->spec.shape->swing == 0);
}

static const char *check_begin(reader *rows, model_pair *state) {
    model *m = rows->model;
    const double begin = m->settings.contact_distance;
    const double earliest = first_time_within(m, rows->a, rows->b, begin + ACCURACY);
    const double latest =
        earliest <= 1 ? first_time_within(m, rows->a, rows->b, begin - ACCURACY) : INFINITY;
    state->touching = take(rows, EVENT_BEGIN);
    if (!state->touching) {
        return latest <= 1 ? "no BEGIN" : NULL;
    }
    const bool at_rest = stands(rows->a) && stands(rows->b);
    if (time_taken(rows) < earliest - 1e-6 || (!at_rest && time_taken(rows) > latest + 1e-6)) {
        return earliest > 1 ? "a false BEGIN" : "BEGIN has the wrong time";
    }
    return NULL;
}

static const char *check_depth(reader *rows, model_pair *state, double distance) {
    const double threshold =
        rows->model->settings.penetration_depth * (state->penetrating ? 0.5 : 1);
    if (take(rows, state->penetrating ? EVENT_EMERGE : EVENT_PENETRATE)) {
        state->penetrating = !state->penetrating;
        if (!shows_the_end(rows, distance)) {
            return "PENETRATE or EMERGE does not show the end of the tick";
        }
    }
    return (state->penetrating ? -distance < threshold - ACCURACY
                               : -distance > threshold + ACCURACY)
               ? "a wrong PENETRATE or EMERGE"
               : NULL;
}

static const char *check_pair(reader *rows, model_pair *state, bool stay) {
    if (state->lost && !(take(rows, EVENT_LOST) && time_taken(rows) == 0)) {
        return "no LOST";
    }
    state->lost = false;
    if (!are_tested(rows->a, rows->b)) {
        return NULL;
    }
    const char *fault = state->touching ? NULL : check_begin(rows, state);
    if (fault != NULL || !state->touching) {
        return fault;
    }
    if (take(rows, EVENT_IMPACT) && ((rows->a->spec.shape->convex && rows->b->spec.shape->convex) ||
                                     (stands(rows->a) && stands(rows->b)))) {
        return "a false IMPACT";
    }
    const double hold = 2 * rows->model->settings.contact_distance;
    const double distance = end_distance(rows);
    if (take(rows, EVENT_END)) {
        *state = (model_pair){0};
        return distance < hold - ACCURACY || time_taken(rows) != 1 ? "a false END" : NULL;
    }
    fault = distance == INFINITY ? "no END" : check_depth(rows, state, distance);
    if (fault == NULL && stay && !(take(rows, EVENT_STAY) && shows_the_end(rows, distance))) {
        return "STAY is missing or wrong";
    }
    return fault;
}

static const char *complain(const reader *rows, const char *fault) {
    static char text[256];
    const contact_columns *c = rows->columns;
    snprintf(text, sizeof text, "%s for bodies %td and %td (kinds %d and %d), %g apart, after %g",
             fault, rows->a - rows->model->bodies, rows->b - rows->model->bodies,
             rows->a->spec.shape->spec.kind, rows->b->spec.shape->spec.kind, end_distance(rows),
             rows->next == 0 ? 0 : c->distances[rows->next - 1]);
    return text;
}

const char *model_check_tick(model *m, const contact_columns *c, bool stay) {
    reader rows = {.model = m, .columns = c};
    for (int i = 0; i < MODEL_BODIES; i++) {
        for (int k = i + 1; k < MODEL_BODIES; k++) {
            rows.a = &m->bodies[i];
            rows.b = &m->bodies[k];
            const char *fault = check_pair(&rows, &m->pairs[i][k], stay);
            if (fault != NULL) {
                return complain(&rows, fault);
            }
        }
    }
    return rows.next == c->count ? NULL : "a row is out of place";
}

const char *model_check_touching(model *m, const contact_columns *c, uint64_t chosen) {
    reader rows = {.model = m, .columns = c};
    for (int i = 0; i < MODEL_BODIES; i++) {
        for (int k = i + 1; k < MODEL_BODIES; k++) {
            rows.a = &m->bodies[i];
            rows.b = &m->bodies[k];
            if (m->pairs[i][k].touching && ((chosen >> i | chosen >> k) & 1) != 0 &&
                !(take(&rows, EVENT_STAY) && shows_the_end(&rows, end_distance(&rows)))) {
                return complain(&rows, "a present contact is missing or wrong");
            }
        }
    }
    return rows.next == c->count ? NULL : "a present contact is out of place";
}
