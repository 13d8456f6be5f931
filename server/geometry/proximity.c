#include "geometry/proximity.h"

#include "geometry/closed_form.h"
#include "geometry/epa.h"
#include "geometry/parting.h"
#include "geometry/walk.h"

static core_pair resume(const convex *a, const convex *b, const pose *b_in_a,
                        const feature_cache *cache) {
    core_pair pair = core_pair_of(a, b, b_in_a);
    pair.vertex_a = convex_is_polytope(a) ? feature_vertex(a->topology, cache->a) : 0;
    pair.vertex_b = convex_is_polytope(b) ? feature_vertex(b->topology, cache->b) : 0;
    return pair;
}

static void remember_vertices(const core_pair *pair, feature_cache *cache) {
    cache->a = feature_of(FEATURE_VERTEX, pair->vertex_a);
    cache->b = feature_of(FEATURE_VERTEX, pair->vertex_b);
}

static dvec3 first_axis(const core_pair *pair, const feature_cache *cache) {
    const dvec3 axis = dvec3_from_floats(cache->axis.raw);
    return cache->state >= CACHE_AXIS && dvec3_norm2(axis) > 0 ? axis : core_centre_line(pair);
}

static core_verdict walk(const core_pair *pair, feature_cache *cache, proximity *found) {
    if (cache->state != CACHE_FEATURES && pair->a->kind == CONVEX_TRIANGLE &&
        pair->b->kind == CONVEX_SEGMENT) { /* From the whole of each, one step is enough. */
        cache->a = feature_of(FEATURE_FACE, 0);
        cache->b = feature_of(FEATURE_EDGE, 0);
    } else if (cache->state != CACHE_FEATURES) {
        core_pair facing = resume(pair->a, pair->b, pair->b_in_a, cache);
        core_support(&facing, first_axis(pair, cache));
        remember_vertices(&facing, cache);
    }
    return walk_closest(pair, &cache->a, &cache->b, found);
}

/* `last` is left empty unless GJK ran. */
static core_verdict measure_cores(core_pair *pair, double reach, feature_cache *cache,
                                  simplex *last, tally *counts, proximity *found) {
    const bool walks =
        convex_is_polytope(pair->a) && convex_is_polytope(pair->b) && cache->state != CACHE_OVERLAP;
    last->count = 0;
    if (walks) {
        const core_verdict verdict = walk(pair, cache, found);
        counts->walks++;
        if (verdict == CORES_APART) {
            counts->walks_settled++;
            cache->state = CACHE_FEATURES;
            return verdict;
        }
        if (verdict == CORES_MEET) {
            counts->walks_overlaps++;
            return verdict;
        }
    }
    *pair = resume(pair->a, pair->b, pair->b_in_a, cache);
    const core_verdict verdict =
        gjk_closest(pair, first_axis(pair, cache), reach, last, counts, found);
    remember_vertices(pair, cache);
    if (verdict == CORES_MEET) {
        counts->walks_overlaps += walks;
    } else {
        cache->state = CACHE_AXIS;
        cache->axis = dvec3_narrow(found->normal);
    }
    return verdict;
}

/* With b lifted just clear along the best axis, the walk finds the features that gave that axis,
 * and from them the depth and the point to the last digit. False unless the cores overlap well. */
static bool depth_by_axes(const core_pair *pair, feature_cache *cache, proximity *found) {
    parting_axis best;
    if (!axis_between(pair, 0, &best) || best.gap > -best.rounding) {
        return false;
    }
    const dvec3 normal = best.normal;
    const dvec3 lift = dvec3_scale(normal, 4 * best.rounding - best.gap);
    const pose lifted = {pair->b_in_a->rotation, dvec3_add(pair->b_in_a->position, lift)};
    core_pair apart = *pair;
    apart.b_in_a = &lifted;
    if (dvec3_dot(normal, dvec3_from_floats(cache->axis.raw)) < 0.9) {
        core_support(&apart, normal);
        remember_vertices(&apart, cache);
    }
    if (walk_closest(&apart, &cache->a, &cache->b, found) != CORES_APART) {
        return false;
    }
    found->distance -= dvec3_dot(found->normal, lift);
    cache->state = CACHE_OVERLAP;
    cache->axis = dvec3_narrow(normal);
    return true;
}

