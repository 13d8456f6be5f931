#include "shape/depth.h"

#include "base/macros.h"
#include "base/sort.h"
#include "shape/curved.h"
#include "shape/curved_query.h"
#include "shape/raycast.h"
#include "shape/seam.h"

bool pieces_within(const part_pair *pair, piece_pair pieces, double reach, workspace *work) {
    piece_storage storage[2];
    proximity near;
    bool cores_meet = false;
    return convex_gap(part_piece(pair->a, pieces.a, &storage[0]),
                      part_piece(pair->b, pieces.b, &storage[1]), &pair->b_in_a, reach,
                      &(feature_cache){0}, work, &near, &cores_meet);
}

typedef struct {
    piece_search search;
    const part_pair *pair;
    double reach;
    workspace *work;
    piece_pair *latest;
} within_search;

static bool pieces_stay_apart(piece_search *search, uint32_t piece_a, uint32_t piece_b) {
    const within_search *self = CONTAINER_OF(search, within_search, search);
    *self->latest = (piece_pair){piece_a, piece_b};
    return !pieces_within(self->pair, *self->latest, self->reach, self->work);
}

bool parts_within(const part_pair *pair, double reach, workspace *work, piece_pair *first) {
    within_search self = {
        {reach + pair->b->piece.radius, INFINITY, pieces_stay_apart}, pair, reach, work, first};
    return !search_pieces_near(pair, &self.search);
}

bool parts_nested(const part_pair *pair) {
    if (part_holds_any_of(pair->a, pair->b, &pair->b_in_a)) {
        return true;
    }
    if (!part_has_inside(pair->b)) {
        return false;
    }
    const pose a_in_b = pose_inverse(&pair->b_in_a);
    return part_holds_any_of(pair->b, pair->a, &a_in_b);
}

contact depth_of_pieces(const findings *found, piece_pair pieces) {
    const part_pair *pair = found->pair;
    piece_storage storage[2];
    contact touch = {
        .part_a = pair->a, .part_b = pair->b, .piece_a = pieces.a, .piece_b = pieces.b};
    convex_proximity(part_piece(pair->a, pieces.a, &storage[0]),
                     part_piece(pair->b, pieces.b, &storage[1]), &pair->b_in_a, INFINITY,
                     &(feature_cache){.state = CACHE_OVERLAP}, found->work, &touch.near);
    return touch;
}

bool depth_of_hulls(const findings *found, const piece_pair *crossing, size_t count,
                    proximity *near) {
    const part_pair *pair = found->pair;
    const arena_mark mark = arena_save(found->work->scratch);
    dvec3 *of_a = ARENA_ARRAY(found->work->scratch, dvec3, 6 * count);
    if (of_a == NULL) {
        found->work->out_of_memory = true;
        return false;
    }
    dvec3 *of_b = of_a + 3 * count;
    for (size_t i = 0; i < count; i++) {
        part_corners(pair->a, crossing[i].a, &of_a[3 * i]);
        if (pair->b->mesh != NULL) {
            part_corners(pair->b, crossing[i].b, &of_b[3 * i]);
        }
    }
    const convex a = convex_cloud(of_a, (uint32_t)(3 * count));
    const convex b =
        pair->b->mesh == NULL ? pair->b->piece : convex_cloud(of_b, (uint32_t)(3 * count));
    convex_proximity(&a, &b, &pair->b_in_a, INFINITY, &(feature_cache){0}, found->work, near);
    arena_restore(found->work->scratch, mark);
    return true;
}

/* A triangle alone can be left by either side. This says whether the deepest contact found leaves
 * one into the solid host, or along the surface, or takes b inside. */
