/* Bounds on a cell of a patch, from its control points. */
#include "geometry/nearest.h"
#include "surface/bezier.h"

/* How much a bend counts when it is across the view. */
#define ACROSS_VIEW 0.05

enum { MAX_HALVINGS = 24, MAX_TRIES = 160 };

/* Of the lines of control points that run one way. All are squares. */
typedef struct {
    double length, bend, seen_bend;
} line_measure;

ALWAYS_INLINE line_measure measure_lines(const dvec3 *points, int lines, int line_stride, int order,
                                         int stride, dvec3 view) {
    line_measure most = {0};
    for (const dvec3 *line = points; line < points + lines * line_stride; line += line_stride) {
        const dvec3 chord = dvec3_sub(line[(order - 1) * stride], line[0]);
        const double length2 = dvec3_norm2(chord);
        const double inverse = 1 / (length2 + 1e-280);
        most.length = real_max(most.length, length2);
        for (int i = 1; i < order - 1; i++) {
            const dvec3 way = dvec3_sub(line[i * stride], line[0]);
            const dvec3 off =
                dvec3_step(way, chord, -real_clamp(dvec3_dot(way, chord) * inverse, 0, 1));
            const double seen = dvec3_dot(off, view);
            most.bend = real_max(most.bend, dvec3_norm2(off));
            most.seen_bend = real_max(most.seen_bend, seen * seen);
        }
    }
    most.seen_bend += ACROSS_VIEW * ACROSS_VIEW * most.bend;
    return most;
}

/* How far the corners are from a flat, convex outline. */
static double twist_of(const dvec3 corners[4], dvec3 *normal) {
    const dvec3 diagonals[2] = {dvec3_sub(corners[3], corners[0]),
                                dvec3_sub(corners[1], corners[2])};
    const dvec3 twist =
        dvec3_sub(dvec3_add(corners[0], corners[3]), dvec3_add(corners[1], corners[2]));
    *normal = dvec3_cross(diagonals[0], diagonals[1]);
    const double area2 = dvec3_norm2(*normal);
    const double skew2 = real_max(dvec3_norm2(dvec3_cross(twist, diagonals[0])),
                                  dvec3_norm2(dvec3_cross(twist, diagonals[1])));
    return skew2 < (1 + 1e-6) * area2 ? fabs(dvec3_dot(twist, *normal)) / (2 * sqrt(area2))
                                      : dvec3_norm(twist) / 2;
}

ALWAYS_INLINE void hull_of(const bezier *patch, int rows, int columns, const dmat3 *map, dvec3 view,
                           surface_cell *cell, cell_hull *hull) {
    homogeneous net[BEZIER_MAX_POINTS];
    bezier_restrict(patch, cell, net);
    dvec3 *points = hull->points;
    const int count = rows * columns;
    for (int i = 0; i < count; i++) {
        points[i] = homogeneous_point(net[i]);
        points[i] = map == NULL ? points[i] : dmat3_apply(map, points[i]);
    }
    const line_measure u = measure_lines(points, columns, 1, rows, columns, view);
    const line_measure v = measure_lines(points, rows, columns, columns, 1, view);
    const dvec3 corners[4] = {points[0], points[columns - 1], points[count - columns],
                              points[count - 1]};
    const double twist = twist_of(corners, &hull->normal);
    const double lengths[2] = {sqrt(u.length) + 1e-140, sqrt(v.length) + 1e-140};
    const double bends[2] = {sqrt(u.bend), sqrt(v.bend)};
    const bool v_is_longer = v.length > u.length;
    const double seen_twist = twist * (dvec3_norm2(view) > 0 ? 1 : ACROSS_VIEW);
    cell->split = seen_twist * seen_twist >= real_max(u.seen_bend, v.seen_bend)
                      ? v_is_longer
                      : v.seen_bend > u.seen_bend;
    hull->count = (uint32_t)count;
    hull->thickness = bends[0] + bends[1] + twist;
    hull->spread =
        (rows * bends[0] + twist) / lengths[0] + (columns * bends[1] + twist) / lengths[1];
    hull->along = dvec3_add(dvec3_sub(corners[3], corners[0]),
                            dvec3_scale(dvec3_sub(corners[1], corners[2]), v_is_longer ? 1 : -1));
}

void bezier_hull(const bezier *patch, const dmat3 *map, dvec3 view, surface_cell *cell,
                 cell_hull *hull) {
    BEZIER_UNROLLED(hull_of, patch, map, view, cell, hull);
}

typedef int64_t real_pair_mask __attribute__((vector_size(sizeof(real_pair))));

ALWAYS_INLINE real_pair pair_at(const double *values) {
    return (real_pair){values[0], values[1]};
}

