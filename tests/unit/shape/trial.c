#include "unit/shape/trial.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "unit/geometry/awkward.h"

uint64_t trial_setting(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text == NULL ? otherwise : strtoull(text, NULL, 10);
}

void trial_move_b(trial *t, const pose *b_in_a) {
    t->b_in_a = *b_in_a;
    figure_clear(&t->b);
    figure_add_mapped(&t->b, &t->pair[1]->form, b_in_a);
}

/* With b turned but not yet moved. */
static dvec3 choose_offset(trial *t) {
    random_source *rng = &t->rng;
    const figure *a = &t->pair[0]->form;
    const double small = real_min(t->pair[0]->size, t->pair[1]->size);
    const double large = real_max(t->pair[0]->size, t->pair[1]->size);
    const dvec3 gap = dvec3_scale(t->approach, awkward_gap(rng, small));
    const dvec3 on_a = figure_some_point(a, rng);
    const dvec3 spot_to_spot = dvec3_sub(on_a, figure_some_point(&t->b, rng));
    switch (random_below(rng, 10)) {
    case 0: /* Concentric. */
        return gap;
    case 1:
    case 2: /* Tip to tip. */
        return dvec3_add(gap, dvec3_sub(figure_support(a, t->approach),
                                        figure_support(&t->b, dvec3_negate(t->approach))));
    case 3:
    case 4: /* Against one plane from both sides. */
        return dvec3_step(dvec3_add(spot_to_spot, gap), t->approach,
                          -figure_gap(a, &t->b, t->approach) -
                              dvec3_dot(spot_to_spot, t->approach));
    case 5:
    case 6:
        return dvec3_add(spot_to_spot, gap);
    case 7:
        return dvec3_add(spot_to_spot, random_in_cube(rng, small));
    case 8: /* On a lattice. */
        return dvec3_scale(dvec3_add(t->approach, awkward_axis(rng)), small / 2);
    default:
        return random_in_cube(rng, 3 * large);
    }
}

/* Against the surface of a curved shape, where no plane need part them: b's tip rests on a spot of
 * a, from either side, or a spot of b on a's tip. */
static dvec3 choose_tangency(trial *t) {
    random_source *rng = &t->rng;
    const figure *a = &t->pair[0]->form;
    const bool on_a = t->b.mosaic_count == 0 || (a->mosaic_count > 0 && random_below(rng, 2));
    const dvec3 spot = mosaic_some_point((on_a ? a : &t->b)->mosaics, rng, &t->approach);
    t->approach = dvec3_scale(t->approach, awkward_sign(rng));
    const dvec3 offset = on_a ? dvec3_sub(spot, figure_support(&t->b, dvec3_negate(t->approach)))
                              : dvec3_sub(figure_support(a, t->approach), spot);
    return dvec3_step(offset, t->approach,
                      awkward_gap(rng, real_min(t->pair[0]->size, t->pair[1]->size)));
}

void trial_start(trial *t, shop *place, const specimen pair[2], uint64_t seed) {
    t->place = place;
    t->rng = (random_source){seed};
    t->fault[0] = '\0';
    for (int k = 0; k < 2; k++) {
        t->pair[k] = &pair[k];
        t->shapes[k] = pair[k].built;
    }
    t->approach = awkward_direction(&t->rng);
    placement relative = {.rotation = awkward_rotation(&t->rng)};
    const pose turned = placement_pose(&relative);
    trial_move_b(t, &turned);
    const bool curved = pair[0].form.mosaic_count + pair[1].form.mosaic_count > 0;
    relative.position =
        curved && random_below(&t->rng, 3) == 0 ? choose_tangency(t) : choose_offset(t);
    trial_move_b(t, &(pose){turned.rotation, relative.position});

    const dquat frame = random_below(&t->rng, 2) ? DQUAT_IDENTITY : random_rotation(&t->rng);
    t->at[0] = (placement){.rotation = frame};
    t->at[1] =
        (placement){dquat_rotate(frame, relative.position), dquat_mul(frame, relative.rotation)};
}

void trial_fail(trial *t, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(t->fault, sizeof t->fault, format, arguments);
    va_end(arguments);
}
