/* Questions about mosaics. Each is asked of a coarse tessellation first, and again of finer ones
 * while tiles are left that are too coarse to tell. */
#include "unit/geometry/awkward.h"
#include "unit/geometry/expect.h"
#include "unit/shape/mosaic.h"

enum { REFINEMENT = 8, MAX_STEPS_TO_A_POINT = 72, MAX_TRIES_FOR_A_POINT = 4096 };

#define SUPPORT_ERROR 5e-7

/* At a singular point no tile is known to hold any of the solid, and the nearest that does is
 * several of its widths away. */
#define SINGULAR_WIDTH (MOSAIC_ERROR / 32)

/* A tile where its mosaic is, or a convex set, which is exact. It points into itself. */
typedef struct {
    const mosaic *form;
    tile *piece;
    oracle_set outer, inner;
    bool has_inner;
    double slack, error;
    dvec3 points[TILE_MAX_OUTER + TILE_MAX_INNER];
} view;

static int64_t looks_left = INT64_MAX;

void mosaic_limit_looks(int64_t count) {
    looks_left = count;
}

bool mosaic_gave_up(void) {
    return looks_left < 0;
}

void *mosaic_allocate(arena *memory, size_t count, size_t item_bytes) {
    void *items = arena_alloc_zeroed(memory, count, item_bytes);
    EXPECT(items != NULL, "the tessellation is out of memory");
    return items;
}

/* False if the tile is exact. */
static bool open_tile(const mosaic *form, tile *piece) {
    if (piece->split != NULL) {
        piece->split(piece, form->memory);
        piece->split = NULL;
    }
    return piece->error > 0;
}

static oracle_set set_of(const mosaic *form, const tile *piece, const dvec3 *points, uint32_t count,
                         dvec3 *room) {
    oracle_set set = {.count = count, .points = points, .radius = piece->radius};
    if (piece->radius > 0 && !form->even) {
        set = oracle_without_radius(&set);
    }
    set.radius *= form->stretch;
    return oracle_mapped(&set, &form->map, room);
}

static void look_at(view *seen, const mosaic *form, tile *piece) {
    looks_left--;
    seen->form = form;
    seen->piece = piece;
    seen->outer = set_of(form, piece, piece->outer, piece->outer_count, seen->points);
    seen->outer.radius += piece->bulge * form->stretch;
    seen->inner =
        set_of(form, piece, piece->inner, piece->inner_count, seen->points + TILE_MAX_OUTER);
    seen->has_inner = piece->inner_count > 0;
    seen->slack = piece->slack * form->stretch;
    seen->error = piece->error * form->stretch;
}

static void look_at_side(view *seen, mosaic_side side) {
    if (side.curved != NULL) {
        look_at(seen, side.curved, side.curved->root);
    } else {
        *seen = (view){.outer = *side.convex, .inner = *side.convex, .has_inner = true};
    }
}

typedef struct {
    double level, tolerance;
    dvec3 hint;
    bool undecided;
} inquiry;

static bool can_refine(const view *seen, double tolerance) {
    if (seen->piece == NULL) {
        return false;
    }
    /* A speck of a solid must be cut finer than that before any tile is known to hold some. */
    const double whole = seen->form->root->error * seen->form->stretch;
    const double finest =
        seen->has_inner ? MOSAIC_ERROR / 2 : real_min(SINGULAR_WIDTH, whole / 256);
    return seen->error > real_max(tolerance, finest);
}

/* If two flat pieces are deeper in each other than their slack, so are the true ones, by Brouwer's
 * theorem. Depth is dear to show, and is not tried where a finer tile will show a small gap. */
static bool shows_nearer(const inquiry *asked, const view *a, const view *b, dvec3 normal) {
    const double level = asked->level - a->slack - b->slack;
    if (!a->has_inner || !b->has_inner) {
        return false;
    }
    if (level + a->inner.radius + b->inner.radius <= 0 &&
        (asked->level > MOSAIC_ERROR || oracle_parts(&a->inner, &b->inner, level, &normal))) {
        return false;
    }
    return oracle_nearer_than(&a->inner, &b->inner, level, normal);
}

