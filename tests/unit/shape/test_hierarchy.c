/* The searches of hierarchies may pass too much, but never miss what brute force finds. */
#include <string.h>

#include "shape/raycast.h"
#include "unit/geometry/awkward.h"
#include "unit/geometry/expect.h"
#include "unit/geometry/oracle.h"
#include "unit/shape/shop.h"

enum { MAX_ITEMS = 700, MAX_TRIANGLES = 160 };

/* Scattered, all the same, or bunched ever tighter, which makes a tree deep. */
static aabb random_box(random_source *rng, unsigned layout) {
    const double spread = layout == 0 ? 20 : layout == 1 ? 0 : awkward_magnitude(rng, 1e-6, 1e3);
    const dvec3 centre = random_in_cube(rng, spread);
    const dvec3 half = dvec3_abs(random_in_cube(rng, spread / 10 * random_below(rng, 2)));
    return (aabb){dvec3_narrow(dvec3_sub(centre, half)), dvec3_narrow(dvec3_add(centre, half))};
}

static bool slide_meets(const bounds *mover, dvec3 travel, const bounds *box) {
    double from = 0;
    double until = 1;
    for (int k = 0; k < 3; k++) {
        const double apart = box->centre.raw[k] - mover->centre.raw[k];
        const double room = box->half.raw[k] + mover->half.raw[k];
        if (travel.raw[k] != 0) {
            from = real_max(from, apart / travel.raw[k] - room / fabs(travel.raw[k]));
            until = real_min(until, apart / travel.raw[k] + room / fabs(travel.raw[k]));
        } else if (fabs(apart) > room) {
            return false;
        }
    }
    return from <= until;
}

enum { BY_NEAR = 1, BY_ALONG = 2, BY_OVERLAP = 4 };

static void mark_leaf(uint8_t *marks, bvh_ref leaf, uint8_t search) {
    for (uint32_t i = bvh_leaf_first(leaf); i < bvh_leaf_first(leaf) + bvh_leaf_count(leaf); i++) {
        EXPECT((marks[i] & search) == 0, "item %u came twice", i);
        marks[i] |= search;
    }
}

static void search_three_ways(const bvh_node *nodes, const aabb *box, float reach, dvec3 travel,
                              uint8_t *marks) {
    const bounds start = aabb_widen(box);
    const bvh_beam beam = bvh_beam_of(&start, travel);
    bvh_cursor cursor;
    bvh_ref leaves[BVH_WIDTH];
    for (bvh_start(&cursor, nodes, 0); bvh_next_near(&cursor, box, reach, leaves);) {
        mark_leaf(marks, leaves[0], BY_NEAR);
    }
    for (bvh_start(&cursor, nodes, 0); bvh_next_along(&cursor, &beam, 1, leaves);) {
        mark_leaf(marks, leaves[0], BY_ALONG);
    }
    bvh_start(&cursor, nodes, 0);
    for (uint32_t count; (count = bvh_overlaps(&cursor, box, leaves, BVH_WIDTH)) != 0;) {
        while (count > 0) {
            mark_leaf(marks, leaves[--count], BY_OVERLAP);
        }
    }
}

static void test_searches_of_boxes_miss_nothing(void **state) {
    (void)state;
    unsigned wanted_count = 0;
    for (unsigned seed = 0; seed < 150; seed++) {
        random_source rng = {seed};
        bvh_item items[MAX_ITEMS];
        aabb boxes[MAX_ITEMS];
        const uint32_t count = (uint32_t)awkward_magnitude(&rng, 1, MAX_ITEMS);
        for (uint32_t i = 0; i < count; i++) {
            boxes[i] = random_box(&rng, seed % 3);
            items[i] = (bvh_item){.min = boxes[i].min, .max = boxes[i].max, .number = i};
        }
        bvh_node *nodes = bvh_build(items, count, seed % 2 ? 1 : BVH_WIDTH, NULL);
        assert_non_null(nodes);
        for (int round = 0; round < 20; round++) {
            const aabb probe = round % 2 ? random_box(&rng, 0) : boxes[random_below(&rng, count)];
            const bounds start = aabb_widen(&probe);
            const float reach = (float)fabs(awkward_gap(&rng, 30));
            const dvec3 travel = dvec3_scale(awkward_direction(&rng), round % 5 * 10);
            uint8_t marks[MAX_ITEMS] = {0};
            search_three_ways(nodes, &probe, reach, travel, marks);
            for (uint32_t i = 0; i < count; i++) {
                const bounds box = aabb_widen(&boxes[items[i].number]);
                const int wanted = (bounds_gap(&box, &start) < reach) * BY_NEAR |
                                   slide_meets(&start, travel, &box) * BY_ALONG |
                                   aabb_overlap(&probe, &boxes[items[i].number]) * BY_OVERLAP;
                EXPECT((wanted & ~marks[i]) == 0, "seed %u: searches %d missed item %u", seed,
                       wanted & ~marks[i], i);
                wanted_count += wanted != 0;
            }
        }
        budget_free(nodes);
    }
    assert_true(wanted_count > 10000);
}

