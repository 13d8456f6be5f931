/* Random worlds, rewound: to a tick, against what each query gave live then, and between two ticks,
 * against brute force. COLLIDE_WORLDS and COLLIDE_SEED choose the worlds. */
#include <inttypes.h>
#include <string.h>

#include "base/macros.h"
#include "inquiry.h"
#include "support/test.h"
#include "world/snapshot.h"

enum { STEPS = 120, PAIRS = 6 };

/* What was so at one tick, and what a query gave then. */
typedef struct {
    uint64_t tick;
    model_body bodies[MODEL_BODIES];
    uint32_t breaks[MODEL_BODIES]; /* How often each had been put, removed or teleported. */
    bool asked;
    inquiry hits;
    query questions[1 + PAIRS];
    answer answers[1 + PAIRS];
    snapshot *copy; /* Of the world at some later tick. */
} memory;

typedef struct {
    rig rig;
    crowd crowd;
    uint64_t seed;
    uint32_t history_ticks, lull;
    size_t steps;
    memory past[STEPS];
    arena kept;
    size_t faults, hit_count, refusals;
} game;

static uint32_t below(game *g, size_t bound) {
    return random_below(&g->crowd.random, (uint32_t)bound);
}

static size_t index_of(const game *g, uint64_t id) {
    return id / g->crowd.model.bodies[0].spec.id - 1;
}

static void count_breaks(const game *g, const tick_input *input, uint32_t *breaks) {
    for (size_t i = 0; i < input->remove_count; i++) {
        breaks[index_of(g, input->remove[i])]++;
    }
    for (size_t i = 0; i < input->put_count; i++) {
        breaks[index_of(g, input->put[i].id)]++;
    }
    for (size_t i = 0; i < input->transforms.teleport_count; i++) {
        breaks[index_of(g, input->transforms.teleports[i])]++;
    }
}

/* Lulls come and go, so that bodies rest for any length of time. Some ticks are refused for lack
 * of memory before they fit, which must leave no trace. */
static void play_tick(game *g) {
    memory *now = &g->past[g->steps];
    tick_input input = {0};
    if (g->lull > 0) {
        g->lull--;
    } else {
        input = crowd_next_tick(&g->crowd);
        g->lull = below(g, g->seed % 2 ? 4 : 25) == 0 ? below(g, 30) : 0;
    }
    input.number = world_get_stats(g->rig.space).tick + 1 + (below(g, 5) == 0 ? below(g, 9) : 0);
    budget *account = &g->rig.world_account;
    tick_result result;
    error err;
    account->limit_bytes = below(g, 3) == 0 ? account->used_bytes : 0;
    for (size_t room = 1;
         world_tick(g->rig.space, &input, g->rig.self, &g->rig.out, &result, &err) != STATUS_OK;
         room *= 2) {
        assert_int_equal(err.code, STATUS_LIMIT_EXCEEDED);
        g->refusals += strstr(err.message, "history") != NULL;
        account->limit_bytes = account->used_bytes + room;
    }
    account->limit_bytes = 0;
    arena_reset(&g->rig.out, SIZE_MAX);

    *now = (memory){.tick = input.number};
    memcpy(now->bodies, g->crowd.model.bodies, sizeof now->bodies);
    if (g->steps++ > 0) {
        memcpy(now->breaks, now[-1].breaks, sizeof now->breaks);
    }
    count_breaks(g, &input, now->breaks);
}

static void ask_live(game *g, memory *now) {
    now->asked = true;
    inquiry_draw(&g->crowd, (query_kind)below(g, 3), &now->hits);
    now->questions[0] = now->hits.question;
    now->questions[0].pick = (query_pick)below(g, 3);
    for (size_t i = 1; i <= PAIRS; i++) {
        pair_query pair = {.a.body = now->bodies[below(g, MODEL_BODIES)].spec.id};
        pair.b.body = now->bodies[below(g, MODEL_BODIES)].spec.id;
        if (pair.a.body == pair.b.body || below(g, 2) == 0) {
            pair.b = (pair_operand){.shape = g->crowd.shapes[below(g, FORM_COUNT)]};
            pair.b.pose = pose_spec_of(crowd_somewhere(&g->crowd), DQUAT_IDENTITY);
        }
        now->questions[i] = (query){.kind = QUERY_PAIR, .pair = pair};
    }
    world_ask_all(g->rig.space, now->questions, 1 + PAIRS, g->rig.self, &g->kept, now->answers);
}

