/* Wherever b is clear of a, their closest points give a plane that b must stay beyond. b is moved
 * to the shortest offset beyond the planes it has met, and they are measured again from there,
 * until it stays put. That ends at a way out that no small change can shorten; it is begun from
 * each of several directions, in the order in which they come clear. */
#include "shape/curved_depth.h"

#include "geometry/nearest.h"
#include "shape/depth.h"
#include "shape/raycast.h"

enum { MAX_ROUNDS = 48, MAX_HALVINGS = 6, MAX_PROBES = 2048 };

/* A way out this short, for the thinner part, is taken to have no rival elsewhere. */
#define SHALLOW 0.02

typedef struct {
    contact planes[4]; /* Each with its distance at no offset. */
    encounter places[4];
    int count;
} plane_set;

typedef struct {
    plane_set against;
    double length;
    dvec3 direction, clear; /* The latter is an offset at which b was found clear. */
} way_out;

typedef struct {
    curved_pair *pair;
    part_pair moved;
    dvec3 origin;
    double skin; /* The gap that b keeps, across which the planes are measured. */
    double most; /* Any offset this long is clear. */
    curved_nearest nearest;
    int probes_left;
    way_out ways[MAX_GUESSES];
    int way_count, best;
} depth_search;

static void move_to(depth_search *self, dvec3 offset) {
    self->moved.b_in_a.position = self->pair->b_in_a.position = dvec3_add(self->origin, offset);
}

static contact plane_of(const depth_search *self, const encounter *place, dvec3 offset) {
    contact plane = curved_pair_contact(self->pair, place);
    plane.near.distance -= dvec3_dot(plane.near.normal, offset);
    return plane;
}

/* If so, the nearest place is left in the search. */
static bool is_clear(depth_search *self, dvec3 offset) {
    move_to(self, offset);
    self->probes_left--;
    return !parts_nested(&self->moved) && curved_find_nearest(self->pair, &self->nearest) &&
           self->nearest.best.distance > self->nearest.enough;
}

/* Goes on from `offset` along a unit direction until b is clear, and so near that what is nearest
 * is what was in the way. */
static bool emerge(depth_search *self, dvec3 direction, double stride, double limit,
                   dvec3 *offset) {
    const dvec3 from = *offset;
    double blocked = 0;
    double clear = 0;
    for (; !is_clear(self, dvec3_step(from, direction, clear)); stride *= 2.5) {
        if (dvec3_norm(from) + clear > limit || self->probes_left <= 0) {
            return false;
        }
        blocked = clear;
        clear += stride;
    }
    encounter place = self->nearest.best;
    for (int i = 0; i < MAX_HALVINGS && clear > 0; i++) {
        const contact plane = plane_of(self, &place, dvec3_step(from, direction, clear));
        if (escape_clearance(&plane, from) < self->skin / 2) {
            break;
        }
        const double middle = (blocked + clear) / 2;
        if (is_clear(self, dvec3_step(from, direction, middle))) {
            clear = middle;
            place = self->nearest.best;
        } else {
            blocked = middle;
        }
    }
    self->nearest.best = place;
    *offset = dvec3_step(from, direction, clear);
    return true;
}

/* The nearest place, and then those of the old planes as they are from `offset`. */
static void measure_planes(depth_search *self, dvec3 offset, plane_set *set) {
    const plane_set old = *set;
    move_to(self, offset);
    set->count = 0;
    for (int i = -1; i < old.count && set->count < 4; i++) {
        encounter place = i < 0 ? self->nearest.best : old.places[i];
        if (i >= 0) {
            curved_pair_solve(self->pair, &place);
            curved_pair_follow(self->pair, &place);
        }
        bool is_new = place.distance > 0;
        for (int k = 0; k < set->count; k++) {
            is_new &= dvec3_distance(set->places[k].normal, place.normal) > 1e-4;
        }
        if (is_new) {
            set->places[set->count] = place;
            set->planes[set->count++] = plane_of(self, &place, offset);
        }
    }
}

/* Keeps only the planes that bear on the shortest offset beyond them all. */
static bool shortest_beyond(plane_set *set, double skin, dvec3 *offset) {
    const int chosen = escape_shortest(set->planes, set->count, skin, offset);
    const int count = set->count;
    set->count = 0;
    for (int i = 0; chosen > 0 && i < count; i++) {
        if (chosen >> i & 1) {
            set->places[set->count] = set->places[i];
            set->planes[set->count++] = set->planes[i];
        }
    }
    return chosen >= 0;
}

/* On one smooth surface, going straight to the plane's foot closes in only by a fixed ratio. The
 * last two rounds show that ratio, and so where it is heading. */
typedef struct {
    dvec3 direction, error;
    bool known;
} secant;

