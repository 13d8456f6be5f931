/* Polynomials of low degree, in one variable or three. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "geometry/vector.h"

enum { POLYNOMIAL_MAX_ORDER = 9 };

/* Entry i goes with the i-th power. */
typedef struct {
    double of[POLYNOMIAL_MAX_ORDER];
    int degree;
} univariate;

double univariate_value(const univariate *p, double t, double *slope);

/* The places in [low, high] where it changes sign or is exactly 0, in order. Returns how many. */
int univariate_roots(const univariate *p, double low, double high,
                     double roots[POLYNOMIAL_MAX_ORDER]);

/* Whether it and its slope are both 0, but for rounding, somewhere in [low, high]. */
bool univariate_has_repeated_root(const univariate *p, double low, double high);

typedef struct {
    double coefficient;
    uint8_t powers[3];
} monomial;

typedef struct {
    const monomial *terms;
    uint32_t term_count;
    int degree; /* Of the highest term, counting all three powers. */
} polynomial;

double polynomial_value(const polynomial *f, dvec3 point);

/* By more than rounding. */
bool polynomial_is_negative(const polynomial *f, dvec3 point);

/* `hessian` may be NULL. */
double polynomial_derivatives(const polynomial *f, dvec3 point, dvec3 *gradient, dmat3 *hessian);

/* As a function of t, at origin + t direction. */
univariate polynomial_along(const polynomial *f, dvec3 origin, dvec3 direction);

/* As a function of one coordinate, where the others are those of `point`. */
univariate polynomial_on_axis(const polynomial *f, dvec3 point, int axis);

/* Only entries whose indices add up to at most the degree are used. */
typedef struct {
    double of[POLYNOMIAL_MAX_ORDER][POLYNOMIAL_MAX_ORDER][POLYNOMIAL_MAX_ORDER];
} taylor_series;

/* As a function of s, at centre + half * s. */
void polynomial_expand(const polynomial *f, dvec3 centre, dvec3 half, taylor_series *series);
