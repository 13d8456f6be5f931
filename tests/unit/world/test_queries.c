/* Rays, sweeps and overlaps, with every pick and filter, against asking each body in turn. The
 * world is asked between random ticks. COLLIDE_WORLDS and COLLIDE_SEED choose the worlds. */
#include "base/macros.h"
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

enum { BATCH = 700 };

typedef struct {
    pool_job job;
    rig rig;
    query questions[BATCH];
    answer together[BATCH];
} batch;

static void ask_together(pool_job *job, worker *self) {
    batch *b = CONTAINER_OF(job, batch, job);
    world_ask_all(b->rig.space, b->questions, BATCH, self, &b->rig.out, b->together);
}

/* Their rows make one loop, whose chunks begin anywhere within a query. */
static void test_many_queries_on_a_pool_give_what_each_gives_alone(void **state) {
    (void)state;
    static batch b = {.job.run = ask_together};
    static crowd c;
    static inquiry q;
    rig_open(&b.rig, 0.005f);
    crowd_start(&c, &b.rig, 1);
    for (int tick = 0; tick < 20; tick++) {
        rig_tick(&b.rig, crowd_next_tick(&c));
    }
    inquiry_draw(&c, QUERY_RAYS, &q);
    for (size_t i = 0; i < BATCH; i++) {
        b.questions[i] = q.question;
        b.questions[i].pick = (query_pick)(i % 3);
        b.questions[i].rays.count = random_below(&c.random, i % 2 ? 3 : INQUIRY_ROWS + 1);
        b.questions[i].rewind.wanted = i % 50 == 0;
    }
    pool *workers = pool_create(4, &b.rig.account);
    pool_submit(workers, &b.job, POOL_URGENT);
    pool_destroy(workers);
    size_t hit_count = 0;
    for (size_t i = 0; i < BATCH; i++) {
        const answer alone = rig_ask(&b.rig, &b.questions[i]);
        const answer *together = &b.together[i];
        assert_int_equal(together->kind, i % 50 == 0 ? ANSWER_ERROR : ANSWER_HITS);
        assert_int_equal(together->rejections.count, alone.rejections.count);
        if (alone.kind == ANSWER_HITS) {
            const size_t count = alone.hits.count;
            assert_int_equal(together->hits.count, count);
            assert_memory_equal(together->hits.rows, alone.hits.rows, count * sizeof(uint32_t));
            assert_memory_equal(together->hits.bodies, alone.hits.bodies, count * sizeof(uint64_t));
            hit_count += count;
        }
    }
    assert_true(hit_count > BATCH);
    arena_free(&c.model.scratch);
    rig_close(&b.rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rays_match_brute_force),
        cmocka_unit_test(test_sweeps_match_brute_force),
        cmocka_unit_test(test_overlaps_match_brute_force),
        cmocka_unit_test(test_many_queries_on_a_pool_give_what_each_gives_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