static dvec3 extrapolate(secant *last, dvec3 offset, dvec3 target) {
    const secant now = {dvec3_unit(offset), dvec3_sub(dvec3_unit(target), dvec3_unit(offset)),
                        true};
    const dvec3 change = dvec3_sub(now.error, last->error);
    double gain = 1;
    if (last->known && dvec3_norm2(change) > 1e-20) {
        gain = -dvec3_dot(dvec3_sub(now.direction, last->direction), change) / dvec3_norm2(change);
        gain = real_min(gain > 0 ? real_max(gain, 0.1) : 1e3,
                        real_max(0.4 / dvec3_norm(now.error), 1));
    }
    *last = now;
    return dvec3_scale(dvec3_unit(dvec3_step(now.direction, now.error, gain)), dvec3_norm(target));
}

static double best_length(const depth_search *self) {
    return self->way_count > 0 ? self->ways[self->best].length : INFINITY;
}

static bool is_known_way(const depth_search *self, dvec3 target) {
    for (const way_out *way = self->ways; way < self->ways + self->way_count; way++) {
        if (dvec3_distance(target, way->clear) < 0.02 * way->length &&
            dvec3_norm(target) > dvec3_norm(way->clear) - self->skin / 4) {
            return true;
        }
    }
    return false;
}

/* The clear offset itself, drawn in as far as its gap allows. */
static way_out way_through(const depth_search *self, dvec3 offset) {
    const contact touch = curved_pair_contact(self->pair, &self->nearest.best);
    way_out way = {.against.count = 1, .direction = dvec3_unit(offset), .clear = offset};
    way.length = dvec3_norm(offset) - touch.near.distance;
    way.against.places[0] = self->nearest.best;
    way.against.planes[0] = touch;
    way.against.planes[0].near = (proximity){-way.length, way.direction, touch.near.point};
    return way;
}

static way_out way_beyond(const plane_set *set, dvec3 clear) {
    way_out way = {*set, -set->planes[0].near.distance, set->planes[0].near.normal, clear};
    dvec3 offset;
    if (set->count > 1 && escape_shortest(set->planes, set->count, 0, &offset) > 0) {
        way.length = dvec3_norm(offset);
        way.direction = dvec3_unit_or(offset, way.direction);
    }
    return way;
}

static void keep_way(depth_search *self, const way_out *way) {
    const bool is_best = way->length < best_length(self) - self->pair->finest;
    if (self->way_count < MAX_GUESSES) {
        self->best = is_best ? self->way_count : self->best;
        self->ways[self->way_count++] = *way;
    } else if (is_best) {
        self->ways[self->best] = *way;
    }
}

/* b has just been found clear at `offset`. */
static void slide(depth_search *self, dvec3 offset) {
    way_out way = way_through(self, offset);
    plane_set set = {.count = 0};
    secant last = {.known = false};
    for (int round = 0; round < MAX_ROUNDS; round++) {
        dvec3 target;
        measure_planes(self, offset, &set);
        const contact nearest = set.planes[0];
        if (!shortest_beyond(&set, self->skin, &target)) {
            break;
        }
        if (is_known_way(self, target)) {
            return;
        }
        const double stride = dvec3_distance(target, offset);
        if (stride <= 2e-6 * dvec3_norm(target) + self->skin / 200) {
            set.planes[0] = set.count == 0 ? nearest : set.planes[0];
            set.count += set.count == 0;
            const way_out settled = way_beyond(&set, offset);
            way = settled.length <= way.length + self->skin / 4 ? settled : way;
            break;
        }
        last.known &= set.count == 1;
        const dvec3 aim = set.count == 1 ? extrapolate(&last, offset, target) : target;
        const dvec3 outward = dvec3_unit_or(aim, dvec3_unit(offset));
        offset = aim;
        if (!emerge(self, outward, real_max(self->skin, stride / 32),
                    2 * way.length + 8 * self->skin, &offset)) {
            break;
        }
        const way_out through = way_through(self, offset);
        way = through.length < way.length ? through : way;
    }
    keep_way(self, &way);
}

static bool leads_to_known_way(const depth_search *self, dvec3 offset) {
    bool leads = false;
    for (const way_out *way = self->ways; way < self->ways + self->way_count && !leads; way++) {
        leads = dvec3_dot(offset, way->direction) > way->length;
    }
    return leads;
}

/* Tries each direction at ever greater lengths, until it comes clear or is too long to help. */
static void try_directions(depth_search *self, const dvec3 *directions, int count, double range,
                           double fine_from) {
    uint64_t spent = 0;
    for (; range < real_min(1.4 * best_length(self), 1.5 * self->most) && self->probes_left > 0;
         range *= range < fine_from ? 4 : 1.3) {
        for (int i = 0; i < count; i++) {
            const dvec3 offset = dvec3_scale(directions[i], range);
            if (!(spent >> i & 1) && !leads_to_known_way(self, offset) && is_clear(self, offset)) {
                spent |= UINT64_C(1) << i;
                slide(self, offset);
            }
        }
    }
}