/* Triangles of all sizes, some of them slivers or square to the axes, away from the origin. */
static shape *random_soup(shop *place, random_source *rng, uint32_t count, dvec3 middle) {
    vec3s vertices[3 * MAX_TRIANGLES];
    uint32_t indices[3 * MAX_TRIANGLES];
    for (uint32_t i = 0; i < 3 * count; i += 3) {
        const dvec3 corner = dvec3_add(middle, random_in_cube(rng, 3));
        const dvec3 first = awkward_direction(rng);
        const dvec3 second = dvec3_step(dvec3_perpendicular(first), first, random_below(rng, 2));
        vertices[i] = dvec3_narrow(corner);
        vertices[i + 1] = dvec3_narrow(dvec3_step(corner, first, awkward_magnitude(rng, 0.05, 4)));
        vertices[i + 2] = dvec3_narrow(dvec3_step(corner, second, awkward_magnitude(rng, 2e-3, 4)));
        memcpy(&indices[i], (uint32_t[]){i, i + 1, i + 2}, 3 * sizeof i);
    }
    shape *soup = shop_build(place, (shape_spec){SHAPE_MESH, .mesh = {(const float *)vertices,
                                                                      3 * count, indices, count}});
    return random_below(rng, 3) || dvec3_norm2(middle) > 0
               ? soup
               : shop_build(place, (shape_spec){SHAPE_SCALED, .scaled = {soup, {-0.3f, 2, 0.9f}}});
}

static uint32_t piece_count(const part *of) {
    return of->mesh == NULL ? 1 : of->mesh->triangle_count;
}

/* A triangle, or a box's eight corners. */
static oracle_set piece_at(const part *of, uint32_t piece, const pose *at, dvec3 points[8]) {
    if (of->mesh != NULL) {
        part_corners(of, piece, points);
    }
    const oracle_set own =
        of->mesh == NULL ? oracle_hull(of->piece.vertices, 8) : oracle_hull(points, 3);
    return oracle_mapped(&own, at, points);
}

typedef struct {
    piece_search still;
    piece_sweep moving;
    bool visited[MAX_TRIANGLES][MAX_TRIANGLES];
} visit_log;

static bool log_still(piece_search *search, uint32_t piece_a, uint32_t piece_b) {
    CONTAINER_OF(search, visit_log, still)->visited[piece_a][piece_b] = true;
    return true;
}

static void log_moving(piece_sweep *search, uint32_t piece_a, uint32_t piece_b, double from,
                       double until) {
    assert_true(from <= until);
    CONTAINER_OF(search, visit_log, moving)->visited[piece_a][piece_b] = true;
}

/* Returns how many pairs were visited. */
static unsigned expect_the_rest_beyond(const visit_log *log, const part_pair *pair, double reach,
                                       unsigned seed) {
    const pose same = pose_from_offset(dvec3_splat(0));
    unsigned visited = 0;
    for (uint32_t k = 0; k < piece_count(pair->b); k++) {
        dvec3 points[2][8];
        const oracle_set b = piece_at(pair->b, k, &pair->b_in_a, points[1]);
        for (uint32_t i = 0; i < piece_count(pair->a); i++) {
            const oracle_set a = piece_at(pair->a, i, &same, points[0]);
            const dvec3 hint = dvec3_unit(dvec3_sub(points[1][0], points[0][0]));
            visited += log->visited[i][k];
            EXPECT(log->visited[i][k] || !oracle_nearer_than(&a, &b, reach, hint),
                   "seed %u: pieces %u and %u are within %g", seed, i, k, reach);
        }
    }
    return visited;
}

static part_pair random_pair(shop *place, random_source *rng, unsigned seed, placement *b_in_a) {
    const dvec3 middle = random_in_cube(rng, seed % 3 == 0 ? 1000 : 0);
    const shape *a = random_soup(place, rng, 1 + random_below(rng, MAX_TRIANGLES), middle);
    const dvec3 size = dvec3_add(dvec3_abs(random_in_cube(rng, 1)), dvec3_splat(1e-3));
    const shape *b = seed % 4 ? shop_build(place, spec_sized(SHAPE_BOX, size))
                              : random_soup(place, rng, 1 + random_below(rng, 40), dvec3_splat(0));
    b_in_a->position = dvec3_add(middle, random_in_cube(rng, 4));
    b_in_a->rotation = awkward_rotation(rng);
    return (part_pair){a->parts, b->parts, placement_pose(b_in_a), false};
}

