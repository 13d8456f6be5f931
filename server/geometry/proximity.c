#include "geometry/proximity.h"

#include "geometry/axes.h"
#include "geometry/closed_form.h"
#include "geometry/epa.h"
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
    if (cache->state != CACHE_FEATURES) {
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

static bool is_axis_box(const convex *piece) {
    return piece->kind <= CONVEX_SEGMENT || (piece->kind == CONVEX_BOX && piece->table != NULL);
}

static axis_box axis_box_of(const convex *piece, const pose *frame) {
    axis_box box = {.centre = dvec3_narrow(pose_apply(frame, piece->centre))};
    if (piece->kind == CONVEX_SEGMENT) {
        box.arms[box.arm_count++] = dvec3_narrow(
            dmat3_apply(&frame->rotation, dvec3_sub(piece->vertices[1], piece->centre)));
    }
    for (int k = 0; piece->kind == CONVEX_BOX && k < 3; k++) {
        box.arms[box.arm_count++] =
            dvec3_narrow(dvec3_scale(frame->rotation.column[k], piece->vertices[7].raw[k]));
    }
    return box;
}

/* The normal and the gap, both good to floats; false if the pair has no table of axes. */
static bool best_axis(const core_pair *pair, dvec3 *normal, double *gap) {
    const bool table_of_a = pair->a->table != NULL && is_axis_box(pair->b);
    if (!table_of_a && !(pair->b->table != NULL && is_axis_box(pair->a))) {
        return false;
    }
    const pose frame = table_of_a ? *pair->b_in_a : pose_inverse(pair->b_in_a);
    const axis_box box = axis_box_of(table_of_a ? pair->b : pair->a, &frame);
    vec3s axis;
    *gap = axis_of_least_overlap((table_of_a ? pair->a : pair->b)->table, &box, &axis);
    *normal = dvec3_unit(dvec3_from_floats(axis.raw));
    *normal = table_of_a ? *normal : dvec3_negate(dmat3_apply(&pair->b_in_a->rotation, *normal));
    return true;
}

/* With b lifted just clear along the best axis, the walk finds the features that gave that axis,
 * and from them the depth and the point to the last digit. False unless the cores overlap well. */
static bool depth_by_axes(const core_pair *pair, feature_cache *cache, proximity *found) {
    dvec3 normal;
    double gap = 0;
    const double rounding = 1e5 * pair->noise;
    if (pair->a->extent + pair->b->extent > 2 * AXIS_MAX_EXTENT ||
        !best_axis(pair, &normal, &gap) || gap > -rounding) {
        return false;
    }
    const dvec3 lift = dvec3_scale(normal, 4 * rounding - gap);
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

static void measure_depth(core_pair *pair, feature_cache *cache, simplex *last, workspace *work,
                          proximity *found) {
    if (!closed_form_depth(pair, found)) {
        const bool meet = last->count > 0 || gjk_closest(pair, first_axis(pair, cache), INFINITY,
                                                         last, &work->counts, found) == CORES_MEET;
        if (meet) {
            epa_depth(pair, last, work, found);
        }
        remember_vertices(pair, cache);
    }
    cache->state = CACHE_OVERLAP;
    cache->axis = dvec3_narrow(found->normal);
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
    if (overlapped && depth_by_axes(&pair, cache, found)) {
        return add_radii(a, b, reach, found);
    }
    simplex last;
    const core_verdict verdict =
        measure_cores(&pair, reach + a->radius + b->radius, cache, &last, &work->counts, found);
    if (verdict == CORES_MEET && (overlapped || !depth_by_axes(&pair, cache, found))) {
        measure_depth(&pair, cache, &last, work, found);
    }
    return add_radii(a, b, reach, found) && verdict != CORES_BEYOND;
}

bool convex_gap(const convex *a, const convex *b, const pose *b_in_a, double reach,
                feature_cache *cache, workspace *work, proximity *found, bool *cores_meet) {
    core_pair pair = core_pair_of(a, b, b_in_a);
    simplex last;
    core_verdict verdict = CORES_APART;
    if (closed_form_proximity(&pair, found)) {
        verdict = found->distance > 0 ? CORES_APART : CORES_MEET;
    } else {
        verdict =
            measure_cores(&pair, reach + a->radius + b->radius, cache, &last, &work->counts, found);
    }
    *cores_meet = verdict == CORES_MEET;
    return *cores_meet || (add_radii(a, b, reach, found) && verdict != CORES_BEYOND);
}

bool convex_face_depth(const convex *triangle, const convex *b, const pose *b_in_a,
                       feature_cache *cache, proximity *found) {
    core_pair pair = resume(triangle, b, b_in_a, cache);
    if (!closed_form_depth(&pair, found)) {
        return false;
    }
    remember_vertices(&pair, cache);
    cache->state = CACHE_OVERLAP;
    cache->axis = dvec3_narrow(found->normal);
    return add_radii(triangle, b, INFINITY, found);
}
