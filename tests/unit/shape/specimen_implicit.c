/* Random implicit solids. Each is written for a size of 1, and stretched. */
#include "unit/geometry/awkward.h"
#include "unit/geometry/expect.h"
#include "unit/shape/lathe.h"
#include "unit/shape/specimen_curved.h"

enum { MAX_TERMS = 12 };

typedef struct {
    const char *name;
    double box;                 /* Half its width. */
    term_spec terms[MAX_TERMS]; /* Up to the first whose coefficient is 0. */
} formula;

#define SQUARES(x, y, z)                                                                           \
    {x, {2, 0, 0}}, {y, {0, 2, 0}}, {                                                              \
        z, {                                                                                       \
            0, 0, 2                                                                                \
        }                                                                                          \
    }
#define POWERS(n)                                                                                  \
    {1, {n, 0, 0}}, {1, {0, n, 0}}, {                                                              \
        1, {                                                                                       \
            0, 0, n                                                                                \
        }                                                                                          \
    }
#define CONSTANT(value)                                                                            \
    {                                                                                              \
        value, {                                                                                   \
            0, 0, 0                                                                                \
        }                                                                                          \
    }

static void finish(specimen *made, const formula *forms, size_t count, dvec3 size, shop *place,
                   random_source *rng) {
    formula form = forms[random_below(rng, (uint32_t)count)];
    const double factor = random_below(rng, 2) ? 1 : awkward_magnitude(rng, 1e-6, 1e6);
    size = random_below(rng, 2) ? dvec3_splat(size.x)
                                : dvec3_max(size, dvec3_splat(dvec3_largest(size) / 16));
    implicit_spec solid = {
        form.terms,
        0,
        {(float)(form.box * size.x), (float)(form.box * size.y), (float)(form.box * size.z)}};
    for (; solid.term_count < MAX_TERMS && form.terms[solid.term_count].coefficient != 0;
         solid.term_count++) {
        term_spec *term = &form.terms[solid.term_count];
        term->coefficient *= factor / (pow(size.x, term->powers[0]) * pow(size.y, term->powers[1]) *
                                       pow(size.z, term->powers[2]));
    }
    made->kind = form.name;
    made->built = shop_build(place, (shape_spec){SHAPE_IMPLICIT, .implicit = solid});
    figure_add_mosaic(&made->form, mosaic_of_implicit(&solid, &place->tiles));
}

void specimen_smooth_implicit(specimen *made, dvec3 size, shop *place, random_source *rng) {
    formula forms[] = {
        {.name = "implicit torus", .box = 1.25},
        {"implicit blob", 2, {POWERS(4), CONSTANT(-0.5)}},
        {"implicit ellipsoid", 2, {POWERS(2), CONSTANT(-1)}},
        {"implicit ellipsoid that touches its box", 1, {POWERS(2), CONSTANT(-1)}},
        {"implicit rounded cube", 1.5, {POWERS(4), CONSTANT(-1)}},
        {"implicit cube of degree 8", 1.25, {POWERS(8), CONSTANT(-1)}},
        {"implicit frame", 1.5, {POWERS(4), SQUARES(-1, -1, -1), CONSTANT(0.4)}},
        {"eight implicit drops", 1.25, {POWERS(4), SQUARES(-1, -1, -1), CONSTANT(0.6)}},
    };
    lathe_torus_terms(0.75, 0.25, forms[0].terms);
    for (int i = 4; i < MAX_TERMS; i++) {
        term_spec *term = &forms[1].terms[i];
        term->coefficient = random_between(rng, -0.4, 0.4);
        for (uint32_t degree = 1 + random_below(rng, 3); degree > 0; degree--) {
            term->powers[random_below(rng, 3)]++;
        }
    }
    finish(made, forms, ARRAY_COUNT(forms), size, place, rng);
}

void specimen_cut_implicit(specimen *made, dvec3 size, shop *place, random_source *rng) {
    static const formula forms[] = {
        {"implicit half space", 1, {{1, {0, 1, 0}}}},
        {"implicit wedge", 1, {{1, {1, 0, 0}}, {2, {0, 1, 0}}, {-0.5, {0, 0, 1}}, CONSTANT(0.25)}},
        {"implicit box", 1, {{1, {2, 0, 0}}, CONSTANT(-4)}},
        {"implicit cylinder", 1, {{1, {2, 0, 0}}, {1, {0, 0, 2}}, CONSTANT(-0.25)}},
        {"implicit ball with flats", 0.75, {POWERS(2), CONSTANT(-1)}},
        {"implicit hyperboloid", 1, {SQUARES(1, -0.5, 1), CONSTANT(-0.25)}},
        {"implicit pair of caps", 1, {SQUARES(1, -1, 1), CONSTANT(0.25)}},
        {"implicit dish", 1, {{-1, {2, 0, 0}}, {1, {0, 1, 0}}, {-1, {0, 0, 2}}}},
        {"implicit saddle", 1, {{1, {0, 1, 0}}, {-0.5, {1, 0, 1}}}},
        {"implicit cave", 1, {SQUARES(-1, -1, -1), CONSTANT(0.5625)}},
        {"implicit wave of degree 5", 1, {{2, {0, 1, 0}}, {16, {5}}, {-20, {3}}, {5, {1}}}},
    };
    finish(made, forms, ARRAY_COUNT(forms), size, place, rng);
}

void specimen_singular_implicit(specimen *made, dvec3 size, shop *place, random_source *rng) {
    formula forms[] = {
        {.name = "implicit torus without a hole", .box = 1.25},
        {"implicit double cone", 1, {SQUARES(2, -1, 2)}},
        {"outside of an implicit double cone", 1, {SQUARES(-1, 0.5, -1)}},
        {"implicit crossed planes", 1, {{1, {1, 1, 0}}}},
        {"implicit figure of eight", 1.25, {{1, {0, 4, 0}}, SQUARES(1, -1, 1)}},
        {"implicit drop on a cone", 1, {{1, {0, 3, 0}}, SQUARES(1, -0.75, 1)}},
    };
    lathe_torus_terms(0.5, 0.5, forms[0].terms);
    finish(made, forms, ARRAY_COUNT(forms), size, place, rng);
}
