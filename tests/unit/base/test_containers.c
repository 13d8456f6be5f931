/* The table, sorting and disjoint sets, each against a simple model. */
#include "base/macros.h"
#include "base/sets.h"
#include "base/sort.h"
#include "base/table.h"
#include "support/random.h"
#include "support/test.h"

enum { KEYS = 300 };

static void churn_table(uint64_t stride, uint32_t keys) {
    random_source random = {stride};
    budget account = {0};
    table map = {.account = &account};
    uint32_t model[KEYS] = {0}; /* Each value plus 1, so that 0 is TABLE_MISSING. */
    for (uint32_t step = 0; step < 3000; step++) {
        const uint32_t key = random_below(&random, keys);
        model[key] = random_below(&random, 2) == 0 ? step + 1 : 0;
        if (model[key] != 0) {
            assert_true(table_reserve(&map, 1));
            table_put(&map, (key + 1) * stride, step);
        } else {
            table_remove(&map, (key + 1) * stride);
        }
        size_t count = 0;
        for (uint32_t i = 0; i < keys; i++) {
            assert_true(table_get(&map, (i + 1) * stride) == model[i] - 1);
            count += model[i] != 0;
        }
        assert_int_equal(map.count, count);
    }
    table_free(&map);
    assert_int_equal(account.used_bytes, 0);
}

static void test_a_table_matches_an_array(void **state) {
    (void)state;
    static const uint64_t strides[] = {1, UINT64_C(1) << 32, UINT64_C(0x100000001),
                                       UINT64_C(1) << 54, UINT64_MAX};
    for (size_t i = 0; i < ARRAY_COUNT(strides); i++) {
        churn_table(strides[i], 10); /* So small that runs of keys wrap around its end. */
        churn_table(strides[i], KEYS);
    }
}

static void test_a_table_that_cannot_grow_keeps_its_keys(void **state) {
    (void)state;
    budget account = {.limit_bytes = 10000};
    table map = {.account = &account};
    uint32_t count = 0;
    for (; table_reserve(&map, 1); count++) {
        table_put(&map, count + 1, count);
    }
    assert_in_range(count, 50, 1000);
    for (uint32_t i = 0; i < count; i++) {
        assert_int_equal(table_get(&map, i + 1), i);
    }
    table_free(&map);
}

typedef struct {
    uint64_t key;
    size_t place;
    char padding[3];
} item;

static uint64_t key_of_item(const void *of) {
    return ((const item *)of)->key;
}

static void test_sorting_is_stable_whichever_bits_differ(void **state) {
    (void)state;
    static const uint64_t masks[] = {0, 1, 0x1ff, 0x8000000000000001, 0xf0000ff000, UINT64_MAX};
    static const size_t counts[] = {0, 1, 2, 47, 48, 49, 1000};
    random_source random = {1};
    arena scratch = {0};
    static item items[1000];
    static uint64_t keys[1000];
    for (size_t run = 0; run < ARRAY_COUNT(masks) * ARRAY_COUNT(counts); run++) {
        const size_t count = counts[run / ARRAY_COUNT(masks)];
        for (size_t i = 0; i < count; i++) {
            keys[i] = ~(random_bits(&random) & masks[run % ARRAY_COUNT(masks)]);
            items[i] = (item){.key = keys[i], .place = i};
        }
        assert_true(sort_by_key(items, count, sizeof(item), key_of_item, &scratch));
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(items[i].key, keys[items[i].place]);
            assert_true(i == 0 || items[i - 1].key < items[i].key ||
                        (items[i - 1].key == items[i].key && items[i - 1].place < items[i].place));
        }
    }
    arena_free(&scratch);
    budget none = {.limit_bytes = 1};
    assert_false(sort_by_key(items, 2, sizeof(item), key_of_item, &(arena){.account = &none}));
}

static void test_sets_match_relabelling(void **state) {
    (void)state;
    random_source random = {1};
    arena memory = {0};
    uint32_t *parents = sets_create(&memory, KEYS);
    uint32_t labels[KEYS];
    for (uint32_t i = 0; i < KEYS; i++) {
        labels[i] = i;
    }
    for (int step = 0; step < 2 * KEYS; step++) {
        const uint32_t a = random_below(&random, KEYS);
        const uint32_t b = random_below(&random, KEYS);
        const uint32_t low = (uint32_t)size_min(labels[a], labels[b]);
        const uint32_t high = (uint32_t)size_max(labels[a], labels[b]);
        assert_int_equal(sets_join(parents, a, b), low != high);
        for (uint32_t i = 0; i < KEYS; i++) {
            labels[i] = labels[i] == high ? low : labels[i];
            assert_true(step % 50 != 0 || sets_find(parents, i) == labels[i]);
        }
    }
    arena_free(&memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_table_matches_an_array),
        cmocka_unit_test(test_a_table_that_cannot_grow_keeps_its_keys),
        cmocka_unit_test(test_sorting_is_stable_whichever_bits_differ),
        cmocka_unit_test(test_sets_match_relabelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
