/* A convex piece in a mesh. Three ways to a region's depth, from cheap to general: one triangle's
 * own, that of the hull of the crossing triangles, and a search. The first two count only if the
 * surface bears their normal out. */
#include "base/macros.h"
#include "shape/depth.h"
#include "shape/seam.h"

enum { MAX_SEARCHES = 16 };

typedef struct {
    piece_search search;
    const findings *found;
    LIST(piece_pair) crossing;
} crossing_search;

static bool note_crossing(piece_search *search, uint32_t piece_a, uint32_t piece_b) {
    crossing_search *all = CONTAINER_OF(search, crossing_search, search);
    workspace *work = all->found->work;
    const part_pair *pair = all->found->pair;
    if (pieces_within(pair, (piece_pair){piece_a, piece_b}, SEAM_TOLERANCE, work)) {
        work->out_of_memory |= !LIST_RESERVE_IN(work->scratch, &all->crossing, 1);
        if (!work->out_of_memory) {
            LIST_PUSH(&all->crossing, (piece_pair){piece_a, piece_b});
        }
    }
    return !work->out_of_memory;
}

static region_scope scope_around(const part_pair *pair, uint32_t triangle) {
    dvec3 corners[3];
    part_corners(pair->a, triangle, corners);
    const dvec3 inside = pose_apply(&pair->b_in_a, pair->b->piece.centre);
    const dvec3 normal = normal_toward(corners, inside);
    return (region_scope){.has_plane = true,
                          .normal = normal,
                          .inside = inside,
                          .level = dvec3_dot(normal, corners[0])};
}

/* How far b must move to be wholly on one side of the scope's plane. */
static double depth_below_plane(const part_pair *pair, const region_scope *scope) {
    const dvec3 down = dvec3_negate(dmat3_apply_transposed(&pair->b_in_a.rotation, scope->normal));
    return scope->level - dvec3_dot(scope->normal, pair->b_in_a.position) +
           convex_reach(&pair->b->piece, down);
}

static bool hull_is_borne_out(findings *found, const piece_pair *crossing, size_t count,
                              double most) {
    const part_pair *pair = found->pair;
    contact touch = {.part_a = pair->a, .part_b = pair->b};
    if (count == 0 || !depth_of_hulls(found, crossing, count, &touch.near) ||
        -touch.near.distance > most + SEAM_TOLERANCE) {
        return false;
    }
    const surroundings there = seam_survey(pair->a, touch.near.point, touch.near.normal);
    if (!there.on_surface || there.rises) {
        return false;
    }
    touch.piece_a = there.facing;
    findings_add(found, &touch);
    return true;
}

/* Returns whether the whole scope is dealt with, and not just what lies behind the new region. */
static bool resolve_region(findings *found, crossing_search *all, const region_scope *scope) {
    const double most = depth_below_plane(found->pair, scope);
    piece_pair *crossing = all->crossing.items;
    if (hull_is_borne_out(found, crossing, all->crossing.count, most)) {
        return false;
    }
    size_t count = 0;
    for (size_t i = 0; i < all->crossing.count; i++) {
        if (scope_covers(scope, found->pair->a, crossing[i].a, 0)) {
            SWAP(crossing[i], crossing[count]);
            count++;
        }
    }
    if (count < all->crossing.count && hull_is_borne_out(found, crossing, count, most)) {
        return false;
    }
    depth_escape(found, scope, crossing, count);
    return true;
}

static bool is_explained(const findings *found, uint32_t triangle) {
    for (int i = 0; i < found->regions.count; i++) {
        /* A way out between two surfaces does not start at b's lowest point, so that is sought. */
        contact known = found->regions.items[i];
        known.part_b = NULL;
        if (seam_is_behind(found->pair, triangle, 0, &known)) {
            return true;
        }
    }
    return false;
}

/* Whether the triangle is the shallower side of a faint valley, whose other side is known. */
static bool is_outdone(const findings *found, uint32_t triangle) {
    const region_scope plane = scope_around(found->pair, triangle);
    const double depth = depth_below_plane(found->pair, &plane);
    for (int i = 0; i < found->regions.count; i++) {
        const proximity *known = &found->regions.items[i].near;
        if (dvec3_dot(known->normal, plane.normal) > COS_SAME_REGION &&
            depth <= SEAM_TOLERANCE - known->distance) {
            return true;
        }
    }
    return false;
}

