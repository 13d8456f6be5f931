#include "shape/depth.h"

#include "base/macros.h"
#include "base/sort.h"
#include "shape/raycast.h"

bool pieces_within(const part_pair *pair, piece_pair pieces, double reach, workspace *work) {
    piece_storage storage[2];
    proximity near;
    bool cores_meet = false;
    return convex_gap(part_piece(pair->a, pieces.a, &storage[0]),
                      part_piece(pair->b, pieces.b, &storage[1]), &pair->b_in_a, reach,
                      &(feature_cache){0}, work, &near, &cores_meet);
}

static bool is_solid_mesh(const part *of) {
    return of->mesh != NULL && of->mesh->solid;
}

bool parts_nested(const part_pair *pair) {
    if (part_holds_any_of(pair->a, pair->b, &pair->b_in_a)) {
        return true;
    }
    if (!is_solid_mesh(pair->b)) {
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

/* Whether b, moved out by the deepest contact found, would lie inside the solid host. */
static bool way_leads_inside(const findings *found) {
    const proximity *near = &found->deepest.near;
    pose moved = found->pair->b_in_a;
    moved.position = dvec3_step(moved.position, near->normal, 1e-5 - near->distance);
    return near->distance < 0 && part_holds_any_of(found->pair->a, found->pair->b, &moved);
}

static void escape_from_all(findings *found) {
    found->deepest.near.distance = INFINITY;
    found->regions.count = 0;
    depth_escape(found, &(region_scope){0}, found->crossing.items, found->crossing.count);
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
    if ((crosses && !convex_b) ? is_solid_mesh(pair->a) : parts_nested(pair)) {
        escape_from_all(found);
        return true;
    }
    if (crosses && convex_b) {
        depth_resolve_convex(found);
    } else if (crosses) {
        depth_resolve_meshes(found);
    }
    if (convex_b && pair->a->mesh->solid && way_leads_inside(found)) {
        escape_from_all(found);
        return true;
    }
    return crosses;
}

typedef struct {
    obstacle base;
    const shape *a, *b;
    const pose *b_in_a;
    workspace *work;
} whole_shape;

static pose shifted(const whole_shape *self, dvec3 offset) {
    return (pose){self->b_in_a->rotation, dvec3_add(self->b_in_a->position, offset)};
}

static bool shape_blocks(obstacle *base, dvec3 offset, double skin) {
    const whole_shape *self = CONTAINER_OF(base, whole_shape, base);
    const pose at = shifted(self, offset);
    return shape_within(self->a, self->b, &at, skin, &(contact_cache){0}, self->work);
}

static bool shape_stops(obstacle *base, dvec3 offset, dvec3 travel, double skin,
                        timed_contact *hit) {
    const whole_shape *self = CONTAINER_OF(base, whole_shape, base);
    const pose at = shifted(self, offset);
    const motion move = motion_straight(&at, travel);
    sweep search = {.target = skin, .until = 1, .work = self->work};
    const bool stopped = sweep_shapes(&search, self->a, self->b, &move);
    *hit = search.first;
    return stopped;
}

dvec3 shape_separation(const shape *a, const shape *b, const pose *b_in_a, const contact *deepest,
                       workspace *work) {
    /* Enough that rounding the answer to floats does not leave them touching. */
    const double spare = 1e-5 - 2e-7 * deepest->near.distance;
    if (deepest->near.distance > 0) {
        return dvec3_splat(0);
    }
    whole_shape whole = {{shape_blocks, shape_stops, 0}, a, b, b_in_a, work};
    const dvec3 direct = dvec3_scale(deepest->near.normal, spare - deepest->near.distance);
    if (!shape_blocks(&whole.base, direct, spare / 4)) {
        return direct;
    }
    escape_guesses guesses = {.trusted = 2};
    contact_regions regions;
    contact unused;
    shape_contact(a, b, b_in_a, 0, &(contact_cache){0}, work, &unused, &regions);
    dvec3 sum = dvec3_splat(0);
    for (int i = 0; i < regions.count; i++) {
        sum = dvec3_add(sum, regions.items[i].near.normal);
    }
    escape_guess(&guesses, dvec3_unit(sum));
    escape_guess(&guesses, deepest->near.normal);
    for (int i = 0; i < 27; i++) {
        const int steps[3] = {i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1};
        escape_guess(&guesses, dvec3_unit(dvec3_of(steps[0], steps[1], steps[2])));
    }
    escape_route route;
    if (!escape_find(&whole.base, &guesses, -deepest->near.distance, 2 * (a->size + b->size),
                     &route)) {
        return direct;
    }
    const double length = -route.way.near.distance;
    double extra = spare + 2e-7 * length;
    while (
        extra < 1e-2 &&
        shape_blocks(&whole.base, dvec3_scale(route.way.near.normal, length + extra), spare / 4)) {
        extra *= 2;
    }
    return dvec3_scale(route.way.near.normal, length + extra);
}
