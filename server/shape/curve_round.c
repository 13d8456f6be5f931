#include "shape/curve_round.h"

/* The weight of the middle point that makes a quarter of a circle. */
#define QUARTER_WEIGHT 0.70710678118654752

static weighted_point weigh(double x, double y, double weight) {
    return (weighted_point){dvec3_of(x * weight, y * weight, 0), weight};
}

/* Each face has its own origin, so that the ends of a long capsule keep their digits. */
static affine raised(const affine *map, double height) {
    return (affine){map->rotation, pose_apply(map, dvec3_of(0, height, 0))};
}

static round_face tube(const affine *map, double half_height) {
    return (round_face){*map,
                        {.radial = 1, .constant = -1},
                        {.axial = 1, .constant = -half_height * half_height},
                        {weigh(1, -half_height, 1), weigh(1, 0, 1), weigh(1, half_height, 1)}};
}

static round_face dome(const affine *map, double half_height, double up) {
    return (round_face){raised(map, up * half_height),
                        {.radial = 1, .axial = 1, .constant = -1},
                        {.linear = -up},
                        {weigh(1, 0, 1), weigh(1, up, QUARTER_WEIGHT), weigh(0, up, 1)}};
}

static round_face disc(const affine *map, double height) {
    return (round_face){raised(map, height),
                        {.linear = 1},
                        {.radial = 1, .constant = -1},
                        {weigh(1, 0, 1), weigh(0.5, 0, 1), weigh(0, 0, 1)}};
}

static round_face funnel(const affine *map) {
    return (round_face){raised(map, 1),
                        {.radial = 1, .axial = -0.25},
                        {.axial = 1, .linear = 2},
                        {weigh(1, -2, 1), weigh(0.5, -1, 1), weigh(0, 0, 1)}};
}

static int capsule_faces(const affine *map, double half_height, round_face *faces) {
    faces[0] = dome(map, half_height, -1);
    faces[1] = dome(map, half_height, 1);
    faces[2] = tube(map, half_height);
    return half_height > 0 ? 3 : 2;
}

int round_faces_of(const convex *piece, const affine *map, round_face faces[MAX_ROUND_FACES]) {
    if (piece->radius > 0) {
        const dvec3 top = piece->vertices[piece->vertex_count - 1];
        const dvec3 axis = dvec3_unit(top);
        const dvec3 side = dvec3_scale(dvec3_perpendicular(axis), piece->radius);
        const dmat3 stretch = {{side, dvec3_scale(axis, piece->radius), dvec3_cross(side, axis)}};
        const affine unit = pose_compose(map, &(affine){.rotation = stretch});
        return capsule_faces(&unit, dvec3_norm(top) / piece->radius, faces);
    }
    if (!convex_is_smooth(piece)) {
        return 0;
    }
    const affine unit = pose_compose(map, &(affine){.rotation = piece->form->stretch});
    if (piece->kind == CONVEX_ELLIPSOID) {
        return capsule_faces(&unit, piece->form->half_height, faces);
    }
    faces[0] = disc(&unit, -1);
    if (piece->kind == CONVEX_CONE) {
        faces[1] = funnel(&unit);
        return 2;
    }
    faces[1] = disc(&unit, 1);
    faces[2] = tube(&unit, 1);
    return 3;
}

patch patch_of_round_face(const round_face *face, int quarter) {
    static const double square[9][2] = {{1, 0},   {1, 1},  {0, 1},  {-1, 1}, {-1, 0},
                                        {-1, -1}, {0, -1}, {1, -1}, {1, 0}};
    patch made;
    for (int i = 0; i < 3; i++) {
        const double *around = square[2 * quarter + i];
        const double weight = i == 1 ? QUARTER_WEIGHT : 1;
        for (int j = 0; j < 3; j++) {
            const dvec3 p = dvec3_scale(face->profile[j].scaled, weight);
            made.net[i][j] = (weighted_point){dvec3_of(p.x * around[0], p.y, p.x * around[1]),
                                              face->profile[j].weight * weight};
        }
    }
    return patch_mapped(&made, &face->map);
}

patch patch_of_triangle(dvec3 apex, dvec3 base_from, dvec3 base_to) {
    patch made;
    for (int i = 0; i < 3; i++) {
        const dvec3 base = dvec3_lerp(base_from, base_to, 0.5 * i);
        for (int j = 0; j < 3; j++) {
            made.net[i][j] = (weighted_point){dvec3_lerp(apex, base, 0.5 * j), 1};
        }
    }
    return made;
}

patch patch_mapped(const patch *original, const affine *map) {
    patch made = *original;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            weighted_point *p = &made.net[i][j];
            p->scaled =
                dvec3_step(dmat3_apply(&map->rotation, p->scaled), map->position, p->weight);
        }
    }
    return made;
}