/* Adds the triangles whose own way out is a region's, and returns how many of the rest it listed.
 */
static size_t sift_ghosts(findings *found, contact *ghosts) {
    size_t count = 0;
    for (size_t i = 0; i < found->crossing.count && !found->work->out_of_memory; i++) {
        const piece_pair pieces = found->crossing.items[i];
        if (is_explained(found, pieces.a)) {
            continue;
        }
        ghosts[count] = depth_of_pieces(found, pieces);
        if (seam_is_ghost(found->pair, &ghosts[count])) {
            count++;
        } else {
            findings_add(found, &ghosts[count]);
        }
    }
    return count;
}

static size_t drop_known_ghosts(const findings *found, contact *ghosts, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        ghosts[kept] = ghosts[i];
        kept += !is_explained(found, ghosts[i].piece_a) && !is_outdone(found, ghosts[i].piece_a);
    }
    return kept;
}

static bool is_among(const contact *ghosts, size_t count, uint32_t triangle) {
    for (size_t i = 0; i < count; i++) {
        if (ghosts[i].piece_a == triangle) {
            return true;
        }
    }
    return false;
}

/* Any triangle's own way out may clear a ghost, though it was passed over or merged with a like
 * one. Which were depends on what the pair remembered, and the answer must not. */
static size_t drop_ghosts_behind_any(findings *found, const crossing_search *all, contact *ghosts,
                                     size_t count) {
    for (size_t i = 0; count > 0 && i < all->crossing.count; i++) {
        if (is_among(ghosts, count, all->crossing.items[i].a)) {
            continue;
        }
        const contact way = depth_of_pieces(found, all->crossing.items[i]);
        if (seam_is_ghost(found->pair, &way)) {
            continue;
        }
        size_t kept = 0;
        for (size_t k = 0; k < count; k++) {
            ghosts[kept] = ghosts[k];
            kept += !seam_is_behind(found->pair, ghosts[k].piece_a, 0, &way);
        }
        if (kept < count) {
            findings_add(found, &way);
        }
        count = kept;
    }
    return count;
}

void depth_resolve_convex(findings *found) {
    const part_pair *pair = found->pair;
    contact *ghosts = ARENA_ARRAY(found->work->scratch, contact, found->crossing.count);
    found->work->out_of_memory |= ghosts == NULL;
    size_t ghost_count =
        ghosts == NULL ? 0 : drop_known_ghosts(found, ghosts, sift_ghosts(found, ghosts));
    crossing_search all = {
        {SEAM_TOLERANCE + pair->b->piece.radius, INFINITY, note_crossing}, found, {0}};
    if (ghost_count == 0 || !search_pieces_near(pair, &all.search)) {
        return;
    }
    ghost_count = drop_ghosts_behind_any(found, &all, ghosts, ghost_count);
    region_scope searched[MAX_SEARCHES];
    int searched_count = 0;
    int tried = 0;
    for (size_t i = 0; i < ghost_count && !found->work->out_of_memory; i++) {
        const contact *own = &ghosts[i];
        if (is_explained(found, own->piece_a) || is_outdone(found, own->piece_a)) {
            continue;
        }
        bool covered = false;
        for (int k = 0; k < searched_count; k++) {
            covered |= scope_covers(&searched[k], pair->a, own->piece_a, 0);
        }
        if (covered || tried == MAX_SEARCHES) {
            /* No region is shallower than one of its triangles. */
            found->work->counts.gave_up += !covered;
            findings_keep_deepest(found, own);
            continue;
        }
        tried++;
        searched[searched_count] = scope_around(pair, own->piece_a);
        searched_count += resolve_region(found, &all, &searched[searched_count]);
        if (own->near.distance < found->deepest.near.distance - SEAM_TOLERANCE) {
            findings_add(found, own); /* It spans a valley, and is deeper than in either side. */
        }
    }
}
