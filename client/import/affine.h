/* Node transforms, in doubles so that a deep hierarchy loses nothing before the one rounding. */
#pragma once
#include <stdbool.h>

typedef struct {
    double m[3][4]; /* Rows; the last column is the translation. */
} affine;

#define AFFINE_IDENTITY ((affine){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

static inline affine affine_multiply(const affine *outer, const affine *inner) {
    affine product;
    for (int row = 0; row < 3; row++) {
        const double *o = outer->m[row];
        for (int column = 0; column < 4; column++) {
            product.m[row][column] = o[0] * inner->m[0][column] + o[1] * inner->m[1][column] +
                                     o[2] * inner->m[2][column];
        }
        product.m[row][3] += o[3];
    }
    return product;
}

static inline void affine_apply(const affine *transform, const double point[3], double out[3]) {
    for (int row = 0; row < 3; row++) {
        const double *m = transform->m[row];
        out[row] = m[0] * point[0] + m[1] * point[1] + m[2] * point[2] + m[3];
    }
}

static inline bool affine_mirrors(const affine *transform) {
    const double *x = transform->m[0], *y = transform->m[1], *z = transform->m[2];
    const double determinant = x[0] * (y[1] * z[2] - y[2] * z[1]) +
                               x[1] * (y[2] * z[0] - y[0] * z[2]) +
                               x[2] * (y[0] * z[1] - y[1] * z[0]);
    return determinant < 0;
}

/* Scales, then rotates, then translates. The quaternion may have any length; 0 does not rotate. */
static inline affine affine_from_parts(const double translation[3], const double rotation[4],
                                       const double scale[3]) {
    const double x = rotation[0], y = rotation[1], z = rotation[2], w = rotation[3];
    const double norm = x * x + y * y + z * z + w * w;
    const double s = norm == 0 ? 0 : 2 / norm;
    affine result = {{
        {1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), translation[0]},
        {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), translation[1]},
        {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), translation[2]},
    }};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            result.m[row][column] *= scale[column];
        }
    }
    return result;
}

static inline affine affine_from_columns(const double columns[16]) {
    affine result;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            result.m[row][column] = columns[4 * column + row];
        }
    }
    return result;
}
