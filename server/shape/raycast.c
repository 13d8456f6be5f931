#include "shape/raycast.h"

#include "geometry/nearest.h"
#include "shape/leaf.h"

/* Counts the surfaces that a ray passes, outward as 1 and inward as -1. False if it came too near
 * an edge for the count to be sure. */
static bool count_crossings(const mesh *triangles, const ray *line, int *winding) {
    const leaf_ray wide = leaf_ray_of(line);
    bvh_cursor cursor;
    bvh_start(&cursor, triangles->nodes, 0);
    bvh_ref leaf = 0;
    bool sure = true;
    *winding = 0;
    for (uint32_t lanes;
         (lanes = leaf_next_crossed(triangles, &cursor, &wide, INFINITY, &leaf)) != 0;) {
        for (; lanes != 0; lanes &= lanes - 1) {
            dvec3 corners[3];
            mesh_corners(triangles, bvh_leaf_first(leaf) + (uint32_t)__builtin_ctz(lanes), corners);
            ray_hit hit;
            double margin = 0;
            if (ray_hit_triangle(line, corners, INFINITY, &hit, &margin)) {
                *winding += dvec3_dot(triangle_normal(corners), line->direction) > 0 ? 1 : -1;
                sure &= margin > 1e-8;
            }
        }
    }
    return sure;
}

static bool mesh_holds(const mesh *triangles, dvec3 point) {
    static const dvec3 skew[] = {{{0.371, 0.853, 0.229}},
                                 {{-0.719, 0.283, 0.557}},
                                 {{0.157, -0.443, -0.881}},
                                 {{-0.607, -0.677, 0.313}}};
    if (!triangles->solid || bounds_gap(&triangles->box, &(bounds){.centre = point}) > 0) {
        return false;
    }
    int winding = 0;
    for (int i = 0; i < 4 && !count_crossings(triangles, &(ray){point, skew[i]}, &winding); i++) {
    }
    /* Winding also counts what lies in two overlapping shells, which parity would take for a hole.
     */
    return triangles->oriented ? winding != 0 : winding % 2 != 0;
}

bool part_holds(const part *of, dvec3 point) {
    return of->mesh != NULL &&
           mesh_holds(of->mesh,
                      of->stretch == NULL ? point : dmat3_apply(&of->stretch->inverse, point));
}

bool part_holds_any_of(const part *outer, const part *inner, const pose *inner_in_outer) {
    if (outer->mesh == NULL || !outer->mesh->solid) {
        return false;
    }
    if (inner->mesh == NULL) {
        return part_holds(outer, pose_apply(inner_in_outer, inner->piece.centre));
    }
    for (uint32_t i = 0; i < inner->mesh->island_count; i++) {
        if (part_holds(outer,
                       pose_apply(inner_in_outer, part_vertex(inner, inner->mesh->islands[i])))) {
            return true;
        }
    }
    return false;
}

static bool cast_mesh(const mesh *triangles, const ray *line, double limit, bool any,
                      shape_hit *found) {
    const leaf_ray wide = leaf_ray_of(line);
    bvh_cursor cursor;
    bvh_start(&cursor, triangles->nodes, 0);
    bvh_ref leaf = 0;
    bool hit = false;
    for (uint32_t lanes;
         (lanes = leaf_next_crossed(triangles, &cursor, &wide, (float)limit, &leaf)) != 0;) {
        for (; lanes != 0; lanes &= lanes - 1) {
            const uint32_t triangle = bvh_leaf_first(leaf) + (uint32_t)__builtin_ctz(lanes);
            dvec3 corners[3];
            mesh_corners(triangles, triangle, corners);
            if (ray_hit_triangle(line, corners, limit, &found->hit, NULL)) {
                found->piece = triangle;
                limit = found->hit.distance;
                hit = true;
            }
        }
        if (hit && any) {
            break;
        }
    }
    return hit;
}

static bool cast_part(const part *of, const ray *in_shape, double limit, bool any,
                      shape_hit *found) {
    const ray line = of->placed ? ray_into(in_shape, &of->at) : *in_shape;
    shape_hit hit = {.part = of};
    if (of->mesh == NULL) {
        if (!ray_hit_convex(&line, &of->piece, limit, &hit.hit)) {
            return false;
        }
    } else if (of->mesh->solid && part_holds(of, line.origin)) {
        hit.hit.normal = dvec3_unit(dvec3_negate(line.direction));
    } else if (of->stretch == NULL) {
        if (!cast_mesh(of->mesh, &line, limit, any, &hit)) {
            return false;
        }
    } else {
        const dmat3 *inverse = &of->stretch->inverse;
        const ray stored = {dmat3_apply(inverse, line.origin),
                            dmat3_apply(inverse, line.direction)};
        if (!cast_mesh(of->mesh, &stored, limit, any, &hit)) {
            return false;
        }
        hit.hit.normal = dvec3_unit(dmat3_apply_transposed(inverse, hit.hit.normal));
    }
    if (of->placed) {
        hit.hit.normal = dmat3_apply(&of->at.rotation, hit.hit.normal);
    }
    *found = hit;
    return true;
}

bool shape_raycast(const shape *target, const ray *line, double limit, bool any, shape_hit *found) {
    if (target->part_count == 1) {
        return cast_part(target->parts, line, limit, any, found);
    }
    const bvh_beam beam = bvh_beam_of(&(bounds){.centre = line->origin}, line->direction);
    bvh_cursor cursor;
    bvh_start(&cursor, target->nodes, 0);
    bool hit = false;
    for (bvh_ref leaf = 0; !(hit && any) && bvh_next_along(&cursor, &beam, (float)limit, &leaf);) {
        if (cast_part(&target->parts[bvh_leaf_first(leaf)], line, limit, any, found)) {
            limit = found->hit.distance;
            hit = true;
        }
    }
    return hit;
}
