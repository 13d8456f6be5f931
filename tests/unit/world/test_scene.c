/* What holds for a whole busy scene: the same bits, and no allocation. */
#include "scene.h"
#include "support/test.h"

static void test_any_number_of_workers_gives_the_same_bits(void **state) {
    (void)state;
    const scene_record alone = scene_play(1);
    for (int event = EVENT_BEGIN; event <= EVENT_LOST; event++) {
        assert_true(alone.events[event] > 20);
    }
    assert_true(alone.hits > 1000 && alone.manifold_points > 1000);
    assert_int_equal(scene_play(2).hash, alone.hash);
    assert_int_equal(scene_play(8).hash, alone.hash);
}

static void test_a_steady_tick_allocates_nothing(void **state) {
    (void)state;
    enum { KEPT = 150 };
    static scene s;
    scene_open(&s, &s.rig.alone);
    size_t allocations = 0;
    for (int number = 0; number < 4 * SCENE_PERIOD; number++) {
        allocations = number == 3 * SCENE_PERIOD ? s.rig.account.allocations : allocations;
        tick_input input = scene_tick(&s, number);
        input.remove = &s.ids[KEPT];
        input.remove_count = number == 1 ? SCENE_BODIES - KEPT : 0;
        input.transforms.count = KEPT;
        assert_true(rig_tick(&s.rig, input).contacts.count > 0);
    }
    assert_int_equal(s.rig.account.allocations, allocations);
    rig_close(&s.rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_number_of_workers_gives_the_same_bits),
        cmocka_unit_test(test_a_steady_tick_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