#define SAME_COLUMN(a, b, column, count)                                                           \
    ((count) == 0 || memcmp((const char *)(a)->column, (const char *)(b)->column,                  \
                            (count) * sizeof *(a)->column) == 0)

/* A sweep closes in on its hit by steps, which depend on the best hit known so far. */
static bool nearly_same_hits(const hit_columns *a, const hit_columns *b) {
    bool same = SAME_COLUMN(a, b, bodies, a->count);
    for (size_t i = 0; i < a->count; i++) {
        same &= fabsf(a->distances[i] - b->distances[i]) <= ACCURACY / 20;
    }
    return same;
}

/* Bit for bit, but PICK_ANY may name any body that the row hits. */
static bool same_hits(const hit_columns *a, const hit_columns *b, const query *question) {
    const size_t count = a->count;
    if (count != b->count || !SAME_COLUMN(a, b, rows, count) ||
        a->truncated_count != b->truncated_count ||
        !SAME_COLUMN(a, b, truncated, a->truncated_count)) {
        return false;
    }
    if (question->kind == QUERY_SWEEPS && question->pick == PICK_CLOSEST) {
        return nearly_same_hits(a, b);
    }
    return question->pick == PICK_ANY ||
           (SAME_COLUMN(a, b, bodies, count) && SAME_COLUMN(a, b, distances, count) &&
            SAME_COLUMN(a, b, points, 3 * count) && SAME_COLUMN(a, b, normals, 3 * count) &&
            SAME_COLUMN(a, b, sites.features, count) && SAME_COLUMN(a, b, sites.parts, count) &&
            SAME_COLUMN(a, b, sites.elements, count) && SAME_COLUMN(a, b, sites.materials, count) &&
            SAME_COLUMN(a, b, sites.uv, 2 * count));
}

static bool same_answer(const answer *a, const answer *b, const query *question) {
    if (a->kind != b->kind || a->rejections.count != b->rejections.count) {
        return false;
    }
    if (a->kind == ANSWER_CONTACTS) {
        return a->contacts.count == 1 && b->contacts.count == 1 &&
               SAME_COLUMN(a, b, contacts.distances, 1) && SAME_COLUMN(a, b, contacts.points, 3) &&
               SAME_COLUMN(a, b, contacts.normals, 3);
    }
    return a->kind == ANSWER_ERROR ? a->error.code == b->error.code
                                   : same_hits(&a->hits, &b->hits, question);
}

static void ask_again(game *g, size_t step, bool of_copy) {
    memory *then = &g->past[step];
    for (size_t i = 0; then->asked && i <= PAIRS; i++) {
        then->questions[i].rewind = (query_rewind){.wanted = true, .from_tick = then->tick};
        answer reply;
        world_ask(of_copy ? snapshot_world(then->copy) : g->rig.space, &then->questions[i],
                  g->rig.self, &g->rig.out, &reply);
        if (!of_copy && step + g->history_ticks < g->steps) {
            assert_true(reply.kind == ANSWER_ERROR && reply.error.code == STATUS_OUT_OF_RANGE);
        } else if (!same_answer(&reply, &then->answers[i], &then->questions[i])) {
            print_error("seed %" PRIu64 ", step %zu seen from %zu: kind %d, pick %d differs\n",
                        g->seed, step + 1, g->steps, then->questions[i].kind,
                        then->questions[i].pick);
            g->faults++;
        }
        g->hit_count += reply.kind == ANSWER_HITS ? reply.hits.count : 0;
    }
}

static void compare_with_live(game *g) {
    if (below(g, 3) == 0) {
        ask_live(g, &g->past[g->steps - 1]);
    }
    const size_t reach = size_min(g->history_ticks + 1, g->steps);
    const size_t step = g->steps - 1 - below(g, reach);
    memory *then = &g->past[step];
    ask_again(g, step, false);
    ask_again(g, g->steps - reach + (reach > 1 && below(g, 4) > 0), false);
    if (then->asked && then->copy == NULL && step + g->history_ticks >= g->steps && step % 3 == 0) {
        then->copy = snapshot_take(g->rig.space, then->questions, 1 + PAIRS, &g->kept);
    }
    for (size_t i = 0; g->steps == STEPS && i < STEPS; i++) {
        if (g->past[i].copy != NULL) {
            ask_again(g, i, true);
            snapshot_release(g->past[i].copy);
        }
    }
}

