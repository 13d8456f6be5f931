/* Bodies wander over rough ground, and what their clearing says is held against a cold search,
 * which the all-pairs test holds against brute force. */
#include "support/test.h"

#include "base/macros.h"
#include "shape/clearing.h"
#include "shape/sweep.h"
#include "support/random.h"

enum { CELLS = 8, MAX_TRIANGLES = CELLS * CELLS * 8, WALKS = 160, STEPS = 150 };

#define ACCURACY 2e-5

typedef struct {
    vec3s corners[3 * MAX_TRIANGLES];
    uint32_t indices[3 * MAX_TRIANGLES];
    uint32_t count;
    dquat tilt;
} ground;

static void add_quad(ground *g, dvec3 a, dvec3 b, dvec3 c, dvec3 d) {
    const dvec3 corners[6] = {a, b, c, a, c, d};
    for (int i = 0; i < 6; i++, g->count++) {
        g->corners[g->count] = dvec3_narrow(dquat_rotate(g->tilt, corners[i]));
        g->indices[g->count] = g->count;
    }
}

/* Level tiles, with some missing, doubled, sunk, raised or sloping, and some walls. */
static void add_tile(ground *g, double x, double z, random_source *source) {
    const uint32_t kind = random_below(source, 20);
    const double y = kind == 1 ? 0.1 : kind == 2 ? -0.03 : 0;
    const double far_y = kind == 3 ? 0.3 : y;
    for (int copies = kind == 0 ? 0 : kind == 4 ? 2 : 1; copies > 0; copies--) {
        add_quad(g, dvec3_of(x, y, z), dvec3_of(x + 1, far_y, z), dvec3_of(x + 1, far_y, z + 1),
                 dvec3_of(x, y, z + 1));
    }
    if (kind == 5 || kind == 1) {
        const double top = kind == 5 ? 1 : y;
        add_quad(g, dvec3_of(x, 0, z), dvec3_of(x, top, z), dvec3_of(x, top, z + 1),
                 dvec3_of(x, 0, z + 1));
    }
}

static shape *build(shape_store *store, shape_spec spec, arena *scratch) {
    shape *built = NULL;
    error err;
    assert_int_equal(shape_store_build(store, &spec, &SHAPE_DEFAULT_LIMITS, scratch, &built, &err),
                     STATUS_OK);
    return built;
}

static shape *build_body(shape_store *store, random_source *source, arena *scratch) {
    const float size = (float)random_between(source, 0.15, 0.4);
    vec3s points[20];
    for (size_t i = 0; i < ARRAY_COUNT(points); i++) {
        points[i] = dvec3_narrow(dvec3_scale(random_direction(source), size));
    }
    const shape_spec specs[] = {
        {SHAPE_SPHERE, .round = {size, 0}},
        {SHAPE_CAPSULE, .round = {size / 3, size}},
        {SHAPE_CYLINDER, .round = {size, size / 2}},
        {SHAPE_BOX, .half_extents = {size, size / 2, size / 3}},
        {SHAPE_HULL, .hull = {(const float *)points, ARRAY_COUNT(points)}},
    };
    return build(store, specs[random_below(source, ARRAY_COUNT(specs))], scratch);
}

typedef struct {
    const shape *level, *body;
    workspace work;
    clearing space;
    contact_cache cache;
    int rested, cleared_paths;
} wanderer;

