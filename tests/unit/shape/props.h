/* Short ways to write shapes and poses in tables of cases. The macros build in the shop that
 * cmocka's `state` holds. */
#pragma once
#include "unit/geometry/expect.h"
#include "unit/shape/shop.h"

typedef struct {
    const shape *form;
    dvec3 position, turn;
} prop;

#define AT(x, y, z) dvec3_of(x, y, z)
#define FLOATS(...) (const float[]){__VA_ARGS__}, ARRAY_COUNT(((const float[]){__VA_ARGS__})) / 3

#define BALL(radius) shop_build(*state, spec_round(SHAPE_SPHERE, radius, 0))
#define CAPSULE(radius, half) shop_build(*state, spec_round(SHAPE_CAPSULE, radius, half))
#define CYLINDER(radius, half) shop_build(*state, spec_round(SHAPE_CYLINDER, radius, half))
#define CONE(radius, half) shop_build(*state, spec_round(SHAPE_CONE, radius, half))
#define BOX(x, y, z) shop_build(*state, spec_sized(SHAPE_BOX, AT(x, y, z)))
#define ELLIPSOID(x, y, z) shop_build(*state, spec_sized(SHAPE_ELLIPSOID, AT(x, y, z)))
#define HULL(...) shop_build(*state, (shape_spec){SHAPE_HULL, .hull = {FLOATS(__VA_ARGS__)}})
#define TRIANGLES(...) props_triangles(*state, FLOATS(__VA_ARGS__))

/* Each three corners are a triangle. */
shape *props_triangles(shop *place, const float *corners, size_t count);

/* Eight triangles from -2 to 2 at height 0, six of which meet at the origin. */
shape *props_floor(shop *place);

/* An octahedron with its corners on the axes. */
shape *props_diamond(shop *place, float radius, bool solid);

/* A solid along Y from -1 to 1: a square of half width 2, with a bore of half width 1. */
shape *props_tube(shop *place);

/* Four columns by three rows, 2 apart, at height x / 2 - 5, but for a far corner 3 higher. */
shape *props_hillside(shop *place);

/* Every case is tried as written, then turned, then turned and 1,000 km away. */
enum { PROPS_FRAMES = 3 };

placement props_place(const prop *item, int frame);
dvec3 props_turn(dvec3 direction, int frame);

/* A normal that is left as zeros is not checked. */
static inline bool props_normal_agrees(dvec3 found, dvec3 expected) {
    return fabs(dvec3_norm(found) - 1) < 1e-6 &&
           (dvec3_norm2(expected) == 0 || dvec3_distance(found, dvec3_unit(expected)) < 1e-3);
}