static void test_searches_of_meshes_miss_no_near_pieces(void **state) {
    unsigned visited = 0;
    for (unsigned seed = 0; seed < 1200; seed++) {
        random_source rng = {seed};
        placement at;
        const part_pair pair = random_pair(*state, &rng, seed, &at);
        const double reach = 1e-8 + fabs(awkward_gap(&rng, 2));
        visit_log log = {.still = {.reach = reach, .least_skipped = INFINITY, .visit = log_still}};
        assert_true(search_pieces_near(&pair, &log.still));
        visited +=
            expect_the_rest_beyond(&log, &pair, real_max(reach, log.still.least_skipped), seed);
        shop_clear(*state);
    }
    assert_true(visited > 3000);
}

static void test_sweeps_of_meshes_miss_no_pieces_on_the_way(void **state) {
    unsigned visited = 0;
    for (unsigned seed = 0; seed < 200; seed++) {
        random_source rng = {seed};
        path route;
        part_pair pair = random_pair(*state, &rng, seed, &route.start);
        route.travel = dvec3_scale(awkward_direction(&rng), seed % 5);
        route.spin = random_in_cube(&rng, seed % 7 < 3 ? 0 : 2);
        const motion move = motion_between(&(path){.start.rotation = DQUAT_IDENTITY}, &route);
        visit_log log = {.moving = {.reach = 0.005, .until = 1, .visit = log_moving}};
        search_pieces_along(&pair, &move, &log.moving);
        for (int step = 0; step <= 10; step++) {
            pair.b_in_a = oracle_pose_at(&route.start, route.travel, route.spin, step / 10.0);
            visited += expect_the_rest_beyond(&log, &pair, 0.005, seed);
        }
        shop_clear(*state);
    }
    assert_true(visited > 3000);
}

/* The rod's tip swings out beyond the box around any two of its poses. */
static void test_a_sweep_finds_what_only_an_arc_reaches(void **state) {
    static const uint32_t indices[] = {0, 1, 2};
    static const float corners[] = {-0.01f, 0, -0.01f, 0.01f, 0, -0.01f, 0, 0, 0.01f};
    const shape *speck =
        shop_build(*state, (shape_spec){SHAPE_MESH, .mesh = {corners, 3, indices, 1}});
    const shape *rod = shop_build(*state, spec_sized(SHAPE_BOX, dvec3_of(0.01, 2, 0.01)));
    for (unsigned seed = 0; seed < 100; seed++) {
        random_source rng = {seed};
        const dvec3 spin = dvec3_of(0, 0, random_between(&rng, 0.3, 3));
        const dquat back = dquat_from_spin(dvec3_scale(spin, random_between(&rng, -1, 0)));
        const path route = {.start = {dvec3_of(0, 1.999, 0), back}, .spin = spin};
        const motion move = motion_between(&(path){.start.rotation = DQUAT_IDENTITY}, &route);
        visit_log log = {.moving = {.reach = 1e-6, .until = 1, .visit = log_moving}};
        search_pieces_along(&(part_pair){.a = speck->parts, .b = rod->parts}, &move, &log.moving);
        EXPECT(log.visited[0][0], "seed %u", seed);
    }
}

static void test_a_ray_finds_the_nearest_triangle(void **state) {
    for (unsigned seed = 0; seed < 100; seed++) {
        random_source rng = {seed};
        const dvec3 middle = random_in_cube(&rng, seed % 2 ? 1000 : 0);
        const shape *soup = random_soup(*state, &rng, MAX_TRIANGLES, middle);
        for (int round = 0; round < 100; round++) {
            dvec3 corners[3];
            part_corners(soup->parts, random_below(&rng, piece_count(soup->parts)), corners);
            const dvec3 aim = dvec3_lerp(dvec3_lerp(corners[0], corners[1], 0.5), corners[2], 1e-3);
            const dvec3 direction = random_direction(&rng);
            const ray line = {dvec3_step(aim, direction, -awkward_magnitude(&rng, 0.01, 5000)),
                              direction};
            ray_hit nearest = {.distance = INFINITY};
            for (uint32_t i = 0; i < piece_count(soup->parts); i++) {
                part_corners(soup->parts, i, corners);
                ray_hit_triangle(&line, corners, nearest.distance, &nearest, NULL);
            }
            shape_hit found;
            EXPECT(shape_raycast(soup, &line, INFINITY, false, &found) &&
                       fabs(found.hit.distance - nearest.distance) < 1e-5,
                   "seed %u, ray %d", seed, round);
        }
        shop_clear(*state);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_searches_of_boxes_miss_nothing),
        SHOP_TEST(test_searches_of_meshes_miss_no_near_pieces),
        SHOP_TEST(test_sweeps_of_meshes_miss_no_pieces_on_the_way),
        SHOP_TEST(test_a_sweep_finds_what_only_an_arc_reaches),
        SHOP_TEST(test_a_ray_finds_the_nearest_triangle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
