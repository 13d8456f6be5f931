/* The search of two meshes, against trying every pair of their triangles. */
#include <string.h>

#include "shape/search.h"
#include "support/random.h"
#include "unit/geometry/expect.h"

enum { SIDE = 9, TRIANGLES = 2 * SIDE * SIDE, POSES = 4, SEEDS = 25 };

typedef struct {
    shape_store *store;
    arena scratch;
    workspace work;
    shape *held[6];
    int held_count;
} bench;

static int open_bench(void **state) {
    static bench place;
    place.store = shape_store_create(NULL);
    place.work.scratch = &place.scratch;
    *state = &place;
    return place.store == NULL;
}

static int close_bench(void **state) {
    bench *place = *state;
    shape_store_destroy(place->store);
    arena_free(&place->scratch);
    return 0;
}

static shape *build(bench *place, shape_spec spec) {
    shape *made = NULL;
    error err;
    const status result =
        shape_store_build(place->store, &spec, &SHAPE_DEFAULT_LIMITS, &place->scratch, &made, &err);
    EXPECT(result == STATUS_OK, "%s", err.message);
    place->held[place->held_count++] = made;
    return made;
}

static void clear(bench *place) {
    while (place->held_count > 0) {
        shape_release(place->held[--place->held_count]);
    }
}

typedef enum { FORM_BALL, FORM_SADDLE, FORM_FLAT, FORM_RIBBON, FORM_CRUMPLED, FORM_COUNT } form;

/* `u` and `v` run from -1 to 1. */
static dvec3 point_on(form kind, double u, double v, random_source *rng) {
    switch (kind) {
    case FORM_BALL:
        return dvec3_unit(dvec3_of(2 * u, 1 - u * u - v * v, 2 * v));
    case FORM_SADDLE:
        return dvec3_of(u, (u * u - v * v) / 2, v);
    case FORM_FLAT:
        return dvec3_of(u, 0, v);
    case FORM_RIBBON:
        return dvec3_of(u + v * 1e-3, u * u, u - v * 1e-3);
    default:
        return dvec3_add(dvec3_of(u, 0, v), random_in_cube(rng, 0.4));
    }
}

/* Its triangles wind either way. */
static shape *random_sheet(bench *place, double size, dvec3 offset, random_source *rng) {
    const form kind = (form)random_below(rng, FORM_COUNT);
    vec3s vertices[SIDE + 1][SIDE + 1];
    uint32_t indices[TRIANGLES][3];
    for (int i = 0; i <= SIDE; i++) {
        for (int k = 0; k <= SIDE; k++) {
            const dvec3 point = point_on(kind, 2.0 * i / SIDE - 1, 2.0 * k / SIDE - 1, rng);
            vertices[i][k] = dvec3_narrow(dvec3_step(offset, point, size));
        }
    }
    for (uint32_t i = 0; i < TRIANGLES; i++) {
        const uint32_t corner = i / 2 + i / 2 / SIDE;
        const uint32_t turn = random_below(rng, 2);
        indices[i][turn] = corner;
        indices[i][1 - turn] = corner + SIDE + 2;
        indices[i][2] = corner + (i % 2 ? 1 : SIDE + 1);
    }
    const mesh_spec spec = {.vertices = (const float *)vertices,
                            .vertex_count = sizeof vertices / sizeof(vec3s),
                            .indices = (const uint32_t *)indices,
                            .triangle_count = TRIANGLES};
    return build(place, (shape_spec){SHAPE_MESH, .mesh = spec});
}

/* Half are stretched and perhaps mirrored, and half of those askew to their axes. */
static const part *random_part(bench *place, double size, double offset, random_source *rng) {
    shape *made = random_sheet(place, size, random_in_cube(rng, offset), rng);
    const uint32_t choice = random_below(rng, 4);
    if (choice == 0) {
        const part_spec turned = {.shape = made, .pose.rotation = {0.1f, 0.7f, 0.5f, 0.5f}};
        made = build(place, (shape_spec){SHAPE_COMPOUND, .compound = {&turned, 1}});
    }
    if (choice <= 1) {
        scaled_spec spec = {.shape = made};
        for (int k = 0; k < 3; k++) {
            const double factor = random_between(rng, 0.3, 2);
            spec.scale[k] = (float)(factor * factor * (random_below(rng, 2) ? 1 : -1));
        }
        made = build(place, (shape_spec){SHAPE_SCALED, .scaled = spec});
    }
    return made->parts;
}

