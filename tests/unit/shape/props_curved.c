#include "unit/shape/props_curved.h"

#include "unit/shape/lathe.h"

static shape *build_patch(shop *place, patch_spec patch, bool solid) {
    return shop_build(place, (shape_spec){SHAPE_NURBS, .nurbs = {&patch, 1, solid}});
}

shape *props_nurbs_ball(shop *place, bool solid) {
    return build_patch(place, lathe_sphere(1, &place->tiles), solid);
}

/* A quadratic's control point is its blossom at two neighbouring knots. */
shape *props_bowl(shop *place) {
    static const double knots_u[] = {0, 1, 2, 3, 4, 5, 6};
    static const double knots_v[] = {-2, -1, 0, 1, 2, 3};
    dvec3 points[4][3];
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 3; j++) {
            const double x[2] = {knots_u[i + 1] - 3, knots_u[i + 2] - 3};
            const double z[2] = {2 * knots_v[j + 1] - 1, 2 * knots_v[j + 2] - 1};
            points[i][j] = AT((x[0] + x[1]) / 2, x[0] * x[1] + z[0] * z[1], (z[0] + z[1]) / 2);
        }
    }
    return build_patch(
        place, (patch_spec){{{2, 4, knots_u, 7}, {2, 3, knots_v, 6}}, (double *)points, 12, NULL},
        false);
}

shape *props_half_pipe(shop *place) {
    const outline arc = outline_arc(AT(0, 0, 0), 2, 2, 2);
    return build_patch(place, lathe_draw(&arc, AT(1, 1, 3), &place->tiles), false);
}

shape *props_gutter(shop *place) {
    static const double knots[] = {0, 0, 1, 1};
    static const double points[] = {-1, 1, -1, -1, 1, 1, 0, 0, -1, 0, 0, 1, 1, 1, -1, 1, 1, 1};
    const knot_spec straight = {1, 2, knots, 4};
    const patch_spec sides[2] = {{{straight, straight}, points, 4, NULL},
                                 {{straight, straight}, points + 6, 4, NULL}};
    return shop_build(place, (shape_spec){SHAPE_NURBS, .nurbs = {sides, 2, false}});
}
