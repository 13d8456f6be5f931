/* Each step goes to the least of a quadratic model within a box: the piece's own borders, narrowed
 * to where the model is trusted. That one rule covers saddles, borders and collapsed edges. */
#include "surface/descent.h"

enum { PLAIN_STEPS = 8, MAX_STEPS = 48 };

/* After a step of this much of the stride, what is left is about its square. */
#define LAST_STEP 3e-6

typedef struct {
    double slope[2];
    double bend[3]; /* Ordered as a jet's second derivatives. */
    double pull;    /* The size of the gauge's gradient. */
} model;

typedef struct {
    double change[2];
    double gain;
} model_step;

void surface_stand(const placed_surface *on, const surface_spot *spot, surface_foot *foot) {
    surface_jet *jet = &foot->jet;
    foot->spot = *spot;
    foot->held = 0;
    if (on->form->solid != NULL) {
        algebraic_jet(on->form->solid, spot, jet);
    } else {
        bezier_jet(&on->form->patches[spot->piece], spot->at, jet);
    }
    if (on->map != NULL) {
        jet->point = pose_apply(on->map, jet->point);
        for (int k = 0; k < 2; k++) {
            jet->first[k] = dmat3_apply(&on->map->rotation, jet->first[k]);
        }
        for (int k = 0; k < 3; k++) {
            jet->second[k] = dmat3_apply(&on->map->rotation, jet->second[k]);
        }
    }
}

dvec3 surface_normal(const placed_surface *on, const surface_foot *foot) {
    const dvec3 normal = jet_normal(&foot->jet);
    const double sizes = dvec3_norm2(foot->jet.first[0]) + dvec3_norm2(foot->jet.first[1]);
    if (on->form->solid == NULL && dvec3_norm2(normal) > 1e-12 * sizes * sizes + 1e-40) {
        return dvec3_unit(normal);
    }
    const dvec3 own = on->form->solid != NULL
                          ? algebraic_normal(on->form->solid, &foot->spot)
                          : bezier_normal(&on->form->patches[foot->spot.piece], foot->spot.at);
    if (on->map == NULL) {
        return own;
    }
    const dmat3 inverse = dmat3_inverse(&on->map->rotation);
    const double hand = on->form->solid != NULL ? 1 : dmat3_determinant(&inverse);
    return dvec3_unit_or(dvec3_scale(dmat3_apply_transposed(&inverse, own), hand), own);
}

static double gauge_value(const gauge *measure, dvec3 point) {
    const dvec3 local = dmat3_apply_transposed(&measure->axes, dvec3_sub(point, measure->centre));
    return dvec3_dot(local, dvec3_mul(local, measure->weights)) / 2;
}

static model model_at(const gauge *measure, const surface_jet *jet) {
    const dvec3 local =
        dmat3_apply_transposed(&measure->axes, dvec3_sub(jet->point, measure->centre));
    const dvec3 pull = dmat3_apply(&measure->axes, dvec3_mul(local, measure->weights));
    const dvec3 ways[2] = {dmat3_apply_transposed(&measure->axes, jet->first[0]),
                           dmat3_apply_transposed(&measure->axes, jet->first[1])};
    /* A little more weight keeps a step from wandering along a level valley. */
    const dvec3 weights = dvec3_add(measure->weights, dvec3_splat(1e-12));
    model made = {{dvec3_dot(pull, jet->first[0]), dvec3_dot(pull, jet->first[1])},
                  .pull = dvec3_largest(pull)};
    for (int k = 0; k < 3; k++) {
        made.bend[k] = dvec3_dot(ways[k / 2], dvec3_mul(ways[(k + 1) / 2], weights)) +
                       dvec3_dot(pull, jet->second[k]);
    }
    return made;
}

static void keep_better(const model *m, const double change[2], model_step *best) {
    const double gain =
        -change[0] * (m->slope[0] + m->bend[0] * change[0] / 2 + m->bend[1] * change[1]) -
        change[1] * (m->slope[1] + m->bend[2] * change[1] / 2);
    if (gain > best->gain) {
        *best = (model_step){{change[0], change[1]}, gain};
    }
}

