/* Rotations, with trigonometry of our own: libm's last bits differ between machines. */
#pragma once
#include "geometry/vector.h"

#define PI 3.14159265358979323846

typedef struct {
    dvec3 v;
    double w;
} dquat;

#define DQUAT_IDENTITY ((dquat){.w = 1})

/* Good to 1e-15 for angles up to a few thousand radians. */
void trig_sin_cos(double angle, double *sine, double *cosine);

/* The angle of the point (x, y), where neither is negative. */
double trig_angle(double y, double x);

/* First `inner`, then `outer`. */
static inline dquat dquat_mul(dquat outer, dquat inner) {
    const dvec3 mixed = dvec3_step(dvec3_scale(inner.v, outer.w), outer.v, inner.w);
    return (dquat){dvec3_add(mixed, dvec3_cross(outer.v, inner.v)),
                   outer.w * inner.w - dvec3_dot(outer.v, inner.v)};
}

static inline dquat dquat_inverse(dquat q) {
    return (dquat){dvec3_negate(q.v), q.w};
}

static inline double dquat_dot(dquat a, dquat b) {
    return dvec3_dot(a.v, b.v) + a.w * b.w;
}

/* Normalises x, y, z, w. False if they are not finite, or all zero. */
static inline bool dquat_from_floats(const float *values, dquat *unit) {
    const dquat q = {dvec3_from_floats(values), values[3]};
    const double length2 = dquat_dot(q, q);
    if (!(length2 > 0 && length2 < 1e300)) {
        return false;
    }
    /* Nearly every one is a unit quaternion rounded to floats, for which the series is exact. */
    const double excess = length2 - 1;
    const double factor =
        fabs(excess) < 1e-6 ? 1 - excess * (0.5 - 0.375 * excess) : 1 / sqrt(length2);
    *unit = (dquat){dvec3_scale(q.v, factor), q.w * factor};
    return true;
}

static inline dmat3 dquat_to_matrix(dquat q) {
    const dvec3 twice = dvec3_add(q.v, q.v);
    const dvec3 square = dvec3_mul(q.v, twice);
    const dvec3 skew = dvec3_scale(twice, q.w);
    const double xy = q.v.x * twice.y;
    const double xz = q.v.x * twice.z;
    const double yz = q.v.y * twice.z;
    return (dmat3){{{{1 - square.y - square.z, xy + skew.z, xz - skew.y}},
                    {{xy - skew.z, 1 - square.x - square.z, yz + skew.x}},
                    {{xz + skew.y, yz - skew.x, 1 - square.x - square.y}}}};
}

/* A spin is an axis times an angle. */
dquat dquat_from_spin(dvec3 spin);

/* The spin that takes `from` to `to` the short way round. */
dvec3 dquat_spin_between(dquat from, dquat to);

/* A pose in under a cache line, as bodies keep it. */
typedef struct {
    dvec3 position;
    dquat rotation;
} placement;

static inline dvec3 dquat_rotate(dquat q, dvec3 v) {
    const dvec3 twice = dvec3_scale(dvec3_cross(q.v, v), 2);
    return dvec3_add(dvec3_step(v, twice, q.w), dvec3_cross(q.v, twice));
}

static inline pose placement_pose(const placement *at) {
    return (pose){dquat_to_matrix(at->rotation), at->position};
}

/* `b` as seen from `a`. Positions are subtracted first, so that it does not matter how far both are
 * from the world's origin. */
static inline pose placement_relative(const placement *a, const placement *b) {
    if (dvec3_norm2(a->rotation.v) == 0) {
        return (pose){dquat_to_matrix(b->rotation), dvec3_sub(b->position, a->position)};
    }
    const dquat back = dquat_inverse(a->rotation);
    return (pose){dquat_to_matrix(dquat_mul(back, b->rotation)),
                  dquat_rotate(back, dvec3_sub(b->position, a->position))};
}
