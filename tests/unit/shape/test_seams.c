/* A flat or convex surface gives the same answers however it is cut into triangles. */
#include "shape/raycast.h"
#include "unit/geometry/awkward.h"
#include "unit/geometry/expect.h"
#include "unit/shape/specimen.h"

enum { MAX_CUTS = 9, MAX_TRIANGLES = 6 * 2 * MAX_CUTS * MAX_CUTS };

#define ACCURACY 1e-4
#define NORMAL_ACCURACY 1e-3

typedef struct {
    vec3s vertices[3 * MAX_TRIANGLES];
    uint32_t indices[3 * MAX_TRIANGLES];
    uint32_t count;
} tiling;

static void add_vertex(tiling *tiles, const pose *square, double u, double v) {
    tiles->indices[tiles->count] = tiles->count;
    tiles->vertices[tiles->count] = dvec3_narrow(pose_apply(square, dvec3_of(u, 1, v)));
    tiles->count++;
}

/* The top of the cube from -1 to 1, mapped. If `ragged`, each strip is cut its own way, which
 * leaves corners in the middle of edges. */
static void add_square(tiling *tiles, const pose *square, uint32_t cuts, bool ragged,
                       random_source *rng) {
    static const uint32_t splits[2][6] = {{0, 2, 3, 0, 3, 1}, {0, 2, 1, 1, 2, 3}};
    for (uint32_t strip = 0; strip < cuts; strip++) {
        const uint32_t cells = ragged ? 1 + random_below(rng, cuts) : cuts;
        for (uint32_t cell = 0; cell < cells; cell++) {
            const uint32_t *split = splits[random_below(rng, 2)];
            for (int k = 0; k < 6; k++) {
                add_vertex(tiles, square, (2.0 * (cell + (split[k] & 1)) - cells) / cells,
                           (2.0 * (strip + (split[k] >> 1)) - cuts) / cuts);
            }
        }
    }
}

static shape *build_tiling(shop *place, const tiling *tiles, bool solid) {
    return shop_build(
        place, (shape_spec){SHAPE_MESH, .mesh = {(const float *)tiles->vertices, tiles->count,
                                                 tiles->indices, tiles->count / 3, NULL, solid}});
}

static shape *tiled_cube(shop *place, double half, bool solid, random_source *rng) {
    tiling tiles = {.count = 0};
    const uint32_t cuts = 1 + random_below(rng, 6);
    for (int side = 0; side < 6; side++) {
        pose square = {0};
        for (int k = 0; k < 3; k++) {
            square.rotation.column[k].raw[(k + side) % 3] = side < 3 || k == 2 ? half : -half;
        }
        add_square(&tiles, &square, cuts, false, rng);
    }
    return build_tiling(place, &tiles, solid);
}

/* A specimen of about unit size, by scaling whatever size it came in. */
static const shape *unit_specimen(shop *place, uint32_t kind, figure *form, random_source *rng) {
    specimen made;
    specimen_make(&made, kind, place, rng);
    const float factor = (float)real_min(1 / made.extent, 1e3);
    figure_clear(form);
    figure_add_scaled(form, &made.form, dvec3_splat(factor));
    return shop_build(place,
                      (shape_spec){SHAPE_SCALED, .scaled = {made.built, {factor, factor, factor}}});
}

/* A flat floor from -4 to 4 at height 0, once it is moved by `offset`. */
static const shape *random_floor(shop *place, random_source *rng, dvec3 *offset) {
    static const float level[(MAX_CUTS + 1) * (MAX_CUTS + 1)] = {0};
    const uint32_t cuts = 1 + random_below(rng, MAX_CUTS);
    if (random_below(rng, 4) == 0) {
        const float spacing = 8 / (float)cuts;
        *offset = dvec3_of(-4, 0, -4);
        return shop_build(place, (shape_spec){SHAPE_HEIGHTFIELD,
                                              .heightfield = {cuts + 1, cuts + 1, spacing, spacing,
                                                              level, (cuts + 1) * (cuts + 1)}});
    }
    tiling tiles = {.count = 0};
    *offset = dvec3_of(0, -4, 0);
    add_square(&tiles, &(pose){.rotation = dmat3_diagonal(dvec3_splat(4))}, cuts,
               random_below(rng, 2), rng);
    return build_tiling(place, &tiles, false);
}

/* Puts the figure's lowest point at height 0, often on or beside a seam. Returns its height. */
static double stand_on_floor(const figure *form, random_source *rng, placement *at) {
    *at = (placement){.rotation = awkward_rotation(rng)};
    const dvec3 up = dquat_rotate(dquat_inverse(at->rotation), dvec3_of(0, 1, 0));
    const dvec3 lowest = figure_support(form, dvec3_negate(up));
    const double x = awkward_gap(rng, 1);
    const double z = awkward_gap(rng, 1);
    at->position = dvec3_sub(dvec3_of(x, 0, z), dquat_rotate(at->rotation, lowest));
    return dvec3_dot(up, dvec3_sub(figure_support(form, up), lowest));
}

