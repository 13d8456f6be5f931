#include <math.h>

#include "import/spline.h"

enum { SAMPLES = 8, CLIMBING_STEPS = 12 };

/* The part of a patch between neighbouring knots, with parameters from 0 to 1. */
typedef struct {
    const cld_nurbs_patch *surface;
    spline along[2];
    uint32_t span[2];
} cell;

typedef struct {
    double values[PATCH_MAX_DEGREE + 1], slopes[PATCH_MAX_DEGREE + 1];
} basis;

typedef struct {
    double at[3], slope[2][3];
} spot;

static cell before_first_cell(const cld_nurbs_patch *surface) {
    return (cell){surface,
                  {{surface->knots_u, surface->degree_u, surface->count_u},
                   {surface->knots_v, surface->degree_v, surface->count_v}},
                  {surface->degree_u, surface->degree_v - 1}};
}

static double cell_width(const cell *part, int way) {
    return part->along[way].knots[part->span[way] + 1] - part->along[way].knots[part->span[way]];
}

static bool next_cell(cell *part) {
    do {
        if (++part->span[1] == part->along[1].count) {
            part->span[1] = part->along[1].degree;
            part->span[0]++;
        }
    } while (part->span[0] < part->along[0].count &&
             (cell_width(part, 0) == 0 || cell_width(part, 1) == 0));
    return part->span[0] < part->along[0].count;
}

/* A blossom is linear in each argument, so a difference in one gives the slope exactly. */
static basis basis_at(const cell *part, int way, double fraction) {
    const spline *along = &part->along[way];
    double arguments[PATCH_MAX_DEGREE];
    for (uint32_t i = 0; i < PATCH_MAX_DEGREE; i++) {
        arguments[i] = along->knots[part->span[way]] + fraction * cell_width(part, way);
    }
    basis found;
    spline_blossom(along, part->span[way], arguments, found.values);
    arguments[0] += cell_width(part, way);
    spline_blossom(along, part->span[way], arguments, found.slopes);
    for (uint32_t i = 0; i <= along->degree; i++) {
        found.slopes[i] = along->degree * (found.slopes[i] - found.values[i]);
    }
    return found;
}

static spot cell_spot(const cell *part, double u, double v) {
    const cld_nurbs_patch *surface = part->surface;
    const basis in_u = basis_at(part, 0, u), in_v = basis_at(part, 1, v);
    double sums[3][4] = {0}; /* The weighted point and its two slopes. */
    for (size_t i = 0; i <= surface->degree_u; i++) {
        for (size_t k = 0; k <= surface->degree_v; k++) {
            const size_t index = (part->span[0] - surface->degree_u + i) * surface->count_v +
                                 part->span[1] - surface->degree_v + k;
            const cld_dvec3 p = surface->points[index];
            const double w = surface->weights != NULL ? surface->weights[index] : 1;
            const double point[4] = {w * p.x, w * p.y, w * p.z, w};
            for (int axis = 0; axis < 4; axis++) {
                sums[0][axis] += in_u.values[i] * in_v.values[k] * point[axis];
                sums[1][axis] += in_u.slopes[i] * in_v.values[k] * point[axis];
                sums[2][axis] += in_u.values[i] * in_v.slopes[k] * point[axis];
            }
        }
    }
    spot found;
    for (int axis = 0; axis < 3; axis++) {
        found.at[axis] = sums[0][axis] / sums[0][3];
        for (int way = 0; way < 2; way++) {
            found.slope[way][axis] =
                (sums[way + 1][axis] - found.at[axis] * sums[way + 1][3]) / sums[0][3];
        }
    }
    return found;
}

/* The furthest point found so far toward one side of the box. */
typedef struct {
    double reach, u, v;
    cell part;
} summit;

static void try_spot(const cell *part, double u, double v, summit sides[6]) {
    const spot found = cell_spot(part, u, v);
    for (int side = 0; side < 6; side++) {
        const double reach = side < 3 ? -found.at[side] : found.at[side - 3];
        if (reach > sides[side].reach) {
            sides[side] = (summit){reach, u, v, *part};
        }
    }
}

static void climb(summit sides[6], int side) {
    for (int step = 1; step <= CLIMBING_STEPS; step++) {
        const summit from = sides[side];
        const double stride = ldexp(1.0 / SAMPLES, -step);
        for (int i = -1; i <= 1; i++) {
            for (int k = -1; k <= 1; k++) {
                try_spot(&from.part, fmin(fmax(from.u + i * stride, 0), 1),
                         fmin(fmax(from.v + k * stride, 0), 1), sides);
            }
        }
    }
}

void patch_extend_bounds(const cld_nurbs_patch *surface, double low[3], double high[3]) {
    for (cell part = before_first_cell(surface); next_cell(&part);) {
        summit sides[6];
        for (int side = 0; side < 6; side++) {
            sides[side] = (summit){.reach = -INFINITY, .part = part};
        }
        for (int i = 0; i <= SAMPLES; i++) {
            for (int k = 0; k <= SAMPLES; k++) {
                try_spot(&part, (double)i / SAMPLES, (double)k / SAMPLES, sides);
            }
        }
        for (int axis = 0; axis < 3; axis++) {
            /* Between its samples a cell bulges by a small part of its thickness. */
            const double bulge = (sides[axis].reach + sides[axis + 3].reach) / 4;
            if (-sides[axis].reach - bulge < low[axis]) {
                climb(sides, axis);
            }
            if (sides[axis + 3].reach + bulge > high[axis]) {
                climb(sides, axis + 3);
            }
            low[axis] = fmin(low[axis], -sides[axis].reach);
            high[axis] = fmax(high[axis], sides[axis + 3].reach);
        }
    }
}

static double stretch_at(const cell *part, double u, double v) {
    const spot found = cell_spot(part, u, v);
    const double *a = found.slope[0], *b = found.slope[1];
    return hypot(hypot(a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2]),
                 a[0] * b[1] - a[1] * b[0]);
}

/* Gauss's rule of three points, on each of SAMPLES strips each way. */
double patch_area(const cld_nurbs_patch *surface) {
    enum { NODES = 3 * SAMPLES };
    double nodes[NODES], weights[NODES], area = 0;
    for (int i = 0; i < NODES; i++) {
        const int strip = i / 3, side = i % 3 - 1;
        nodes[i] = (strip + 0.5 + side * sqrt(0.15)) / SAMPLES;
        weights[i] = (side == 0 ? 8.0 : 5.0) / (18 * SAMPLES);
    }
    for (cell part = before_first_cell(surface); next_cell(&part);) {
        for (int i = 0; i < NODES; i++) {
            for (int k = 0; k < NODES; k++) {
                area += weights[i] * weights[k] * stretch_at(&part, nodes[i], nodes[k]);
            }
        }
    }
    return area;
}
