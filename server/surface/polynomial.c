#include "surface/polynomial.h"

enum { MAX_ROOT_STEPS = 128 };

double univariate_value(const univariate *p, double t, double *slope) {
    double value = p->of[p->degree];
    *slope = 0;
    for (int i = p->degree - 1; i >= 0; i--) {
        *slope = *slope * t + value;
        value = value * t + p->of[i];
    }
    return value;
}

/* Newton's method, kept within a stretch over which the sign changes once. */
static double root_between(const univariate *p, double low, double high, bool rising) {
    double t = (low + high) / 2;
    for (int step = 0; step < MAX_ROOT_STEPS; step++) {
        double slope = 0;
        const double value = univariate_value(p, t, &slope);
        *((value > 0) == rising ? &high : &low) = t;
        const double next = t - value / slope;
        if (value == 0 || fabs(next - t) <= 1e-15 * fabs(t) || high - low <= 1e-15 * fabs(t)) {
            break;
        }
        t = next > low && next < high ? next : (low + high) / 2;
    }
    return t;
}

/* Between two roots of its derivative, a polynomial only rises or only falls. */
static univariate derivative_of(const univariate *p) {
    univariate derivative = {.degree = p->degree - 1};
    for (int i = 1; i <= p->degree; i++) {
        derivative.of[i - 1] = i * p->of[i];
    }
    return derivative;
}

int univariate_roots(const univariate *p, double low, double high,
                     double roots[POLYNOMIAL_MAX_ORDER]) {
    if (p->degree == 0) {
        return 0;
    }
    const univariate derivative = derivative_of(p);
    double turns[POLYNOMIAL_MAX_ORDER];
    const int turn_count = univariate_roots(&derivative, low, high, turns);
    double unused = 0;
    double before = univariate_value(p, low, &unused);
    int count = 0;
    for (int i = 0; i <= turn_count; i++) {
        const double end = i < turn_count ? turns[i] : high;
        const double after = univariate_value(p, end, &unused);
        if (after == 0) {
            roots[count++] = end;
        } else if (before != 0 && (before > 0) != (after > 0)) {
            roots[count++] = root_between(p, low, end, after > 0);
        }
        before = after;
        low = end;
    }
    return count;
}

static bool is_level_root(const univariate *p, double t) {
    univariate sizes = *p;
    for (int i = 0; i <= p->degree; i++) {
        sizes.of[i] = fabs(p->of[i]);
    }
    double slopes[2];
    const double values[2] = {univariate_value(p, t, &slopes[0]),
                              univariate_value(&sizes, fabs(t), &slopes[1])};
    return fabs(values[0]) < 1e-14 * values[1] && fabs(slopes[0]) < 1e-12 * slopes[1];
}

/* A repeated root is a simple one of some derivative, and only there can it be found exactly. */
bool univariate_has_repeated_root(const univariate *p, double low, double high) {
    for (univariate derivative = *p; derivative.degree > 1;) {
        derivative = derivative_of(&derivative);
        double roots[POLYNOMIAL_MAX_ORDER];
        const int count = univariate_roots(&derivative, low, high, roots);
        for (int i = 0; i < count; i++) {
            if (is_level_root(p, roots[i])) {
                return true;
            }
        }
    }
    return false;
}

/* Entry i + 2 is the i-th power, after two zeros for derivatives to use. */
typedef struct {
    double of[3][POLYNOMIAL_MAX_ORDER + 2];
} power_table;

static void fill_powers(dvec3 point, int degree, power_table *powers) {
    for (int k = 0; k < 3; k++) {
        powers->of[k][0] = powers->of[k][1] = 0;
        powers->of[k][2] = 1;
        for (int i = 0; i < degree; i++) {
            powers->of[k][i + 3] = powers->of[k][i + 2] * point.raw[k];
        }
    }
}

/* A term's three factors, each differentiated `times` times. */
static inline dvec3 factors_of(const monomial *term, const power_table *powers, int times) {
    dvec3 factors;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const int n = term->powers[k];
        factors.raw[k] = powers->of[k][n + 2 - times] * (times == 0   ? 1
                                                         : times == 1 ? n
                                                                      : n * (n - 1));
    }
    return factors;
}

double polynomial_value(const polynomial *f, dvec3 point) {
    double unused = 0;
    const univariate line = polynomial_on_axis(f, point, 0);
    return univariate_value(&line, point.x, &unused);
}

