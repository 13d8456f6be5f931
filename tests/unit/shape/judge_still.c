/* Judges of the queries on two shapes at rest. */
#include "unit/geometry/awkward.h"
#include "unit/shape/trial.h"

enum { SAMPLED_NORMALS = 16 };

static bool both_convex(const trial *t) {
    return t->pair[0]->convex && t->pair[1]->convex;
}

static bool nearer_than(const trial *t, double level, dvec3 hint) {
    return figure_nearer_than(&t->pair[0]->form, &t->b, level, hint);
}

static double accuracy_of(const trial *t, const proximity *near) {
    const dvec3 points[2] = {near->point, proximity_point_on_b(near)};
    double range = 0;
    for (int k = 0; k < 2; k++) {
        range = real_max(
            range, real_max(dvec3_norm(points[k]), dvec3_distance(points[k], t->b_in_a.position)));
    }
    return trial_accuracy(range);
}

/* The depth of the deepest region lies between that of any two pieces, which the caller checks,
 * and the length of any translation that parts everything. */
static void judge_concave_depth(trial *t, const proximity *near, double accuracy) {
    REQUIRE(t, nearer_than(t, accuracy, near->normal), "depth %g, but they are apart",
            -near->distance);
    for (int i = 0; i < SAMPLED_NORMALS; i++) {
        const dvec3 normal = i == 0 ? t->approach : awkward_direction(&t->rng);
        const double gap = figure_gap(&t->pair[0]->form, &t->b, normal);
        REQUIRE(t, gap <= near->distance + accuracy, "depth %g, but a move of %g parts everything",
                -near->distance, -gap);
    }
}

static void judge_convex_depth(trial *t, const proximity *near, double accuracy) {
    const double gap = oracle_best_gap(t->pair[0]->form.sets, t->b.sets, SAMPLED_NORMALS, &t->rng);
    REQUIRE(t, gap <= near->distance + accuracy, "depth %g, but a move of %g parts them",
            -near->distance, -gap);
}

void judge_contact(trial *t) {
    const figure *a = &t->pair[0]->form;
    const proximity near = shop_contact(t->place, t->shapes, t->at);
    REQUIRE(t, isfinite(near.distance + dvec3_norm(near.point)), "the contact is not finite");
    REQUIRE(t, fabs(dvec3_norm(near.normal) - 1) < 1e-6, "the normal is not unit");
    const double accuracy = accuracy_of(t, &near);
    REQUIRE(t, !nearer_than(t, near.distance - accuracy, near.normal),
            "distance %g, but two pieces are nearer", near.distance);

    const bool on_a = figure_near_point(a, near.point, accuracy);
    const bool on_b = figure_near_point(&t->b, proximity_point_on_b(&near), accuracy);
    if (near.distance < 0 && !both_convex(t)) {
        /* A way out that ends against several surfaces has no one pair of points. */
        REQUIRE(t, on_a || on_b, "depth %g, with neither point on its shape", -near.distance);
        judge_concave_depth(t, &near, accuracy);
        return;
    }
    REQUIRE(t, on_a && on_b, "distance %g, with a point off its shape", near.distance);
    if (both_convex(t)) {
        const double gap = figure_gap(a, &t->b, near.normal);
        REQUIRE(t,
                gap <= near.distance + accuracy && gap >= near.distance - accuracy - trial_tilt(t),
                "distance %g, but %g along the normal", near.distance, gap);
    }
    if (near.distance < 0) {
        judge_convex_depth(t, &near, accuracy);
    }
}

