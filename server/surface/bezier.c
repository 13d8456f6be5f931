#include "surface/bezier.h"

#include <string.h>

/* The Bernstein polynomials of one order at one place, and their two derivatives. */
typedef struct {
    double of[3][BEZIER_MAX_ORDER];
} basis;

ALWAYS_INLINE void basis_at(int order, double t, basis *b) {
    /* Those of three successive degrees, each with two zeros before it and zeros after. */
    double rows[3][BEZIER_MAX_ORDER + 2];
#pragma GCC unroll 6
    for (int i = 0; i < order + 2; i++) {
        rows[0][i] = rows[1][i] = rows[2][i] = i == 2;
    }
#pragma GCC unroll 3
    for (int degree = 1; degree < order; degree++) {
#pragma GCC unroll 4
        for (int i = degree + 2; i >= 2; i--) {
            /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): i is below order + 2. */
            rows[2][i] = rows[1][i];
            rows[1][i] = rows[0][i];
            rows[0][i] = (1 - t) * rows[0][i] + t * rows[0][i - 1];
        }
    }
#pragma GCC unroll 4
    for (int i = 0; i < order; i++) {
        b->of[0][i] = rows[0][i + 2];
        b->of[1][i] = (order - 1) * (rows[1][i + 1] - rows[1][i + 2]);
        b->of[2][i] =
            (order - 1) * (order - 2) * (rows[2][i] - 2 * rows[2][i + 1] + rows[2][i + 2]);
    }
}

ALWAYS_INLINE homogeneous combine(const homogeneous *points, const double *factors, int count) {
    homogeneous sum = {points[0].xy * factors[0], points[0].zw * factors[0]};
#pragma GCC unroll 4
    for (int i = 1; i < count; i++) {
        sum.xy += points[i].xy * factors[i];
        sum.zw += points[i].zw * factors[i];
    }
    return sum;
}

ALWAYS_INLINE void jet_of(const bezier *patch, int rows, int columns, dvec3 at, surface_jet *jet) {
    basis u;
    basis v;
    basis_at(rows, at.x, &u);
    basis_at(columns, at.y, &v);
    homogeneous by_v[3][BEZIER_MAX_ORDER];
#pragma GCC unroll 4
    for (int i = 0; i == 0 || i < rows; i++) {
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            by_v[k][i] = combine(&patch->net[i * columns], v.of[k], columns);
        }
    }
    const homogeneous value = combine(by_v[0], u.of[0], rows);
    const homogeneous first[2] = {combine(by_v[0], u.of[1], rows), combine(by_v[1], u.of[0], rows)};
    const double inverse = 1 / homogeneous_weight(value);
    jet->point = dvec3_scale(homogeneous_scaled(value), inverse);
#pragma GCC unroll 2
    for (int k = 0; k < 2; k++) {
        jet->first[k] = dvec3_scale(
            dvec3_step(homogeneous_scaled(first[k]), jet->point, -homogeneous_weight(first[k])),
            inverse);
        jet->low[k] = -at.raw[k];
        jet->high[k] = 1 - at.raw[k];
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const homogeneous second = combine(by_v[k], u.of[2 - k], rows);
        dvec3 sum = dvec3_step(homogeneous_scaled(second), jet->point, -homogeneous_weight(second));
        sum = dvec3_step(sum, jet->first[k / 2], -homogeneous_weight(first[(k + 1) / 2]));
        sum = dvec3_step(sum, jet->first[(k + 1) / 2], -homogeneous_weight(first[k / 2]));
        jet->second[k] = dvec3_scale(sum, inverse);
    }
    jet->strides[0] = jet->strides[1] = 0.5;
    jet->dependent = 2;
}

void bezier_jet(const bezier *patch, dvec3 at, surface_jet *jet) {
    BEZIER_UNROLLED(jet_of, patch, at, jet);
}

dvec3 bezier_normal(const bezier *patch, dvec3 at) {
    surface_jet jet;
    bezier_jet(patch, at, &jet);
    const double sizes = dvec3_norm2(jet.first[0]) + dvec3_norm2(jet.first[1]);
    if (dvec3_norm(jet_normal(&jet)) <= 1e-7 * sizes || sizes <= 1e-20 * dvec3_norm2(jet.point)) {
        bezier_jet(patch, dvec3_lerp(at, dvec3_of(0.5, 0.5, 0), 1e-5), &jet);
    }
    return dvec3_unit(jet_normal(&jet));
}

/* De Casteljau's construction, from each end. */
ALWAYS_INLINE void restrict_curve(homogeneous *points, int stride, int order, double low,
                                  double high) {
    const double fraction = low / high;
#pragma GCC unroll 3
    for (int level = 1; level < order; level++) {
#pragma GCC unroll 3
        for (int i = order - 1; i >= level; i--) {
            points[i * stride] =
                homogeneous_lerp(points[(i - 1) * stride], points[i * stride], high);
        }
    }
#pragma GCC unroll 3
    for (int level = 1; level < order; level++) {
#pragma GCC unroll 3
        for (int i = 0; i < order - level; i++) {
            points[i * stride] =
                homogeneous_lerp(points[i * stride], points[(i + 1) * stride], fraction);
        }
    }
}

ALWAYS_INLINE void restrict_net(const bezier *patch, int rows, int columns,
                                const surface_cell *cell, homogeneous *net) {
    memcpy(net, patch->net, (size_t)(rows * columns) * sizeof *net);
    for (int i = 0; i < rows; i++) {
        restrict_curve(&net[i * columns], 1, columns, cell->low.y, cell->high.y);
    }
    for (int j = 0; j < columns; j++) {
        restrict_curve(&net[j], columns, rows, cell->low.x, cell->high.x);
    }
}

void bezier_restrict(const bezier *patch, const surface_cell *cell, homogeneous *net) {
    BEZIER_UNROLLED(restrict_net, patch, cell, net);
}
