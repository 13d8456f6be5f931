#include "shape/manifold.h"

#include "base/macros.h"
#include "geometry/clip.h"
#include "geometry/nearest.h"
#include "shape/curved_query.h"
#include "shape/raycast.h"
#include "shape/seam.h"

/* Points this close in depth are equally deep. */
#define SAME_DEPTH 1e-5

/* Points this close, seen along the normal, are one. */
#define SAME_PLACE 1e-4

/* Between two meshes, points are sought only this much of the smaller's size above the deepest: the
 * pairs of triangles within a distance grow with its square. */
#define MESH_LAYER 0.02

typedef struct {
    part_search parts;
    piece_search pieces;
    const shape *a, *b;
    const pose *lifted; /* b, moved along the normal until the region just touches. */
    const proximity *region;
    double lift, reach;
    workspace *work;
    const part_pair *pair;
    dvec3 normal; /* The region's, from the host part and in its frame. */
    LIST(proximity) points;
} gathering;

static void keep_point(gathering *g, const proximity *lifted) {
    const contact touch = {*lifted, g->pair->a, g->pair->b, 0, 0};
    proximity near = part_pair_report(g->pair, g->lifted, &touch).near;
    /* Whatever b has been lifted into belongs to another region. */
    if (near.distance < -4 * SAME_DEPTH || near.distance - g->lift > g->reach) {
        return;
    }
    near.distance = real_max(near.distance - g->lift, g->region->distance);
    near.normal = g->region->normal;
    if (LIST_RESERVE_IN(g->work->scratch, &g->points, 1)) {
        LIST_PUSH(&g->points, near);
    } else {
        g->work->out_of_memory = true;
    }
}

static bool is_steep_triangle(const convex *piece, dvec3 normal) {
    return piece->kind == CONVEX_TRIANGLE &&
           fabs(dvec3_dot(dvec3_unit(triangle_normal(piece->vertices)), normal)) <
               CLIP_COS_TOO_STEEP;
}

static bool meets_other_part(const shape *whole, const part *own, const ray *line, double limit) {
    shape_hit found;
    return whole->part_count > 1 && shape_raycast(whole, line, limit, false, &found) &&
           found.part != own;
}

/* Whether the closest points reach sideways to one part of a compound, across a joint, when another
 * part lies straight ahead. */
static bool reaches_across_joint(const gathering *g, const contact *touch) {
    const contact seen = part_pair_report(g->pair, g->lifted, touch);
    const dvec3 normal = g->region->normal;
    const ray down = {dvec3_step(proximity_point_on_b(&seen.near), normal, SAME_DEPTH),
                      dvec3_negate(normal)};
    const ray up =
        ray_into(&(ray){dvec3_step(seen.near.point, normal, -SAME_DEPTH), normal}, g->lifted);
    const double limit = seen.near.distance + 2 * SAME_DEPTH;
    return meets_other_part(g->a, seen.part_a, &down, limit) ||
           meets_other_part(g->b, seen.part_b, &up, limit);
}

/* Turns the closest points into two that face each other along the region's normal, by keeping one
 * and looking from it for the other piece. */
static bool align_with_normal(const gathering *g, const convex *a, const convex *b,
                              proximity *near) {
    if (fabs(near->distance) * dvec3_distance(near->normal, g->normal) < SAME_DEPTH) {
        return true;
    }
    const dvec3 on_b = proximity_point_on_b(near);
    const ray down = {on_b, dvec3_negate(g->normal)};
    const ray up = ray_into(&(ray){near->point, g->normal}, &g->pair->b_in_a);
    /* A hit nearer than the closest points is rounding, from a ray in a triangle's plane. */
    const double least = fabs(near->distance) - SAME_DEPTH;
    ray_hit hit;
    if (ray_hit_convex(&down, a, INFINITY, &hit) && hit.distance >= least) {
        *near = (proximity){hit.distance, g->normal, dvec3_step(on_b, g->normal, -hit.distance)};
        return true;
    }
    if (ray_hit_convex(&up, b, INFINITY, &hit) && hit.distance >= least) {
        *near = (proximity){hit.distance, g->normal, near->point};
        return true;
    }
    return false;
}

static bool gather_pieces(piece_search *search, uint32_t piece_a, uint32_t piece_b) {
    gathering *g = CONTAINER_OF(search, gathering, pieces);
    const part_pair *pair = g->pair;
    piece_storage storage[2];
    const convex *a = part_piece(pair->a, piece_a, &storage[0]);
    const convex *b = part_piece(pair->b, piece_b, &storage[1]);
    proximity points[CLIP_MAX_POINTS];
    const int count = clip_sides(a, b, &pair->b_in_a, g->normal, points);
    /* A steep triangle offers only an edge, which may be a mere seam. */
    const bool by_edge =
        is_steep_triangle(a, g->normal) ||
        is_steep_triangle(b, dmat3_apply_transposed(&pair->b_in_a.rotation, g->normal));
    contact touch = {.part_a = pair->a, .part_b = pair->b, .piece_a = piece_a, .piece_b = piece_b};
    for (int i = 0; i < count; i++) {
        touch.near = points[i];
        if (!by_edge || !seam_is_ghost(pair, &touch)) {
            keep_point(g, &touch.near);
        }
    }
    /* A corner or something round touches at a point, if it faces the same way as the region. */
    if (count == 0 &&
        convex_proximity(a, b, &pair->b_in_a, g->reach + g->lift, &(feature_cache){0}, g->work,
                         &touch.near) &&
        dvec3_dot(touch.near.normal, g->normal) > CLIP_COS_TOO_STEEP &&
        !seam_is_ghost(pair, &touch) && !reaches_across_joint(g, &touch) &&
        align_with_normal(g, a, b, &touch.near)) {
        keep_point(g, &touch.near);
    }
    return !g->work->out_of_memory;
}

