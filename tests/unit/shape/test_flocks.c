/* Rays and casts that go through meshes as a flock, against trying every triangle. */
#include <string.h>

#include "geometry/glide.h"
#include "shape/flock.h"
#include "shape/raycast.h"
#include "shape/sweep_each.h"
#include "unit/geometry/awkward.h"
#include "unit/geometry/expect.h"

enum { SIDE = 12, GROUND = 2 * (SIDE - 1) * (SIDE - 1), LOOSE = 60, SEEDS = 60 };

typedef struct {
    random_source rng;
    arena scratch;
    shape_store *store;
    shape *level;
    const mesh *triangles;
} range;

static shape *build(range *r, shape_spec spec) {
    shape *built = NULL;
    error err;
    assert_int_equal(
        shape_store_build(r->store, &spec, &SHAPE_DEFAULT_LIMITS, &r->scratch, &built, &err),
        STATUS_OK);
    return built;
}

/* Terraced ground with loose triangles over it, up to 100 km from the mesh's own origin. */
static range open_range(int seed) {
    range r = {.rng = {(uint64_t)seed}, .store = shape_store_create(NULL)};
    const dvec3 shift = random_in_cube(&r.rng, seed % 3 == 0 ? 1e5 : seed % 3 == 1 ? 100 : 0);
    vec3s vertices[SIDE * SIDE + 3 * LOOSE];
    uint32_t indices[3 * (GROUND + LOOSE)];
    uint32_t *next = indices;
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        const uint32_t row = i / SIDE;
        const dvec3 at = dvec3_of(i % SIDE, random_below(&r.rng, 4) == 0, row);
        vertices[i] = dvec3_narrow(dvec3_add(at, shift));
        if (i % SIDE > 0 && row > 0) {
            const uint32_t cell[6] = {i, i - 1, i - SIDE, i - SIDE, i - 1, i - SIDE - 1};
            memcpy(next, cell, sizeof cell);
            next += 6;
        }
    }
    dvec3 corner = shift;
    for (uint32_t i = SIDE * SIDE; i < ARRAY_COUNT(vertices); i++) {
        if (i % 3 == 0) {
            corner = dvec3_add(dvec3_add(shift, dvec3_splat(6)), random_in_cube(&r.rng, 6));
        }
        const dvec3 way = awkward_direction(&r.rng);
        corner = dvec3_step(corner, way, awkward_magnitude(&r.rng, 0.02, 8));
        vertices[i] = dvec3_narrow(corner);
        *next++ = i;
    }
    r.level =
        build(&r, (shape_spec){SHAPE_MESH, .mesh = {(const float *)vertices, ARRAY_COUNT(vertices),
                                                    indices, GROUND + LOOSE}});
    r.triangles = r.level->parts->mesh;
    return r;
}

static void close_range(range *r) {
    shape_release(r->level);
    shape_store_destroy(r->store);
    arena_free(&r->scratch);
}

/* A corner, the middle of an edge, or a point inside a triangle. */
static dvec3 point_on_level(range *r) {
    dvec3 corners[3];
    mesh_corners(r->triangles, random_below(&r->rng, r->triangles->triangle_count), corners);
    const dvec3 on_edge = dvec3_lerp(corners[0], corners[1], random_below(&r->rng, 3) / 2.0);
    return dvec3_lerp(on_edge, corners[2], random_below(&r->rng, 3) / 2.0);
}

static shape_ray random_ray(range *r) {
    const dvec3 direction = awkward_direction(&r->rng);
    const double distance = awkward_magnitude(&r->rng, 0.01, random_below(&r->rng, 4) ? 20 : 1e6);
    const ray line = {dvec3_step(point_on_level(r), direction, -distance), direction};
    return (shape_ray){r->level, line, .limit = distance * random_between(&r->rng, 0.5, 3)};
}

static bool hit_every_triangle(const range *r, const shape_ray *cast, ray_hit *first) {
    bool hit = false;
    first->distance = cast->limit;
    for (uint32_t i = 0; i < r->triangles->triangle_count; i++) {
        dvec3 corners[3];
        mesh_corners(r->triangles, i, corners);
        hit |= ray_hit_triangle(&cast->line, corners, first->distance, first, NULL);
    }
    return hit;
}

static void check_ray(const range *r, shape_ray alone, const shape_ray *cast, int seed) {
    ray_hit first;
    EXPECT(hit_every_triangle(r, &alone, &first) == cast->hit, "seed %d: wrong verdict", seed);
    if (!cast->hit) {
        return;
    }
    const double distance = cast->found.hit.distance;
    const double tolerance = 1e-6 * (1 + distance);
    EXPECT(fabs(first.distance - distance) < tolerance, "seed %d: not the first hit", seed);
    shape_raycast_each(&alone, 1, false);
    EXPECT(alone.found.piece == cast->found.piece && alone.found.hit.distance == distance,
           "seed %d: the flock changed the answer", seed);
    dvec3 c[3];
    mesh_corners(r->triangles, cast->found.piece, c);
    const site where = shape_hit_site(&cast->found, &cast->line);
    const dvec3 weighed =
        dvec3_step(dvec3_lerp(c[0], c[1], where.uv[0]), dvec3_sub(c[2], c[0]), where.uv[1]);
    const dvec3 point = dvec3_step(cast->line.origin, cast->line.direction, distance);
    EXPECT(dvec3_distance(weighed, point) < 10 * tolerance, "seed %d: wrong weights", seed);
}

