/* Random matches over a connection that keeps breaking, at any byte and between two daemons, must
 * look to the game just as they do on an engine in its own process.
 *
 * All shapes are square and on a lattice, so that no gap lies between the distance at which a
 * contact begins and that at which it ends. COLLIDE_CASES sets the number of matches. */
#include <collide/collide.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "relay.h"
#include "support/daemon.h"
#include "support/folder.h"
#include "support/random.h"
#include "support/test.h"

enum {
    ROUNDS = 40,
    MAX_PIPELINE = 4,
    BODY_IDS = 10,
    SHAPE_IDS = 5,
    ROWS = 4,
    STORY_BYTES = 8192,
    PATIENCE_MS = 120000,
    CUBE_POINTS = 200
};

/* A request, with room for all that it points at. */
typedef struct {
    cld_request request;
    cld_part parts[ROWS + 1][2];
    cld_body put[ROWS];
    uint64_t removed, ids[ROWS];
    cld_dvec3 positions[ROWS];
    cld_quat rotations[ROWS];
    cld_query query;
} move;

static cld_dvec3 lattice_point(random_source *dice) {
    return (cld_dvec3){0.25 * random_below(dice, 12), 0.25 * random_below(dice, 5),
                       0.25 * random_below(dice, 12)};
}

static cld_quat quarter_turn(random_source *dice) {
    return random_below(dice, 2) ? (cld_quat){0, 0, 0, 1}
                                 : (cld_quat){0, 0.70710678f, 0, 0.70710678f};
}

static uint64_t any_id(random_source *dice, uint32_t count) {
    return 1 + random_below(dice, count);
}

/* A request that is big enough to be built in the background. */
static cld_shape big_cube(void) {
    static cld_vec3 points[CUBE_POINTS];
    for (size_t i = 0; i < CUBE_POINTS; i++) {
        points[i] = (cld_vec3){(float)(i & 1), (float)(i >> 1 & 1), (float)(i >> 2 & 1)};
    }
    return cld_shape_hull(points, CUBE_POINTS);
}

static cld_shape any_shape(random_source *dice, cld_part parts[2]) {
    switch (random_below(dice, 8)) {
    case 0:
        return big_cube();
    case 1:
        parts[0] = (cld_part){any_id(dice, SHAPE_IDS), .pose.position.x = 0.5};
        parts[1] = (cld_part){any_id(dice, SHAPE_IDS), .pose.position.x = -1};
        return (cld_shape){CLD_SHAPE_COMPOUND, .compound = {parts, 2}};
    case 2:
        return (cld_shape){CLD_SHAPE_SCALED, .scaled = {any_id(dice, SHAPE_IDS), {2, 1, 1}}};
    case 3:
    case 4:
        return (cld_shape){.id = any_id(dice, SHAPE_IDS)};
    default:
        return cld_shape_box(0.25f * (float)any_id(dice, 4), 0.25f, 0.5f);
    }
}

/* Ids are drawn blindly, so many rows are rejected. */
static void invent_tick(random_source *dice, uint64_t *number, move *out) {
    cld_tick_input *tick = &out->request.tick;
    *tick = (cld_tick_input){.remove = &out->removed, .put = out->put};
    *number += 2;
    tick->number = random_below(dice, 3) == 0 ? 0 : *number;
    tick->remove_count = random_below(dice, 3) == 0;
    tick->put_count = random_below(dice, ROWS);
    out->removed = any_id(dice, BODY_IDS);
    for (size_t i = 0; i < ROWS; i++) {
        cld_body *body = &out->put[i];
        *body = (cld_body){.id = any_id(dice, BODY_IDS), .motion = CLD_MOTION_DISCRETE};
        body->shape = any_shape(dice, out->parts[i]);
        body->pose.position = lattice_point(dice);
        body->pose.rotation = quarter_turn(dice);
        body->layer = random_below(dice, 20) == 0 ? 99 : 0;
        body->group = random_below(dice, 5);
        out->ids[i] = any_id(dice, BODY_IDS);
        out->positions[i] = lattice_point(dice);
        out->rotations[i] = quarter_turn(dice);
    }
    tick->transforms =
        (cld_transforms){.count = ROWS, .ids = out->ids, .positions = out->positions};
    tick->transforms.rotations = random_below(dice, 2) ? out->rotations : NULL;
    tick->detail.stay = random_below(dice, 2);
}

static void invent(random_source *dice, uint64_t *number, move *out) {
    const uint32_t choice = random_below(dice, 10);
    if (choice < 2) {
        out->request =
            (cld_request){CLD_REQUEST_REGISTER_SHAPE, .register_shape.id = any_id(dice, SHAPE_IDS)};
        out->request.register_shape.shape = any_shape(dice, out->parts[ROWS]);
    } else if (choice == 2) {
        out->request =
            (cld_request){CLD_REQUEST_RELEASE_SHAPE, .release_shape = any_id(dice, SHAPE_IDS)};
    } else if (choice == 3) {
        out->positions[0] = lattice_point(dice);
        out->query =
            (cld_query){CLD_QUERY_OVERLAPS, .pick = CLD_PICK_ALL,
                        .overlaps = {cld_shape_sphere(0), 1, {.positions = out->positions}, 100}};
        out->request = (cld_request){CLD_REQUEST_ASK, .ask = {&out->query, 1}};
    } else {
        out->request.kind = CLD_REQUEST_TICK;
        invent_tick(dice, number, out);
    }
}

