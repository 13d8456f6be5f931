/* Budgets, arenas and lists. */
#include <string.h>

#include "base/list.h"
#include "base/macros.h"
#include "support/random.h"
#include "support/test.h"

static void test_a_budget_charges_its_parents_and_refunds_them(void **state) {
    (void)state;
    budget parent = {0};
    budget child = {.parent = &parent};
    unsigned char *bytes = budget_alloc_zeroed(&child, 100, 10);
    assert_non_null(bytes);
    assert_int_equal((uintptr_t)bytes % BUDGET_ALIGNMENT, 0);
    assert_memory_equal(bytes, (unsigned char[1000]){0}, 1000);
    assert_in_range(budget_bytes_of(bytes), 1000, 1000 + 2 * BUDGET_ALIGNMENT);
    assert_int_equal(child.used_bytes, budget_bytes_of(bytes));
    assert_int_equal(parent.used_bytes, budget_bytes_of(bytes));
    assert_int_equal(parent.allocations, 1);
    budget_free(bytes);
    assert_int_equal(child.used_bytes + parent.used_bytes, 0);
}

static void test_a_large_block_is_zeroed_to_its_end_each_time(void **state) {
    (void)state;
    static const size_t sizes[] = {(2 << 20) - 65, (2 << 20) - 64, 2 << 20, (5 << 20) + 1, 2 << 20};
    budget account = {0};
    for (size_t i = 0; i < ARRAY_COUNT(sizes); i++) {
        unsigned char *bytes = budget_alloc_zeroed(&account, sizes[i], 1);
        assert_non_null(bytes);
        assert_int_equal((uintptr_t)bytes % BUDGET_ALIGNMENT, 0);
        assert_int_equal(bytes[0], 0);
        assert_int_equal(memcmp(bytes, bytes + 1, sizes[i] - 1), 0);
        memset(bytes, 1, sizes[i]);
        budget_free(bytes);
        assert_int_equal(account.used_bytes, 0);
    }
}

static void test_a_refusal_at_any_level_charges_nobody(void **state) {
    (void)state;
    for (int tight = 0; tight < 3; tight++) {
        budget levels[3] = {{.parent = &levels[1]}, {.parent = &levels[2]}, {0}};
        levels[tight].limit_bytes = 1000;
        void *first = budget_alloc(levels, 1, 600);
        assert_non_null(first);
        assert_null(budget_alloc(levels, 1, 600));
        for (int i = 0; i < 3; i++) {
            assert_int_equal(levels[i].used_bytes, budget_bytes_of(first));
        }
        budget_free(first);
    }
}

static void test_an_extended_block_keeps_its_bytes_and_is_charged_once(void **state) {
    (void)state;
    budget account = {.limit_bytes = 5 << 20};
    char *text = budget_extend(&account, NULL, 3 << 20);
    assert_non_null(text);
    memcpy(text, "kept", sizeof "kept");
    text = budget_extend(&account, text, 4 << 20);
    assert_non_null(text);
    assert_null(budget_extend(&account, text, 6 << 20));
    assert_null(budget_extend(&account, text, SIZE_MAX));
    assert_string_equal(text, "kept");
    assert_int_equal(account.used_bytes, budget_bytes_of(text));
    budget_free(text);
    assert_int_equal(account.used_bytes, 0);
}

static void test_sizes_that_overflow_are_refused(void **state) {
    (void)state;
    static const size_t sizes[][2] = {{SIZE_MAX / 8 + 2, 8}, {1, SIZE_MAX}, {SIZE_MAX - 8, 1}};
    arena memory = {0};
    for (size_t i = 0; i < ARRAY_COUNT(sizes); i++) {
        assert_null(budget_alloc(NULL, sizes[i][0], sizes[i][1]));
        assert_null(arena_alloc(&memory, sizes[i][0], sizes[i][1]));
    }
}

typedef struct {
    arena_mark before;
    unsigned char *bytes;
    size_t count;
} piece;