static bool way_leads_inside(const findings *found) {
    const part *host = found->pair->a;
    const proximity *near = &found->deepest.near;
    if (near->distance > SEAM_TOLERANCE) {
        return false;
    }
    pose moved = found->pair->b_in_a;
    moved.position = dvec3_step(moved.position, near->normal, SEAM_TOLERANCE - near->distance);
    return part_holds(host, dvec3_step(near->point, near->normal, SEAM_TOLERANCE)) ||
           seam_survey(host, near->point, near->normal).rises ||
           part_holds_any_of(host, found->pair->b, &moved);
}

/* Regions of a solid's surface may join up inside it, so one's way out counts only if it is the way
 * out of all. */
static bool way_falls_short(const findings *found) {
    const proximity *near = &found->deepest.near;
    part_pair moved = *found->pair;
    moved.b_in_a.position =
        dvec3_step(moved.b_in_a.position, near->normal, 2 * SEAM_TOLERANCE - near->distance);
    return near->distance < -SEAM_TOLERANCE &&
           parts_within(&moved, 0, found->work, &(piece_pair){0});
}

static void escape_from_all(findings *found) {
    const contact before = found->deepest;
    found->deepest.near.distance = INFINITY;
    found->regions.count = 0;
    depth_escape(found, &(region_scope){0}, found->crossing.items, found->crossing.count);
    /* Where they only touch, that point is truer than one found across the search's skin. */
    const proximity way = found->deepest.near;
    if (fabs(before.near.distance) <= SEAM_TOLERANCE && way.distance >= -SEAM_TOLERANCE) {
        found->deepest = before;
        found->deepest.near = (proximity){way.distance, way.normal, before.near.point};
    }
}

static uint64_t crossing_key(const void *item) {
    const piece_pair *pieces = item;
    return (uint64_t)pieces->a << 32 | pieces->b;
}

/* The order in which pieces were found depends on what the pair remembered; the answer must not. */
static bool sort_crossings(findings *found) {
    return sort_by_key(found->crossing.items, found->crossing.count, sizeof(piece_pair),
                       crossing_key, found->work->scratch);
}

bool depth_resolve(findings *found) {
    const part_pair *pair = found->pair;
    const bool crosses = found->crossing.count > 0;
    const bool convex_b = pair->b->mesh == NULL;
    found->work->out_of_memory |= crosses && !sort_crossings(found);
    if (found->work->out_of_memory) {
        return false;
    }
    if ((crosses && !convex_b) ? part_has_inside(pair->a) : parts_nested(pair)) {
        escape_from_all(found);
        return true;
    }
    if (crosses && convex_b) {
        depth_resolve_convex(found);
    } else if (crosses) {
        depth_resolve_meshes(found);
    }
    if (convex_b && pair->a->mesh->solid &&
        ((crosses && way_falls_short(found)) || way_leads_inside(found))) {
        const contact before = found->deepest;
        escape_from_all(found);
        /* What is clear, if barely, stays so, though a crevice has no room for the search's skin.
         */
        if (!crosses && before.near.distance > 0 &&
            found->deepest.near.distance < -SEAM_TOLERANCE) {
            found->deepest = found->regions.items[0] = before;
            found->regions.count = 1;
        }
        return true;
    }
    return crosses;
}

typedef struct {
    escape_barrier base;
    const shape *a, *b;
    const pose *b_in_a;
    workspace *work;
    uint64_t steps_before;
} whole_shape;

static pose shifted(const whole_shape *self, dvec3 offset) {
    return (pose){self->b_in_a->rotation, dvec3_add(self->b_in_a->position, offset)};
}

static bool shape_blocks(escape_barrier *base, dvec3 offset, double skin) {
    const whole_shape *self = CONTAINER_OF(base, whole_shape, base);
    const pose at = shifted(self, offset);
    return shape_within(self->a, self->b, &at, skin, &(contact_cache){0}, self->work);
}

