#include "geometry/walk.h"

#include "base/macros.h"
#include "geometry/nearest.h"

/* One polytope's share of the walk. Points are in a's frame. */
typedef struct {
    const convex *piece;
    const pose *frame; /* NULL for a. */
    feature at;
    dvec3 point;
} walker;

ALWAYS_INLINE uint32_t dimension(const walker *side) {
    return side->at & 3;
}

ALWAYS_INLINE dvec3 vertex_of(const walker *side, uint32_t index) {
    const dvec3 vertex = side->piece->vertices[index];
    return side->frame == NULL ? vertex : pose_apply(side->frame, vertex);
}

ALWAYS_INLINE void load_edge(const walker *side, dvec3 ends[2]) {
    const polytope_edge *edge = &side->piece->topology->edges[side->at >> 2];
    ends[0] = vertex_of(side, edge->ends[0]);
    ends[1] = vertex_of(side, edge->ends[1]);
}

ALWAYS_INLINE const polytope_face *load_face(const walker *side, dvec3 corners[3]) {
    const polytope_face *face = &side->piece->topology->faces[side->at >> 2];
    for (int k = 0; k < 3; k++) {
        corners[k] = vertex_of(side, face->corners[k]);
    }
    return face;
}

/* Puts the walker on its edge, or on the end that it has reached. */
ALWAYS_INLINE void land_on_edge(walker *side, const dvec3 ends[2], double fraction) {
    side->point = dvec3_lerp(ends[0], ends[1], fraction);
    if (fraction == 0 || fraction == 1) {
        const polytope_edge *edge = &side->piece->topology->edges[side->at >> 2];
        side->at = feature_of(FEATURE_VERTEX, edge->ends[fraction == 1]);
    }
}

ALWAYS_INLINE void land_on_face(walker *side, const polytope_face *face, triangle_spot spot) {
    side->point = spot.point;
    if (spot.edge == TRIANGLE_INSIDE) {
        return;
    }
    side->at = spot.fraction == 0   ? feature_of(FEATURE_VERTEX, face->corners[spot.edge])
               : spot.fraction == 1 ? feature_of(FEATURE_VERTEX, face->corners[(spot.edge + 1) % 3])
                                    : feature_of(FEATURE_EDGE, face->edges[spot.edge]);
}

/* An edge and a face are never the closest pair, so this always lands on a lesser one. False if
 * the edge pierces the face. */
static bool meet_edge_and_face(walker *low, walker *high) {
    dvec3 ends[2];
    dvec3 corners[3];
    load_edge(low, ends);
    const polytope_face *face = load_face(high, corners);
    const dvec3 normal = triangle_normal(corners);
    const double heights[2] = {dvec3_dot(normal, dvec3_sub(ends[0], corners[0])),
                               dvec3_dot(normal, dvec3_sub(ends[1], corners[0]))};
    const dvec3 sides[2] = {triangle_sides(corners, normal, ends[0]),
                            triangle_sides(corners, normal, ends[1])};
    const int lower = fabs(heights[1]) < fabs(heights[0]);
    if (heights[0] * heights[1] < 0) {
        const double crossing = heights[0] / (heights[0] - heights[1]);
        if (triangle_sides_inside(dvec3_lerp(sides[0], sides[1], crossing))) {
            return false;
        }
    } else if (triangle_sides_inside(sides[lower])) {
        land_on_edge(low, ends, lower);
        high->point = dvec3_step(ends[lower], normal, -heights[lower] / dvec3_norm2(normal));
        return true;
    }
    double least = INFINITY;
    double fraction = 0;
    triangle_spot spot = {corners[0], 0, 0};
    for (int k = 0; k < 3; k++) {
        if (sides[0].raw[k] > 0 && sides[1].raw[k] > 0) {
            continue;
        }
        const dvec3 rim[2] = {corners[k], corners[(k + 1) % 3]};
        double on_edge = 0;
        double on_rim = 0;
        nearest_between_segments(ends, rim, &on_edge, &on_rim);
        const dvec3 point = dvec3_lerp(rim[0], rim[1], on_rim);
        const double distance2 =
            dvec3_norm2(dvec3_sub(point, dvec3_lerp(ends[0], ends[1], on_edge)));
        if (distance2 < least) {
            least = distance2;
            fraction = on_edge;
            spot = (triangle_spot){point, k, on_rim};
        }
    }
    land_on_edge(low, ends, fraction);
    land_on_face(high, face, spot);
    return true;
}

/* Finds the nearest points of the two features, and moves each walker down to the least feature
 * that holds its point. `low` has no more dimensions than `high`. False if they cross. */
ALWAYS_INLINE bool meet(walker *low, walker *high) {
    dvec3 ends[2];
    if (dimension(low) == FEATURE_VERTEX) {
        low->point = vertex_of(low, low->at >> 2);
        if (dimension(high) == FEATURE_VERTEX) {
            high->point = vertex_of(high, high->at >> 2);
        } else if (dimension(high) == FEATURE_EDGE) {
            load_edge(high, ends);
            land_on_edge(high, ends, nearest_on_segment(low->point, ends[0], ends[1]));
        } else {
            dvec3 corners[3];
            const polytope_face *face = load_face(high, corners);
            land_on_face(high, face, nearest_on_triangle(low->point, corners));
        }
        return true;
    }
    if (dimension(high) == FEATURE_FACE) {
        return meet_edge_and_face(low, high);
    }
    dvec3 other[2];
    double on_low = 0;
    double on_high = 0;
    load_edge(low, ends);
    load_edge(high, other);
    nearest_between_segments(ends, other, &on_low, &on_high);
    land_on_edge(low, ends, on_low);
    land_on_edge(high, other, on_high);
    return true;
}