static void test_a_flat_floor_pushes_straight_up(void **state) {
    for (unsigned seed = 0; seed < 4000; seed++) {
        random_source rng = {seed};
        figure form;
        placement at[2] = {{.rotation = DQUAT_IDENTITY}};
        const uint32_t kind =
            seed % 16 < 15 ? 1 + seed % (SPECIMEN_CONVEX_KINDS - 1) : SPECIMEN_CONVEX_SOLID;
        const shape *shapes[2] = {random_floor(*state, &rng, &at[0].position),
                                  unit_specimen(*state, kind, &form, &rng)};
        const double height = stand_on_floor(&form, &rng, &at[1]);
        const double gap = 0.45 * height * awkward_gap(&rng, 1);
        at[1].position.y += gap;
        const proximity near = shop_contact(*state, shapes, at);
        EXPECT(fabs(near.distance - gap) <= ACCURACY, "seed %u: %g, not %g", seed, near.distance,
               gap);
        EXPECT(height < 1e-3 || dvec3_distance(near.normal, dvec3_of(0, 1, 0)) <= NORMAL_ACCURACY,
               "seed %u: the normal at %g is (%g, %g, %g)", seed, gap, near.normal.x, near.normal.y,
               near.normal.z);
        shop_clear(*state);
    }
}

static void test_seams_stop_no_slide(void **state) {
    shop *place = *state;
    for (unsigned seed = 0; seed < 2000; seed++) {
        random_source rng = {seed};
        figure form;
        path routes[2] = {{.start.rotation = DQUAT_IDENTITY}};
        const shape *floor = random_floor(place, &rng, &routes[0].start.position);
        const shape *slider = unit_specimen(place, seed % SPECIMEN_KINDS, &form, &rng);
        const double height = stand_on_floor(&form, &rng, &routes[1].start);
        routes[1].start.position.y += real_min(9e-5, height / 4) * awkward_gap(&rng, 1);
        routes[1].travel = dvec3_mul(awkward_direction(&rng), dvec3_of(8, 0, 8));
        routes[1].spin.y = seed % 3 == 0 ? 2 : 0;
        const motion move = motion_between(&routes[0], &routes[1]);
        timed_contact hit;
        EXPECT(!shape_cast(floor, slider, &move, 1, &place->work, &hit), "seed %u: stopped at %g",
               seed, hit.time);
        shop_clear(place);
    }
}

static void test_a_tiled_cube_is_as_deep_as_a_box(void **state) {
    for (unsigned seed = 0; seed < 1500; seed++) {
        random_source rng = {seed};
        figure form;
        const bool solid = seed % 2;
        const shape *other = unit_specimen(*state, seed / 2 % SPECIMEN_CONVEX_KINDS, &form, &rng);
        const shape *with_box[2] = {shop_build(*state, spec_sized(SHAPE_BOX, dvec3_splat(1))),
                                    other};
        const shape *with_tiles[2] = {tiled_cube(*state, 1, solid, &rng), other};
        placement at[2] = {{.rotation = DQUAT_IDENTITY}, {.rotation = awkward_rotation(&rng)}};
        at[1].position =
            dvec3_scale(awkward_direction(&rng), solid ? random_between(&rng, 0, 2) : 4);
        if (!solid) { /* A shell is like the box only for what is mostly outside it. */
            const proximity apart = shop_contact(*state, with_box, at);
            const dvec3 way = dquat_rotate(dquat_inverse(at[1].rotation), apart.normal);
            const double width = -figure_gap(&form, &form, way);
            const double depth = 0.05 * width * fabs(awkward_gap(&rng, 1));
            at[1].position = dvec3_step(at[1].position, apart.normal, -apart.distance - depth);
        }
        const double expected = shop_contact(*state, with_box, at).distance;
        const double distance = shop_contact(*state, with_tiles, at).distance;
        EXPECT(fabs(distance - expected) <= ACCURACY, "seed %u: %g, not %g", seed, distance,
               expected);
        shop_clear(*state);
    }
}

static void test_no_ray_leaks_out_of_a_shell(void **state) {
    for (unsigned seed = 0; seed < 100; seed++) {
        random_source rng = {seed};
        const double half = awkward_magnitude(&rng, 1e-3, 1e3);
        const shape *shell = tiled_cube(*state, half, false, &rng);
        for (int round = 0; round < 300; round++) {
            dvec3 corners[3];
            part_corners(shell->parts, random_below(&rng, shell->parts->mesh->triangle_count),
                         corners);
            const dvec3 aim = dvec3_lerp(corners[round % 3], corners[1], round % 5 / 5.0);
            const dvec3 origin = round % 2 ? random_in_cube(&rng, 0.9 * half)
                                           : dvec3_scale(aim, random_between(&rng, 0, 0.9));
            const ray line = {origin, dvec3_unit(dvec3_sub(aim, origin))};
            shape_hit found;
            EXPECT(shape_raycast(shell, &line, INFINITY, false, &found) &&
                       fabs(found.hit.distance - dvec3_distance(aim, origin)) <= 1e-6 * half,
                   "seed %u, ray %d", seed, round);
        }
        shop_clear(*state);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SHOP_TEST(test_a_flat_floor_pushes_straight_up),
        SHOP_TEST(test_seams_stop_no_slide),
        SHOP_TEST(test_a_tiled_cube_is_as_deep_as_a_box),
        SHOP_TEST(test_no_ray_leaks_out_of_a_shell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
