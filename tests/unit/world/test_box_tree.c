/* The broadphase's hierarchy against a list of boxes. */
#include "support/random.h"
#include "support/test.h"
#include "world/box_tree.h"

enum { ITEMS = 1500 };

typedef struct {
    budget account;
    box_tree tree;
    aabb boxes[ITEMS];
    bool present[ITEMS];
    random_source random;
    dvec3 centre, spread;
} grove;

static aabb random_box(grove *g) {
    const dvec3 at = dvec3_add(g->centre, dvec3_mul(g->spread, random_in_cube(&g->random, 1)));
    const double size = random_below(&g->random, 50) == 0 ? 30 : random_below(&g->random, 3);
    return aabb_around(&(bounds){at, dvec3_abs(random_in_cube(&g->random, size))});
}

static void check_search(grove *g) {
    const aabb box = random_box(g);
    int found[ITEMS] = {0};
    bvh_cursor cursor;
    bvh_ref leaves[8];
    box_tree_search(&g->tree, &cursor);
    for (uint32_t count; (count = bvh_overlaps(&cursor, &box, leaves, 8)) > 0;) {
        for (uint32_t i = 0; i < count; i++) {
            found[bvh_leaf_first(leaves[i])]++;
        }
    }
    for (uint32_t i = 0; i < ITEMS; i++) {
        if (found[i] != (g->present[i] && aabb_overlap(&box, &g->boxes[i]))) {
            fail_msg("item %u was found %d times", i, found[i]);
        }
    }
}

static void change(grove *g, uint32_t item, bool stays) {
    g->boxes[item] = random_box(g);
    if (stays) {
        (g->present[item] ? box_tree_move : box_tree_insert)(&g->tree, item, &g->boxes[item]);
    } else if (g->present[item]) {
        box_tree_remove(&g->tree, item);
    }
    g->present[item] = stays;
}

static void test_searches_match_a_list_while_boxes_come_move_and_go(void **state) {
    (void)state;
    static const dvec3 spreads[] = {{{20, 20, 20}}, {{500, 0, 0}}, {{0, 0, 0}}};
    static const uint32_t staying_in_ten[] = {10, 5, 1, 0, 9};
    for (uint64_t seed = 0; seed < 6; seed++) {
        grove g = {.random = {seed}, .spread = spreads[seed % 3]};
        g.centre = dvec3_splat(seed < 3 ? 0 : 1e6);
        for (int batch = 0; batch < 200; batch++) {
            const uint32_t count = 1 + random_below(&g.random, batch % 8 == 0 ? 2 * ITEMS : 20);
            assert_true(box_tree_reserve(&g.tree, ITEMS, count, &g.account));
            for (uint32_t i = 0, first = random_below(&g.random, ITEMS); i < count; i++) {
                change(&g, (first + 7 * i) % ITEMS,
                       random_below(&g.random, 10) < staying_in_ten[batch / 40]);
            }
            assert_true(g.tree.nodes.count <= g.tree.nodes.capacity);
            for (int i = 0; i < 5; i++) {
                check_search(&g);
            }
        }
        box_tree_free(&g.tree);
        assert_int_equal(g.account.used_bytes, 0);
    }
}

static void test_a_loaded_tree_can_grow_and_change(void **state) {
    (void)state;
    static sort_entry spare[2 * ITEMS];
    static grove g;
    for (uint32_t count = 1; count <= ITEMS; count += 1 + count / 2) {
        g = (grove){.random = {count}, .spread = dvec3_splat(20 * (count % 3))};
        for (uint32_t i = 0; i < count; i++) {
            g.boxes[i] = random_box(&g);
            g.present[i] = true;
        }
        assert_true(box_tree_reserve(&g.tree, ITEMS, count, &g.account));
        box_tree_load(&g.tree, g.boxes, NULL, count, spare);
        assert_true(g.tree.nodes.count <= g.tree.nodes.capacity);
        for (int round = 0; round < 50; round++) {
            check_search(&g);
            const uint32_t item = random_below(&g.random, count);
            const aabb more = random_box(&g);
            if (g.present[item]) {
                g.boxes[item] = aabb_union(&g.boxes[item], &more);
                box_tree_grow(&g.tree, item, &more);
            }
            assert_true(box_tree_reserve(&g.tree, ITEMS, 1, &g.account));
            change(&g, random_below(&g.random, count), round % 2 == 0);
        }
        box_tree_free(&g.tree);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_searches_match_a_list_while_boxes_come_move_and_go),
        cmocka_unit_test(test_a_loaded_tree_can_grow_and_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
