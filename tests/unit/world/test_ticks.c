/* Whole worlds under random ticks, against the model. COLLIDE_WORLDS sets how many worlds each
 * test plays, and COLLIDE_SEED the first one's seed. */
#include <inttypes.h>

#include "crowd.h"
#include "support/test.h"

enum { TICKS = 60 };

typedef enum { SHORT_OF_NOTHING, SHORT_OF_PAIRS, SHORT_OF_MEMORY } shortage;

typedef struct {
    rig rig;
    crowd crowd;
    size_t refusals, overflows, recoveries;
    bool overflowed;
} game;

static void check_rejections(const crowd *c, const rejection_list *given) {
    assert_int_equal(given->count, c->rejection_count);
    for (size_t i = 0; i < given->count; i++) {
        assert_string_equal(given->items[i].field, c->rejections[i].field);
        assert_int_equal(given->items[i].row, c->rejections[i].row);
        assert_int_equal(given->items[i].error.code, c->rejections[i].error.code);
    }
}

static void check_bodies(game *g) {
    body_spec *listed = NULL;
    size_t count = 0;
    error err;
    assert_int_equal(world_list_bodies(g->rig.space, &g->rig.out, &listed, &count, &err),
                     STATUS_OK);
    size_t next = 0;
    for (int i = 0; i < MODEL_BODIES; i++) {
        const model_body *expected = &g->crowd.model.bodies[i];
        if (expected->present) {
            assert_true(next < count && listed[next].id == expected->spec.id &&
                        listed[next].shape == expected->spec.shape);
            assert_memory_equal(listed[next++].pose.position, &expected->at.position,
                                sizeof(dvec3));
        }
    }
    assert_int_equal(next, count);
}

static const char *check_touching(game *g) {
    uint64_t ids[MODEL_BODIES];
    query question = {.kind = QUERY_TOUCHING, .touching = {.bodies = ids}};
    const uint64_t chosen = random_below(&g->crowd.random, 2) ? random_bits(&g->crowd.random) : 0;
    for (int i = 0; i < MODEL_BODIES; i++) {
        if (chosen >> i & 1) {
            ids[question.touching.body_count++] = g->crowd.model.bodies[i].spec.id;
        }
    }
    const answer reply = rig_ask(&g->rig, &question);
    assert_int_equal(reply.kind, ANSWER_CONTACTS);
    return model_check_touching(&g->crowd.model, &reply.contacts,
                                chosen == 0 ? UINT64_MAX : chosen);
}

/* A refused tick has changed nothing, so it can be sent again with more memory. */
static tick_result tick_with_little_memory(game *g, const tick_input *input) {
    budget *account = &g->rig.account;
    tick_result result;
    if (random_below(&g->crowd.random, 2) == 0) {
        arena_free(&g->rig.out);
        arena_free(&g->rig.alone.scratch);
    }
    const uint32_t most = 1u << (4 + random_below(&g->crowd.random, 17));
    for (size_t room = 1 + random_below(&g->crowd.random, most);; room *= 2, g->refusals++) {
        account->limit_bytes = account->used_bytes + room;
        const status code = rig_try_tick(&g->rig, *input, &result);
        account->limit_bytes = 0;
        if (code == STATUS_OK) {
            return result;
        }
        assert_int_equal(code, STATUS_LIMIT_EXCEEDED);
    }
}

static const char *play_tick(game *g, shortage lack) {
    const tick_input input = crowd_next_tick(&g->crowd);
    const bool tight = lack == SHORT_OF_MEMORY && random_below(&g->crowd.random, 2) == 0;
    const tick_result result =
        tight ? tick_with_little_memory(g, &input) : rig_tick(&g->rig, input);
    const bool overflowed = result.overflow.code != STATUS_OK;
    g->overflows += overflowed;
    g->recoveries += g->overflowed && !overflowed;
    g->overflowed = overflowed;
    check_bodies(g);
    if (!overflowed || !tight) {
        check_rejections(&g->crowd, &result.rejections);
    }
    if (overflowed) {
        assert_int_equal(result.overflow.code, STATUS_LIMIT_EXCEEDED);
        return result.contacts.count == 0 ? NULL : "a tick that overflowed has contacts";
    }
    const char *fault = model_check_tick(&g->crowd.model, &result.contacts, input.detail.stay);
    return fault != NULL ? fault : check_touching(g);
}

static void play_worlds(shortage lack) {
    static const float distances[] = {0.005f, 0.001f, 0.15f};
    static game g;
    const uint64_t first = number_from_environment("COLLIDE_SEED", 1);
    const uint64_t count = number_from_environment("COLLIDE_WORLDS", 6);
    size_t seen[EVENT_LOST + 1] = {0};
    size_t faults = 0;
    g = (game){.refusals = 0};
    for (uint64_t seed = first; seed < first + count; seed++) {
        world_settings settings = WORLD_DEFAULT_SETTINGS;
        world_limits limits = WORLD_DEFAULT_LIMITS;
        settings.contact_distance = distances[seed % 3];
        settings.penetration_depth = seed % 2 ? 0.005f : 0.1f;
        limits.pairs = lack == SHORT_OF_PAIRS ? 200 : limits.pairs;
        rig_open_with(&g.rig, &settings, &limits);
        crowd_start(&g.crowd, &g.rig, 3 * seed + lack);
        g.crowd.half_width = lack == SHORT_OF_PAIRS ? 5 : g.crowd.half_width;
        for (int tick = 1; tick <= TICKS; tick++) {
            const char *fault = play_tick(&g, lack);
            if (fault != NULL) {
                print_error("seed %" PRIu64 ", tick %d: %s\n", seed, tick, fault);
                faults++;
                break;
            }
        }
        for (int event = EVENT_BEGIN; event <= EVENT_LOST; event++) {
            seen[event] += g.crowd.model.events_seen[event];
        }
        arena_free(&g.crowd.model.scratch);
        rig_close(&g.rig);
    }
    assert_int_equal(faults, 0);
    for (int event = EVENT_BEGIN; event <= EVENT_LOST; event++) {
        assert_true(seen[event] > 0);
    }
    assert_int_equal(g.overflows > 0 && g.recoveries > 0, lack != SHORT_OF_NOTHING);
    assert_int_equal(g.refusals > 0, lack == SHORT_OF_MEMORY);
}

static void test_random_ticks_match_the_model(void **state) {
    (void)state;
    play_worlds(SHORT_OF_NOTHING);
}

static void test_contacts_catch_up_after_too_many_pairs(void **state) {
    (void)state;
    play_worlds(SHORT_OF_PAIRS);
}

static void test_contacts_catch_up_after_too_little_memory(void **state) {
    (void)state;
    play_worlds(SHORT_OF_MEMORY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_ticks_match_the_model),
        cmocka_unit_test(test_contacts_catch_up_after_too_many_pairs),
        cmocka_unit_test(test_contacts_catch_up_after_too_little_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