static bool descend(inquiry *asked, const view *a, const view *b, dvec3 normal) {
    if (mosaic_gave_up() || oracle_gap(&a->outer, &b->outer, asked->hint) >= asked->level ||
        oracle_parts(&a->outer, &b->outer, asked->level, &normal)) {
        return false;
    }
    if (shows_nearer(asked, a, b, normal)) {
        return true;
    }
    const bool refine_a = can_refine(a, asked->tolerance),
               refine_b = can_refine(b, asked->tolerance);
    if (!refine_a && !refine_b) {
        asked->undecided |= can_refine(a, 0) || can_refine(b, 0);
        return false;
    }
    const view *coarse = refine_a && (!refine_b || a->error > b->error) ? a : b;
    open_tile(coarse->form, coarse->piece);
    for (int k = 0; k < 2; k++) {
        if (coarse->piece->halves[k] != NULL) {
            view half;
            look_at(&half, coarse->form, coarse->piece->halves[k]);
            if (descend(asked, coarse == a ? &half : a, coarse == a ? b : &half, normal)) {
                return true;
            }
        }
    }
    return false;
}

bool mosaic_nearer_than(mosaic_side a, mosaic_side b, double level, dvec3 hint) {
    view roots[2];
    look_at_side(&roots[0], a);
    look_at_side(&roots[1], b);
    inquiry asked = {level, real_max(roots[0].error, roots[1].error), hint, true};
    while (asked.undecided) {
        asked.undecided = false;
        asked.tolerance /= REFINEMENT;
        if (descend(&asked, &roots[0], &roots[1], hint)) {
            return true;
        }
    }
    return false;
}

static dvec3 tip_of(const oracle_set *set, dvec3 direction) {
    return dvec3_step(oracle_support(set, direction), direction, set->radius);
}

typedef struct {
    dvec3 direction, best;
    double height, tolerance;
} ascent;

static void climb(ascent *way, const mosaic *form, tile *piece) {
    view seen;
    look_at(&seen, form, piece);
    const dvec3 tip = seen.has_inner ? tip_of(&seen.inner, way->direction) : way->best;
    if (seen.has_inner && dvec3_dot(tip, way->direction) > way->height) {
        way->best = tip;
        way->height = dvec3_dot(tip, way->direction);
    }
    if ((!mosaic_gave_up() || way->height == -INFINITY) &&
        dvec3_dot(tip_of(&seen.outer, way->direction), way->direction) >
            way->height + way->tolerance &&
        seen.error > way->tolerance && open_tile(form, piece)) {
        for (int k = 0; k < 2; k++) {
            if (piece->halves[k] != NULL) {
                climb(way, form, piece->halves[k]);
            }
        }
    }
}

dvec3 mosaic_support(const mosaic *form, dvec3 direction) {
    ascent way = {direction, .height = -INFINITY, .tolerance = form->root->error * form->stretch};
    do {
        way.tolerance /= REFINEMENT;
        climb(&way, form, form->root);
    } while (way.tolerance > SUPPORT_ERROR || way.height == -INFINITY);
    return way.best;
}

double mosaic_extent(const mosaic *form) {
    const tile *root = form->root;
    double extent = 0;
    for (uint32_t i = 0; i < root->outer_count; i++) {
        extent = real_max(extent, dvec3_norm(pose_apply(&form->map, root->outer[i])));
    }
    return extent + (root->radius + root->bulge) * form->stretch;
}

/* After `free_steps` it keeps to one side, and so ends at a corner of the tile that it was in. */
static const tile *wander(const mosaic *form, tile *piece, random_source *rng, int free_steps,
                          uint32_t side, int steps, int *tries_left) {
    if (piece->inner_count > 0 && piece->error <= 1e-8 * form->root->error) {
        const bool deep_inside = piece->inner == piece->outer && piece->source == NULL;
        return deep_inside ? NULL : piece;
    }
    if (steps == MAX_STEPS_TO_A_POINT || --*tries_left < 0) {
        return NULL;
    }
    open_tile(form, piece);
    const uint32_t first = steps < free_steps ? random_below(rng, 2) : side;
    for (uint32_t k = 0; k < 2; k++) {
        tile *half = piece->halves[first ^ k];
        const tile *found =
            half != NULL ? wander(form, half, rng, free_steps, side, steps + 1, tries_left) : NULL;
        if (found != NULL) {
            return found;
        }
    }
    return NULL;
}

