#include "base/macros.h"
#include "surface/algebraic.h"

/* Narrows a stretch of the ray to a box, and notes the axis by which it enters. */
static bool clip(const ray *line, const bounds *box, double span[2], int *entry) {
    for (int k = 0; k < 3; k++) {
        const double offset = box->centre.raw[k] - line->origin.raw[k];
        const double speed = line->direction.raw[k];
        if (speed == 0) {
            span[1] = fabs(offset) > box->half.raw[k] ? -1 : span[1];
            continue;
        }
        const double enters = (offset - copysign(box->half.raw[k], speed)) / speed;
        *entry = enters > span[0] ? k : *entry;
        span[0] = real_max(span[0], enters);
        span[1] = real_min(span[1], (offset + copysign(box->half.raw[k], speed)) / speed);
    }
    return span[0] <= span[1];
}

bool algebraic_raycast(const algebraic *solid, const bounds *around, const ray *line, double limit,
                       ray_hit *hit) {
    double span[2] = {0, limit};
    int entry = -1;
    int unused = 0;
    const bounds near = bounds_grown(*around, 1e-3 * dvec3_largest(around->half));
    if (!clip(line, &(bounds){.half = solid->half}, span, &entry) ||
        !clip(line, &near, span, &unused)) {
        return false;
    }
    const dvec3 back = dvec3_unit(dvec3_negate(line->direction));
    if (polynomial_value(&solid->f, dvec3_step(line->origin, line->direction, span[0])) <= 0) {
        *hit = (ray_hit){span[0], entry < 0 ? back : dvec3_splat(0)};
        if (entry >= 0) {
            hit->normal.raw[entry] = copysign(1, back.raw[entry]);
        }
        return true;
    }
    /* Counting from the middle keeps the coefficients small. */
    const double middle = (span[0] + span[1]) / 2;
    const dvec3 from = dvec3_step(line->origin, line->direction, middle);
    const univariate along = polynomial_along(&solid->f, from, line->direction);
    double roots[POLYNOMIAL_MAX_ORDER];
    double slope = 0;
    roots[0] = span[0] - middle;
    if (univariate_value(&along, roots[0], &slope) > 0 &&
        univariate_roots(&along, roots[0], span[1] - middle, roots) == 0) {
        return false;
    }
    dvec3 gradient;
    polynomial_derivatives(&solid->f, dvec3_step(from, line->direction, roots[0]), &gradient, NULL);
    *hit = (ray_hit){real_max(middle + roots[0], 0), dvec3_unit_or(gradient, back)};
    hit->normal = dvec3_dot(hit->normal, back) < 0 ? dvec3_negate(hit->normal) : hit->normal;
    return true;
}
