#include "shape/contact.h"

#include "base/macros.h"
#include "shape/curved_query.h"
#include "shape/depth.h"
#include "shape/joints.h"
#include "shape/seam.h"

#define NO_PIECE UINT32_MAX

typedef struct {
    part_search search;
    const shape *a, *b;
    const pose *b_in_a;
    contact_cache before, *cache;
    workspace *work;
    contact *deepest;
    contact_regions *regions;
} shape_query;

typedef struct {
    piece_search search;
    findings found;
    double reach; /* Between surfaces. */
    bool every_region;
    piece_pair visited; /* The tracked pieces, once they have been measured. */
    feature_cache features, best_features;
} part_query;

static bool is_tracked(const shape_query *query, const part_pair *pair) {
    const part *of_a = pair->swapped ? pair->b : pair->a;
    const part *of_b = pair->swapped ? pair->a : pair->b;
    return query->before.tracking && of_a == &query->a->parts[query->before.part_a] &&
           of_b == &query->b->parts[query->before.part_b];
}

static void track(const shape_query *query, const part_pair *pair, piece_pair pieces,
                  const feature_cache *features) {
    *query->cache =
        (contact_cache){*features,
                        (uint32_t)((pair->swapped ? pair->b : pair->a) - query->a->parts),
                        (uint32_t)((pair->swapped ? pair->a : pair->b) - query->b->parts),
                        pieces.a,
                        pieces.b,
                        true};
}

static bool behind_a_region(const findings *found, uint32_t piece_a, uint32_t piece_b) {
    for (int i = 0; i < found->regions.count; i++) {
        if (seam_is_behind(found->pair, piece_a, piece_b, &found->regions.items[i])) {
            return true;
        }
    }
    return false;
}

/* What lies behind the plane of the closest point so far is no closer. */
static bool behind_the_closest(const part_query *query, uint32_t triangle) {
    const proximity *best = &query->found.deepest.near;
    return !query->every_region && best->distance != INFINITY &&
           piece_reach(query->found.pair->a, triangle, best->normal) <=
               dvec3_dot(best->normal, best->point) + 1e-9;
}

static void note_contact(part_query *query, const contact *touch, const feature_cache *features) {
    if (touch->near.distance < query->found.deepest.near.distance) {
        query->found.deepest = *touch;
        query->best_features = *features;
        if (!query->every_region) {
            query->reach = real_min(query->reach, touch->near.distance);
            query->search.reach = real_max(query->reach + touch->part_b->piece.radius, 0);
        }
    }
}

/* Most often a convex piece that crosses a mesh has a corner in the middle of one triangle. */
static bool dips_into_face(part_query *query, const convex *triangle, contact *touch,
                           feature_cache *features) {
    const part_pair *pair = query->found.pair;
    if (pair->b->mesh != NULL ||
        !convex_face_depth(triangle, &pair->b->piece, &pair->b_in_a, features, &touch->near)) {
        return false;
    }
    note_contact(query, touch, features);
    regions_add(&query->found.regions, touch);
    return true;
}

/* If a piece is deepest in the triangle that it was last time, the others are behind that one. */
static bool stays_sunk(part_query *query, const convex *triangle, contact *touch,
                       feature_cache *features) {
    const part_pair *pair = query->found.pair;
    if (pair->b->mesh != NULL || pair->a->mesh->solid) {
        return dips_into_face(query, triangle, touch, features);
    }
    convex_proximity(triangle, &pair->b->piece, &pair->b_in_a, INFINITY, features,
                     query->found.work, &touch->near);
    if (features->state != CACHE_OVERLAP || seam_is_ghost(pair, touch)) {
        return false;
    }
    note_contact(query, touch, features);
    regions_add(&query->found.regions, touch);
    return true;
}

