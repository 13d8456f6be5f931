#include "geometry/rotation.h"

#include <stdint.h>

/* Taylor series, which within an eighth of a turn are exact to rounding. */
static void sin_cos_near_zero(double x, double *sine, double *cosine) {
    static const double sine_steps[] = {1.0 / 210, 1.0 / 156, 1.0 / 110, 1.0 / 72,
                                        1.0 / 42,  1.0 / 20,  1.0 / 6};
    static const double cosine_steps[] = {1.0 / 182, 1.0 / 132, 1.0 / 90, 1.0 / 56,
                                          1.0 / 30,  1.0 / 12,  1.0 / 2};
    const double square = x * x;
    double s = 1;
    double c = 1 - square * (1.0 / 240);
    for (int i = 0; i < 7; i++) {
        s = 1 - square * sine_steps[i] * s;
        c = 1 - square * cosine_steps[i] * c;
    }
    *sine = x * s;
    *cosine = c;
}

void trig_sin_cos(double angle, double *sine, double *cosine) {
    /* A quarter turn in two parts, the first short enough to be multiplied exactly. */
    const double quarter_high = 0x1.921fb544p0;
    const double quarter_low = 0x1.0b4611a626331p-34;
    const int64_t quarters = (int64_t)(angle * (2 / PI) + copysign(0.5, angle));
    const double rest = angle - (double)quarters * quarter_high - (double)quarters * quarter_low;
    double s = 0;
    double c = 0;
    sin_cos_near_zero(rest, &s, &c);
    const double sign = (quarters & 2) != 0 ? -1 : 1;
    *sine = sign * ((quarters & 1) != 0 ? c : s);
    *cosine = sign * ((quarters & 1) != 0 ? -s : c);
}

double trig_angle(double y, double x) {
    if (y == 0) {
        return 0;
    }
    /* Halve the angle until six terms of the arctangent's series are exact to rounding. */
    double factor = 1;
    while (y > x * (1.0 / 16)) {
        x += sqrt(x * x + y * y);
        factor *= 2;
    }
    const double t = y / x;
    const double s = t * t;
    return factor * t *
           (1 - s * (1.0 / 3 - s * (1.0 / 5 - s * (1.0 / 7 - s * (1.0 / 9 - s * (1.0 / 11))))));
}

dquat dquat_from_spin(dvec3 spin) {
    const double angle = dvec3_norm(spin);
    if (angle == 0) {
        return DQUAT_IDENTITY;
    }
    double sine = 0;
    double cosine = 0;
    trig_sin_cos(angle / 2, &sine, &cosine);
    return (dquat){dvec3_scale(spin, sine / angle), cosine};
}

dvec3 dquat_spin_between(dquat from, dquat to) {
    const dquat turn = dquat_mul(to, dquat_inverse(from));
    const double sine = dvec3_norm(turn.v);
    if (sine < 1e-15) {
        return dvec3_splat(0);
    }
    return dvec3_scale(turn.v, copysign(2 * trig_angle(sine, fabs(turn.w)) / sine, turn.w));
}
