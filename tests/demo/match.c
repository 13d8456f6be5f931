#include "match.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

double match_now_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

__attribute__((format(printf, 2, 3))) static void blame(match *self, const char *format, ...) {
    if (self->fault[0] == '\0') {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(self->fault, sizeof self->fault, format, arguments);
        va_end(arguments);
    }
}

bool match_start(match *self, const char *address, const level *stage, cld_motion motion,
                 uint64_t seed) {
    *self = (match){.client = cld_create(NULL), .judge = referee_create(stage)};
    if (self->client == NULL || self->judge == NULL) {
        blame(self, "not enough memory");
        return false;
    }
    if (cld_connect(self->client, address) != CLD_OK ||
        swarm_start(&self->game, self->client, stage, motion, seed) != CLD_OK) {
        blame(self, "%s", cld_last_error(self->client));
        return false;
    }
    return true;
}

void match_end(match *self) {
    cld_destroy(self->client);
    referee_destroy(self->judge);
    self->client = NULL;
    self->judge = NULL;
}

static vec place_probe(vec probe, vec position, cld_quat rotation) {
    return vec_add(position, quat_rotate(rotation, probe));
}

/* The earliest moment at which a point within the body passes through a triangle. */
static crossings trace_body(const match *self, size_t index) {
    const swarm *game = &self->game;
    const swarm_body *body = &game->bodies[index];
    crossings earliest = {0};
    for (size_t i = 0; i < body->kind->probe_count; i++) {
        const vec probe = body->kind->probes[i];
        const crossings found =
            referee_trace(self->judge, place_probe(probe, body->pose.position, body->pose.rotation),
                          place_probe(probe, game->positions[index], game->rotations[index]));
        if (found.count > 0 && (earliest.count == 0 || found.first < earliest.first)) {
            earliest = found;
        }
    }
    return earliest;
}

/* When each body first touched one fixture, by the server's word. */
static void find_touches(const cld_contacts *contacts, uint64_t fixture,
                         double touched_at[SWARM_BODIES]) {
    for (size_t i = 0; i < SWARM_BODIES; i++) {
        touched_at[i] = INFINITY;
    }
    for (size_t i = 0; i < contacts->count; i++) {
        const cld_contact contact = cld_contact_at(contacts, i);
        const uint64_t index = contact.b - SWARM_FIRST_ID;
        if (contact.a == fixture && index < SWARM_BODIES &&
            (contact.event == CLD_EVENT_BEGIN || contact.event == CLD_EVENT_IMPACT)) {
            touched_at[index] = fmin(touched_at[index], contact.time);
        }
    }
}

static void check_crossings(match *self, const cld_contacts *contacts) {
    double touched_at[SWARM_BODIES];
    find_touches(contacts, SWARM_LEVEL_ID, touched_at);
    for (size_t i = 0; i < SWARM_BODIES; i++) {
        const crossings found = trace_body(self, i);
        self->score.crossings += found.count > 0;
        if (found.count > 0 && touched_at[i] > found.first) {
            self->score.unreported++;
            blame(self, "body %zu crossed triangle %zu unreported, at time %.4f of tick %" PRIu64,
                  SWARM_FIRST_ID + i, found.triangle, found.first, self->score.ticks);
        }
    }
}

static void check_obstacle(match *self, const cld_contacts *contacts, size_t obstacle) {
    const swarm *game = &self->game;
    double touched_at[SWARM_BODIES];
    find_touches(contacts, SWARM_LEVEL_ID + 1 + obstacle, touched_at);
    for (size_t i = 0; i < SWARM_BODIES; i++) {
        const double entry =
            obstacle_entry(obstacle, game->bodies[i].pose.position, game->positions[i]);
        self->score.entries += entry <= 1;
        if (touched_at[i] > entry) {
            self->score.unreported_entries++;
            blame(self, "body %zu entered obstacle %zu unreported, at time %.4f of tick %" PRIu64,
                  SWARM_FIRST_ID + i, obstacle, entry, self->score.ticks);
        }
    }
}

static void check_escapes(match *self) {
    for (size_t i = 0; i < SWARM_BODIES; i++) {
        const vec at = self->game.bodies[i].pose.position;
        if (!self->outside[i] && !referee_is_inside(self->judge, at)) {
            self->outside[i] = true;
            self->score.escaped++;
            blame(self, "body %zu escaped to (%.2f, %.2f, %.2f) in tick %" PRIu64,
                  SWARM_FIRST_ID + i, at.x, at.y, at.z, self->score.ticks);
        }
    }
}

static const cld_tick_result *exchange(match *self) {
    const cld_tick_input tick = swarm_plan(&self->game);
    const cld_tick_result *result = NULL;
    const double sent = match_now_seconds();
    const cld_code code = cld_tick(self->client, &tick, &result);
    self->round_trip_seconds += match_now_seconds() - sent;
    if (code != CLD_OK) {
        blame(self, "tick %" PRIu64 ": %s", tick.number, cld_last_error(self->client));
        return NULL;
    }
    if (result->rejection_count > 0 || result->overflow.code != CLD_OK) {
        blame(self, "tick %" PRIu64 ": %s", tick.number,
              result->rejection_count > 0 ? result->rejections[0].error.message
                                          : result->overflow.message);
        return NULL;
    }
    return result;
}

bool match_tick(match *self) {
    const cld_tick_result *result = exchange(self);
    if (result == NULL) {
        return false;
    }
    self->score.ticks++;
    self->score.compute_microseconds += result->compute_microseconds;
    for (size_t i = 0; i < result->contacts.count; i++) {
        self->score.events[result->contacts.events[i]]++;
    }
    check_crossings(self, &result->contacts);
    for (size_t i = 0; self->game.stage->closed && i < OBSTACLE_COUNT; i++) {
        check_obstacle(self, &result->contacts, i);
    }
    swarm_steer(&self->game, &result->contacts);
    if (self->game.stage->closed) {
        check_escapes(self);
    }
    return true;
}

const char *match_verdict(const match *self) {
    if (self->fault[0] != '\0') {
        return self->fault;
    }
    return self->score.crossings < MATCH_MIN_CROSSINGS
               ? "too few bodies met the level for the run to show anything"
               : NULL;
}