static void measure_pieces(part_query *query, uint32_t piece_a, uint32_t piece_b,
                           feature_cache features) {
    findings *found = &query->found;
    const part_pair *pair = found->pair;
    piece_storage storage[2];
    const convex *a = part_piece(pair->a, piece_a, &storage[0]);
    const convex *b = part_piece(pair->b, piece_b, &storage[1]);
    contact touch = {.part_a = pair->a, .part_b = pair->b, .piece_a = piece_a, .piece_b = piece_b};
    const bool overlapped = features.state == CACHE_OVERLAP;
    if (overlapped && stays_sunk(query, a, &touch, &features)) {
        return;
    }
    bool cores_meet = false;
    if (!convex_gap(a, b, &pair->b_in_a, query->reach, &features, found->work, &touch.near,
                    &cores_meet)) {
        query->search.least_skipped =
            real_min(query->search.least_skipped, touch.near.distance + b->radius);
    } else if (!cores_meet) {
        note_contact(query, &touch, &features);
        if (query->every_region && !seam_is_ghost(pair, &touch)) {
            regions_add(&found->regions, &touch);
        }
    } else if (overlapped || !dips_into_face(query, a, &touch, &features)) {
        if (LIST_RESERVE_IN(found->work->scratch, &found->crossing, 1)) {
            LIST_PUSH(&found->crossing, (piece_pair){piece_a, piece_b});
        } else {
            found->work->out_of_memory = true;
        }
        if (!query->every_region) {
            query->reach = -b->radius;
            query->search.reach = 0;
        }
    }
}

static bool visit_pieces(piece_search *search, uint32_t piece_a, uint32_t piece_b) {
    part_query *query = CONTAINER_OF(search, part_query, search);
    const bool measured = piece_a == query->visited.a && piece_b == query->visited.b;
    if (!measured && (query->found.pair->b->mesh != NULL ||
                      !(behind_the_closest(query, piece_a) ||
                        behind_a_region(&query->found, piece_a, piece_b)))) {
        measure_pieces(query, piece_a, piece_b, query->features);
    }
    return !query->found.work->out_of_memory;
}

static void search_mesh(const shape_query *outer, const part_pair *pair, part_query *query) {
    if (is_tracked(outer, pair)) {
        query->visited = (piece_pair){outer->before.piece_a, outer->before.piece_b};
        measure_pieces(query, query->visited.a, query->visited.b, outer->before.features);
        /* A neighbouring triangle is closest to much the same side of the other piece. */
        query->features.b = outer->before.features.b;
    }
    search_pieces_near(pair, &query->search);
    if (depth_resolve(&query->found)) {
        query->best_features = (feature_cache){.state = CACHE_OVERLAP};
    }
}

/* Returns a lower bound on the distance. */
static double search_curved(const shape_query *outer, const part_pair *pair, part_query *query) {
    const contact_cache *before = &outer->before;
    curved_track place = {is_tracked(outer, pair) ? before->features : (feature_cache){0},
                          {before->piece_a, before->piece_b}};
    const double least = curved_contact(&query->found, query->reach, query->every_region, &place);
    query->best_features = place.features;
    query->visited = place.pieces;
    return least;
}

static contact report(const shape_query *outer, const part_pair *pair, const contact *touch) {
    contact reported = part_pair_report(pair, outer->b_in_a, touch);
    joints_mend(outer->a, outer->b, outer->b_in_a, outer->work, &reported);
    return reported;
}

static void pass_on(shape_query *outer, const part_query *query) {
    const findings *found = &query->found;
    const contact best = report(outer, found->pair, &found->deepest);
    if (best.near.distance < outer->deepest->near.distance) {
        *outer->deepest = best;
        track(outer, found->pair,
              found->pair->a->curved != NULL
                  ? query->visited
                  : (piece_pair){found->deepest.piece_a, found->deepest.piece_b},
              &query->best_features);
        /* Any overlap may turn out deeper once a joint is seen for what it is. */
        if (outer->regions == NULL) {
            outer->search.reach = real_min(outer->search.reach, real_max(best.near.distance, 0));
        }
    }
    for (int i = 0; outer->regions != NULL && i < found->regions.count; i++) {
        const contact region = report(outer, found->pair, &found->regions.items[i]);
        regions_add(outer->regions, &region);
    }
}

