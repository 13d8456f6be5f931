/* Random tori and NURBS. */
#include "unit/geometry/awkward.h"
#include "unit/geometry/expect.h"
#include "unit/shape/lathe.h"
#include "unit/shape/specimen_curved.h"

enum { MAX_COUNT = 10, MAX_KNOTS = MAX_COUNT + NURBS_MAX_DEGREE + 1 };

void specimen_torus(specimen *made, dvec3 size, shop *place, random_source *rng) {
    /* The second closes its hole to a point, and the third is a bare ring. */
    const double minors[] = {size.y, size.x, 0, size.x / 4, size.x / 2, size.y / 4};
    const torus_spec torus = {(float)size.x, (float)minors[random_below(rng, ARRAY_COUNT(minors))]};
    made->kind = "torus";
    made->built = shop_build(place, (shape_spec){SHAPE_TORUS, .torus = torus});
    figure_add_mosaic(&made->form,
                      mosaic_of_torus(torus.major_radius, torus.minor_radius, &place->tiles));
}

static void finish(specimen *made, const char *kind, nurbs_spec nurbs, shop *place) {
    made->kind = kind;
    made->built = shop_build(place, (shape_spec){SHAPE_NURBS, .nurbs = nurbs});
    figure_add_mosaic(&made->form, mosaic_of_nurbs(&nurbs, &place->tiles));
}

/* Even or not, clamped or not, and with knots that repeat up to a crease or a gap. */
static knot_spec random_knots(double knots[MAX_KNOTS], random_source *rng) {
    static const uint32_t degrees[] = {1, 1, 2, 2, 2, 3, 3, 3, 3, 4, 5, 6, 7};
    const uint32_t degree = degrees[random_below(rng, ARRAY_COUNT(degrees))];
    const uint32_t count = degree + 1 + random_below(rng, degree < 4 ? 5 : 2);
    const bool clamped = random_below(rng, 3), even = random_below(rng, 2);
    const bool repeats = random_below(rng, 2);
    knots[0] = random_below(rng, 2) ? 0 : random_between(rng, -9, 9);
    for (uint32_t i = 1, run = 1; i <= count + degree; i++) {
        const bool inner = i > degree + 1 && i < count;
        const bool same = inner ? repeats && run <= degree && random_below(rng, 3)
                                : clamped && i != degree + 1 && i != count;
        knots[i] = knots[i - 1] + (same ? 0 : even ? 1 : awkward_magnitude(rng, 0.05, 1));
        run = same ? run + 1 : 1;
    }
    return (knot_spec){degree, count, knots, count + degree + 1};
}

/* Flat, a trough, a bowl, a saddle or rough. */
static double sheet_height(uint32_t relief, double x, double z, random_source *rng) {
    const double heights[] = {0, x * x, (x * x + z * z) / 2, x * z, random_between(rng, -1, 1)};
    return heights[relief];
}

void specimen_sheet(specimen *made, dvec3 size, shop *place, random_source *rng) {
    double knots[2][MAX_KNOTS], weights[MAX_COUNT * MAX_COUNT];
    dvec3 points[2][MAX_COUNT * MAX_COUNT];
    patch_spec patches[2] = {{.points = (double *)points[0]}};
    for (int way = 0; way < 2; way++) {
        patches[0].along[way] = random_knots(knots[way], rng);
    }
    const uint32_t rows = patches[0].along[0].count, columns = patches[0].along[1].count;
    const uint32_t relief = (uint32_t)real_min(random_below(rng, 7), 4);
    const bool collapsed = random_below(rng, 4) == 0;
    patches[0].point_count = (size_t)rows * columns;
    patches[0].weights = random_below(rng, 2) ? weights : NULL;
    for (uint32_t i = 0; i < rows * columns; i++) {
        const uint32_t row = i / columns;
        const double x = row / (rows - 1.0);
        const double z = (2.0 * (i % columns) / (columns - 1) - 1) * (collapsed ? 1 - x : 1);
        const double y = collapsed && x == 1 ? 0 : sheet_height(relief, x, z, rng);
        points[0][i] = dvec3_mul(dvec3_of(x, y, z), size);
        points[1][i] = dvec3_mul(dvec3_of(-x, y, z), size);
        weights[i] = awkward_magnitude(rng, 0.3, 3);
    }
    /* The mirror image joins it smoothly, at a crease or not at all. */
    patches[1] = patches[0];
    patches[1].points = (double *)points[1];
    finish(made, collapsed ? "NURBS sheet with a collapsed edge" : "NURBS sheet",
           (nurbs_spec){patches, 1 + random_below(rng, 2), false}, place);
}

