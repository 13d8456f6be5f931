/* Vectors, matrices and rigid poses in doubles. Shapes and hierarchies are stored as floats, in
 * cglm's types; the iterative kernels work in doubles, which cost a scalar unit no more. */
#pragma once
#include <cglm/types-struct.h>
#include <math.h>
#include <stdbool.h>

typedef union {
    struct {
        double x, y, z;
    };
    double raw[3];
} dvec3;

typedef struct {
    dvec3 column[3];
} dmat3;

/* Takes a point from a shape's own frame to the frame that it stands in. */
typedef struct {
    dmat3 rotation;
    dvec3 position;
} pose;

/* Unlike fmin and fmax these are one instruction, and yield `b` if either is NaN. */
static inline double real_min(double a, double b) {
    return a < b ? a : b;
}

static inline double real_max(double a, double b) {
    return a > b ? a : b;
}

static inline double real_clamp(double value, double low, double high) {
    return real_min(real_max(value, low), high);
}

static inline dvec3 dvec3_of(double x, double y, double z) {
    return (dvec3){{x, y, z}};
}

static inline dvec3 dvec3_splat(double value) {
    return dvec3_of(value, value, value);
}

static inline dvec3 dvec3_from_floats(const float *values) {
    return dvec3_of(values[0], values[1], values[2]);
}

static inline dvec3 dvec3_from_doubles(const double *values) {
    return dvec3_of(values[0], values[1], values[2]);
}

static inline vec3s dvec3_narrow(dvec3 v) {
    return (vec3s){{(float)v.x, (float)v.y, (float)v.z}};
}