static bool shape_stops(escape_barrier *base, dvec3 offset, dvec3 travel, double skin,
                        timed_contact *hit) {
    const whole_shape *self = CONTAINER_OF(base, whole_shape, base);
    const pose at = shifted(self, offset);
    const motion move = motion_straight(&at, travel);
    sweep search = {.target = skin, .until = 1, .work = self->work};
    const bool stopped = sweep_shapes(&search, self->a, self->b, &move);
    *hit = search.first;
    base->is_weary = curved_is_weary(self->work, self->steps_before);
    return stopped;
}

/* A gap that rounding cannot close: that of a translation of this length to floats, or that by
 * which a hull's points may have counted as flat. */
static double spare_for(const whole_shape *whole, double length) {
    const double hulls =
        (whole->a->convex ? whole->a->extent : 0) + (whole->b->convex ? whole->b->extent : 0);
    return 1e-5 + 4e-7 * (length + hulls);
}

/* How much nearer than a search says two shapes may be. */
static double doubt_of(const whole_shape *whole) {
    return whole->a->curved || whole->b->curved
               ? CURVED_SLACK * curved_finest(real_max(whole->a->extent, whole->b->extent))
               : 0;
}

static bool clears(whole_shape *whole, dvec3 offset) {
    return !shape_blocks(&whole->base, offset,
                         doubt_of(whole) + spare_for(whole, dvec3_norm(offset)) / 4);
}

/* Goes ever further past `length` along a unit direction, and keeps the first offset that clears
 * if it is the shortest so far. */
static void try_beyond(whole_shape *whole, dvec3 way, double length, dvec3 *best) {
    const double limit = real_min(dvec3_norm(*best), 4 * (whole->a->size + whole->b->size) + 1);
    for (int doublings = 0;; doublings++) {
        const double tried = length + doubt_of(whole) + ldexp(spare_for(whole, length), doublings);
        if (!(tried < limit)) {
            return;
        }
        if (clears(whole, dvec3_scale(way, tried))) {
            *best = dvec3_scale(way, tried);
            return;
        }
    }
}

static escape_guesses guess_ways_out(const whole_shape *whole, const contact *deepest) {
    escape_guesses guesses = {.trusted = 2};
    contact_regions regions;
    contact unused;
    shape_contact(whole->a, whole->b, whole->b_in_a, 0, &(contact_cache){0}, whole->work, &unused,
                  &regions);
    dvec3 sum = dvec3_splat(0);
    for (int i = 0; i < regions.count; i++) {
        sum = dvec3_add(sum, regions.items[i].near.normal);
    }
    escape_guess(&guesses, dvec3_unit(sum));
    escape_guess(&guesses, deepest->near.normal);
    for (int i = 0; i < LATTICE_DIRECTIONS; i++) {
        escape_guess(&guesses, lattice_direction(i));
    }
    return guesses;
}

dvec3 shape_separation(const shape *a, const shape *b, const pose *b_in_a, const contact *deepest,
                       workspace *work) {
    const double depth = -deepest->near.distance;
    if (depth < 0) {
        return dvec3_splat(0);
    }
    whole_shape whole = {
        {shape_blocks, shape_stops, 0, false}, a, b, b_in_a, work, work->curved_steps};
    const dvec3 direct =
        dvec3_scale(deepest->near.normal, depth + doubt_of(&whole) + spare_for(&whole, depth));
    if (clears(&whole, direct)) {
        return direct;
    }
    const escape_guesses guesses = guess_ways_out(&whole, deepest);
    escape_route route;
    dvec3 best = dvec3_splat(INFINITY);
    if (escape_find(&whole.base, &guesses, depth, 2 * (a->size + b->size), &route)) {
        /* Going further does not lift b off a wall that the way runs along; the skin does. */
        best = clears(&whole, route.rest) ? route.rest : best;
        try_beyond(&whole, route.way.near.normal, -route.way.near.distance, &best);
    }
    const bool found = isfinite(best.x);
    for (int i = 0; !found && i < guesses.count; i++) {
        try_beyond(&whole, guesses.directions[i], depth, &best);
    }
    return isfinite(best.x) ? best : direct;
}