bool polynomial_is_negative(const polynomial *f, dvec3 point) {
    power_table powers;
    fill_powers(point, f->degree, &powers);
    double at_most = 0;
    for (const monomial *term = f->terms; term < f->terms + f->term_count; term++) {
        const dvec3 v = factors_of(term, &powers, 0);
        const double value = term->coefficient * v.x * v.y * v.z;
        at_most += value + 1e-14 * fabs(value);
    }
    return at_most < 0;
}

double polynomial_derivatives(const polynomial *f, dvec3 point, dvec3 *gradient, dmat3 *hessian) {
    power_table powers;
    fill_powers(point, f->degree, &powers);
    double value = 0;
    dvec3 pure = dvec3_splat(0);
    dvec3 mixed = pure; /* By the two coordinates other than each. */
    *gradient = pure;
    for (const monomial *term = f->terms; term < f->terms + f->term_count; term++) {
        const dvec3 v = factors_of(term, &powers, 0);
        const dvec3 d = factors_of(term, &powers, 1);
        const dvec3 others =
            dvec3_scale(dvec3_of(v.y * v.z, v.x * v.z, v.x * v.y), term->coefficient);
        value += v.x * others.x;
        *gradient = dvec3_add(*gradient, dvec3_mul(d, others));
        if (hessian != NULL) {
            pure = dvec3_add(pure, dvec3_mul(factors_of(term, &powers, 2), others));
            mixed = dvec3_step(mixed, dvec3_mul(v, dvec3_of(d.y * d.z, d.x * d.z, d.x * d.y)),
                               term->coefficient);
        }
    }
    if (hessian != NULL) {
        *hessian = (dmat3){{{{pure.x, mixed.z, mixed.y}},
                            {{mixed.z, pure.y, mixed.x}},
                            {{mixed.y, mixed.x, pure.z}}}};
    }
    return value;
}

univariate polynomial_along(const polynomial *f, dvec3 origin, dvec3 direction) {
    univariate sum = {.degree = f->degree};
    for (const monomial *term = f->terms; term < f->terms + f->term_count; term++) {
        univariate product = {{term->coefficient}, 0};
        for (int k = 0; k < 3; k++) {
            for (int n = 0; n < term->powers[k]; n++) {
                for (int i = ++product.degree; i > 0; i--) {
                    product.of[i] =
                        product.of[i] * origin.raw[k] + product.of[i - 1] * direction.raw[k];
                }
                product.of[0] *= origin.raw[k];
            }
        }
        for (int i = 0; i <= product.degree; i++) {
            sum.of[i] += product.of[i];
        }
    }
    return sum;
}

univariate polynomial_on_axis(const polynomial *f, dvec3 point, int axis) {
    power_table powers;
    point.raw[axis] = 1;
    fill_powers(point, f->degree, &powers);
    univariate sum = {.degree = f->degree};
    for (const monomial *term = f->terms; term < f->terms + f->term_count; term++) {
        const dvec3 v = factors_of(term, &powers, 0);
        sum.of[term->powers[axis]] += term->coefficient * v.x * v.y * v.z;
    }
    return sum;
}

/* Horner's scheme, repeated, on the coefficients that are `stride` apart. */
static void expand_line(double *line, int stride, int degree, double centre, double half) {
    double scale = 1;
    for (int i = 0; i <= degree; i++) {
        for (int j = degree - 1; j >= i; j--) {
            line[j * stride] += centre * line[(j + 1) * stride];
        }
        line[i * stride] *= scale;
        scale *= half;
    }
}

void polynomial_expand(const polynomial *f, dvec3 centre, dvec3 half, taylor_series *series) {
    static const int strides[3] = {POLYNOMIAL_MAX_ORDER * POLYNOMIAL_MAX_ORDER,
                                   POLYNOMIAL_MAX_ORDER, 1};
    for (int i = 0; i <= f->degree; i++) {
        for (int j = 0; i + j <= f->degree; j++) {
            for (int k = 0; k < POLYNOMIAL_MAX_ORDER; k++) {
                series->of[i][j][k] = 0;
            }
        }
    }
    for (const monomial *term = f->terms; term < f->terms + f->term_count; term++) {
        series->of[term->powers[0]][term->powers[1]][term->powers[2]] += term->coefficient;
    }
    double *all = (double *)series;
    for (int k = 0; k < 3; k++) {
        for (int i = 0; i < f->degree; i++) {
            for (int j = 0; i + j < f->degree; j++) {
                expand_line(&all[i * strides[(k + 1) % 3] + j * strides[(k + 2) % 3]], strides[k],
                            f->degree - i - j, centre.raw[k], half.raw[k]);
            }
        }
    }
}