static inline dvec3 dvec3_add(dvec3 a, dvec3 b) {
    return dvec3_of(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline dvec3 dvec3_sub(dvec3 a, dvec3 b) {
    return dvec3_of(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline dvec3 dvec3_mul(dvec3 a, dvec3 b) {
    return dvec3_of(a.x * b.x, a.y * b.y, a.z * b.z);
}

static inline dvec3 dvec3_scale(dvec3 v, double factor) {
    return dvec3_of(v.x * factor, v.y * factor, v.z * factor);
}

static inline dvec3 dvec3_negate(dvec3 v) {
    return dvec3_of(-v.x, -v.y, -v.z);
}

/* from + way * amount */
static inline dvec3 dvec3_step(dvec3 from, dvec3 way, double amount) {
    return dvec3_add(from, dvec3_scale(way, amount));
}

static inline dvec3 dvec3_lerp(dvec3 from, dvec3 to, double fraction) {
    return dvec3_step(from, dvec3_sub(to, from), fraction);
}

static inline dvec3 dvec3_abs(dvec3 v) {
    return dvec3_of(fabs(v.x), fabs(v.y), fabs(v.z));
}

static inline dvec3 dvec3_min(dvec3 a, dvec3 b) {
    return dvec3_of(real_min(a.x, b.x), real_min(a.y, b.y), real_min(a.z, b.z));
}

static inline dvec3 dvec3_max(dvec3 a, dvec3 b) {
    return dvec3_of(real_max(a.x, b.x), real_max(a.y, b.y), real_max(a.z, b.z));
}

static inline double dvec3_largest(dvec3 v) {
    return real_max(real_max(fabs(v.x), fabs(v.y)), fabs(v.z));
}

static inline double dvec3_dot(dvec3 a, dvec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline dvec3 dvec3_cross(dvec3 a, dvec3 b) {
    return dvec3_of(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline double dvec3_norm2(dvec3 v) {
    return dvec3_dot(v, v);
}

static inline double dvec3_norm(dvec3 v) {
    return sqrt(dvec3_norm2(v));
}

static inline double dvec3_distance(dvec3 a, dvec3 b) {
    return dvec3_norm(dvec3_sub(a, b));
}

static inline bool dvec3_equal(dvec3 a, dvec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* `v` at unit length, or `fallback` if it has no direction. */
static inline dvec3 dvec3_unit_or(dvec3 v, dvec3 fallback) {
    const double length2 = dvec3_norm2(v);
    return length2 > 1e-280 ? dvec3_scale(v, 1 / sqrt(length2)) : fallback;
}

static inline dvec3 dvec3_unit(dvec3 v) {
    return dvec3_unit_or(v, dvec3_of(0, 1, 0));
}

/* Some unit vector at right angles to `v`. */
static inline dvec3 dvec3_perpendicular(dvec3 v) {
    return dvec3_unit(fabs(v.x) > fabs(v.z) ? dvec3_of(-v.y, v.x, 0) : dvec3_of(0, -v.z, v.y));
}

enum { LATTICE_DIRECTIONS = 27 };

/* Unit directions from the middle of a 3 by 3 by 3 block toward each of its cells. */
static inline dvec3 lattice_direction(int index) {
    const int steps[3] = {index % 3 - 1, index / 3 % 3 - 1, index / 9 - 1};
    return dvec3_unit(dvec3_of(steps[0], steps[1], steps[2]));
}

static inline dmat3 dmat3_diagonal(dvec3 d) {
    return (dmat3){{{{d.x, 0, 0}}, {{0, d.y, 0}}, {{0, 0, d.z}}}};
}

static inline dvec3 dmat3_apply(const dmat3 *m, dvec3 v) {
    return dvec3_step(dvec3_step(dvec3_scale(m->column[0], v.x), m->column[1], v.y), m->column[2],
                      v.z);
}

static inline dvec3 dmat3_apply_transposed(const dmat3 *m, dvec3 v) {
    return dvec3_of(dvec3_dot(m->column[0], v), dvec3_dot(m->column[1], v),
                    dvec3_dot(m->column[2], v));
}

/* The half extents of the box around a box of half extents `half` that `m` has mapped. */
static inline dvec3 dmat3_apply_to_extents(const dmat3 *m, dvec3 half) {
    const dmat3 sizes = {
        {dvec3_abs(m->column[0]), dvec3_abs(m->column[1]), dvec3_abs(m->column[2])}};
    return dmat3_apply(&sizes, half);
}

static inline dmat3 dmat3_mul(const dmat3 *a, const dmat3 *b) {
    return (dmat3){
        {dmat3_apply(a, b->column[0]), dmat3_apply(a, b->column[1]), dmat3_apply(a, b->column[2])}};
}

static inline dmat3 dmat3_transposed(const dmat3 *m) {
    const dvec3 *c = m->column;
    return (dmat3){
        {{{c[0].x, c[1].x, c[2].x}}, {{c[0].y, c[1].y, c[2].y}}, {{c[0].z, c[1].z, c[2].z}}}};
}

static inline double dmat3_determinant(const dmat3 *m) {
    return dvec3_dot(m->column[0], dvec3_cross(m->column[1], m->column[2]));
}

static inline dmat3 dmat3_inverse(const dmat3 *m) {
    const dvec3 *c = m->column;
    const double factor = 1 / dmat3_determinant(m);
    const dmat3 rows = {{dvec3_scale(dvec3_cross(c[1], c[2]), factor),
                         dvec3_scale(dvec3_cross(c[2], c[0]), factor),
                         dvec3_scale(dvec3_cross(c[0], c[1]), factor)}};
    return dmat3_transposed(&rows);
}

static inline pose pose_from_offset(dvec3 offset) {
    return (pose){dmat3_diagonal(dvec3_splat(1)), offset};
}

static inline dvec3 pose_apply(const pose *p, dvec3 point) {
    return dvec3_add(dmat3_apply(&p->rotation, point), p->position);
}

static inline dvec3 pose_unapply(const pose *p, dvec3 point) {
    return dmat3_apply_transposed(&p->rotation, dvec3_sub(point, p->position));
}

/* First `inner`, then `outer`. */
static inline pose pose_compose(const pose *outer, const pose *inner) {
    return (pose){dmat3_mul(&outer->rotation, &inner->rotation),
                  pose_apply(outer, inner->position)};
}

/* `b` as seen from `a`. */
static inline pose pose_relative(const pose *a, const pose *b) {
    return (pose){{{dmat3_apply_transposed(&a->rotation, b->rotation.column[0]),
                    dmat3_apply_transposed(&a->rotation, b->rotation.column[1]),
                    dmat3_apply_transposed(&a->rotation, b->rotation.column[2])}},
                  pose_unapply(a, b->position)};
}

static inline pose pose_inverse(const pose *p) {
    return (pose){dmat3_transposed(&p->rotation),
                  dvec3_negate(dmat3_apply_transposed(&p->rotation, p->position))};
}
