#include "import/patch.h"

#include <inttypes.h>
#include <math.h>

#include "import/spline.h"

status patch_check_degree(long long degree, error *err) {
    return degree >= 1 && degree <= PATCH_MAX_DEGREE
               ? STATUS_OK
               : source_invalid(err, "a degree is %lld, but must be from 1 to %d", degree,
                                PATCH_MAX_DEGREE);
}

status patch_allocate(patch *surface, bool rational, arena *memory, error *err) {
    const size_t count = patch_point_count(surface);
    surface->knots[0] = ARENA_ARRAY(memory, double, patch_knot_count(surface, 0));
    surface->knots[1] = ARENA_ARRAY(memory, double, patch_knot_count(surface, 1));
    surface->points = ARENA_ZEROED(memory, double, 3 * count);
    surface->weights = rational ? ARENA_ZEROED(memory, double, count) : NULL;
    return surface->knots[0] == NULL || surface->knots[1] == NULL || surface->points == NULL ||
                   (rational && surface->weights == NULL)
               ? error_no_memory(err, "a surface")
               : STATUS_OK;
}

status patch_bezier(patch *surface, uint32_t degree_u, uint32_t degree_v, arena *memory,
                    error *err) {
    *surface = (patch){.degree = {degree_u, degree_v}, .count = {degree_u + 1, degree_v + 1}};
    if (patch_allocate(surface, false, memory, err) != STATUS_OK) {
        return err->code;
    }
    for (int way = 0; way < 2; way++) {
        for (size_t i = 0; i < patch_knot_count(surface, way); i++) {
            surface->knots[way][i] = i > surface->degree[way];
        }
    }
    return STATUS_OK;
}

static status check_knots(const patch *surface, int way, error *err) {
    const double *knots = surface->knots[way];
    const uint32_t degree = surface->degree[way], count = surface->count[way];
    if (count <= degree) {
        return source_invalid(err, "degree %" PRIu32 " needs more than %" PRIu32 " points along %c",
                              degree, count, "uv"[way]);
    }
    for (size_t i = 1; i < patch_knot_count(surface, way); i++) {
        if (knots[i] < knots[i - 1]) {
            return source_invalid(err, "the knots along %c fall from %g to %g", "uv"[way],
                                  knots[i - 1], knots[i]);
        }
    }
    return knots[degree] < knots[count]
               ? STATUS_OK
               : source_invalid(err, "the knots along %c span nothing", "uv"[way]);
}

status patch_check(const patch *surface, error *err) {
    for (size_t i = 0; surface->weights != NULL && i < patch_point_count(surface); i++) {
        if (!(surface->weights[i] > 0)) {
            return source_invalid(err, "a weight is %g, but must be above 0", surface->weights[i]);
        }
    }
    return check_knots(surface, 0, err) == STATUS_OK ? check_knots(surface, 1, err) : err->code;
}

static size_t point_index(const patch *surface, int way, size_t along, size_t across) {
    return way == 0 ? along * surface->count[1] + across : across * surface->count[1] + along;
}

/* One line of control points across `way`, for knots that include those of `whole`. */
static void refine_line(const patch *whole, int way, uint32_t line, patch *part) {
    const spline along = {whole->knots[way], whole->degree[way], whole->count[way]};
    const uint32_t span = spline_span(&along, part->knots[way][line]);
    double shares[PATCH_MAX_DEGREE + 1] = {0};
    spline_blossom(&along, span, &part->knots[way][line + 1], shares);
    for (uint32_t across = 0; across < whole->count[!way]; across++) {
        const size_t to = point_index(part, way, line, across);
        double weight = 0, sum[3] = {0};
        for (uint32_t i = 0; i <= along.degree; i++) {
            const size_t from = point_index(whole, way, span - along.degree + i, across);
            const double share = shares[i] * (whole->weights != NULL ? whole->weights[from] : 1);
            weight += share;
            for (size_t axis = 0; axis < 3; axis++) {
                sum[axis] += share * whole->points[3 * from + axis];
            }
        }
        for (size_t axis = 0; axis < 3; axis++) {
            part->points[3 * to + axis] = sum[axis] / weight;
        }
        if (part->weights != NULL) {
            part->weights[to] = weight;
        }
    }
}

status patch_cut(patch *surface, int way, double low, double high, arena *memory, error *err) {
    const double *knots = surface->knots[way];
    const uint32_t degree = surface->degree[way];
    const double first = knots[degree], last = knots[surface->count[way]];
    /* A range and its knots are often printed to different numbers of digits. */
    const double slack = 1e-5 * (last - first);
    if (low < first - slack || high > last + slack || fmin(high, last) <= fmax(low, first)) {
        return source_invalid(err, "%c runs from %g to %g, but its knots allow %g to %g", "uv"[way],
                              low, high, first, last);
    }
    low = low > first + slack ? low : first;
    high = high < last - slack ? high : last;
    if (low == first && high == last) {
        return STATUS_OK;
    }
    uint32_t skipped = degree, inner = 0;
    for (; knots[skipped] <= low; skipped++) {
    }
    for (; knots[skipped + inner] < high; inner++) {
    }
    patch part = *surface;
    part.count[way] = degree + 1 + inner;
    if (patch_allocate(&part, surface->weights != NULL, memory, err) != STATUS_OK) {
        return err->code;
    }
    part.knots[!way] = surface->knots[!way];
    for (size_t i = 0; i < patch_knot_count(&part, way); i++) {
        part.knots[way][i] = i <= degree           ? low
                             : i < part.count[way] ? knots[skipped + i - degree - 1]
                                                   : high;
    }
    for (uint32_t line = 0; line < part.count[way]; line++) {
        refine_line(surface, way, line, &part);
    }
    *surface = part;
    return STATUS_OK;
}

cld_nurbs_patch patch_describe(const patch *surface) {
    return (cld_nurbs_patch){.degree_u = surface->degree[0],
                             .degree_v = surface->degree[1],
                             .count_u = surface->count[0],
                             .count_v = surface->count[1],
                             .knots_u = surface->knots[0],
                             .knots_v = surface->knots[1],
                             .points = (const cld_dvec3 *)surface->points,
                             .weights = surface->weights};
}