static void remember_overlap(const core_pair *pair, const proximity *found, feature_cache *cache) {
    remember_vertices(pair, cache);
    cache->state = CACHE_OVERLAP;
    cache->axis = dvec3_narrow(found->normal);
}

static bool depth_in_face(const core_pair *pair, feature_cache *cache, proximity *found) {
    if (pair->a->kind != CONVEX_TRIANGLE) {
        return false;
    }
    core_pair resumed = resume(pair->a, pair->b, pair->b_in_a, cache);
    if (!closed_form_depth(&resumed, found)) {
        return false;
    }
    remember_overlap(&resumed, found, cache);
    return true;
}

static bool quick_depth(const core_pair *pair, feature_cache *cache, proximity *found) {
    return depth_in_face(pair, cache, found) || depth_by_axes(pair, cache, found);
}

static void measure_depth(core_pair *pair, feature_cache *cache, simplex *last, workspace *work,
                          proximity *found) {
    if (last->count > 0 || gjk_closest(pair, first_axis(pair, cache), INFINITY, last, &work->counts,
                                       found) == CORES_MEET) {
        epa_depth(pair, last, work, found);
    }
    remember_overlap(pair, found, cache);
}

static bool add_radii(const convex *a, const convex *b, double reach, proximity *found) {
    found->distance -= a->radius + b->radius;
    found->point = dvec3_step(found->point, found->normal, a->radius);
    return found->distance <= reach;
}

bool convex_proximity(const convex *a, const convex *b, const pose *b_in_a, double reach,
                      feature_cache *cache, workspace *work, proximity *found) {
    core_pair pair = core_pair_of(a, b, b_in_a);
    if (closed_form_proximity(&pair, found)) {
        return add_radii(a, b, reach, found);
    }
    const bool overlapped = cache->state == CACHE_OVERLAP;
    if (overlapped && quick_depth(&pair, cache, found)) {
        return add_radii(a, b, reach, found);
    }
    simplex last;
    const core_verdict verdict =
        measure_cores(&pair, reach + a->radius + b->radius, cache, &last, &work->counts, found);
    if (verdict == CORES_MEET && (overlapped || !quick_depth(&pair, cache, found))) {
        measure_depth(&pair, cache, &last, work, found);
    }
    return add_radii(a, b, reach, found) && verdict != CORES_BEYOND;
}

/* From cold, trying every axis is quicker than a walk, and most triangles need no more. */
static core_verdict screen_triangle(const core_pair *pair, double reach, feature_cache *cache,
                                    proximity *found) {
    parting_axis best;
    if (pair->a->kind != CONVEX_TRIANGLE || cache->state == CACHE_FEATURES || reach == INFINITY ||
        !axis_between(pair, real_max(reach, 0), &best)) {
        return CORES_UNKNOWN;
    }
    if (best.gap < -best.rounding) {
        return CORES_MEET;
    }
    cache->state = CACHE_AXIS;
    cache->axis = dvec3_narrow(best.normal);
    *found = (proximity){best.gap - best.rounding, best.normal, pair->a->centre};
    return found->distance > real_max(reach, 0) ? CORES_BEYOND : CORES_UNKNOWN;
}

bool convex_gap(const convex *a, const convex *b, const pose *b_in_a, double reach,
                feature_cache *cache, workspace *work, proximity *found, bool *cores_meet) {
    core_pair pair = core_pair_of(a, b, b_in_a);
    simplex last;
    core_verdict verdict = CORES_APART;
    if (closed_form_proximity(&pair, found)) {
        verdict = found->distance > 0 ? CORES_APART : CORES_MEET;
    } else {
        const double core_reach = reach + a->radius + b->radius;
        verdict = screen_triangle(&pair, core_reach, cache, found);
        if (verdict == CORES_UNKNOWN) {
            verdict = measure_cores(&pair, core_reach, cache, &last, &work->counts, found);
        }
    }
    *cores_meet = verdict == CORES_MEET;
    return *cores_meet || (add_radii(a, b, reach, found) && verdict != CORES_BEYOND);
}

bool convex_face_depth(const convex *triangle, const convex *b, const pose *b_in_a,
                       feature_cache *cache, proximity *found) {
    const core_pair pair = core_pair_of(triangle, b, b_in_a);
    return depth_in_face(&pair, cache, found) && add_radii(triangle, b, INFINITY, found);
}