static bool gather_parts(part_search *search, const part_pair *pair) {
    gathering *g = CONTAINER_OF(search, gathering, parts);
    const dvec3 in_host =
        pair->swapped
            ? dvec3_negate(dmat3_apply_transposed(&g->lifted->rotation, g->region->normal))
            : g->region->normal;
    g->pair = pair;
    g->normal = dmat3_apply_transposed(&pair->a->at.rotation, in_host);
    if (pair->a->curved != NULL) {
        proximity points[MAX_RESTING_POINTS];
        const int count =
            curved_resting_points(pair, g->normal, g->reach + g->lift, g->work, points);
        for (int i = 0; i < count; i++) {
            keep_point(g, &points[i]);
        }
        return true;
    }
    const double layer =
        pair->b->mesh == NULL ? INFINITY : MESH_LAYER * dvec3_norm(pair->b->core.half);
    g->pieces = (piece_search){g->reach + real_min(g->lift, layer) + pair->b->piece.radius,
                               INFINITY, gather_pieces};
    return search_pieces_near(pair, &g->pieces);
}

/* The distance between two points, seen along their normal. */
static double distance_across(const proximity *from, const proximity *to) {
    return dvec3_norm(dvec3_cross(dvec3_sub(to->point, from->point), from->normal));
}

/* Of two points that are equally far out, as on the two sides of a plate, the deeper wins. */
static double merit(double outwardness, const proximity *point, const proximity *known) {
    return outwardness - 1e-3 * (point->distance - known->distance);
}

/* How far `point` is beyond an edge of a polygon that runs counter-clockwise. */
static double distance_beyond(const proximity *from, const proximity *to, const proximity *point) {
    const dvec3 outward = dvec3_unit(dvec3_cross(dvec3_sub(to->point, from->point), from->normal));
    return dvec3_dot(dvec3_sub(point->point, from->point), outward);
}

/* Of the deepest points, one at the outside. */
static const proximity *first_corner(const proximity *points, size_t count, double deepest) {
    const proximity *best = NULL;
    double furthest = -1;
    dvec3 centre = dvec3_splat(0);
    for (size_t i = 0; i < count; i++) {
        centre = dvec3_step(centre, points[i].point, 1.0 / (double)count);
    }
    for (size_t i = 0; i < count; i++) {
        const double away = dvec3_distance(points[i].point, centre);
        if (points[i].distance <= deepest + SAME_DEPTH && away > furthest) {
            furthest = away;
            best = &points[i];
        }
    }
    return best;
}

/* NULL if all are in one place. */
static const proximity *furthest_from(const proximity *from, const proximity *points,
                                      size_t count) {
    const proximity *best = NULL;
    double most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        const double away = distance_across(from, &points[i]);
        if (away > SAME_PLACE && merit(away, &points[i], from) > most) {
            most = merit(away, &points[i], from);
            best = &points[i];
        }
    }
    return best;
}

/* Adds to a polygon the point that adds the most area. False if none adds any. */
static bool widen(proximity *corners, size_t chosen, const proximity *points, size_t count) {
    const proximity *best = NULL;
    size_t after = 0;
    double most = -INFINITY;
    for (size_t edge = 0; edge < chosen; edge++) {
        const proximity *from = &corners[edge];
        const proximity *to = &corners[(edge + 1) % chosen];
        const double length = distance_across(from, to);
        for (size_t i = 0; i < count; i++) {
            const double beyond = distance_beyond(from, to, &points[i]);
            if (beyond > SAME_PLACE && length * merit(beyond, &points[i], from) > most) {
                most = length * merit(beyond, &points[i], from);
                best = &points[i];
                after = edge;
            }
        }
    }
    if (best == NULL) {
        return false;
    }
    for (size_t k = chosen; k > after + 1; k--) {
        corners[k] = corners[k - 1];
    }
    corners[after + 1] = *best;
    return true;
}

/* The deepest point, the one furthest from it, and then twice the one that adds the most area. */
static void choose_corners(const proximity *points, size_t count, const proximity *region,
                           manifold *found) {
    const proximity *first = first_corner(points, count, region->distance);
    proximity *corners = &found->points[found->count];
    corners[0] = first == NULL ? *region : *first;
    corners[0].distance = region->distance;
    const proximity *second = furthest_from(&corners[0], points, count);
    size_t chosen = 1;
    if (second != NULL) {
        corners[chosen++] = *second;
        while (chosen < POINTS_PER_REGION && widen(corners, chosen, points, count)) {
            chosen++;
        }
    }
    found->count += chosen;
}

void shape_manifold(const shape *a, const shape *b, const pose *b_in_a, double reach,
                    const contact_cache *cache, workspace *work, manifold *found) {
    contact_cache copy = *cache;
    copy.tracking |= a->convex && b->convex;
    contact deepest;
    contact_regions regions;
    found->count = 0;
    shape_contact(a, b, b_in_a, reach, &copy, work, &deepest, &regions);
    for (int i = 0; i < regions.count; i++) {
        const proximity *region = &regions.items[i].near;
        const double lift = real_max(-region->distance, 0) + SAME_DEPTH;
        const pose lifted = {b_in_a->rotation, dvec3_step(b_in_a->position, region->normal, lift)};
        const arena_mark mark = arena_save(work->scratch);
        gathering g = {{reach + lift, INFINITY, gather_parts},
                       .a = a,
                       .b = b,
                       .lifted = &lifted,
                       .region = region,
                       .lift = lift,
                       .reach = reach,
                       .work = work};
        search_parts_near(a, b, &lifted, &g.parts);
        choose_corners(g.points.items, g.points.count, region, found);
        arena_restore(work->scratch, mark);
    }
}
