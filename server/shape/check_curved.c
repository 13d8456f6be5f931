#include "shape/check_curved.h"

#include "shape/check.h"

/* Beyond this, the lighter points are lost in the rounding of the heavier. */
#define MOST_WEIGHT_RATIO 1e9

static const char axis_names[2] = {'u', 'v'};

status check_torus(const torus_spec *spec, error *err) {
    return check_size("torus.major_radius", spec->major_radius, err) != STATUS_OK
               ? STATUS_INVALID_ARGUMENT
               : check_size("torus.minor_radius", spec->minor_radius, err);
}

static status check_counts(const knot_spec *along, char name, error *err) {
    if (along->degree < 1 || along->degree > NURBS_MAX_DEGREE) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "degree_%c is %u, but must be from 1 to %d",
                         name, along->degree, NURBS_MAX_DEGREE);
    }
    if (along->count <= along->degree) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "count_%c is %u, but must be more than degree_%c, which is %u", name,
                         along->count, name, along->degree);
    }
    const size_t needed = (size_t)along->count + along->degree + 1;
    if (along->knot_count != needed) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "knots_%c has %zu knots, but must have count_%c + degree_%c + 1 = %zu",
                         name, along->knot_count, name, name, needed);
    }
    return STATUS_OK;
}

static status check_knots(const knot_spec *along, char name, error *err) {
    const double *knots = along->knots;
    for (size_t i = 0; i < along->knot_count; i++) {
        if (!(fabs(knots[i]) <= 1e30)) {
            return error_set(err, STATUS_INVALID_ARGUMENT,
                             "knots_%c[%zu] is %g, but must be a number within 1e+30 of 0", name, i,
                             knots[i]);
        }
        if (i > 0 && knots[i] < knots[i - 1]) {
            return error_set(err, STATUS_INVALID_ARGUMENT,
                             "knots_%c[%zu] is %g, but knots must not decrease, and the one before "
                             "is %g",
                             name, i, knots[i], knots[i - 1]);
        }
        if (i > along->degree && knots[i] == knots[i - along->degree - 1]) {
            return error_set(err, STATUS_INVALID_ARGUMENT,
                             "knots_%c repeats %g more than degree_%c + 1 = %u times", name,
                             knots[i], name, along->degree + 1);
        }
    }
    if (knots[along->degree] == knots[along->count]) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "knots_%c[%u] and knots_%c[%u] are both %g, which leaves no surface", name,
                         along->degree, name, along->count, knots[along->count]);
    }
    return STATUS_OK;
}

static status check_weights(const patch_spec *patch, error *err) {
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; patch->weights != NULL && i < patch->point_count; i++) {
        if (!(patch->weights[i] > 0 && isfinite(patch->weights[i]))) {
            return error_set(err, STATUS_INVALID_ARGUMENT,
                             "weights[%zu] is %g, but must be positive and finite", i,
                             patch->weights[i]);
        }
        least = real_min(least, patch->weights[i]);
        most = real_max(most, patch->weights[i]);
    }
    if (most / least > MOST_WEIGHT_RATIO) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "weights run from %g to %g, but must be within a factor of %g", least,
                         most, MOST_WEIGHT_RATIO);
    }
    return STATUS_OK;
}

static status check_patch(const patch_spec *patch, error *err) {
    for (int k = 0; k < 2; k++) {
        if (check_counts(&patch->along[k], axis_names[k], err) != STATUS_OK ||
            check_knots(&patch->along[k], axis_names[k], err) != STATUS_OK) {
            return STATUS_INVALID_ARGUMENT;
        }
    }
    const size_t needed = (size_t)patch->along[0].count * patch->along[1].count;
    if (patch->point_count != needed) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "points has %zu points, but must have count_u * count_v = %zu",
                         patch->point_count, needed);
    }
    for (size_t i = 0; i < 3 * needed; i++) {
        if (!(fabs(patch->points[i]) <= MAX_SHAPE_EXTENT)) {
            return error_set(err, STATUS_INVALID_ARGUMENT,
                             "points[%zu] is %g, but must be a number within %g of 0", i,
                             patch->points[i], MAX_SHAPE_EXTENT);
        }
    }
    return check_weights(patch, err);
}

status check_nurbs(const nurbs_spec *spec, error *err) {
    if (spec->patch_count == 0) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "nurbs.patches is empty, but needs a patch");
    }
    for (size_t i = 0; i < spec->patch_count; i++) {
        if (check_patch(&spec->patches[i], err) != STATUS_OK) {
            error_prefix(err, "nurbs.patches[%zu].", i);
            return STATUS_INVALID_ARGUMENT;
        }
    }
    return STATUS_OK;
}

status check_implicit(const implicit_spec *spec, error *err) {
    if (spec->term_count == 0) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "implicit.terms is empty, but needs a term");
    }
    for (size_t i = 0; i < spec->term_count; i++) {
        const term_spec *term = &spec->terms[i];
        const size_t degree = (size_t)term->powers[0] + term->powers[1] + term->powers[2];
        if (degree > IMPLICIT_MAX_DEGREE) {
            return error_set(err, STATUS_INVALID_ARGUMENT,
                             "implicit.terms[%zu] has degree x + y + z = %zu, but the limit is %d",
                             i, degree, IMPLICIT_MAX_DEGREE);
        }
        if (!(fabs(term->coefficient) <= 1e100)) {
            return error_set(err, STATUS_INVALID_ARGUMENT,
                             "implicit.terms[%zu].coefficient is %g, but must be a number within "
                             "1e+100 of 0",
                             i, term->coefficient);
        }
    }
    for (int k = 0; k < 3; k++) {
        if (!(spec->half_extents[k] > 0 && spec->half_extents[k] <= MAX_SHAPE_EXTENT)) {
            return error_set(err, STATUS_INVALID_ARGUMENT,
                             "implicit.half_extents[%d] is %g, but must be above 0 and at most %g",
                             k, spec->half_extents[k], MAX_SHAPE_EXTENT);
        }
    }
    return STATUS_OK;
}
