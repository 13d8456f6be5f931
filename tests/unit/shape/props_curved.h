/* Curved shapes for tables of cases. */
#pragma once
#include "unit/shape/props.h"

#define TORUS(major, minor) shop_build(*state, (shape_spec){SHAPE_TORUS, .torus = {major, minor}})
#define TERMS(...) (const term_spec[]){__VA_ARGS__}, ARRAY_COUNT(((const term_spec[]){__VA_ARGS__}))
#define IMPLICIT(x, y, z, ...)                                                                     \
    shop_build(*state, (shape_spec){SHAPE_IMPLICIT, .implicit = {TERMS(__VA_ARGS__), {x, y, z}}})
#define SCALED(of, x, y, z)                                                                        \
    shop_build(*state, (shape_spec){SHAPE_SCALED, .scaled = {of, {x, y, z}}})
#define NUMBERS(...)                                                                               \
    (const double[]) {                                                                             \
        __VA_ARGS__                                                                                \
    }
#define KNOTS(degree, count, ...)                                                                  \
    { degree, count, NUMBERS(__VA_ARGS__), ARRAY_COUNT((NUMBERS(__VA_ARGS__))) }
#define STRAIGHT KNOTS(1, 2, 0, 0, 1, 1)
#define SHEET(is_solid, ...)                                                                       \
    ((shape_spec){SHAPE_NURBS, .nurbs = {&(patch_spec){__VA_ARGS__}, 1, is_solid}})

#define XX                                                                                         \
    { 2, 0, 0 }
#define YY                                                                                         \
    { 0, 2, 0 }
#define ZZ                                                                                         \
    { 0, 0, 2 }
#define ONE                                                                                        \
    { 0, 0, 0 }

/* Of radius 1, in a box of that half width. */
#define IMPLICIT_BALL(half) IMPLICIT(half, half, half, {1, XX}, {1, YY}, {1, ZZ}, {-1, ONE})

/* Two cones whose tips meet at the origin, each 1 high and 1 in radius. */
#define HOURGLASS IMPLICIT(2, 1, 2, {1, XX}, {-1, YY}, {1, ZZ})

/* Of radius 1, with its poles on Y. */
shape *props_nurbs_ball(shop *place, bool solid);

/* y = x^2 + z^2 over x and z from -1 to 1, with u from 2 to 4 along x and v from 0 to 1. Its knots
 * are not clamped. */
shape *props_bowl(shop *place);

/* The lower half of a tube of radius 2 around the Z axis, from -3 to 3. */
shape *props_half_pipe(shop *place);

/* Two flat patches from z = -1 to 1, which meet at a right angle along the Z axis and rise to
 * (-1, 1) and (1, 1). */
shape *props_gutter(shop *place);