/* The normals of the two surfaces there, each way, and the line between the parts. */
static void guess_from(depth_search *self, const encounter *at, escape_guesses *guesses) {
    const part_pair *parts = &self->moved;
    pose map;
    placed_surface on = curved_pair_placed(self->pair, 0, &map);
    dvec3 normals[2] = {at->distance > 0 ? at->normal : surface_normal(&on, &at->a)};
    if (parts->b->curved != NULL) {
        on = curved_pair_placed(self->pair, 1, &map);
        normals[1] = surface_normal(&on, &at->b);
    } else if (parts->b->mesh != NULL) {
        dvec3 corners[3];
        part_corners(parts->b, at->b.spot.piece, corners);
        normals[1] = dvec3_unit(dmat3_apply(&parts->b_in_a.rotation, triangle_normal(corners)));
    }
    const dvec3 centre = pose_apply(&parts->b_in_a, parts->b->core.centre);
    for (int k = 0; k < 2; k++) {
        const double side = copysign(1, dvec3_dot(normals[k], dvec3_sub(centre, at->a.jet.point)));
        for (int i = 0; i < 2 && dvec3_norm2(normals[k]) > 0; i++) {
            escape_guess(guesses, dvec3_scale(normals[k], i == 0 ? side : -side));
        }
    }
    escape_guess(guesses, dvec3_unit(dvec3_sub(centre, parts->a->core.centre)));
}

static double thickness_of(const part *of) {
    const dvec3 half = of->core.half;
    const double middle =
        half.x + half.y + half.z - dvec3_largest(half) - real_min(real_min(half.x, half.y), half.z);
    return middle + of->piece.radius;
}

static void look_around(depth_search *self) {
    for (int gains = 0; gains < 3; gains++) {
        const way_out before = self->ways[self->best];
        dvec3 directions[ESCAPE_RING_DIRECTIONS];
        int count = 0;
        for (int i = 2 * ESCAPE_RING_DIRECTIONS / 6; i < ESCAPE_RING_DIRECTIONS; i++) {
            directions[count++] = escape_direction_near(before.direction, i);
        }
        try_directions(self, directions, count, 1.1 * before.length, 0);
        if (best_length(self) == before.length) {
            return;
        }
    }
}

static void search_ways(depth_search *self, const encounter *at) {
    const double shallow =
        SHALLOW * real_min(thickness_of(self->moved.a), thickness_of(self->moved.b)) +
        4 * self->skin;
    escape_guesses guesses = {.count = 0};
    guess_from(self, at, &guesses);
    try_directions(self, guesses.directions, guesses.count, 2 * self->skin, shallow);
    const plane_set *against = &self->ways[self->best].against;
    if (best_length(self) <= shallow && against->count == 1 && against->places[0].a.held == 0) {
        return;
    }
    dvec3 all_around[LATTICE_DIRECTIONS];
    for (int i = 0; i < LATTICE_DIRECTIONS; i++) {
        all_around[i] = lattice_direction(i);
    }
    const double from = real_min(best_length(self), self->most);
    try_directions(self, all_around, LATTICE_DIRECTIONS,
                   from > shallow ? real_max(from / 8, shallow) : from + self->skin, 0);
    if (best_length(self) > shallow && self->way_count > 0) {
        look_around(self);
    }
}

dvec3 curved_depth(curved_pair *pair, const encounter *at, findings *found) {
    const part *a = found->pair->a;
    const part *b = found->pair->b;
    depth_search *self = ARENA_ARRAY(found->work->scratch, depth_search, 1);
    if (self == NULL) {
        found->work->out_of_memory = true;
        return dvec3_splat(0);
    }
    self->pair = pair;
    self->moved = *found->pair;
    self->origin = found->pair->b_in_a.position;
    self->skin = 100 * pair->finest;
    self->most = 2 * (dvec3_norm(a->core.half) + dvec3_norm(b->core.half) + b->piece.radius) +
                 4 * self->skin;
    self->nearest = (curved_nearest){INFINITY, b->piece.radius + self->skin / 16, true, *at, 0};
    self->probes_left = MAX_PROBES;
    self->way_count = self->best = 0;
    search_ways(self, at);
    contact deepest = curved_pair_contact(pair, at);
    found->work->counts.gave_up += self->probes_left <= 0;
    if (self->way_count == 0) {
        deepest.near = (proximity){-self->most, dvec3_of(0, 1, 0), deepest.near.point};
        findings_add(found, &deepest);
        return dvec3_of(0, self->most, 0);
    }
    const way_out *way = &self->ways[self->best];
    deepest.near.distance = INFINITY;
    for (const contact *plane = way->against.planes;
         plane < way->against.planes + way->against.count; plane++) {
        deepest = plane->near.distance < deepest.near.distance ? *plane : deepest;
        regions_add(&found->regions, plane);
    }
    /* As in a mesh, the sides of a valley are regions of their own unless the inside counts. */
    if (a->curved->solid || part_has_inside(b)) {
        deepest.near.distance = -way->length;
        deepest.near.normal = way->direction;
    }
    findings_keep_deepest(found, &deepest);
    return way->clear;
}
