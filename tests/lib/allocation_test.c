/* The linker sends the library's calls for memory through here. */
#include <collide/collide.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "support/daemon.h"
#include "support/test.h"

static atomic_size_t allocations;

/* NOLINTBEGIN(bugprone-reserved-identifier): these are the linker's names. */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
int __real_posix_memalign(void **memory, size_t alignment, size_t size);
void *__real_mmap(void *at, size_t size, int protection, int flags, int file, off_t offset);

void *__wrap_malloc(size_t size) {
    allocations++;
    return __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    allocations++;
    return __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size) {
    allocations++;
    return __real_realloc(memory, size);
}

int __wrap_posix_memalign(void **memory, size_t alignment, size_t size) {
    allocations++;
    return __real_posix_memalign(memory, alignment, size);
}

void *__wrap_mmap(void *at, size_t size, int protection, int flags, int file, off_t offset) {
    allocations++;
    return __real_mmap(at, size, protection, flags, file, offset);
}
/* NOLINTEND(bugprone-reserved-identifier) */

enum { BALLS = 100, WARM_TICKS = 10, STEADY_TICKS = 600 };

static void expect_no_allocation(bool no_reconnect) {
    static cld_body balls[BALLS];
    static uint64_t ids[BALLS];
    static cld_dvec3 positions[BALLS];
    for (size_t i = 0; i < BALLS; i++) {
        ids[i] = i + 1;
        positions[i].x = 2.0 * (double)i;
        balls[i] = (cld_body){ids[i], cld_shape_sphere(1), .pose.position = positions[i]};
    }
    const cld_query ray = {.rays = {1, positions, &(cld_vec3){1, 0, 0}, NULL}};
    const cld_tick_input tick = {.put = balls,
                                 .put_count = BALLS,
                                 .transforms = {.count = BALLS, .ids = ids, .positions = positions},
                                 .queries = &ray,
                                 .query_count = 1,
                                 .detail = {.stay = true, .sites = true}};
    test_daemon server;
    assert_true(test_daemon_start(&server, NULL, 1));
    cld_client *client =
        cld_create(&(cld_options){.timeout_ms = CLD_FOREVER, .no_reconnect = no_reconnect});
    assert_int_equal(cld_connect(client, server.address), CLD_OK);
    assert_int_equal(cld_open(client, NULL, NULL), CLD_OK);

    size_t when_warm = 0;
    for (int i = 0; i < WARM_TICKS + STEADY_TICKS; i++) {
        const cld_tick_result *result = NULL;
        when_warm = i == WARM_TICKS ? allocations : when_warm;
        assert_int_equal(cld_tick(client, &tick, &result), CLD_OK);
        assert_true(result->contacts.count >= BALLS - 1);
    }
    assert_true(when_warm > 0);
    assert_int_equal(allocations, when_warm);
    cld_destroy(client);
    assert_int_equal(test_daemon_stop(&server), 0);
}

static void test_a_steady_tick_allocates_nothing(void **state) {
    (void)state;
    expect_no_allocation(true);
    expect_no_allocation(false);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_steady_tick_allocates_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
