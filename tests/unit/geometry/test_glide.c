/* The closed form for gliding spheres and capsules, against a search of the distance over time. */
#include "geometry/glide.h"
#include "geometry/nearest.h"
#include "unit/geometry/awkward.h"
#include "unit/geometry/expect.h"

typedef struct {
    glider mover;
    dvec3 corners[3];
} scene;

typedef double convex_function(const void *context, double at);

static double place_of_least(convex_function *function, const void *context) {
    double low = 0;
    double high = 1;
    for (int step = 0; step < 44; step++) {
        const double middle = (low + high) / 2;
        const double aside = (high - low) / 64;
        if (function(context, middle - aside) <= function(context, middle + aside)) {
            high = middle + aside;
        } else {
            low = middle - aside;
        }
    }
    return (low + high) / 2;
}

static double gap_from_core_point(const void *context, double along) {
    const scene *s = context;
    const dvec3 point = dvec3_lerp(s->mover.ends[0], s->mover.ends[1], along);
    return dvec3_distance(nearest_on_triangle(point, s->corners).point, point) - s->mover.radius;
}

static double gap_at_time(const void *context, double time) {
    scene moved = *(const scene *)context;
    for (int k = 0; k < 2; k++) {
        moved.mover.ends[k] = dvec3_step(moved.mover.ends[k], moved.mover.travel, time);
    }
    return gap_from_core_point(&moved, place_of_least(gap_from_core_point, &moved));
}

/* Sides, axes and moves are often parallel, or all but so. */
static dvec3 awkward_way(random_source *rng, double least, double most) {
    const dvec3 way = awkward_direction(rng);
    const dvec3 tilt = random_direction(rng);
    const dvec3 tilted = dvec3_step(way, tilt, awkward_gap(rng, 0.1));
    return dvec3_scale(tilted, awkward_magnitude(rng, least, most));
}

static scene random_scene(random_source *rng) {
    scene s = {.mover.radius = awkward_magnitude(rng, 1e-3, 1)};
    s.corners[0] = random_in_cube(rng, 10);
    s.corners[1] = dvec3_add(s.corners[0], awkward_way(rng, 0.05, 5));
    s.corners[2] = dvec3_add(s.corners[1], awkward_way(rng, 0.05, 5));
    const dvec3 axis = random_below(rng, 3) == 0 ? dvec3_splat(0) : awkward_way(rng, 0.01, 3);
    s.mover.travel = awkward_way(rng, 0.5, 50);
    dvec3 passes = dvec3_lerp(s.corners[0], s.corners[1], random_below(rng, 3) / 2.0);
    passes = dvec3_lerp(passes, s.corners[2], random_below(rng, 3) / 2.0);
    passes = dvec3_add(passes, awkward_way(rng, 0.3 * s.mover.radius, 2 * s.mover.radius));
    passes = dvec3_step(passes, axis, -0.5 * random_below(rng, 3));
    s.mover.ends[0] = dvec3_step(passes, s.mover.travel, -random_between(rng, 0, 1.2));
    s.mover.ends[1] = dvec3_add(s.mover.ends[0], axis);
    return s;
}

static void check_touch(int seed, const scene *s, const touch_time *touch) {
    const proximity *near = &touch->near;
    EXPECT(fabs(gap_at_time(s, touch->time)) < 1e-8, "seed %d: no touch at that time", seed);
    EXPECT(dvec3_dot(near->normal, s->mover.travel) < 1e-6, "seed %d: it is leaving", seed);
    EXPECT(dvec3_distance(nearest_on_triangle(near->point, s->corners).point, near->point) < 1e-8,
           "seed %d: the point is off the triangle", seed);
    const dvec3 core = dvec3_step(dvec3_step(near->point, near->normal, s->mover.radius),
                                  s->mover.travel, -touch->time);
    const dvec3 *ends = s->mover.ends;
    const dvec3 nearest = dvec3_lerp(ends[0], ends[1], nearest_on_segment(core, ends[0], ends[1]));
    EXPECT(dvec3_distance(nearest, core) < 1e-8, "seed %d: the normal misses the core", seed);
}

static void test_touches_are_where_the_gap_first_closes(void **state) {
    (void)state;
    int hits = 0;
    int misses = 0;
    for (int seed = 0; seed < 6000; seed++) {
        const scene s = random_scene(&(random_source){(uint64_t)seed});
        if (dvec3_norm(triangle_normal(s.corners)) < 1e-6 || gap_at_time(&s, 0) < 1e-4) {
            continue;
        }
        touch_time touch = {.time = 1};
        if (glide_first_touch(&s.mover, s.corners, &touch)) {
            check_touch(seed, &s, &touch);
            hits++;
        } else {
            EXPECT(gap_at_time(&s, place_of_least(gap_at_time, &s)) > -1e-8, "seed %d: missed",
                   seed);
            misses++;
        }
    }
    assert_true(hits > 1000 && misses > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_touches_are_where_the_gap_first_closes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