void judge_reach(trial *t) {
    const int host = !shape_hosts(t->shapes[0], t->shapes[1]);
    const pose relative = placement_relative(&t->at[host], &t->at[!host]);
    const double accuracy = trial_accuracy_anywhere(t);
    const double reach = fabs(awkward_gap(&t->rng, t->pair[!host]->size));
    contact_cache cache = {0};
    for (int round = 0; round < 2; round++) {
        const bool within = shape_within(t->shapes[host], t->shapes[!host], &relative, reach,
                                         &cache, &t->place->work);
        REQUIRE(t, within == nearer_than(t, reach + (within ? accuracy : -accuracy), t->approach),
                "within %g is wrongly %d", reach, within);
        contact touch;
        if (within || shape_contact(t->shapes[host], t->shapes[!host], &relative, reach, &cache,
                                    &t->place->work, &touch, NULL)) {
            continue;
        }
        const double bound = touch.near.distance;
        REQUIRE(t, isfinite(bound) && !nearer_than(t, bound - accuracy, t->approach),
                "%g is no lower bound on the distance", bound);
    }
}

void judge_separation(trial *t) {
    const vec3s sent = dvec3_narrow(shop_separation(t->place, t->shapes, t->at));
    const dvec3 way = dvec3_from_floats(sent.raw);
    const double length = dvec3_norm(way);
    const double accuracy = trial_accuracy_anywhere(t);
    REQUIRE(t, isfinite(length), "the separation is not finite");
    REQUIRE(t, length == 0 || nearer_than(t, accuracy, t->approach), "a needless separation");
    if (length > 0 && both_convex(t)) {
        judge_convex_depth(t, &(proximity){.distance = -length}, accuracy);
    }
    trial_move_b(t, &(pose){t->b_in_a.rotation, dvec3_add(t->b_in_a.position, way)});
    REQUIRE(t, !nearer_than(t, length > 0 ? 1e-7 : -accuracy, dvec3_unit(way)),
            "a separation of %g does not clear", length);
}

static double distance_with(trial *t, int first, const placement at[2], double reach,
                            contact_cache *cache, contact_regions *regions) {
    const pose relative = placement_relative(&at[first], &at[!first]);
    contact touch;
    return shape_contact(t->shapes[first], t->shapes[!first], &relative, reach, cache,
                         &t->place->work, &touch, regions)
               ? touch.near.distance
               : NAN;
}

/* Only the distance is compared, since several normals and points may be equally right. */
void judge_invariance(trial *t) {
    static const char *const changes[] = {"swapped", "1,000 km away", "with a warm cache",
                                          "with every region"};
    const int host = !shape_hosts(t->shapes[0], t->shapes[1]);
    const double accuracy = trial_accuracy_anywhere(t);
    const double plain = distance_with(t, host, t->at, INFINITY, &(contact_cache){0}, NULL);
    const uint32_t change = random_below(&t->rng, 4);
    placement at[2] = {t->at[0], t->at[1]};
    contact_cache cache = {0};
    contact_regions regions;
    if (change == 1) {
        const dvec3 far = dvec3_scale(random_direction(&t->rng), 1e6);
        const dquat turn = random_rotation(&t->rng);
        for (int k = 0; k < 2; k++) {
            at[k] = (placement){dvec3_add(far, dquat_rotate(turn, at[k].position)),
                                dquat_mul(turn, at[k].rotation)};
        }
    } else if (change == 2) {
        const double stir = awkward_magnitude(&t->rng, 1e-3, 2);
        placement before[2] = {at[0], at[1]};
        before[1].position =
            dvec3_add(at[1].position, random_in_cube(&t->rng, stir * t->pair[!host]->size));
        before[1].rotation =
            dquat_mul(dquat_from_spin(random_in_cube(&t->rng, stir)), at[1].rotation);
        distance_with(t, host, before, INFINITY, &cache, NULL);
    }
    const double changed =
        distance_with(t, change == 0 ? !host : host, at, real_max(plain, 0) + 0.01, &cache,
                      change == 3 ? &regions : NULL);
    REQUIRE(t, fabs(changed - plain) <= real_max(accuracy, trial_accuracy(fabs(plain))),
            "distance %g, but %g %s", plain, changed, changes[change]);
}
