/* With a single worker, heavy work does not hold up light work. Nothing here is timed: the linker
 * sends ticks and builds through this file, where the heavy ones wait for the test's word. */
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "shape/store.h"
#include "unit/service/rig.h"
#include "world/world.h"

/* A tick's number says what it does. */
enum { LONG = 1000, HELD = 2000, LONG_NS = 9000000, MAX_NAPS = 120000 };

static sem_t holding, may_go;
static _Atomic int niceness_of_tick;

static void hold(void) {
    sem_post(&holding);
    sem_wait(&may_go);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
__typeof__(world_tick) __real_world_tick, __wrap_world_tick;
__typeof__(shape_store_build) __real_shape_store_build, __wrap_shape_store_build;

status __wrap_world_tick(world *space, const tick_input *input, worker *self, arena *out,
                         tick_result *result, error *err) {
    niceness_of_tick = getpriority(PRIO_PROCESS, (id_t)gettid());
    const uint64_t start_ns = clock_thread_ns();
    while (input->number / LONG == 1 && clock_thread_ns() - start_ns < LONG_NS) {
    }
    if (input->number == HELD) {
        hold();
    }
    return __real_world_tick(space, input, self, out, result, err);
}

status __wrap_shape_store_build(shape_store *store, const shape_spec *spec,
                                const shape_limits *limits, arena *scratch, shape **built,
                                error *err) {
    if (spec->kind == SHAPE_MESH) {
        hold();
    }
    return __real_shape_store_build(store, spec, limits, scratch, built, err);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static int set_up(void **state) {
    if (rig_set_up(state) != 0) {
        return -1;
    }
    rig *bench = *state;
    bench->workers = 1;
    bench->shared = true;
    return rig_restart(bench, NULL) ? 0 : -1;
}

/* Lets the service's clock run, as a transport would. */
static void nap(rig *bench, int *naps) {
    assert_true(++*naps < MAX_NAPS);
    usleep(500);
    rig_pass_time(bench, 1);
}

static void await_hold(rig *bench) {
    for (int naps = 0; sem_trywait(&holding) != 0;) {
        nap(bench, &naps);
    }
}

static void await_result(rig *bench, peer *light) {
    for (int naps = 0; service_output_peek(rig_client(light), &(service_span){0}, 1) == 0;) {
        nap(bench, &naps);
    }
    assert_int_equal(peer_receive(light)->kind_case, COLLIDE__V1__RESPONSE__KIND_TICK_RESULT);
}

static void let_go(peer *held) {
    sem_post(&may_go);
    assert_int_not_equal(peer_receive(held)->kind_case, COLLIDE__V1__RESPONSE__KIND_ERROR);
}

static void test_a_build_holds_up_no_tick(void **state) {
    peer *builder = rig_open(*state, OPEN(CREATE, "", ));
    peer *light = rig_open(*state, OPEN(CREATE, "", ));
    peer_send(builder, REGISTER(1, peer_floor(builder, 30)));
    await_hold(*state);
    peer_tick(light, TICK());
    peer_tick(builder, TICK());
    let_go(builder);
}

static void test_a_tick_that_turns_out_long_is_passed(void **state) {
    rig *bench = *state;
    peer *heavy = rig_open(bench, OPEN(CREATE, "", ));
    peer *light = rig_open(bench, OPEN(CREATE, "", ));
    peer_send(heavy, TICK(.number = HELD));
    await_hold(bench);
    assert_int_equal(service_timeout_ms(bench->host), -1);
    for (int i = 0; i < 3; i++) {
        peer_send(light, TICK());
        assert_in_range(service_timeout_ms(bench->host), 0, 1);
        await_result(bench, light);
    }
    let_go(heavy);
}

static void test_worlds_that_stay_heavy_step_aside_until_they_are_light(void **state) {
    const int usual = getpriority(PRIO_PROCESS, 0);
    peer *light = rig_open(*state, OPEN(CREATE, "", ));
    peer *heavy[3];
    for (size_t i = 0; i < ARRAY_COUNT(heavy); i++) {
        heavy[i] = rig_open(*state, OPEN(CREATE, "", ));
        for (uint64_t number = LONG; number < LONG + 3; number++) {
            peer_tick(heavy[i], TICK(.number = number));
        }
        assert_int_equal(niceness_of_tick, usual + 5 < PRIO_MAX ? usual + 5 : PRIO_MAX - 1);
    }
    for (size_t i = 0; i < ARRAY_COUNT(heavy); i++) {
        peer_send(heavy[i], TICK(.number = HELD));
    }
    await_hold(*state);
    peer_tick(light, TICK());
    assert_int_equal(niceness_of_tick, usual);
    for (size_t i = 0; i < ARRAY_COUNT(heavy); i++) {
        let_go(heavy[i]);
    }
    for (int i = 0; i < 3; i++) {
        peer_tick(heavy[0], TICK());
    }
    assert_int_equal(niceness_of_tick, usual);
}

static void test_a_flood_of_small_requests_takes_turns(void **state) {
    enum { COUNT = 2000 };
    peer *flooder = rig_connect(*state);
    for (int i = 0; i < COUNT; i++) {
        peer_send(flooder, GET_STATUS);
    }
    static service_span answered[COUNT];
    assert_in_range(service_output_peek(rig_client(flooder), answered, COUNT), 1, COUNT / 4);
    for (uint64_t id = 1; id <= COUNT; id++) {
        assert_int_equal(peer_receive(flooder)->id, id);
    }
}

#define FAIR_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, rig_tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        FAIR_TEST(test_a_build_holds_up_no_tick),
        FAIR_TEST(test_a_tick_that_turns_out_long_is_passed),
        FAIR_TEST(test_worlds_that_stay_heavy_step_aside_until_they_are_light),
        FAIR_TEST(test_a_flood_of_small_requests_takes_turns),
    };
    sem_init(&holding, 0, 0);
    sem_init(&may_go, 0, 0);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