static void test_rays_stop_at_the_first_triangle(void **state) {
    (void)state;
    for (int seed = 0; seed < SEEDS; seed++) {
        range r = open_range(seed);
        shape_ray asked[FLOCK_SIZE];
        shape_ray closest[FLOCK_SIZE];
        shape_ray any[FLOCK_SIZE];
        for (int i = 0; i < FLOCK_SIZE; i++) {
            asked[i] = closest[i] = any[i] = random_ray(&r);
        }
        shape_raycast_each(closest, FLOCK_SIZE, false);
        shape_raycast_each(any, FLOCK_SIZE, true);
        for (int i = 0; i < FLOCK_SIZE; i++) {
            check_ray(&r, asked[i], &closest[i], seed);
            EXPECT(any[i].hit == closest[i].hit, "seed %d: any differs from closest", seed);
        }
        close_range(&r);
    }
}

static shape_sweep random_sweep(range *r, double radius) {
    const dvec3 way = awkward_direction(&r->rng);
    const dvec3 travel = dvec3_scale(way, awkward_magnitude(&r->rng, 0.1, 100));
    const dvec3 aside = awkward_direction(&r->rng);
    const dvec3 passes = dvec3_step(point_on_level(r), aside, radius + awkward_gap(&r->rng, 1));
    const double when = random_below(&r->rng, 8) ? random_between(&r->rng, 0, 1.2) : 0;
    const pose start = {dquat_to_matrix(awkward_rotation(&r->rng)),
                        dvec3_step(passes, travel, -when)};
    return (shape_sweep){r->level, motion_straight(&start, travel),
                         .until = random_below(&r->rng, 4) ? 1 : 0.5};
}

/* False if the start is not clear. A miss leaves the time infinite. */
static bool glide_at_every_triangle(range *r, const convex *piece, const shape_sweep *cast,
                                    double *time) {
    const pose start = motion_pose(&cast->move, 0);
    const glider mover = {{pose_apply(&start, piece->vertices[0]),
                           pose_apply(&start, piece->vertices[piece->vertex_count - 1])},
                          cast->move.travel,
                          piece->radius + ADVANCE_TOLERANCE / 2};
    *time = INFINITY;
    for (uint32_t i = 0; i < r->triangles->triangle_count; i++) {
        piece_storage storage;
        touch_time touch = {.time = cast->until};
        if (convex_proximity(part_piece(r->level->parts, i, &storage), piece, &start,
                             SWEEP_TOUCHING, &(feature_cache){0},
                             &(workspace){.scratch = &r->scratch}, &touch.near)) {
            return false;
        }
        if (glide_first_touch(&mover, storage.corners, &touch)) {
            *time = real_min(*time, touch.time);
        }
    }
    return true;
}

static void check_sweep(range *r, const shape *mover, const shape_sweep *cast, int seed) {
    double time = INFINITY;
    timed_contact general;
    if (!glide_at_every_triangle(r, &mover->parts->piece, cast, &time)) {
        const bool hit = shape_cast(r->level, mover, &cast->move, cast->until,
                                    &(workspace){.scratch = &r->scratch}, &general);
        time = hit ? general.time : INFINITY;
    }
    EXPECT(cast->hit ? fabs(cast->first.time - time) < 1e-7 : time == INFINITY,
           "seed %d: expected a time of %g", seed, time);
}

static void test_round_casts_stop_at_the_first_triangle(void **state) {
    (void)state;
    for (int seed = 0; seed < SEEDS; seed++) {
        range r = open_range(seed);
        const float radius = (float)awkward_magnitude(&r.rng, 0.001, 1.5);
        const float half_height = seed % 2 ? (float)awkward_magnitude(&r.rng, 0.01, 2) : 0;
        shape *mover = build(&r, (shape_spec){seed % 2 ? SHAPE_CAPSULE : SHAPE_SPHERE,
                                              .round = {radius, half_height}});
        shape_sweep casts[FLOCK_SIZE];
        for (int i = 0; i < FLOCK_SIZE; i++) {
            casts[i] = random_sweep(&r, radius);
        }
        shape_cast_each(mover, casts, FLOCK_SIZE, &(workspace){.scratch = &r.scratch});
        for (int i = 0; i < FLOCK_SIZE; i++) {
            check_sweep(&r, mover, &casts[i], seed);
        }
        shape_release(mover);
        close_range(&r);
    }
}

/* The order of the leaves decides between triangles that are hit together. */
static void test_every_instruction_set_meets_leaves_in_one_order(void **state) {
    (void)state;
    static flock groups[2];
    range r = open_range(2);
    for (uint32_t i = 0; i < FLOCK_SIZE; i++) {
        const shape_ray cast = random_ray(&r);
        const bounds box = {cast.line.origin, dvec3_splat(i % 4)};
        for (int k = 0; k < 2; k++) {
            groups[k].members[i].beam = bvh_beam_of(&box, cast.line.direction);
            flock_launch(&groups[k], i, r.triangles->nodes, 0, (float)cast.limit);
        }
    }
    while (flock_is_searching(&groups[0])) {
        flock_step(&groups[0]);
        flock_step_baseline(&groups[1]);
        flock_visits leaves[2];
        for (int k = 0; k < 2; k++) {
            flock_take_leaves(&groups[k], &leaves[k]);
            flock_resume(&groups[k], &leaves[k]);
        }
        assert_int_equal(leaves[0].count, leaves[1].count);
        assert_memory_equal(leaves[0].items, leaves[1].items,
                            leaves[0].count * sizeof(flock_visit));
    }
    close_range(&r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rays_stop_at_the_first_triangle),
        cmocka_unit_test(test_round_casts_stop_at_the_first_triangle),
        cmocka_unit_test(test_every_instruction_set_meets_leaves_in_one_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
