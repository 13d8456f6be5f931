/* Rays, sweeps and overlaps, with every pick and filter, against asking each body in turn. The
 * world is asked between random ticks. COLLIDE_WORLDS and COLLIDE_SEED choose the worlds. */
#include "inquiry.h"
#include "support/test.h"

static void ask_worlds(query_kind kind) {
    static crowd c;
    static inquiry q;
    const uint64_t first = number_from_environment("COLLIDE_SEED", 1);
    const uint64_t count = number_from_environment("COLLIDE_WORLDS", 8);
    size_t faults = 0;
    size_t hit_count = 0;
    for (uint64_t seed = first; seed < first + count; seed++) {
        rig r;
        rig_open(&r, 0.005f);
        crowd_start(&c, &r, seed);
        for (int tick = 0; tick < 24; tick++) {
            if (tick % 8 == 0 || tick == 23) {
                inquiry_draw(&c, kind, &q);
                faults += inquiry_count_faults(&r, &c.model, &q.question, seed, &hit_count);
            }
            rig_tick(&r, crowd_next_tick(&c));
        }
        arena_free(&c.model.scratch);
        rig_close(&r);
    }
    assert_int_equal(faults, 0);
    assert_true(hit_count > 20 * count);
}

static void test_rays_match_brute_force(void **state) {
    (void)state;
    ask_worlds(QUERY_RAYS);
}

static void test_sweeps_match_brute_force(void **state) {
    (void)state;
    ask_worlds(QUERY_SWEEPS);
}

static void test_overlaps_match_brute_force(void **state) {
    (void)state;
    ask_worlds(QUERY_OVERLAPS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rays_match_brute_force),
        cmocka_unit_test(test_sweeps_match_brute_force),
        cmocka_unit_test(test_overlaps_match_brute_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
