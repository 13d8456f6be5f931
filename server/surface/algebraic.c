/* Near a spot, the surface is a graph: one coordinate follows the other two, which the box bounds.
 * So it can be walked like a patch. */
#include "surface/algebraic.h"

enum { LANDING_STEPS = 64, FOLLOWING_STEPS = 10 };

surface_cell algebraic_whole_piece(const algebraic *solid, uint32_t piece) {
    surface_cell cell = {piece, 0, dvec3_negate(solid->half), solid->half};
    if (piece > 0) {
        const int k = cap_axis(piece);
        cell.low.raw[k] = cell.high.raw[k] = piece % 2 == 0 ? cell.high.raw[k] : cell.low.raw[k];
    }
    return cell;
}

static dvec3 into_box(const algebraic *solid, dvec3 point) {
    return dvec3_min(dvec3_max(point, dvec3_negate(solid->half)), solid->half);
}

bool algebraic_holds(const algebraic *solid, dvec3 point) {
    return dvec3_equal(into_box(solid, point), point) && polynomial_value(&solid->f, point) <= 0;
}

static double settled_within(dvec3 point) {
    return 1e-11 * dvec3_largest(point) + 1e-12;
}

bool algebraic_land(const algebraic *solid, surface_spot *spot) {
    /* A side of the box that has stopped it holds it, so that it ends exactly on the border. */
    bool stopped[3] = {false, false, false};
    for (int step = 0; step < LANDING_STEPS; step++) {
        dvec3 gradient;
        const double value = polynomial_derivatives(&solid->f, spot->at, &gradient, NULL);
        if (value == 0 || (value < 0 && spot->piece > 0)) {
            return true;
        }
        spot->piece = 0;
        for (int k = 0; k < 3; k++) {
            stopped[k] |= fabs(spot->at.raw[k]) == solid->half.raw[k] &&
                          value * gradient.raw[k] * spot->at.raw[k] < 0;
            gradient.raw[k] = stopped[k] ? 0 : gradient.raw[k];
        }
        const dvec3 way = dvec3_scale(gradient, -value / dvec3_norm2(gradient));
        if (!(dvec3_norm2(way) < INFINITY)) {
            return false;
        }
        spot->at = into_box(solid, dvec3_add(spot->at, way));
        if (dvec3_largest(way) <= settled_within(spot->at)) {
            return true;
        }
    }
    return false;
}

/* The steepest coordinate. One that the box has stopped is chosen only if no other will do. */
static int dependent_axis(const algebraic *solid, dvec3 at, dvec3 gradient) {
    dvec3 slopes = dvec3_abs(gradient);
    for (int k = 0; k < 3; k++) {
        slopes.raw[k] *= fabs(at.raw[k]) == solid->half.raw[k] ? 1e-4 : 1;
    }
    return slopes.x >= slopes.y && slopes.x >= slopes.z ? 0 : slopes.y >= slopes.z ? 1 : 2;
}

void algebraic_jet(const algebraic *solid, const surface_spot *spot, surface_jet *jet) {
    dvec3 gradient = dvec3_splat(0);
    dmat3 hessian = {0};
    if (spot->piece == 0) {
        polynomial_derivatives(&solid->f, spot->at, &gradient, &hessian);
    } else {
        gradient.raw[cap_axis(spot->piece)] = 1;
    }
    const int k = dependent_axis(solid, spot->at, gradient);
    *jet = (surface_jet){.point = spot->at, .dependent = k};
    if (!(fabs(gradient.raw[k]) > 1e-100)) {
        return;
    }
    const double inverse = -1 / gradient.raw[k];
    for (int i = 0; i < 2; i++) {
        const int axis = (k + 1 + i) % 3;
        jet->first[i].raw[axis] = 1;
        jet->first[i].raw[k] = gradient.raw[axis] * inverse;
        jet->low[i] = -solid->half.raw[axis] - spot->at.raw[axis];
        jet->high[i] = solid->half.raw[axis] - spot->at.raw[axis];
    }
    for (int i = 0; i < 3; i++) {
        jet->second[i].raw[k] =
            dvec3_dot(jet->first[i / 2], dmat3_apply(&hessian, jet->first[(i + 1) / 2])) * inverse;
    }
    /* Along a sharp ridge, a stride may be far longer than across it. */
    const double steepness = dvec3_norm(jet_normal(jet));
    for (int i = 0; i < 2; i++) {
        const double bend = real_max(fabs(jet->second[2 * i].raw[k]), fabs(jet->second[1].raw[k]));
        jet->strides[i] = real_min(dvec3_largest(solid->half), steepness / (2 * bend));
    }
}

dvec3 algebraic_normal(const algebraic *solid, const surface_spot *spot) {
    dvec3 gradient = dvec3_splat(0);
    if (spot->piece == 0) {
        polynomial_derivatives(&solid->f, spot->at, &gradient, NULL);
    } else {
        gradient.raw[cap_axis(spot->piece)] = spot->at.raw[cap_axis(spot->piece)];
    }
    return dvec3_unit_or(gradient, dvec3_splat(0));
}

/* Solves for one coordinate, starting from what it is. */
static bool follow(const algebraic *solid, int axis, dvec3 *point) {
    const univariate line = polynomial_on_axis(&solid->f, *point, axis);
    for (int step = 0; step < FOLLOWING_STEPS; step++) {
        double slope = 0;
        const double value = univariate_value(&line, point->raw[axis], &slope);
        const double change = value == 0 ? 0 : value / slope;
        point->raw[axis] -= change;
        if (fabs(change) <= settled_within(*point)) {
            return isfinite(change);
        }
    }
    return false;
}

static void move_on_cap(const algebraic *solid, dvec3 to, surface_spot *spot) {
    if (polynomial_value(&solid->f, to) > 0) {
        const univariate line = polynomial_along(&solid->f, spot->at, dvec3_sub(to, spot->at));
        double roots[POLYNOMIAL_MAX_ORDER];
        const int count = univariate_roots(&line, 0, 1, roots);
        to = into_box(solid, dvec3_lerp(spot->at, to, count > 0 ? roots[count - 1] : 0));
        spot->piece = 0;
    }
    spot->at = to;
}

bool algebraic_move(const algebraic *solid, const surface_jet *jet, const double change[2],
                    surface_spot *spot) {
    const int k = jet->dependent;
    dvec3 to = spot->at;
    for (int i = 0; i < 2; i++) {
        const int axis = (k + 1 + i) % 3;
        to.raw[axis] = change[i] <= jet->low[i]    ? -solid->half.raw[axis]
                       : change[i] >= jet->high[i] ? solid->half.raw[axis]
                                                   : to.raw[axis] + change[i];
    }
    if (spot->piece > 0) {
        move_on_cap(solid, to, spot);
        return true;
    }
    dvec3 gradient;
    polynomial_derivatives(&solid->f, spot->at, &gradient, NULL);
    to.raw[k] -= dvec3_dot(gradient, dvec3_sub(to, spot->at)) / gradient.raw[k];
    if (!follow(solid, k, &to)) {
        return false;
    }
    /* Rounding may lift a surface that only touches the box out of it. */
    const bool inside = fabs(to.raw[k]) <= solid->half.raw[k] + settled_within(to);
    spot->at = into_box(solid, to);
    return inside || algebraic_land(solid, spot);
}