static model_step least_in_box(const model *m, const double low[2], const double high[2]) {
    model_step best = {{0, 0}, 0};
    const double determinant = m->bend[0] * m->bend[2] - m->bend[1] * m->bend[1];
    if (m->bend[0] > 0 && determinant > 0) {
        const double x[2] = {(m->bend[1] * m->slope[1] - m->bend[2] * m->slope[0]) / determinant,
                             (m->bend[1] * m->slope[0] - m->bend[0] * m->slope[1]) / determinant};
        if (x[0] >= low[0] && x[0] <= high[0] && x[1] >= low[1] && x[1] <= high[1]) {
            keep_better(m, x, &best);
            return best;
        }
    }
    /* Along each side, and along each parameter alone, for where the other does nothing. */
    for (int k = 0; k < 2; k++) {
        const double others[3] = {0, low[!k], high[!k]};
        for (int i = 0; i < 3; i++) {
            const double slope = m->slope[k] + m->bend[1] * others[i];
            const double bend = m->bend[2 * k];
            double x[2];
            x[!k] = others[i];
            x[k] = bend > 0 ? real_clamp(-slope / bend, low[k], high[k])
                   : slope + bend * (low[k] + high[k]) / 2 > 0 ? low[k]
                                                               : high[k];
            keep_better(m, x, &best);
        }
    }
    return best;
}

static bool move(const placed_surface *on, const surface_foot *from, const double change[2],
                 surface_foot *to) {
    surface_spot spot = from->spot;
    if (on->form->solid == NULL) {
        for (int k = 0; k < 2; k++) {
            spot.at.raw[k] = change[k] >= from->jet.high[k] ? 1 : spot.at.raw[k] + change[k];
        }
    } else if (!algebraic_move(on->form->solid, &from->jet, change, &spot)) {
        return false;
    }
    surface_stand(on, &spot, to);
    return true;
}

static model_step step_within(const model *m, const surface_jet *jet, const double room[2]) {
    const double low[2] = {real_max(jet->low[0], -room[0]), real_max(jet->low[1], -room[1])};
    const double high[2] = {real_min(jet->high[0], room[0]), real_min(jet->high[1], room[1])};
    return least_in_box(m, low, high);
}

/* On a thin shape the way down is a narrow, bent valley, and a long step lands on its wall. A short
 * one from there regains the floor. Returns the gauge's value where it ends. */
static double regain_valley(const placed_surface *on, const gauge *measure, double room,
                            double value, surface_foot *foot) {
    const model m = model_at(measure, &foot->jet);
    surface_foot next;
    if (!move(on, foot, step_within(&m, &foot->jet, (double[]){room, room}).change, &next)) {
        return value;
    }
    const double reached = gauge_value(measure, next.jet.point);
    *foot = reached < value ? next : *foot;
    return real_min(reached, value);
}

static unsigned held_parameters(const model *m, const surface_jet *jet) {
    const double lengths[2] = {dvec3_largest(jet->first[0]), dvec3_largest(jet->first[1])};
    unsigned held = 0;
    for (int k = 0; k < 2; k++) {
        const double level = 1e-9 * m->pull * lengths[k];
        const bool stopped = (jet->low[k] == 0 && m->slope[k] > level) ||
                             (jet->high[k] == 0 && m->slope[k] < -level);
        held |= (unsigned)(stopped || lengths[k] <= 1e-10 * lengths[!k]) << k;
    }
    return held;
}

uint32_t surface_descend(const placed_surface *on, const gauge *measure, surface_foot *foot) {
    const surface_jet *jet = &foot->jet;
    const double size = dvec3_largest(jet->point) + dvec3_largest(measure->centre);
    double value = gauge_value(measure, jet->point);
    double trust = INFINITY;
    model m = model_at(measure, jet);
    uint32_t steps = 0;
    while (steps++ < MAX_STEPS) {
        const double stride = real_min(jet->strides[0], jet->strides[1]);
        const double room[2] = {real_min(trust, jet->strides[0]), real_min(trust, jet->strides[1])};
        const model_step step = step_within(&m, jet, room);
        const double length = real_max(fabs(step.change[0]), fabs(step.change[1]));
        const double noise = 4e-15 * size * m.pull;
        const bool last = length <= LAST_STEP * real_min(stride, size + 1);
        if (length <= 1e-13 * real_min(stride, size) || (step.gain <= noise && !last)) {
            break;
        }
        surface_foot next;
        const bool moved = move(on, foot, step.change, &next);
        double reached = moved ? gauge_value(measure, next.jet.point) : INFINITY;
        if (moved && steps > PLAIN_STEPS && !last) {
            reached = regain_valley(on, measure, length / 4, reached, &next);
        }
        if (moved && reached <= value + noise) {
            const bool whole = fabs(step.change[0]) < room[0] && fabs(step.change[1]) < room[1] &&
                               next.spot.piece == foot->spot.piece &&
                               next.jet.dependent == jet->dependent;
            trust = value - reached > step.gain / 4 ? 2 * real_max(room[0], room[1]) : length / 2;
            value = reached;
            *foot = next;
            m = model_at(measure, jet);
            if (last && (whole || step.gain <= noise)) {
                break;
            }
        } else if (step.gain <= noise) {
            break;
        } else {
            trust = length / 4;
        }
    }
    foot->held = held_parameters(&m, jet);
    return steps;
}