static void describe(const cld_message *message, FILE *out) {
    fprintf(out, "kind %d, code %d:", message->kind, message->error.code);
    if (message->kind == CLD_MESSAGE_TICK_RESULT) {
        const cld_tick_result *result = &message->tick_result;
        fprintf(out, " tick %" PRIu64 ", %zu rejected,", result->number, result->rejection_count);
        for (size_t i = 0; i < result->contacts.count; i++) {
            const cld_contact row = cld_contact_at(&result->contacts, i);
            fprintf(out, " %" PRIu64 "-%" PRIu64 " %s", row.a, row.b, cld_event_name(row.event));
        }
    } else if (message->kind == CLD_MESSAGE_ANSWERS) {
        const cld_hits *hits = &message->answers.answers->hits;
        fprintf(out, " after tick %" PRIu64, message->answers.tick);
        for (size_t i = 0; i < hits->count; i++) {
            fprintf(out, " %" PRIu64 " at %a", hits->bodies[i], hits->distances[i]);
        }
    } else if (message->kind == CLD_MESSAGE_SHAPE_INFO) {
        fprintf(out, " to %g", message->shape_info.bounds_max.x);
    }
}

static void play(cld_client *client, const move *moves, size_t count, char stories[][STORY_BYTES]) {
    const uint64_t first = cld_last_request(client) + 1;
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(cld_send(client, &moves[i].request, NULL), CLD_OK);
    }
    for (size_t i = 0; i < count; i++) {
        const cld_message *message = NULL;
        if (cld_poll(client, PATIENCE_MS, &message) != CLD_OK) {
            fail_msg("%s", cld_last_error(client));
            return;
        }
        assert_in_range(message->request, first, first + count - 1);
        FILE *out = fmemopen(stories[message->request - first], STORY_BYTES, "w");
        describe(message, out);
        fclose(out);
    }
}

static void plan_cuts(random_source *dice, relay *middle, const test_daemon daemons[2]) {
    relay_cut cuts[2];
    for (size_t i = 0; i < ARRAY_COUNT(cuts); i++) {
        cuts[i].toward_server = random_below(dice, 3) == 0;
        cuts[i].after_bytes = random_below(dice, i == 0 ? 100 : 1500);
        cuts[i].unnoticed = random_below(dice, 2);
        cuts[i].then_use = random_below(dice, 2) ? NULL : daemons[random_below(dice, 2)].address;
    }
    const uint32_t choice = random_below(dice, 12);
    relay_plan(middle, cuts, choice == 0 ? 2 : choice < 6);
}

static cld_reconnections play_match(uint64_t seed, relay *middle, const test_daemon daemons[2]) {
    random_source dice = {seed};
    char name[32];
    snprintf(name, sizeof name, "match-%" PRIu64, seed);
    cld_client *clients[2];
    for (int i = 0; i < 2; i++) {
        clients[i] =
            cld_create(&(cld_options){.timeout_ms = PATIENCE_MS, .reconnect_ms = PATIENCE_MS});
        assert_int_equal(cld_connect(clients[i], i == 0 ? "embedded:" : middle->address), CLD_OK);
    }
    uint64_t number = 0;
    for (int round = 0; round < ROUNDS; round++) {
        move moves[MAX_PIPELINE];
        const size_t count = random_below(&dice, 2) ? 1 : any_id(&dice, MAX_PIPELINE);
        for (size_t i = 0; i < count; i++) {
            invent(&dice, &number, &moves[i]);
        }
        if (round == 0) {
            moves[0].request =
                (cld_request){CLD_REQUEST_OPEN, .open.world = seed % 5 == 0 ? NULL : name};
        }
        plan_cuts(&dice, middle, daemons);
        static char stories[2][MAX_PIPELINE][STORY_BYTES];
        play(clients[0], moves, count, stories[0]);
        play(clients[1], moves, count, stories[1]);
        for (size_t i = 0; i < count; i++) {
            if (strcmp(stories[0][i], stories[1][i]) != 0) {
                fail_msg("seed %" PRIu64 ", round %d, request %zu of %zu\nexpected %s\n but got %s",
                         seed, round, i, count, stories[0][i], stories[1][i]);
            }
        }
    }
    const cld_reconnections count = cld_get_reconnections(clients[1]);
    cld_destroy(clients[0]);
    cld_destroy(clients[1]);
    return count;
}

static void test_outages_change_nothing_that_the_game_sees(void **state) {
    (void)state;
    const char *cases = getenv("COLLIDE_CASES");
    const uint64_t matches = cases == NULL ? 6 : strtoull(cases, NULL, 10);
    test_folder folder;
    test_daemon daemons[2];
    relay middle;
    folder_create(&folder);
    assert_true(test_daemon_start(&daemons[0], NULL, 1) && test_daemon_start(&daemons[1], NULL, 2));
    relay_start(&middle, folder_path(&folder, "relay"), daemons[0].address);
    cld_reconnections total = {0};
    for (uint64_t seed = 1; seed <= matches; seed++) {
        const cld_reconnections count = play_match(seed, &middle, daemons);
        total.connections += count.connections;
        total.rebuilds += count.rebuilds;
    }
    print_message("%" PRIu64 " reconnections, %" PRIu64 " with a rebuild\n", total.connections,
                  total.rebuilds);
    assert_true(total.rebuilds > 2 * matches && total.connections - total.rebuilds > 2 * matches);
    relay_stop(&middle);
    assert_true(test_daemon_stop(&daemons[0]) == 0 && test_daemon_stop(&daemons[1]) == 0);
    folder_remove(&folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_outages_change_nothing_that_the_game_sees)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