static void check_step(wanderer *w, const path *route, bool wants_regions, int walk) {
    const double reach = 0.01;
    const placement end = path_at(route, 1);
    const pose at = placement_pose(&end);
    contact warm;
    contact cold;
    contact_regions regions;
    contact_regions *wanted = wants_regions ? &regions : NULL;
    const clearing_verdict verdict =
        clearing_consult(&w->space, w->level, w->body, &at, reach, &w->cache, &warm, wanted);
    const bool near = verdict == CLEARING_UNKNOWN
                          ? clearing_search(&w->space, w->level, w->body, &at, reach, &w->cache,
                                            &w->work, &warm, wanted)
                          : verdict == CLEARING_WITHIN;
    shape_contact(w->level, w->body, &at, INFINITY, &(contact_cache){0}, &w->work, &cold, NULL);
    const double excess = warm.near.distance - cold.near.distance;
    if (near ? !(fabs(excess) <= ACCURACY)
             : !(excess <= ACCURACY && cold.near.distance > reach - ACCURACY)) {
        fail_msg("walk %d: the clearing says %s %.7f, a search %.7f", walk,
                 near ? "exactly" : "at least", warm.near.distance, cold.near.distance);
    }
    w->rested += w->space.resting != 0;
    const motion move = motion_between(&(path){.start.rotation = DQUAT_IDENTITY}, route);
    if (clearing_holds_path(&w->space, w->body, &move, reach, false)) {
        timed_contact first;
        assert_false(shape_first_touch(w->level, w->body, &move, reach - ACCURACY,
                                       &(contact_cache){0}, &w->work, &first));
        w->cleared_paths++;
    }
}

/* It tumbles across, with its lowest point bobbing about the level of the tiles. */
static void wander(wanderer *w, dquat tilt, random_source *source, int walk) {
    const dvec3 spin = dvec3_scale(random_direction(source), walk % 3 == 0 ? 0 : 0.05);
    const dvec3 heading =
        dvec3_of(random_between(source, 0, 0.04), 0, random_between(source, 0, 0.04));
    const dvec3 up = dquat_rotate(tilt, dvec3_of(0, 1, 0));
    const double bob = random_between(source, 0.01, 0.15);
    placement at = {dvec3_splat(0), walk % 6 == 0 ? tilt : random_rotation(source)};
    for (int step = 0; step < STEPS; step++) {
        const dquat turned = dquat_mul(dquat_from_spin(spin), at.rotation);
        const double below = convex_reach(&w->body->only_part.piece,
                                          dquat_rotate(dquat_inverse(turned), dvec3_negate(up)));
        const dvec3 over = dquat_rotate(tilt, dvec3_step(dvec3_of(1, 0, 1), heading, step));
        const dvec3 to = dvec3_step(over, up, below + bob * sin(step * 0.1));
        check_step(w, &(path){at, dvec3_sub(to, at.position), spin}, walk % 2 == 0, walk);
        at = (placement){to, turned};
    }
}

static void test_a_clearing_agrees_with_a_cold_search(void **state) {
    (void)state;
    shape_store *store = shape_store_create(NULL);
    arena scratch = {0};
    int rested = 0;
    int cleared_paths = 0;
    for (int walk = 0; walk < WALKS; walk++) {
        random_source source = {(uint64_t)walk};
        ground g = {.tilt = walk % 4 == 1 ? random_rotation(&source) : DQUAT_IDENTITY};
        for (int x = 0; x < CELLS; x++) {
            for (int z = 0; z < CELLS; z++) {
                add_tile(&g, x, z, &source);
            }
        }
        const mesh_spec triangles = {
            (const float *)g.corners, g.count, g.indices, g.count / 3, NULL, false};
        shape *level = build(store, (shape_spec){SHAPE_MESH, .mesh = triangles}, &scratch);
        shape *body = build_body(store, &source, &scratch);
        wanderer w = {.level = level, .body = body, .work = {.scratch = &scratch}};
        wander(&w, g.tilt, &source, walk);
        rested += w.rested;
        cleared_paths += w.cleared_paths;
        shape_release(level);
        shape_release(body);
    }
    /* Otherwise the general search would have been tested against itself. */
    assert_true(rested > WALKS * STEPS / 8);
    assert_true(cleared_paths > WALKS * STEPS / 8);
    arena_free(&scratch);
    shape_store_destroy(store);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_clearing_agrees_with_a_cold_search)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
