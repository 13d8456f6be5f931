/* Between solids, depth is the way out of everything. A sheet may be touched in regions instead. */
#include "shape/curved_depth.h"

#include "shape/curved_ball.h"
#include "shape/curved_escape.h"
#include "shape/curved_sheet.h"

/* A way out this short, for the thinner part, is taken to have no rival elsewhere. */
#define SHALLOW 0.02

/* A flat part is as thick as it is wide. */
static double thickness_of(const part *of) {
    const dvec3 half = of->core.half;
    const double middle =
        half.x + half.y + half.z - dvec3_largest(half) - real_min(real_min(half.x, half.y), half.z);
    return middle + of->piece.radius;
}

/* A deep way is a region too. Its planes are each less deep, and on a ring any few will do. */
static void add_way(const way_out *way, bool by_regions, bool is_deep, findings *found) {
    contact deepest = way->against.planes[0];
    for (int i = 0; i < way->against.count; i++) {
        const contact *plane = &way->against.planes[i];
        deepest = plane->near.distance < deepest.near.distance ? *plane : deepest;
        regions_add(&found->regions, plane);
    }
    if (!by_regions) {
        deepest.near.distance = -way->length;
        deepest.near.normal = way->direction;
    }
    if (is_deep) {
        regions_add(&found->regions, &deepest);
    }
    findings_keep_deepest(found, &deepest);
}

/* No way is shorter than the one that takes b's deepest point to the nearest surface of a. */
static bool may_have_rival(const curved_escape *whole) {
    const way_out *way = &whole->ways[whole->best];
    const plane_set *against = &way->against;
    const double nearer = way->length - whole->skin / 4;
    surface_foot feet[MAX_FEET];
    return against->count > 1 || against->places[0].a.held != 0 ||
           (nearer > 0 &&
            curved_feet_at(whole->moved.a, proximity_point_on_b(&against->planes[0].near), nearer,
                           NULL, feet) > 0);
}

/* The shortest way that parts their bounds along an axis of either, for when no search found one.
 */
static proximity way_past_bounds(const curved_pair *pair, const part_pair *parts, dvec3 point) {
    const dmat3 *axes = &parts->b_in_a.rotation;
    proximity best = {.distance = -INFINITY};
    for (int i = 0; i < 12; i++) {
        const dvec3 own = dvec3_of(i % 3 == 0, i % 3 == 1, i % 3 == 2);
        const dvec3 axis = dvec3_scale(i < 6 ? own : dmat3_apply(axes, own), i % 2 == 0 ? 1 : -1);
        const double gap =
            dvec3_dot(axis, parts->b_in_a.position) - parts->b->piece.radius -
            node_reach(&pair->sides[0].root, axis) -
            node_reach(&pair->sides[1].root, dvec3_negate(dmat3_apply_transposed(axes, axis)));
        best = gap > best.distance ? (proximity){real_min(gap, 0), axis, point} : best;
    }
    return best;
}

/* A bare point leaves by the nearest surface, even into a cusp that has no room for a skin. */
static bool point_depth(const curved_pair *pair, const encounter *at, findings *found) {
    const part *of_b = found->pair->b;
    if (!part_is_convex(of_b) || of_b->piece.kind != CONVEX_POINT || of_b->piece.radius > 0 ||
        at->distance == 0) {
        return false;
    }
    contact out = curved_pair_contact(pair, at);
    out.near = (proximity){-at->distance, dvec3_negate(at->normal), out.near.point};
    findings_add(found, &out);
    return true;
}

dvec3 curved_depth(curved_pair *pair, const encounter *at, findings *found) {
    const part_pair *parts = found->pair;
    if (point_depth(pair, at, found)) {
        return dvec3_scale(at->normal, -at->distance - curved_escape_skin(pair));
    }
    curved_escape *whole = ARENA_ARRAY(found->work->scratch, curved_escape, 1);
    if (whole == NULL) {
        found->work->out_of_memory = true;
        return dvec3_splat(0);
    }
    curved_escape_start(whole, pair, parts, false);
    const double shallow =
        SHALLOW * real_min(thickness_of(parts->a), thickness_of(parts->b)) + 4 * whole->skin;
    const int sheets = part_is_sheet(parts->a) + part_is_sheet(parts->b);
    const bool by_regions = sheets > 0 && at->distance == 0;
    curved_escape_from(whole, at, 0, 4 * shallow, 4 * shallow);
    if (curved_escape_length(whole) > shallow || may_have_rival(whole)) {
        if (curved_ball_depth(found) || (by_regions && whole->way_count == 0 &&
                                         curved_sheet_regions(pair, shallow, 4 * shallow, found))) {
            return dvec3_splat(0);
        }
        /* Which of several long ways is found must not turn on what the pair remembered. */
        curved_nearest afresh = {.reach = INFINITY};
        pair->b_in_a = parts->b_in_a;
        curved_escape_from(whole, curved_find_nearest(pair, &afresh) ? &afresh.best : at, shallow,
                           INFINITY, 0);
        curved_escape_widely(whole, shallow);
        found->work->counts.gave_up += whole->probes_left <= 0;
        if (by_regions && sheets == 1 && curved_escape_length(whole) > shallow &&
            curved_sheet_regions(pair, shallow, curved_escape_length(whole) + whole->skin / 4,
                                 found)) {
            return dvec3_splat(0);
        }
    }
    if (whole->way_count == 0) {
        contact stuck = curved_pair_contact(pair, at);
        stuck.near = way_past_bounds(pair, parts, stuck.near.point);
        findings_add(found, &stuck);
        return dvec3_scale(stuck.near.normal, whole->skin - stuck.near.distance);
    }
    if (curved_escape_length(whole) < 0 && at->distance == 0) {
        /* They only touch, and the skin has moved the closest points off that place. */
        contact touch = curved_pair_contact(pair, at);
        touch.near.normal = whole->ways[whole->best].direction;
        findings_add(found, &touch);
        return whole->ways[whole->best].clear;
    }
    const bool is_deep = curved_escape_length(whole) > shallow;
    add_way(&whole->ways[whole->best], by_regions && (sheets == 2 || !is_deep), is_deep, found);
    return whole->ways[whole->best].clear;
}