dvec3 mosaic_some_point(const mosaic *form, random_source *rng, dvec3 *normal) {
    const int free_steps = random_below(rng, 2) ? MAX_STEPS_TO_A_POINT : (int)random_below(rng, 8);
    const uint32_t side = random_below(rng, 2);
    const tile *piece =
        wander(form, form->root, rng, free_steps, side, 0, &(int){MAX_TRIES_FOR_A_POINT});
    const dvec3 any = awkward_direction(rng);
    if (piece == NULL) {
        *normal = any;
        return mosaic_support(form, any);
    }
    dvec3 point = piece->inner[side == 1 && piece->inner_count >= 4 ? 3 : 0];
    dvec3 outward = piece->normal;
    if (piece->inner_count == 2) {
        const dvec3 chord = dvec3_sub(piece->inner[1], piece->inner[0]);
        outward = dvec3_unit(dvec3_cross(chord, any));
        point = dvec3_step(point, outward, piece->radius);
    } else if (piece->inner != piece->outer && piece->slack == 0) {
        point = oracle_support(&(oracle_set){.count = piece->inner_count, .points = piece->inner},
                               outward);
    }
    const dmat3 back = dmat3_inverse(&form->map.rotation);
    const double length = dvec3_norm(outward);
    *normal = length > 0
                  ? dvec3_unit(dmat3_apply_transposed(&back, dvec3_scale(outward, 1 / length)))
                  : any;
    return pose_apply(&form->map, point);
}

typedef struct {
    oracle_set spot;
    dvec3 normal;
    bool fits_a_tile;
    double poking[2]; /* How far the tiles around the spot reach past its plane, on each side. */
} survey;

/* A tile's error and width tell how far its normal can turn. */
static bool is_normal_of(const view *seen, dvec3 normal) {
    const tile *piece = seen->piece;
    const dmat3 *map = &seen->form->map.rotation;
    const dvec3 own = dvec3_unit(dmat3_apply_transposed(map, normal));
    const double length = dvec3_norm(piece->normal);
    return length > 0 && dvec3_norm(dvec3_cross(own, piece->normal)) / length <=
                             1e-3 + 8 * piece->error / piece->width;
}

static void survey_tile(survey *found, const mosaic *form, tile *piece, double reach,
                        double tolerance) {
    view seen;
    look_at(&seen, form, piece);
    if (mosaic_gave_up() || !oracle_nearer_than(&seen.outer, &found->spot, reach, found->normal)) {
        return;
    }
    if (seen.error > tolerance && open_tile(form, piece)) {
        for (int k = 0; k < 2; k++) {
            if (piece->halves[k] != NULL) {
                survey_tile(found, form, piece->halves[k], reach, tolerance);
            }
        }
        return;
    }
    found->fits_a_tile |= is_normal_of(&seen, found->normal);
    for (int k = 0; k < 2; k++) {
        const dvec3 way = dvec3_scale(found->normal, 1 - 2 * k);
        const double poking = -oracle_gap(&seen.outer, &found->spot, way);
        found->poking[k] = real_max(found->poking[k], poking);
        /* Within a ring's hole, other capsules are as near, and do reach past the plane. */
        found->fits_a_tile |= piece->radius > 0 && poking <= reach;
    }
}

bool mosaic_has_normal(const mosaic *form, dvec3 point, dvec3 normal, double accuracy) {
    survey found = {.spot = oracle_hull(&point, 1), .normal = normal};
    survey_tile(&found, form, form->root, accuracy, accuracy / 30);
    if (found.fits_a_tile) {
        return true;
    }
    found.poking[0] = found.poking[1] = 0;
    survey_tile(&found, form, form->root, form->root->radius > 0 ? accuracy : 30 * accuracy,
                accuracy);
    return real_min(found.poking[0], found.poking[1]) <= 4 * accuracy;
}