#define SPLINE(degree, ...)                                                                        \
    outline_spline(degree, (const double[][2]){__VA_ARGS__},                                       \
                   ARRAY_COUNT(((const double[][2]){__VA_ARGS__})))

static dvec3 often_round(dvec3 size, random_source *rng) {
    const uint32_t choice = random_below(rng, 4);
    return dvec3_of(size.x, choice < 2 ? size.x : size.y, choice < 3 ? size.x : size.z);
}

void specimen_turned_surface(specimen *made, dvec3 size, shop *place, random_source *rng) {
    const dvec3 origin = dvec3_splat(0);
    const struct {
        const char *name;
        outline profile;
        bool drawn;
    } forms[] = {
        {"NURBS spherical shell", outline_arc(origin, 1, -1, 2), false},
        {"NURBS bowl", outline_arc(origin, 1, -1, 1), false},
        {"NURBS ring", outline_arc(dvec3_of(0.75, 0, 0), 0.25, 0, 4), false},
        {"NURBS tube", SPLINE(1, {1, -1}, {1, 1}), false},
        {"NURBS funnel", SPLINE(1, {0, -1}, {1, 1}), false},
        {"NURBS disc", SPLINE(1, {0, 0}, {1, 0}), false},
        {"NURBS vase", SPLINE(3, {0, -1}, {1, -1}, {1, 0}, {0, 0.5}, {0.75, 1}), false},
        {"NURBS half-pipe", outline_arc(origin, 1, 2, 2), true},
    };
    const uint32_t choice = random_below(rng, ARRAY_COUNT(forms));
    const uint32_t quarters = random_below(rng, 3) ? 4 : 1 + random_below(rng, 3);
    const dvec3 stretch = often_round(size, rng);
    const patch_spec patch =
        forms[choice].drawn ? lathe_draw(&forms[choice].profile, stretch, &place->tiles)
                            : lathe_turn(&forms[choice].profile, quarters, stretch, &place->tiles);
    finish(made, forms[choice].name, (nurbs_spec){&patch, 1, false}, place);
}

/* It is not star-shaped, so the oracle knows it by its ring. */
static void make_ring(specimen *made, dvec3 size, shop *place) {
    const double minor = real_min(size.y, size.x) / 2;
    const patch_spec patch = lathe_torus(size.x, minor, &place->tiles);
    made->kind = "solid NURBS torus";
    made->built = shop_build(place, (shape_spec){SHAPE_NURBS, .nurbs = {&patch, 1, true}});
    figure_add_mosaic(&made->form, mosaic_of_torus(size.x, minor, &place->tiles));
}

void specimen_turned_solid(specimen *made, dvec3 size, shop *place, random_source *rng) {
    const dvec3 origin = dvec3_splat(0);
    const struct {
        const char *name;
        size_t count;
        outline profiles[2];
    } forms[] = {
        {"solid NURBS ellipsoid", 1, {outline_arc(origin, 1, -1, 2)}},
        {"solid NURBS drum", 1, {SPLINE(1, {0, -1}, {1, -1}, {1, 1}, {0, 1})}},
        {"solid NURBS top", 2, {SPLINE(1, {0, -1}, {1, 0}), outline_arc(origin, 1, 0, 1)}},
        {"solid NURBS peanut",
         1,
         {SPLINE(2, {0, -1}, {0.7, -1}, {0.7, -0.5}, {0.3, 0}, {0.7, 0.5}, {0.7, 1}, {0, 1})}},
        {"solid NURBS apple", 1, {SPLINE(3, {0, -0.5}, {0.7, -1}, {1.3, 0}, {0.7, 1}, {0, 0.5})}},
    };
    const uint32_t choice = random_below(rng, ARRAY_COUNT(forms) + 1);
    if (choice == ARRAY_COUNT(forms)) {
        make_ring(made, size, place);
        return;
    }
    const dvec3 stretch = often_round(size, rng);
    patch_spec patches[2];
    for (size_t i = 0; i < forms[choice].count; i++) {
        patches[i] = lathe_turn(&forms[choice].profiles[i], 4, stretch, &place->tiles);
    }
    finish(made, forms[choice].name, (nurbs_spec){patches, forms[choice].count, true}, place);
}
