/* Bounds on a cell of an algebraic solid. Over the cell, the polynomial is its tangent plus a
 * bounded remainder, so the surface lies in a slab; the hull is where that cuts the cell's box. */
#include "surface/algebraic.h"

/* In coordinates that run from -1 to 1 over the cell. */
typedef struct {
    dvec3 slope;
    double low, high; /* The surface is where the product with `slope` is between these. */
    dvec3 blame;      /* Each coordinate's share of the remainder. */
    dvec3 turning;    /* How much each part of the gradient can change. */
} slab;

static slab slab_of(const polynomial *f, dvec3 centre, dvec3 half) {
    taylor_series series;
    polynomial_expand(f, centre, half, &series);
    slab made = {.low = -series.of[0][0][0], .high = -series.of[0][0][0]};
    for (int i = 0; i <= f->degree; i++) {
        for (int j = 0; i + j <= f->degree; j++) {
            for (int k = i + j == 0; i + j + k <= f->degree; k++) {
                const double c = series.of[i][j][k];
                if (i + j + k == 1) {
                    made.slope.raw[j + 2 * k] = c;
                    continue;
                }
                const bool even = ((i | j | k) & 1) == 0;
                made.low -= even ? real_max(c, 0) : fabs(c);
                made.high += even ? real_max(-c, 0) : fabs(c);
                made.turning = dvec3_step(made.turning, dvec3_of(i, j, k), fabs(c));
                made.blame = dvec3_step(made.blame, dvec3_of(i, j, k), fabs(c) * (even ? 1 : 2));
            }
        }
    }
    const double rounding = 1e-12 * (dvec3_largest(made.slope) + made.high - made.low);
    made.low -= rounding;
    made.high += rounding;
    return made;
}

static dvec3 corner_of(int index) {
    return dvec3_of(index & 1 ? 1 : -1, index & 2 ? 1 : -1, index & 4 ? 1 : -1);
}

/* The corners in the slab, and where edges cross its sides. `flat` has a bit for an axis on which
 * the cell has no width. */
static void cut_box(const slab *within, int flat, cell_hull *hull) {
    const double levels[2] = {within->low, within->high};
    hull->count = 0;
    for (int i = 0; i < 8; i++) {
        const dvec3 corner = corner_of(i);
        const double height = dvec3_dot(within->slope, corner);
        if ((i & flat) == 0 && height >= levels[0] && height <= levels[1]) {
            hull->points[hull->count++] = corner;
        }
        for (int k = 0; (i & flat) == 0 && k < 3; k++) {
            const double rise = 2 * within->slope.raw[k];
            for (int side = 0; (i >> k & 1) == 0 && side < 2; side++) {
                if ((height < levels[side]) != (height + rise < levels[side])) {
                    hull->points[hull->count] = corner;
                    hull->points[hull->count++].raw[k] += 2 * (levels[side] - height) / rise;
                }
            }
        }
    }
}

static uint32_t largest_axis(dvec3 v) {
    return v.x >= v.y && v.x >= v.z ? 0 : v.y >= v.z ? 1 : 2;
}

static dvec3 per_length(dvec3 v, dvec3 half) {
    for (int k = 0; k < 3; k++) {
        v.raw[k] = half.raw[k] > 0 ? v.raw[k] / half.raw[k] : 0;
    }
    return v;
}

void algebraic_hull(const algebraic *solid, const dmat3 *map, surface_cell *cell, cell_hull *hull) {
    const bounds box = bounds_between(cell->low, cell->high);
    slab within = slab_of(&solid->f, box.centre, box.half);
    const dvec3 gradient = per_length(within.slope, box.half);
    const double steepness = dvec3_norm(gradient) + 1e-280;
    const double diagonal = 2 * dvec3_norm(box.half);
    const dvec3 rises = dvec3_abs(within.slope);
    hull->normal = gradient;
    hull->spread = dvec3_norm(per_length(within.turning, box.half)) / steepness;
    /* Where the gradient may vanish, the slab need not hold any surface. */
    hull->thickness =
        hull->spread < 1 ? real_min((within.high - within.low) / steepness, diagonal) : diagonal;
    /* A term such as xz blames both alike, and halving only one of them would leave slivers. */
    const dvec3 blame =
        dvec3_mul(within.blame, dvec3_add(box.half, dvec3_splat(4 * dvec3_largest(box.half))));
    const bool lopsided = dvec3_largest(box.half) > 4 * box.half.raw[largest_axis(blame)];
    cell->split = largest_axis(hull->spread >= 1 && lopsided ? box.half : blame);
    if (dvec3_largest(within.blame) == 0) {
        cell->split = largest_axis(box.half);
    }
    if (cell->piece > 0) {
        hull->thickness = within.low >= rises.x + rises.y + rises.z ? 0 : hull->thickness;
        cell->split = hull->thickness == 0 ? largest_axis(box.half) : cell->split;
        hull->normal = dvec3_splat(0);
        hull->normal.raw[cap_axis(cell->piece)] = 1;
        hull->spread = 0;
        within.low = -INFINITY;
    }
    cut_box(&within, cell->piece > 0 ? 1 << cap_axis(cell->piece) : 0, hull);
    dvec3 low = cell->high;
    dvec3 high = cell->low;
    for (uint32_t i = 0; i < hull->count; i++) {
        const dvec3 point = dvec3_add(box.centre, dvec3_mul(box.half, hull->points[i]));
        low = dvec3_min(low, point);
        high = dvec3_max(high, point);
        hull->points[i] = map == NULL ? point : dmat3_apply(map, point);
    }
    if (hull->count > 0) {
        const dvec3 margin = dvec3_scale(box.half, 1e-3);
        cell->low = dvec3_max(cell->low, dvec3_sub(low, margin));
        cell->high = dvec3_min(cell->high, dvec3_add(high, margin));
    }
    hull->along = dvec3_splat(0);
    hull->along.raw[largest_axis(dvec3_negate(dvec3_abs(hull->normal)))] = 1;
    if (map != NULL) {
        const dmat3 inverse = dmat3_inverse(map);
        const dvec3 normal = dvec3_unit(hull->normal);
        hull->normal = dmat3_apply_transposed(&inverse, normal);
        hull->thickness *= dvec3_largest(dmat3_apply_to_extents(map, dvec3_splat(1)));
    }
}
