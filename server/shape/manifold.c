#include "shape/manifold.h"

#include "base/macros.h"
#include "geometry/clip.h"

/* Points this close in depth are equally deep. */
#define SAME_DEPTH 1e-5

typedef struct {
    part_search parts;
    piece_search pieces;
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
    if (near.distance < -10 * SAME_DEPTH || near.distance - g->lift > g->reach) {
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

static bool gather_pieces(piece_search *search, uint32_t piece_a, uint32_t piece_b) {
    gathering *g = CONTAINER_OF(search, gathering, pieces);
    piece_storage storage[2];
    const convex *a = part_piece(g->pair->a, piece_a, &storage[0]);
    const convex *b = part_piece(g->pair->b, piece_b, &storage[1]);
    proximity points[CLIP_MAX_POINTS];
    int count = clip_sides(a, b, &g->pair->b_in_a, g->normal, points);
    /* Something round touches at a point, if it faces the same way as the region. */
    if (count == 0 && convex_proximity(a, b, &g->pair->b_in_a, g->reach + g->lift,
                                       &(feature_cache){0}, g->work, points)) {
        count = dvec3_dot(points[0].normal, g->normal) > 0.9999;
    }
    for (int i = 0; i < count; i++) {
        keep_point(g, &points[i]);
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
    g->pieces = (piece_search){search->reach + pair->b->piece.radius, INFINITY, gather_pieces};
    return search_pieces_near(pair, &g->pieces);
}

/* Twice the area that `point` adds beyond the edge of a polygon that runs counter-clockwise. */
static double area_beyond(const proximity *from, const proximity *to, const proximity *point) {
    return dvec3_dot(
        dvec3_cross(dvec3_sub(point->point, from->point), dvec3_sub(to->point, from->point)),
        from->normal);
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

/* The deepest point, the one furthest from it, and then twice the one that adds the most area. */
static void choose_corners(const proximity *points, size_t count, const proximity *region,
                           manifold *found) {
    const proximity *first = first_corner(points, count, region->distance);
    proximity *corners = &found->points[found->count];
    corners[0] = first == NULL ? *region : *first;
    corners[0].distance = region->distance;
    size_t chosen = 1;
    double span = 1e-4;
    for (size_t i = 0; i < count; i++) {
        if (dvec3_distance(points[i].point, corners[0].point) > span) {
            span = dvec3_distance(points[i].point, corners[0].point);
            corners[1] = points[i];
            chosen = 2;
        }
    }
    while (chosen > 1 && chosen < POINTS_PER_REGION) {
        const proximity *best = NULL;
        size_t after = 0;
        double most = 1e-4 * span;
        for (size_t i = 0; i < count * chosen; i++) {
            const size_t edge = i % chosen;
            const double area =
                area_beyond(&corners[edge], &corners[(edge + 1) % chosen], &points[i / chosen]);
            if (area > most) {
                most = area;
                best = &points[i / chosen];
                after = edge;
            }
        }
        if (best == NULL) {
            break;
        }
        for (size_t k = chosen++; k > after + 1; k--) {
            corners[k] = corners[k - 1];
        }
        corners[after + 1] = *best;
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
