#include "unit/shape/lathe.h"

#include <string.h>

#include "base/macros.h"
#include "support/test.h"

static void *allocate(arena *memory, size_t count, size_t item_bytes) {
    void *items = arena_alloc_zeroed(memory, count, item_bytes);
    assert_non_null(items);
    return items;
}

outline outline_arc(dvec3 centre, double radius, int first_quarter, uint32_t quarters) {
    static const double square[8] = {1, 1, 0, -1, -1, -1, 0, 1};
    outline made = {.degree = 2, .count = 2 * quarters + 1};
    for (uint32_t i = 0; i < made.count; i++) {
        const uint32_t eighth = (uint32_t)(2 * first_quarter + 8) + i;
        made.points[i] =
            dvec3_step(centre, dvec3_of(square[eighth % 8], square[(eighth + 6) % 8], 0), radius);
        made.weights[i] = i % 2 ? M_SQRT1_2 : 1;
    }
    for (uint32_t i = 1; i < made.count + 3; i++) {
        const uint32_t quarter = (i - 1) / 2;
        made.knots[i] = real_min(quarter, quarters) / quarters;
    }
    return made;
}

outline outline_spline(uint32_t degree, const double (*points)[2], uint32_t count) {
    outline made = {.degree = degree, .count = count};
    for (uint32_t i = 0; i < count; i++) {
        made.points[i] = dvec3_of(points[i][0], points[i][1], 0);
        made.weights[i] = 1;
    }
    for (uint32_t i = degree; i <= count + degree; i++) {
        made.knots[i] = real_min(i, count) - degree;
    }
    return made;
}

static knot_spec keep_knots(const outline *curve, arena *memory) {
    const size_t count = curve->count + curve->degree + 1;
    double *knots = allocate(memory, count, sizeof *knots);
    memcpy(knots, curve->knots, count * sizeof *knots);
    return (knot_spec){curve->degree, curve->count, knots, count};
}

/* Each point of `path` scales the profile's X by its own X, and gives Z as its Y times either the
 * profile's X or 1. */
static patch_spec sweep_along(const outline *profile, const outline *path, bool turns, dvec3 size,
                              arena *memory) {
    const size_t count = (size_t)profile->count * path->count;
    dvec3 *points = allocate(memory, count, sizeof *points);
    double *weights = allocate(memory, count, sizeof *weights);
    for (size_t i = 0; i < count; i++) {
        const dvec3 p = profile->points[i / path->count], q = path->points[i % path->count];
        points[i] = dvec3_mul(dvec3_of(p.x * q.x, p.y, turns ? p.x * q.y : q.y), size);
        weights[i] = profile->weights[i / path->count] * path->weights[i % path->count];
    }
    return (patch_spec){
        {keep_knots(profile, memory), keep_knots(path, memory)}, (double *)points, count, weights};
}

patch_spec lathe_turn(const outline *profile, uint32_t quarters, dvec3 size, arena *memory) {
    const outline circle = outline_arc(dvec3_splat(0), 1, 0, quarters);
    return sweep_along(profile, &circle, true, size, memory);
}

patch_spec lathe_draw(const outline *profile, dvec3 size, arena *memory) {
    const outline line = outline_spline(1, (const double[][2]){{1, -1}, {1, 1}}, 2);
    return sweep_along(profile, &line, false, size, memory);
}

patch_spec lathe_sphere(double radius, arena *memory) {
    const outline meridian = outline_arc(dvec3_splat(0), radius, -1, 2);
    return lathe_turn(&meridian, 4, dvec3_splat(1), memory);
}

patch_spec lathe_torus(double major_radius, double minor_radius, arena *memory) {
    const outline tube = outline_arc(dvec3_of(major_radius, 0, 0), minor_radius, 0, 4);
    return lathe_turn(&tube, 4, dvec3_splat(1), memory);
}

/* (x^2 + y^2 + z^2 + R^2 - r^2)^2 - 4 R^2 (x^2 + z^2), multiplied out. */
void lathe_torus_terms(double major_radius, double minor_radius, term_spec terms[TORUS_TERMS]) {
    const double k = major_radius * major_radius - minor_radius * minor_radius;
    const double flat = 2 * k - 4 * major_radius * major_radius;
    const term_spec all[TORUS_TERMS] = {
        {1, {4, 0, 0}},    {1, {0, 4, 0}},     {1, {0, 0, 4}},    {2, {2, 2, 0}},
        {2, {2, 0, 2}},    {2, {0, 2, 2}},     {flat, {2, 0, 0}}, {2 * k, {0, 2, 0}},
        {flat, {0, 0, 2}}, {k * k, {0, 0, 0}},
    };
    memcpy(terms, all, sizeof all);
}
