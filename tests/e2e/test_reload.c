/* SIGHUP. */
#include <string.h>

#include "e2e/site.h"

static uint64_t limit_of(const response *reply, const char *name) {
    for (size_t i = 0; i < reply->opened->n_limits; i++) {
        if (strcmp(reply->opened->limits[i]->key, name) == 0) {
            return reply->opened->limits[i]->value;
        }
    }
    return 0;
}

static void test_limits_change_but_a_live_world_keeps_its_own(void **state) {
    site *place = *state;
    site_start(place, "worlds = 1\nshapes = 2\n");
    peer *owner = site_open(place, OPEN(CREATE, "old", ));
    peer *other = site_connect(place);
    peer_call(other, GET_STATUS);
    peer_expect_refusal(other, OPEN(CREATE, "new", ), STATUS_LIMIT_EXCEEDED, "worlds allows 1");

    site_reload(place, "worlds = 2\nshapes = 1\nworkers = 200\n", "reloaded");
    assert_true(test_daemon_await_log(&place->daemon, "only with a restart"));
    assert_int_equal(limit_of(peer_call(other, OPEN(CREATE, "new", )), "shapes"), 1);
    peer_call(other, REGISTER(1, SPHERE(1)));
    peer_expect_refusal(other, REGISTER(2, SPHERE(2)), STATUS_LIMIT_EXCEEDED, "shapes allows 1");
    peer_call(owner, REGISTER(1, SPHERE(1)));
    peer_call(owner, REGISTER(2, SPHERE(2)));
    const response *joined = peer_call(site_connect(place), OPEN(JOIN, "old", ));
    assert_int_equal(limit_of(joined, "shapes"), 2);
    assert_int_equal(limit_of(joined, "worlds"), 2);
}

static void test_a_bad_file_changes_nothing(void **state) {
    site *place = *state;
    site_start(place, "worlds = 1\n");
    site_reload(place, "worlds = 2\nbodies = lots\n", "collided.conf:2: bodies is \"lots\"");
    assert_int_equal(limit_of(peer_call(site_connect(place), OPEN(CREATE, "", )), "worlds"), 1);
}

static void test_memory_is_not_capped_below_its_use(void **state) {
    site *place = *state;
    site_start(place, "");
    peer *owner = site_open(place, OPEN(CREATE, "", ));
    peer_tick(owner, peer_row_of_balls(owner, 2000));
    site_reload(place, "memory_bytes = 1MiB\n", "kept the old configuration: memory_bytes is");
    peer_tick(owner, peer_row_of_balls(owner, 4000));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SITE_TEST(test_limits_change_but_a_live_world_keeps_its_own),
        SITE_TEST(test_memory_is_not_capped_below_its_use),
        SITE_TEST(test_a_bad_file_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