static void blend_body(model_body *from, const model_body *to, double blend) {
    const path route = {from->at, dvec3_sub(to->at.position, from->at.position),
                        dquat_spin_between(from->at.rotation, to->at.rotation)};
    from->at = path_at(&route, blend);
}

static void check_pair(game *g, model *seen, query_rewind rewind) {
    const model_body *a = &seen->bodies[below(g, MODEL_BODIES)];
    const placement at = {crowd_somewhere(&g->crowd), DQUAT_IDENTITY};
    const pair_operand b = {0, g->crowd.shapes[0], pose_spec_of(at.position, at.rotation)};
    const answer reply = rig_ask(
        &g->rig, &(query){QUERY_PAIR, .rewind = rewind, .pair = {.a.body = a->spec.id, .b = b}});
    if (a->present) {
        assert_int_equal(reply.kind, ANSWER_CONTACTS);
        assert_float_equal(reply.contacts.distances[0],
                           model_distance(seen, a->spec.shape, &a->at, b.shape, &at, INFINITY),
                           ACCURACY);
    } else {
        assert_true(reply.kind == ANSWER_ERROR && reply.error.code == STATUS_NOT_FOUND);
    }
}

static void compare_with_brute_force(game *g) {
    static model seen;
    static inquiry q;
    if (below(g, 12) != 0) {
        return;
    }
    const size_t back = below(g, size_min(g->history_ticks, g->steps));
    const memory *from = &g->past[g->steps - 1 - back];
    const memory *to = from + below(g, 1 + (below(g, 2) == 0 ? size_min(back, 4) : back));
    const float blend = below(g, 8) == 0 ? 1 : (float)random_between(&g->crowd.random, 0, 1);
    memcpy(seen.bodies, from->bodies, sizeof seen.bodies);
    for (size_t i = 0; i < MODEL_BODIES; i++) {
        if (from->breaks[i] == to->breaks[i] && from->bodies[i].spec.motion != MOTION_STATIC) {
            blend_body(&seen.bodies[i], &to->bodies[i], blend);
        }
    }
    inquiry_draw(&g->crowd, (query_kind)below(g, 3), &q);
    q.question.rewind = (query_rewind){true, from->tick, to->tick, blend};
    g->faults += inquiry_count_faults(&g->rig, &seen, &q.question, g->seed, &g->hit_count);
    for (int i = 0; i < PAIRS; i++) {
        check_pair(g, &seen, q.question.rewind);
    }
    arena_free(&seen.scratch);
}

static void play_worlds(void (*compare)(game *g)) {
    static const uint32_t lengths[] = {64, 100, 1, 37, 2, 200, 8, 17};
    static game g;
    const uint64_t first = number_from_environment("COLLIDE_SEED", 1);
    const uint64_t count = number_from_environment("COLLIDE_WORLDS", ARRAY_COUNT(lengths));
    g.faults = g.hit_count = g.refusals = 0;
    for (g.seed = first; g.seed < first + count; g.seed++) {
        world_settings settings = WORLD_DEFAULT_SETTINGS;
        g.history_ticks = settings.history_ticks = lengths[g.seed % ARRAY_COUNT(lengths)];
        rig_open_with(&g.rig, &settings, &WORLD_DEFAULT_LIMITS);
        crowd_start(&g.crowd, &g.rig, g.seed);
        for (g.steps = g.lull = 0; g.steps < STEPS;) {
            play_tick(&g);
            compare(&g);
        }
        arena_free(&g.kept);
        rig_close(&g.rig);
    }
    assert_int_equal(g.faults, 0);
    assert_true(g.hit_count > 100 * count && g.refusals > 0);
}

static void test_a_rewound_query_gives_what_it_gave_live(void **state) {
    (void)state;
    play_worlds(compare_with_live);
}

static void test_a_blend_matches_brute_force(void **state) {
    (void)state;
    play_worlds(compare_with_brute_force);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_rewound_query_gives_what_it_gave_live),
        cmocka_unit_test(test_a_blend_matches_brute_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
