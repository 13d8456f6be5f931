/* A teapot against a cup and a spoon, judged by a tessellation that is good to MOSAIC_ERROR.
 *
 *     test_shape_tea_set [POT CUP SPOON]
 *
 * Without files it takes a generated set and a few poses, and with them 1,000 poses a pair.
 * COLLIDE_CASES sets another number, and COLLIDE_SEED the first. */
#include <inttypes.h>

#include "import/import.h"
#include "shape/site.h"
#include "support/crockery.h"
#include "unit/geometry/awkward.h"
#include "unit/geometry/expect.h"
#include "unit/shape/trial.h"

static char *const *paths;

static nurbs_spec generate(crockery_piece piece, arena *memory) {
    static const double knots[] = {0, 0, 0, 0, 1, 1, 1, 1};
    crockery *made = mosaic_allocate(memory, 1, sizeof *made);
    crockery_make(piece, made);
    patch_spec *patches = mosaic_allocate(memory, made->count, sizeof *patches);
    for (size_t i = 0; i < made->count; i++) {
        patches[i] = (patch_spec){
            {{3, 4, knots, 8}, {3, 4, knots, 8}}, (double *)made->patches[i], 16, NULL};
    }
    return (nurbs_spec){patches, made->count, false};
}

static nurbs_spec read_file(const char *name, arena *memory) {
    import_model model;
    error err;
    EXPECT(import_file(name, &(import_options){.node = NULL}, memory, &model, &err) == STATUS_OK,
           "%s: %s", name, err.message);
    EXPECT(model.shape.kind == CLD_SHAPE_NURBS, "%s has no curved surfaces", name);
    const cld_nurbs *nurbs = &model.shape.nurbs;
    patch_spec *patches = mosaic_allocate(memory, nurbs->patch_count, sizeof *patches);
    for (size_t i = 0; i < nurbs->patch_count; i++) {
        const cld_nurbs_patch *p = &nurbs->patches[i];
        patches[i] =
            (patch_spec){{{p->degree_u, p->count_u, p->knots_u, p->count_u + p->degree_u + 1},
                          {p->degree_v, p->count_v, p->knots_v, p->count_v + p->degree_v + 1}},
                         (const double *)p->points,
                         (size_t)p->count_u * p->count_v,
                         p->weights};
    }
    return (nurbs_spec){patches, nurbs->patch_count, false};
}

static nurbs_spec fetch(crockery_piece piece, specimen *made, shop *place) {
    const nurbs_spec nurbs =
        paths != NULL ? read_file(paths[piece], &place->tiles) : generate(piece, &place->tiles);
    *made = (specimen){.built = shop_build(place, (shape_spec){SHAPE_NURBS, .nurbs = nurbs})};
    figure_add_mosaic(&made->form, mosaic_of_nurbs(&nurbs, &place->tiles));
    made->extent = mosaic_extent(made->form.mosaics);
    made->size = made->extent / 2;
    return nurbs;
}

/* The trial's own poses mostly touch or cross, so the others are anywhere in or near the pot. */
static void scatter(trial *t) {
    t->at[0] = (placement){.rotation = DQUAT_IDENTITY};
    t->at[1].position = figure_some_point(&t->pair[0]->form, &t->rng);
    t->at[1].position = dvec3_add(t->at[1].position, random_in_cube(&t->rng, t->pair[1]->extent));
    t->at[1].rotation = random_rotation(&t->rng);
    const pose moved = placement_pose(&t->at[1]);
    trial_move_b(t, &moved);
}

static bool site_is_at(const site *where, const nurbs_spec *nurbs, dvec3 point) {
    return where->element < nurbs->patch_count &&
           dvec3_distance(
               mosaic_patch_point(&nurbs->patches[where->element], where->uv[0], where->uv[1]),
               point) <= MOSAIC_ERROR;
}

/* Returns the distance through `found`. */
static void judge_distance(trial *t, const nurbs_spec nurbs[2], double *found) {
    const figure *pot = &t->pair[0]->form;
    contact touch;
    shape_contact(t->shapes[0], t->shapes[1], &t->b_in_a, INFINITY, &(contact_cache){0},
                  &t->place->work, &touch, NULL);
    const proximity *near = &touch.near;
    const double gap = real_max(near->distance, 0);
    *found = near->distance;
    REQUIRE(t, figure_nearer_than(pot, &t->b, gap + 1.5 * MOSAIC_ERROR, near->normal),
            "distance %g, but the tessellations are further apart", near->distance);
    if (near->distance <= 0) {
        return;
    }
    REQUIRE(t, !figure_nearer_than(pot, &t->b, gap - MOSAIC_ERROR, near->normal),
            "distance %g, but the tessellations are nearer", near->distance);
    const dvec3 on_b = pose_unapply(&t->b_in_a, proximity_point_on_b(near));
    const dvec3 from_b = dmat3_apply_transposed(&t->b_in_a.rotation, dvec3_negate(near->normal));
    const site sites[2] = {site_of(touch.part_a, touch.piece_a, near->point, near->normal),
                           site_of(touch.part_b, touch.piece_b, on_b, from_b)};
    REQUIRE(t,
            site_is_at(&sites[0], &nurbs[0], near->point) && site_is_at(&sites[1], &nurbs[1], on_b),
            "distance %g, with a site that is not at its point", near->distance);
}

static void run_poses(shop *place, crockery_piece other) {
    specimen pair[2];
    const nurbs_spec nurbs[2] = {fetch(CROCKERY_POT, &pair[0], place),
                                 fetch(other, &pair[1], place)};
    const uint64_t first = trial_setting("COLLIDE_SEED", 0);
    const uint64_t count = trial_setting("COLLIDE_CASES", paths != NULL ? 1000 : 14);
    uint64_t faults = 0, apart = 0;
    trial t;
    for (uint64_t seed = first; seed - first < count; seed++) {
        trial_start(&t, place, pair, seed);
        if (seed % 2 == 1) {
            scatter(&t);
        }
        double distance = 0;
        judge_distance(&t, nurbs, &distance);
        apart += distance > 0;
        if (t.fault[0] == '\0' && distance <= 0) {
            judge_contact(&t);
        }
        if (t.fault[0] != '\0') {
            print_message("COLLIDE_CASES=1 COLLIDE_SEED=%" PRIu64 ": %s\n", seed, t.fault);
            faults++;
        }
    }
    print_message("%" PRIu64 " poses, %" PRIu64 " of them apart\n", count, apart);
    EXPECT(faults == 0, "%" PRIu64 " poses are wrong", faults);
}

static void test_the_pot_against_the_cup(void **state) {
    run_poses(*state, CROCKERY_CUP);
}

static void test_the_pot_against_the_spoon(void **state) {
    run_poses(*state, CROCKERY_SPOON);
}

int main(int argc, char **argv) {
    if (argc != 1 && argc != 4) {
        print_error("usage: %s [POT CUP SPOON]\n", argv[0]);
        return 2;
    }
    paths = argc == 4 ? argv + 1 : NULL;
    const struct CMUnitTest tests[] = {
        SHOP_TEST(test_the_pot_against_the_cup),
        SHOP_TEST(test_the_pot_against_the_spoon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
