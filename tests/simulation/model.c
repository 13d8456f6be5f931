#include "simulation/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { APART, TOUCHING, PENETRATING };

bool model_was_rejected(const Collide__V1__TickResult *result, const char *field, size_t row) {
    for (size_t i = 0; i < result->n_rejections; i++) {
        if (result->rejections[i]->row == row && strcmp(result->rejections[i]->field, field) == 0) {
            return true;
        }
    }
    return false;
}

void model_apply(layout *bodies, const Collide__V1__Tick *tick,
                 const Collide__V1__TickResult *result) {
    for (size_t row = 0; row < tick->n_remove; row++) {
        if (!model_was_rejected(result, "remove", row)) {
            bodies->places[tick->remove[row] - 1] = 0;
        }
    }
    for (size_t row = 0; row < tick->n_put; row++) {
        if (!model_was_rejected(result, "put", row)) {
            bodies->places[tick->put[row]->id - 1] = (uint8_t)tick->put[row]->pose->position[0];
        }
    }
    const Collide__V1__Transforms *moved = tick->transforms;
    for (size_t row = 0; moved != NULL && row < moved->n_ids; row++) {
        if (!model_was_rejected(result, "transforms", row)) {
            bodies->places[moved->ids[row] - 1] = (uint8_t)moved->positions[3 * row];
        }
    }
}

size_t model_count_bodies(const layout *bodies) {
    size_t count = 0;
    for (size_t i = 0; i < MODEL_BODIES; i++) {
        count += bodies->places[i] != 0;
    }
    return count;
}

static bool hear_event(uint8_t *closeness, Collide__V1__Event event) {
    const uint8_t before = *closeness;
    switch (event) {
    case COLLIDE__V1__EVENT__EVENT_BEGIN:
        *closeness = TOUCHING;
        return before == APART;
    case COLLIDE__V1__EVENT__EVENT_PENETRATE:
        *closeness = PENETRATING;
        return before == TOUCHING;
    case COLLIDE__V1__EVENT__EVENT_EMERGE:
        *closeness = TOUCHING;
        return before == PENETRATING;
    case COLLIDE__V1__EVENT__EVENT_END:
    case COLLIDE__V1__EVENT__EVENT_LOST:
        *closeness = APART;
        return before != APART;
    default:
        return event == COLLIDE__V1__EVENT__EVENT_STAY && before != APART;
    }
}

bool model_hear(hearsay *heard, const Collide__V1__Contacts *events) {
    for (size_t row = 0; events != NULL && row < events->n_events; row++) {
        const uint64_t a = events->a[row];
        const uint64_t b = events->b[row];
        if (a < 1 || a >= b || b > MODEL_BODIES ||
            !hear_event(&heard->closeness[a - 1][b - 1], events->events[row])) {
            return false;
        }
    }
    return true;
}

bool model_explains(const layout *bodies, const hearsay *heard, bool with_depth) {
    for (size_t a = 0; a < MODEL_BODIES; a++) {
        for (size_t b = a + 1; b < MODEL_BODIES; b++) {
            const int apart = abs(bodies->places[a] - bodies->places[b]);
            const bool touch = bodies->places[a] != 0 && bodies->places[b] != 0 && apart <= 1;
            const uint8_t told = heard->closeness[a][b];
            if (touch != (told != APART) ||
                (with_depth && touch && (apart == 0) != (told == PENETRATING))) {
                return false;
            }
        }
    }
    return true;
}

bool model_explains_hits(const layout *bodies, const Collide__V1__Hits *hits) {
    layout left = *bodies;
    for (size_t i = 0; i < hits->n_bodies; i++) {
        const uint64_t index = hits->bodies[i] - 1;
        if (hits->rows[i] != 0 || index >= MODEL_BODIES || left.places[index] == 0 ||
            !(fabs(MODEL_RAY_START + 0.5 + hits->distances[i] - left.places[index]) < 1e-4)) {
            return false;
        }
        left.places[index] = 0;
    }
    return model_count_bodies(&left) == 0;
}
