#include "shape/raycast.h"

#include "base/deadline.h"
#include "geometry/nearest.h"
#include "shape/curved.h"
#include "shape/leaf_ray.h"

/* Counts the surfaces that a ray passes, outward as 1 and inward as -1. False if it came too near
 * an edge for the count to be sure. */
static bool count_crossings(const mesh *triangles, const ray *line, int *winding) {
    const bvh_beam beam = ray_beam(line);
    const leaf_ray wide = leaf_ray_of(line);
    bvh_cursor cursor;
    bvh_start(&cursor, triangles->nodes, 0);
    bool sure = true;
    *winding = 0;
    for (bvh_ref leaf = 0; bvh_next_along(&cursor, &beam, INFINITY, &leaf);) {
        for (uint32_t lanes = leaf_crossed(triangles, leaf, &wide); lanes != 0;
             lanes &= lanes - 1) {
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
    if (!triangles->solid || bounds_gap(&triangles->box, &(bounds){.centre = point}) > 0) {
        return false;
    }
    int winding = 0;
    for (int i = 0; i < SKEW_DIRECTIONS &&
                    !count_crossings(triangles, &(ray){point, skew_direction(i)}, &winding);
         i++) {
    }
    /* Winding also counts what lies in two overlapping shells, which parity would take for a hole.
     */
    return triangles->oriented ? winding != 0 : winding % 2 != 0;
}

bool part_has_inside(const part *of) {
    return of->mesh != NULL ? of->mesh->solid : of->curved != NULL && of->curved->solid;
}

static bool holds_as_stored(const part *of, dvec3 point) {
    return of->mesh != NULL ? mesh_holds(of->mesh, point)
                            : of->curved != NULL && curved_holds(of->curved, point);
}

bool part_holds(const part *of, dvec3 point) {
    return holds_as_stored(of,
                           of->stretch == NULL ? point : dmat3_apply(&of->stretch->inverse, point));
}

static dvec3 island_point(const part *of, uint32_t island) {
    if (of->mesh != NULL) {
        return part_vertex(of, of->mesh->islands[island]);
    }
    const dvec3 stored = of->curved->islands[island];
    return of->stretch == NULL ? stored : dmat3_apply(&of->stretch->map, stored);
}

bool part_holds_any_of(const part *outer, const part *inner, const pose *inner_in_outer) {
    if (!part_has_inside(outer)) {
        return false;
    }
    if (part_is_convex(inner)) {
        return part_holds(outer, pose_apply(inner_in_outer, inner->piece.centre));
    }
    const uint32_t count =
        inner->mesh != NULL ? inner->mesh->island_count : inner->curved->island_count;
    for (uint32_t i = 0; i < count; i++) {
        if (part_holds(outer, pose_apply(inner_in_outer, island_point(inner, i)))) {
            return true;
        }
    }
    return false;
}

/* Tests those of a leaf's triangles exactly, and lowers `limit` to the nearest hit. */
static bool hit_leaf(const mesh *triangles, bvh_ref leaf, uint32_t lanes, const ray *line,
                     double *limit, shape_hit *found) {
    bool hit = false;
    for (; lanes != 0; lanes &= lanes - 1) {
        const uint32_t triangle = bvh_leaf_first(leaf) + (uint32_t)__builtin_ctz(lanes);
        dvec3 corners[3];
        mesh_corners(triangles, triangle, corners);
        if (ray_hit_triangle(line, corners, *limit, &found->hit, NULL)) {
            found->piece = triangle;
            *limit = found->hit.distance;
            hit = true;
        }
    }
    return hit;
}

static bool cast_mesh(const mesh *triangles, const ray *line, double limit, bool any,
                      shape_hit *found) {
    const bvh_beam beam = ray_beam(line);
    const leaf_ray wide = leaf_ray_of(line);
    bvh_cursor cursor;
    bvh_start(&cursor, triangles->nodes, 0);
    bool hit = false;
    for (bvh_ref leaf = 0; !(hit && any) && bvh_next_along(&cursor, &beam, (float)limit, &leaf);) {
        hit |= hit_leaf(triangles, leaf, leaf_crossed(triangles, leaf, &wide), line, &limit, found);
    }
    return hit;
}

/* From the shape's frame to that of the piece, or of the mesh's own vertices. */
ALWAYS_INLINE ray ray_as_stored(const part *of, const ray *in_shape) {
    const ray line = of->placed ? ray_into(in_shape, &of->at) : *in_shape;
    return of->stretch == NULL ? line
                               : (ray){dmat3_apply(&of->stretch->inverse, line.origin),
                                       dmat3_apply(&of->stretch->inverse, line.direction)};
}

ALWAYS_INLINE void turn_normal_back(const part *of, dvec3 *normal) {
    if (of->stretch != NULL) {
        *normal = dvec3_unit(dmat3_apply_transposed(&of->stretch->inverse, *normal));
    }
    if (of->placed) {
        *normal = dmat3_apply(&of->at.rotation, *normal);
    }
}

bool part_raycast(const part *of, const ray *in_shape, double limit, bool any, shape_hit *found) {
    const ray line = ray_as_stored(of, in_shape);
    shape_hit hit = {.part = of};
    if (holds_as_stored(of, line.origin)) {
        hit.hit.normal = dvec3_unit(dvec3_negate(in_shape->direction));
    } else if (of->mesh != NULL     ? cast_mesh(of->mesh, &line, limit, any, &hit)
               : of->curved != NULL ? curved_raycast(of->curved, &line, limit, &hit.hit, &hit.piece)
                                    : ray_hit_convex(&line, &of->piece, limit, &hit.hit)) {
        turn_normal_back(of, &hit.hit.normal);
    } else {
        return false;
    }
    *found = hit;
    return true;
}

bool shape_raycast(const shape *target, const ray *line, double limit, bool any, shape_hit *found) {
    if (target->part_count == 1) {
        return part_raycast(target->parts, line, limit, any, found);
    }
    if (deadline_has_passed()) {
        return false;
    }
    const bvh_beam beam = ray_beam(line);
    bvh_cursor cursor;
    bvh_start(&cursor, target->nodes, 0);
    bool hit = false;
    for (bvh_ref leaf = 0; !(hit && any) && bvh_next_along(&cursor, &beam, (float)limit, &leaf);) {
        if (part_raycast(&target->parts[bvh_leaf_first(leaf)], line, limit, any, found)) {
            limit = found->hit.distance;
            hit = true;
        }
    }
    return hit;
}

typedef struct {
    shape_ray *rays;
    bool any;
    ray stored[FLOCK_SIZE];
    leaf_ray wide[FLOCK_SIZE];
    mesh_flock search;
} ray_flock;

static void visit_leaves(mesh_flock *search, const flock_visits *leaves) {
    ray_flock *self = CONTAINER_OF(search, ray_flock, search);
    leaf_crossing crossings[FLOCK_SIZE];
    const size_t count = leaves_crossed(search->meshes, leaves, self->wide, crossings);
    for (const leaf_crossing *next = crossings; next < crossings + count; next++) {
        const uint32_t i = next->at.member;
        shape_ray *cast = &self->rays[i];
        if (!hit_leaf(search->meshes[i], next->at.leaf, next->lanes, &self->stored[i], &cast->limit,
                      &cast->found)) {
            continue;
        }
        cast->hit = true;
        if (self->any) {
            flock_stop(&search->group.members[i]);
        } else {
            __builtin_prefetch(&search->meshes[i]->uploaded[cast->found.piece]); /* For the site. */
            flock_shorten(&search->group.members[i], (float)cast->limit);
        }
    }
}

/* False unless the answer lies on the surface of a single mesh. */
static bool launch(ray_flock *self, uint32_t i) {
    shape_ray *cast = &self->rays[i];
    const part *of = cast->target->parts;
    if (cast->target->part_count > 1 || of->mesh == NULL) {
        return false;
    }
    const ray line = ray_as_stored(of, &cast->line);
    if (of->mesh->solid && mesh_holds(of->mesh, line.origin)) {
        return false;
    }
    cast->hit = false;
    cast->found.part = of;
    self->stored[i] = line;
    self->wide[i] = leaf_ray_of(&line);
    self->search.group.members[i].beam = ray_beam(&line);
    mesh_flock_launch(&self->search, i, of->mesh, (float)cast->limit);
    return true;
}

void shape_raycast_each(shape_ray *rays, uint32_t count, bool any) {
    ray_flock self;
    self.rays = rays;
    self.any = any;
    self.search.visit = visit_leaves;
    flock_clear(&self.search.group);
    uint64_t to_turn_back = 0;
    for (uint32_t i = 0; i < count; i++) {
        shape_ray *cast = &rays[i];
        if (launch(&self, i)) {
            const part *of = cast->found.part;
            to_turn_back |= (uint64_t)(of->placed || of->stretch != NULL) << i;
        } else {
            cast->hit = shape_raycast(cast->target, &cast->line, cast->limit, any, &cast->found);
        }
    }
    mesh_flock_run(&self.search);
    for (; to_turn_back != 0; to_turn_back &= to_turn_back - 1) {
        shape_ray *cast = &rays[__builtin_ctzll(to_turn_back)];
        if (cast->hit) {
            turn_normal_back(cast->found.part, &cast->found.hit.normal);
        }
    }
}

site shape_hit_site(const shape_hit *found, const ray *line) {
    const part *of = found->part;
    if (of->mesh == NULL || found->hit.distance == 0) {
        return site_of(of, found->piece,
                       dvec3_step(line->origin, line->direction, found->hit.distance),
                       found->hit.normal);
    }
    /* A ray that has come some way stops on a face, and stretching that changes no weights. */
    const ray stored = ray_as_stored(of, line);
    dvec3 corners[3];
    mesh_corners(of->mesh, found->piece, corners);
    const dvec3 first = dvec3_sub(corners[1], corners[0]);
    const dvec3 second = dvec3_sub(corners[2], corners[0]);
    const dvec3 lever = dvec3_cross(dvec3_sub(stored.origin, corners[0]), stored.direction);
    const double scale = 1 / dvec3_dot(dvec3_cross(first, second), stored.direction);
    const uint32_t element = of->mesh->uploaded[found->piece] >> of->mesh->element_shift;
    return (site){SITE_FACE,
                  of->number,
                  element,
                  of->mesh->materials == NULL ? of->material : of->mesh->materials[element],
                  {(float)real_clamp(-scale * dvec3_dot(second, lever), 0, 1),
                   (float)real_clamp(scale * dvec3_dot(first, lever), 0, 1)}};
}