/* One in four is not turned, which makes many triangles parallel. */
static pose random_pose(const part *a, const part *b, random_source *rng) {
    const placement turned = {.rotation = random_rotation(rng)};
    pose at =
        random_below(rng, 4) == 0 ? pose_from_offset(dvec3_splat(0)) : placement_pose(&turned);
    const double size = dvec3_norm(a->core.half) + dvec3_norm(b->core.half);
    const dvec3 way = random_direction(rng);
    const dvec3 centre = dvec3_step(a->core.centre, way, size * random_between(rng, 0, 1.2));
    at.position = dvec3_sub(centre, dmat3_apply(&at.rotation, b->core.centre));
    return at;
}

typedef struct {
    piece_search search;
    bool shrinks;
    double gaps[TRIANGLES][TRIANGLES];
    bool visited[TRIANGLES][TRIANGLES];
} census;

static void measure_all(census *all, const part_pair *pair, workspace *work) {
    for (uint32_t a = 0; a < pair->a->mesh->triangle_count; a++) {
        for (uint32_t b = 0; b < pair->b->mesh->triangle_count; b++) {
            piece_storage storage[2];
            proximity near;
            bool meet = false;
            convex_gap(part_piece(pair->a, a, &storage[0]), part_piece(pair->b, b, &storage[1]),
                       &pair->b_in_a, INFINITY, &(feature_cache){0}, work, &near, &meet);
            all->gaps[a][b] = meet ? 0 : near.distance;
        }
    }
}

static bool note_visit(piece_search *search, uint32_t a, uint32_t b) {
    census *all = CONTAINER_OF(search, census, search);
    EXPECT(!all->visited[a][b], "triangles %u and %u were visited twice", a, b);
    all->visited[a][b] = true;
    search->reach = all->shrinks ? real_min(search->reach, all->gaps[a][b]) : search->reach;
    return true;
}

/* Whatever was left out must be beyond the reach, and no nearer than the search says. */
static void check_search(census *all, const part_pair *pair, double reach, bool shrinks,
                         uint64_t seed) {
    all->search = (piece_search){reach, INFINITY, note_visit};
    all->shrinks = shrinks;
    memset(all->visited, 0, sizeof all->visited);
    assert_true(search_pieces_near(pair, &all->search));
    for (uint32_t a = 0; a < pair->a->mesh->triangle_count; a++) {
        for (uint32_t b = 0; b < pair->b->mesh->triangle_count; b++) {
            const double gap = all->gaps[a][b];
            EXPECT(all->visited[a][b] ||
                       (gap > all->search.reach && gap >= all->search.least_skipped),
                   "seed %d: left out a gap of %.9g at a reach of %.9g, with a bound of %.9g",
                   (int)seed, gap, all->search.reach, all->search.least_skipped);
        }
    }
}

static void check_pairs(bench *place, double size_a, double size_b, double offset) {
    static census all;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        random_source rng = {seed};
        part_pair pair = {.a = random_part(place, size_a, offset, &rng)};
        pair.b = random_part(place, size_b, offset, &rng);
        for (int i = 0; i < POSES; i++) {
            pair.b_in_a = random_pose(pair.a, pair.b, &rng);
            measure_all(&all, &pair, &place->work);
            check_search(&all, &pair, 0, false, seed);
            check_search(&all, &pair, INFINITY, true, seed);
            /* Reaches that the nearest triangles, and then some others, are only just within. */
            check_search(&all, &pair, all.search.reach, false, seed);
            check_search(&all, &pair, all.gaps[0][0], false, seed);
        }
        clear(place);
    }
}

static void test_meshes_of_a_size(void **state) {
    check_pairs(*state, 1, 1, 0);
}

static void test_a_small_mesh_by_a_large_one(void **state) {
    check_pairs(*state, 1000, 0.1, 0);
}

static void test_tiny_meshes(void **state) {
    check_pairs(*state, 1e-3, 1e-3, 0);
}

static void test_meshes_far_from_their_origins(void **state) {
    check_pairs(*state, 20, 10, 2e4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_meshes_of_a_size),
        cmocka_unit_test(test_a_small_mesh_by_a_large_one),
        cmocka_unit_test(test_tiny_meshes),
        cmocka_unit_test(test_meshes_far_from_their_origins),
    };
    return cmocka_run_group_tests(tests, open_bench, close_bench);
}
