/* Readers that misbehave as parsing libraries do on damaged files. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "import/isolate.h"
#include "support/test.h"

static status aborts(const source *file, builder *mesh, error *err) {
    (void)file, (void)mesh, (void)err;
    abort();
}

static status spins(const source *file, builder *mesh, error *err) {
    (void)file, (void)mesh;
    for (volatile uint64_t turns = 0; turns < UINT64_C(1) << 36; turns++) {
    }
    return source_invalid(err, "it was left to run");
}

static status hoards(const source *file, builder *mesh, error *err) {
    (void)file, (void)mesh;
    const void *memory =
        mmap(NULL, (size_t)64 << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? error_no_memory(err, "64 GiB") : STATUS_OK;
}

static void expect_failure(reader *read_file, unsigned cpu_seconds, status code,
                           const char *cause) {
    const isolate_job job = {read_file, &(source){0}, &(import_options){.node = NULL}, cpu_seconds};
    import_model model = {0};
    error err;
    assert_int_equal(isolate_read(&job, &(arena){0}, &model, &err), code);
    assert_non_null(strstr(err.message, cause));
    assert_int_equal(model.triangle_count, 0);
}

static void test_an_abort_becomes_an_error(void **state) {
    (void)state;
    expect_failure(aborts, 60, STATUS_INVALID_ARGUMENT, "stopped the reader");
}

static void test_an_endless_loop_is_stopped(void **state) {
    (void)state;
    expect_failure(spins, 1, STATUS_LIMIT_EXCEEDED, "stopped after 1 s");
}

static void test_memory_is_bounded(void **state) {
    (void)state;
    expect_failure(hoards, 60, STATUS_LIMIT_EXCEEDED, "64 GiB");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_abort_becomes_an_error),
        cmocka_unit_test(test_an_endless_loop_is_stopped),
        cmocka_unit_test(test_memory_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