/* Takes and gives back pieces of all sizes. Each is filled with its depth, to show any overlap. */
static void use_as_a_stack(arena *memory, uint64_t seed) {
    random_source random = {seed};
    piece stack[32];
    uint32_t depth = 0;
    for (int step = 0; step < 2000; step++) {
        if (depth == ARRAY_COUNT(stack) || (depth > 0 && random_below(&random, 4) == 0)) {
            for (const uint32_t kept = random_below(&random, depth); depth > kept;) {
                const piece *top = &stack[--depth];
                for (size_t i = 0; i < top->count; i += 13) {
                    assert_true(top->bytes[i] == depth);
                }
                arena_restore(memory, top->before);
            }
        }
        piece *top = &stack[depth];
        top->before = arena_save(memory);
        top->count = random_below(&random, 1u << random_below(&random, 16));
        top->bytes = arena_alloc(memory, top->count, 1);
        assert_non_null(top->bytes);
        assert_int_equal((uintptr_t)top->bytes % 16, 0);
        memset(top->bytes, (int)depth++, top->count);
    }
}

static void test_an_arena_keeps_pieces_apart_and_settles(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 10; seed++) {
        budget account = {0};
        arena memory = {.account = &account};
        size_t allocations = 0;
        for (int round = 0; round < 4; round++) {
            allocations = account.allocations;
            use_as_a_stack(&memory, seed);
            arena_reset(&memory, SIZE_MAX);
        }
        assert_int_equal(account.allocations, allocations);
        arena_reset(&memory, 10000);
        assert_in_range(account.used_bytes, 0, 11000);
        arena_free(&memory);
        assert_int_equal(account.used_bytes, 0);
    }
}

static void test_an_arena_goes_on_after_a_refusal(void **state) {
    (void)state;
    budget account = {.limit_bytes = 1000};
    arena memory = {.account = &account};
    assert_non_null(arena_alloc(&memory, 0, 8));
    account.limit_bytes = 100000;
    const arena_mark mark = arena_save(&memory);
    memset(arena_alloc(&memory, 64, 1), 7, 64);
    assert_null(arena_alloc(&memory, 100000, 1));
    arena_restore(&memory, mark);
    assert_memory_equal(arena_alloc_zeroed(&memory, 64, 1), (char[64]){0}, 64);
    assert_non_null(arena_alloc(&memory, 90000, 1));
    arena_free(&memory);
    assert_int_equal(account.used_bytes, 0);
}

static void test_a_list_keeps_its_items_when_it_cannot_grow(void **state) {
    (void)state;
    for (int in_arena = 0; in_arena < 2; in_arena++) {
        budget account = {.limit_bytes = 1 << 16};
        arena memory = {.account = &account};
        LIST(size_t) list = {0};
        while (in_arena ? LIST_RESERVE_IN(&memory, &list, 3) : LIST_RESERVE(&account, &list, 3)) {
            const size_t value = 7 * list.count;
            LIST_PUSH(&list, value);
        }
        assert_in_range(list.count, 1000, 8192);
        assert_in_range(account.allocations, 1, 16);
        for (size_t i = 0; i < list.count; i++) {
            assert_int_equal(list.items[i], 7 * i);
        }
        budget_free(in_arena ? NULL : list.items);
        arena_free(&memory);
        assert_int_equal(account.used_bytes, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_budget_charges_its_parents_and_refunds_them),
        cmocka_unit_test(test_a_large_block_is_zeroed_to_its_end_each_time),
        cmocka_unit_test(test_a_refusal_at_any_level_charges_nobody),
        cmocka_unit_test(test_an_extended_block_keeps_its_bytes_and_is_charged_once),
        cmocka_unit_test(test_sizes_that_overflow_are_refused),
        cmocka_unit_test(test_an_arena_keeps_pieces_apart_and_settles),
        cmocka_unit_test(test_an_arena_goes_on_after_a_refusal),
        cmocka_unit_test(test_a_list_keeps_its_items_when_it_cannot_grow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
