#include "geometry/nearest.h"
#include "shape/bvh_pair.h"
#include "shape/search_leaf.h"

pose triangle_frame(const dvec3 corners[3], bounds *box) {
    const dvec3 along = dvec3_unit(dvec3_sub(corners[1], corners[0]));
    const dvec3 normal = dvec3_unit(triangle_normal(corners));
    const pose frame = {{{along, dvec3_cross(normal, along), normal}}, corners[0]};
    const dvec3 local[3] = {dvec3_splat(0), pose_unapply(&frame, corners[1]),
                            pose_unapply(&frame, corners[2])};
    *box = bounds_of_triangle(local);
    return frame;
}

static mat3s narrowed(const dmat3 *map) {
    return (mat3s){.col = {dvec3_narrow(map->column[0]), dvec3_narrow(map->column[1]),
                           dvec3_narrow(map->column[2])}};
}

/* No length grows by more than this factor. */
static double most_stretch(const part *of) {
    if (of->stretch == NULL) {
        return 1;
    }
    const dvec3 *columns = of->stretch->map.column;
    return sqrt(dvec3_norm2(columns[0]) + dvec3_norm2(columns[1]) + dvec3_norm2(columns[2]));
}

static pose after_stretch(const part *of, const pose *frame) {
    return of->stretch == NULL
               ? *frame
               : (pose){dmat3_mul(&frame->rotation, &of->stretch->map), frame->position};
}

static void set_side(mesh_side *side, const part *own, const pose *own_in_first, const part *other,
                     const pose *own_in_other) {
    pose map = after_stretch(own, own_in_other);
    if (other->stretch != NULL) {
        map = pose_compose(&(pose){.rotation = other->stretch->inverse}, &map);
    }
    side->triangles = own->mesh;
    side->map = narrowed(&map.rotation);
    for (int k = 0; k < 3; k++) {
        side->map_sizes.col[k] = dvec3_narrow(dvec3_abs(map.rotation.column[k]));
    }
    side->shift = dvec3_narrow(map.position);
    side->exact = after_stretch(own, own_in_first);
    side->to_metres = narrowed(&side->exact.rotation);
    side->least_stretch = (float)least_stretch(own);
    side->most_stretch = (float)most_stretch(own);
    side->stretched = own->stretch != NULL;
}

/* How much greater a rounding error can come back from stored coordinates: 1 unless the stretch is
 * askew to the axes. */
static double error_growth(const part *of) {
    if (of->stretch == NULL) {
        return 1;
    }
    const dvec3 stored = dmat3_apply_to_extents(&of->stretch->inverse, dvec3_splat(1));
    return dvec3_largest(dmat3_apply_to_extents(&of->stretch->map, stored));
}

static float slop_between_nodes(const part_pair *pair) {
    const double size = bounds_extent(&pair->a->mesh->box) * most_stretch(pair->a) +
                        bounds_extent(&pair->b->mesh->box) * most_stretch(pair->b) +
                        dvec3_norm(pair->b_in_a.position);
    return (float)(PAIR_ROUNDING * size * real_max(error_growth(pair->a), error_growth(pair->b)));
}

bool search_two_meshes(const part_pair *pair, piece_search *search) {
    const pose same = pose_from_offset(dvec3_splat(0));
    const pose a_in_b = pose_inverse(&pair->b_in_a);
    mesh_pair meshes; /* Not zeroed: most searches never use the summits, which are large. */
    meshes.parts = pair;
    meshes.search = search;
    set_side(&meshes.sides[0], pair->a, &same, pair->b, &a_in_b);
    set_side(&meshes.sides[1], pair->b, &pair->b_in_a, pair->a, &pair->b_in_a);
    meshes.slop = slop_between_nodes(pair);
    meshes.between.triangles_gap = INFINITY;
    meshes.between.normal = dvec3_splat(0);
    return bvh_pair_search(&meshes);
}