typedef enum { REGION_HOLDS, REGION_LEFT, REGION_LOST } region_test;

/* A neighbour that is level with the feature may only be very near it, as in a sliver of a face,
 * and hide higher vertices beyond. Climbing has no slack, so it gets past. */
static region_test look_past_a_tie(const convex *piece, uint32_t vertex, dvec3 out, double limit) {
    return dvec3_dot(out, convex_support(piece, out, &vertex)) <= limit ? REGION_HOLDS
                                                                        : REGION_LOST;
}

/* Whether the feature's Voronoi region holds the direction `out`, which is in its own frame. If
 * not, steps up to the neighbour across the boundary that is crossed most. */
ALWAYS_INLINE region_test test_region(walker *side, dvec3 out, double slack) {
    const polytope *shape = side->piece->topology;
    const dvec3 *vertices = side->piece->vertices;
    const uint32_t index = side->at >> 2;
    if (dimension(side) == FEATURE_VERTEX) {
        const double level = dvec3_dot(out, vertices[index]);
        double highest = level - slack;
        uint32_t edge = POLYTOPE_NONE;
        for (uint32_t i = shape->first_link[index]; i < shape->first_link[index + 1]; i++) {
            const double height = dvec3_dot(out, vertices[shape->links[i].vertex]);
            edge = height > highest ? shape->links[i].edge : edge;
            highest = real_max(height, highest);
        }
        if (edge == POLYTOPE_NONE) {
            return REGION_HOLDS;
        }
        if (highest <= level + slack) {
            return look_past_a_tie(side->piece, index, out, level + slack);
        }
        side->at = feature_of(FEATURE_EDGE, edge);
        return REGION_LEFT;
    }
    if (dimension(side) == FEATURE_EDGE) {
        const polytope_edge *edge = &shape->edges[index];
        const double level = dvec3_dot(out, vertices[edge->ends[0]]);
        const double left = dvec3_dot(out, vertices[edge->opposite[0]]);
        const double right = dvec3_dot(out, vertices[edge->opposite[1]]);
        if (fabs(dvec3_dot(out, vertices[edge->ends[1]]) - level) > slack) {
            return REGION_LOST;
        }
        if (real_max(left, right) > level + slack) {
            side->at = feature_of(FEATURE_FACE, edge->faces[right > left]);
            return REGION_LEFT;
        }
        if (side->piece->kind == CONVEX_HULL && real_max(left, right) > level - slack &&
            look_past_a_tie(side->piece, edge->ends[0], out, level + slack) == REGION_LOST) {
            return REGION_LOST;
        }
        /* A seam between faces in one plane looks the same from behind. */
        return dvec3_dot(out, side->piece->centre) <= level + slack ? REGION_HOLDS : REGION_LOST;
    }
    /* Behind a face lies the inside or the far side, and no neighbour tells which. */
    const double level = dvec3_dot(out, vertices[shape->faces[index].corners[0]]);
    if (shape->flat && side->piece->kind == CONVEX_HULL) {
        /* It is flat only to rounding, which a small face magnifies across a large hull. */
        return look_past_a_tie(side->piece, shape->faces[index].corners[0], out,
                               level + 1e-5 * dvec3_largest(out));
    }
    return shape->flat || dvec3_dot(out, side->piece->centre) < level ? REGION_HOLDS : REGION_LOST;
}

core_verdict walk_closest(const core_pair *pair, feature *on_a, feature *on_b, proximity *found) {
    walker a = {.piece = pair->a, .at = *on_a};
    walker b = {.piece = pair->b, .frame = pair->b_in_a, .at = *on_b};
    /* Every step comes closer, so only rounding can make a walk go round. */
    const uint32_t max_steps = 24 + (pair->a->vertex_count + pair->b->vertex_count) / 8;
    core_verdict verdict = CORES_UNKNOWN;
    for (uint32_t step = 0; step < max_steps; step++) {
        const bool apart = dimension(&a) <= dimension(&b) ? meet(&a, &b) : meet(&b, &a);
        const dvec3 gap = dvec3_sub(b.point, a.point);
        const double size = dvec3_largest(gap);
        if (!apart || size <= 10 * pair->noise) {
            verdict = CORES_MEET;
            break;
        }
        const double slack = 10 * pair->noise * size;
        region_test test = test_region(&a, gap, slack);
        if (test == REGION_HOLDS) {
            const dvec3 back = dvec3_negate(dmat3_apply_transposed(&b.frame->rotation, gap));
            test = test_region(&b, back, slack);
        }
        if (test == REGION_HOLDS) {
            const double distance = dvec3_norm(gap);
            *found = (proximity){distance, dvec3_scale(gap, 1 / distance), a.point};
            verdict = CORES_APART;
        }
        if (test != REGION_LEFT) {
            break;
        }
    }
    /* Only `meet` can part an edge from a face, and it cannot start from two faces. */
    if (verdict != CORES_APART) {
        a.at = feature_of(FEATURE_VERTEX, feature_vertex(pair->a->topology, a.at));
        b.at = feature_of(FEATURE_VERTEX, feature_vertex(pair->b->topology, b.at));
    }
    *on_a = a.at;
    *on_b = b.at;
    return verdict;
}