static bool visit_parts(part_search *search, const part_pair *pair) {
    shape_query *outer = CONTAINER_OF(search, shape_query, search);
    const double radius = pair->b->piece.radius;
    part_query query;
    query.search = (piece_search){real_max(search->reach + radius, 0), INFINITY, visit_pieces};
    query.reach = search->reach;
    query.every_region = outer->regions != NULL;
    query.visited = (piece_pair){NO_PIECE, NO_PIECE};
    query.features = query.best_features = (feature_cache){0};
    findings *found = &query.found;
    findings_start(found, pair, outer->work);
    const arena_mark mark = arena_save(outer->work->scratch);
    if (pair->a->mesh != NULL) {
        search_mesh(outer, pair, &query);
        search->least_skipped =
            real_min(search->least_skipped, query.search.least_skipped - radius);
    } else if (pair->a->curved != NULL) {
        search->least_skipped = real_min(search->least_skipped, search_curved(outer, pair, &query));
    } else {
        contact touch = {.part_a = pair->a, .part_b = pair->b};
        query.best_features = is_tracked(outer, pair) ? outer->before.features : query.features;
        if (convex_proximity(&pair->a->piece, &pair->b->piece, &pair->b_in_a, search->reach,
                             &query.best_features, outer->work, &touch.near)) {
            findings_add(found, &touch);
        }
        search->least_skipped = real_min(search->least_skipped, touch.near.distance);
    }
    arena_restore(outer->work->scratch, mark);

    if (found->deepest.near.distance != INFINITY) {
        pass_on(outer, &query);
    }
    return true;
}

/* How far the pieces of `touch` are apart along `normal`, in the first shape's frame. */
static double gap_along(const contact *touch, const pose *b_in_a, dvec3 normal) {
    const pose *at_a = &touch->part_a->at;
    const pose at_b = pose_compose(b_in_a, &touch->part_b->at);
    return dvec3_dot(normal, dvec3_sub(at_b.position, at_a->position)) -
           piece_reach(touch->part_a, touch->piece_a,
                       dmat3_apply_transposed(&at_a->rotation, normal)) -
           piece_reach(touch->part_b, touch->piece_b,
                       dvec3_negate(dmat3_apply_transposed(&at_b.rotation, normal)));
}

/* A box that has sunk into a platform also meets the platform's side, from within. */
static void drop_hidden_regions(contact_regions *regions, const pose *b_in_a) {
    for (int i = regions->count - 1; i >= 0; i--) {
        const bool curved = contact_is_curved(&regions->items[i]);
        for (int k = 0; !curved && k < regions->count; k++) {
            const proximity *deeper = &regions->items[k].near;
            if (deeper->distance < regions->items[i].near.distance &&
                gap_along(&regions->items[i], b_in_a, deeper->normal) >=
                    deeper->distance - SEAM_TOLERANCE) {
                regions->items[i] = regions->items[--regions->count];
                break;
            }
        }
    }
}

bool shape_contact(const shape *a, const shape *b, const pose *b_in_a, double reach,
                   contact_cache *cache, workspace *work, contact *deepest,
                   contact_regions *regions) {
    if (a->convex && a->plain && b->convex && b->plain && regions == NULL) {
        *deepest = (contact){.part_a = a->parts, .part_b = b->parts};
        return convex_proximity(&a->only_part.piece, &b->only_part.piece, b_in_a, reach,
                                &cache->features, work, &deepest->near);
    }
    shape_query query = {
        {reach, INFINITY, visit_parts}, a, b, b_in_a, *cache, cache, work, deepest, regions};
    deepest->near.distance = INFINITY;
    if (regions != NULL) {
        regions->count = 0;
    }
    search_parts_near(a, b, b_in_a, &query.search);
    if (deepest->near.distance == INFINITY || deepest->near.distance > reach) {
        deepest->near.distance = real_min(deepest->near.distance, query.search.least_skipped);
        cache->tracking = false;
        return false;
    }
    if (regions != NULL && regions->count == 0) {
        regions_add(regions, deepest);
    } else if (regions != NULL) {
        drop_hidden_regions(regions, b_in_a);
    }
    return true;
}

static bool parts_stay_apart(part_search *search, const part_pair *pair) {
    const shape_query *query = CONTAINER_OF(search, shape_query, search);
    if (pair->a->curved != NULL) {
        return !curved_within(pair, search->reach, query->work) && !parts_nested(pair);
    }
    piece_pair pieces = {query->before.piece_a, query->before.piece_b};
    if ((is_tracked(query, pair) && pieces_within(pair, pieces, search->reach, query->work)) ||
        parts_within(pair, search->reach, query->work, &pieces)) {
        track(query, pair, pieces, &(feature_cache){0});
        return false;
    }
    return !parts_nested(pair);
}

bool shape_within(const shape *a, const shape *b, const pose *b_in_a, double reach,
                  contact_cache *cache, workspace *work) {
    shape_query query = {
        {reach, INFINITY, parts_stay_apart}, a, b, b_in_a, *cache, cache, work, NULL, NULL};
    cache->tracking = false;
    return !search_parts_near(a, b, b_in_a, &query.search);
}
