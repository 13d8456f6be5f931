/* One match, played through libcollide with its default options. After each tick, the contacts that
 * the events add up to must be those of a brute force in integers.
 *
 * usage: collide-fleet-match ADDRESS WORLD SEED [TLS_CA_FILE]
 *
 * For each line of input it plays some more ticks and prints its counts, as JSON. It plays on while
 * it waits, and at the end of the input it removes the balls, which must end every contact. */
#include <collide/collide.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/random.h"

/* Balls are a metre wide and stand on a lattice, so no gap is near the contact distance. */
enum { STEPS_PER_METRE = 4, LATTICE_STEPS = 12, BALLS = 20, FLOOR = BALLS };
enum { TICK_MS = 16, TICKS_PER_LINE = 10, FLOOR_SHAPE = 1 };

typedef struct {
    cld_client *client;
    random_source dice;
    int places[BALLS][3];
    bool removed;
    bool touching[BALLS + 1][BALLS + 1]; /* By the events. An index is an id less 1. */
    uint64_t ticks, begins;
} match;

static void require(const match *self, bool holds, const char *complaint) {
    if (!holds) {
        fprintf(stderr, "after tick %" PRIu64 ": %s\n", self->ticks, complaint);
        exit(EXIT_FAILURE);
    }
}

static void check(const match *self, cld_code code) {
    require(self, code == CLD_OK, cld_last_error(self->client));
}

static bool should_touch(const match *self, size_t a, size_t b) {
    if (self->removed) {
        return false;
    }
    if (b == FLOOR) {
        return 2 * self->places[a][1] <= STEPS_PER_METRE;
    }
    int squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int apart = self->places[a][axis] - self->places[b][axis];
        squared += apart * apart;
    }
    return squared <= STEPS_PER_METRE * STEPS_PER_METRE;
}

static void follow(match *self, cld_contact row) {
    require(self, row.a >= 1 && row.a < row.b && row.b <= FLOOR + 1, "an unknown pair");
    bool *touching = &self->touching[row.a - 1][row.b - 1];
    require(self, *touching == (row.event != CLD_EVENT_BEGIN), "an event out of turn");
    *touching = row.event != CLD_EVENT_END && row.event != CLD_EVENT_LOST;
    self->begins += row.event == CLD_EVENT_BEGIN;
}

static void play(match *self, const cld_tick_input *tick) {
    const cld_tick_result *result = NULL;
    check(self, cld_tick(self->client, tick, &result));
    require(self, result->number == ++self->ticks, "a tick was lost or repeated");
    require(self, result->rejection_count == 0, "a row was rejected");
    for (size_t i = 0; i < result->contacts.count; i++) {
        follow(self, cld_contact_at(&result->contacts, i));
    }
    for (size_t a = 0; a < BALLS; a++) {
        for (size_t b = a + 1; b <= FLOOR; b++) {
            require(self, self->touching[a][b] == should_touch(self, a, b), "a wrong contact");
        }
    }
}

static cld_dvec3 move_anywhere(match *self, size_t ball) {
    int *place = self->places[ball];
    for (int axis = 0; axis < 3; axis++) {
        place[axis] = 1 + (int)random_below(&self->dice, LATTICE_STEPS);
    }
    const double step = 1.0 / STEPS_PER_METRE;
    return (cld_dvec3){step * place[0], step * place[1], step * place[2]};
}

static void begin(match *self) {
    const cld_vec3 corners[] = {{-9, 0, -9}, {-9, 0, 9}, {9, 0, 9}, {9, 0, -9}};
    const cld_shape floor = cld_shape_mesh(corners, 4, (uint32_t[]){0, 1, 2, 0, 2, 3}, 2);
    check(self, cld_register_shape(self->client, FLOOR_SHAPE, floor, NULL));
    cld_body bodies[BALLS + 1] = {
        [FLOOR] = {.id = FLOOR + 1, .shape.id = FLOOR_SHAPE, .motion = CLD_MOTION_STATIC}};
    for (size_t i = 0; i < BALLS; i++) {
        bodies[i] = (cld_body){i + 1, cld_shape_sphere(0.5f), .motion = CLD_MOTION_DISCRETE};
        bodies[i].pose.position = move_anywhere(self, i);
    }
    play(self, &(cld_tick_input){.put = bodies, .put_count = BALLS + 1});
}

/* Only one, so that a rebuilt world must have the others right. */
static void move_a_ball(match *self) {
    const uint64_t id = 1 + random_below(&self->dice, BALLS);
    const cld_dvec3 position = move_anywhere(self, id - 1);
    play(self, &(cld_tick_input){.transforms = {.count = 1, .ids = &id, .positions = &position}});
}

static void end(match *self) {
    uint64_t ids[BALLS];
    for (size_t i = 0; i < BALLS; i++) {
        ids[i] = i + 1;
    }
    self->removed = true;
    play(self, &(cld_tick_input){.remove = ids, .remove_count = BALLS});
    check(self, cld_close(self->client, true));
}

static void report(const match *self) {
    const cld_reconnections count = cld_get_reconnections(self->client);
    printf("{\"ticks\": %" PRIu64 ", \"begins\": %" PRIu64 ", \"connections\": %" PRIu64
           ", \"rebuilds\": %" PRIu64 "}\n",
           self->ticks, self->begins, count.connections, count.rebuilds);
    fflush(stdout);
}

static void play_until_the_input_ends(match *self) {
    for (;;) {
        char byte = 0;
        if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, TICK_MS) == 1 &&
            read(STDIN_FILENO, &byte, 1) != 1) {
            return;
        }
        for (int i = 0; i < (byte == '\n' ? TICKS_PER_LINE : 1); i++) {
            move_a_ball(self);
        }
        if (byte == '\n') {
            report(self);
        }
    }
}

int main(int argc, char **argv) {
    if (argc < 4) {
        fputs("usage: collide-fleet-match ADDRESS WORLD SEED [TLS_CA_FILE]\n", stderr);
        return 2;
    }
    match self = {.client = cld_create(&(cld_options){.tls_ca_file = argv[4]}),
                  .dice = {strtoull(argv[3], NULL, 10)}};
    require(&self, self.client != NULL, "out of memory");
    check(&self, cld_connect(self.client, argv[1]));
    const cld_open_options open = {.world = argv[2], .token = getenv("COLLIDE_TOKEN")};
    check(&self, cld_open(self.client, &open, NULL));
    begin(&self);
    play_until_the_input_ends(&self);
    end(&self);
    cld_destroy(self.client);
    return EXIT_SUCCESS;
}