/* Cuts each column of a polynomial's coefficients at `t`, two columns at once, and transposes them
 * so that the next cut goes the other way. `low` or `high` may be `whole`. */
ALWAYS_INLINE void cut(const double *whole, int rows, int columns, double t, double *low,
                       double *high) {
    real_pair values[BEZIER_MAX_ORDER / 2][BEZIER_MAX_ORDER];
#pragma GCC unroll 2
    for (int k = 0; 2 * k < columns; k++) {
#pragma GCC unroll 4
        for (int i = 0; i < rows; i++) {
            values[k][i] = pair_at(&whole[i * columns + 2 * k - (2 * k + 1 == columns)]);
        }
    }
#pragma GCC unroll 2
    for (int k = 0; 2 * k < columns; k++) {
        const int first = (2 * k - (2 * k + 1 == columns)) * rows;
#pragma GCC unroll 4
        for (int left = rows; left > 0; left--) {
            low[first + rows - left] = values[k][0][0];
            low[first + 2 * rows - left] = values[k][0][1];
            high[first + left - 1] = values[k][left - 1][0];
            high[first + rows + left - 1] = values[k][left - 1][1];
#pragma GCC unroll 3
            for (int i = 0; i + 1 < left; i++) {
                values[k][i] = values[k][i] * (1 - t) + values[k][i + 1] * t;
            }
        }
    }
}

/* The coefficients of a polynomial that is above 0 where the cell is above the level. */
ALWAYS_INLINE void heights_of(const bezier *patch, int rows, int columns, const surface_cell *cell,
                              dvec3 direction, double level, double *heights) {
    const homogeneous plane = {{direction.x, direction.y}, {direction.z, -level}};
#pragma GCC unroll 16
    for (int i = 0; i < rows * columns; i++) {
        const real_pair sum = patch->net[i].xy * plane.xy + patch->net[i].zw * plane.zw;
        heights[i] = sum[0] + sum[1];
    }
    double unused[BEZIER_MAX_POINTS];
    if (cell->high.x < 1 || cell->high.y < 1) {
        cut(heights, rows, columns, cell->high.x, heights, unused);
        cut(heights, columns, rows, cell->high.y, heights, unused);
    }
    if (cell->low.x > 0 || cell->low.y > 0) {
        cut(heights, rows, columns, cell->low.x / cell->high.x, unused, heights);
        cut(heights, columns, rows, cell->low.y / cell->high.y, unused, heights);
    }
}

ALWAYS_INLINE bool any_above_zero(const double *values, int count) {
    real_pair_mask above = pair_at(&values[count - 2]) > 0;
#pragma GCC unroll 8
    for (int i = 0; i + 2 < count; i += 2) {
        above |= pair_at(&values[i]) > 0;
    }
    return (above[0] | above[1]) != 0;
}

/* The coefficients overshoot a summit least when it is at a corner. */
static double first_cut(const surface_cell *cell, const surface_spot *summit, int k) {
    const double t =
        (summit->at.raw[k] - cell->low.raw[k]) / (cell->high.raw[k] - cell->low.raw[k]);
    return summit->piece == cell->piece && t > 0 && t < 1 ? t : 0.5;
}

/* The coefficients bound the polynomial, and those at the corners are its values. */
ALWAYS_INLINE bool below_in(const bezier *patch, int rows, int columns, const surface_cell *cell,
                            dvec3 direction, double level, const surface_spot *summit) {
    const int count = rows * columns;
    double stack[MAX_HALVINGS + 2][BEZIER_MAX_POINTS];
    int depths[MAX_HALVINGS + 2];
    heights_of(patch, rows, columns, cell, direction, level, stack[0]);
    depths[0] = 0;
    const double first_cuts[2] = {first_cut(cell, summit, 0), first_cut(cell, summit, 1)};
    for (int top = 0, tries = 0; top >= 0; tries++) {
        double *values = stack[top];
        if (!any_above_zero(values, count)) {
            top--;
            continue;
        }
        const int depth = depths[top];
        const int width = depth % 2 == 0 ? columns : rows;
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): a patch is at least 2 by 2. */
        if (real_max(real_max(values[0], values[width - 1]),
                     real_max(values[count - width], values[count - 1])) > 0 ||
            depth == MAX_HALVINGS || tries >= MAX_TRIES) {
            return false;
        }
        cut(values, rows + columns - width, width, depth < 2 ? first_cuts[depth] : 0.5, values,
            stack[top + 1]);
        depths[top] = depths[top + 1] = depth + 1;
        top++;
    }
    return true;
}

bool bezier_stays_below(const bezier *patch, const surface_cell *cell, dvec3 direction,
                        double level, const surface_spot *summit) {
    return BEZIER_UNROLLED(below_in, patch, cell, direction, level, summit);
}
