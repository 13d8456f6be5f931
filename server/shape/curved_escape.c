/* Wherever b is clear of a, their closest points give a plane that b must stay beyond. b is moved
 * to the shortest offset beyond the planes it has met, and they are measured again from there,
 * until it stays put. That ends at a way out that no small change can shorten; it is begun from
 * each of several directions, in the order in which they come clear. */
#include "shape/curved_escape.h"

#include "geometry/nearest.h"
#include "shape/depth.h"
#include "shape/raycast.h"

enum {
    MAX_ROUNDS = 48,
    BOLD_ROUNDS = 12,
    MAX_HALVINGS = 6,
    MAX_PROBES = 2048,
    MAX_STEPS = 1 << 18,
    ALL_AROUND = 128
};

/* Far from a, a rough plane is as good a guide as the nearest. */
#define LEEWAY 0.125

static void move_to(curved_escape *self, dvec3 offset) {
    self->moved.b_in_a.position = self->pair->b_in_a.position = dvec3_add(self->origin, offset);
}

static contact plane_of(const curved_escape *self, const encounter *place, dvec3 offset) {
    contact plane = curved_pair_contact(self->pair, place);
    plane.near.distance -= dvec3_dot(plane.near.normal, offset);
    return plane;
}

/* It goes on from the last place if that was clear, or else from the start. */
static bool is_locally_clear(curved_escape *self) {
    encounter *place = &self->nearest.best;
    *place = place->distance > self->nearest.enough ? *place : self->start;
    curved_pair_solve(self->pair, place);
    curved_pair_follow(self->pair, place);
    if (place->distance <= self->nearest.enough || part_holds(self->moved.a, place->b.jet.point) ||
        part_holds(self->moved.b, pose_unapply(&self->moved.b_in_a, place->a.jet.point))) {
        place->distance = 0;
    }
    return place->distance > 0;
}

/* If so, the nearest place is left in the search. */
static bool is_clear(curved_escape *self, dvec3 offset) {
    move_to(self, offset);
    self->probes_left = self->pair->steps < MAX_STEPS ? self->probes_left - 1 : 0;
    if (self->is_local) {
        return is_locally_clear(self);
    }
    return !parts_nested(&self->moved) && curved_find_nearest(self->pair, &self->nearest) &&
           self->nearest.best.distance > self->nearest.enough;
}

/* b is blocked at the first offset and clear at the second, where `place` is nearest. Brings the
 * two together until what is nearest is what was in the way of `aim`. */
static dvec3 close_in(curved_escape *self, dvec3 aim, dvec3 blocked, dvec3 clear, encounter place,
                      int halvings) {
    for (int i = 0; i < halvings; i++) {
        const contact plane = plane_of(self, &place, clear);
        if (escape_clearance(&plane, aim) < self->skin / 2) {
            break;
        }
        const dvec3 middle = dvec3_lerp(blocked, clear, 0.5);
        if (is_clear(self, middle)) {
            clear = middle;
            place = self->nearest.best;
        } else {
            blocked = middle;
        }
    }
    self->nearest.best = place;
    return clear;
}

/* Goes on from `offset` along a unit direction until b is clear. It gives up after `limit`. */
static bool emerge(curved_escape *self, dvec3 direction, double stride, double limit,
                   dvec3 *offset) {
    const dvec3 aim = *offset;
    dvec3 blocked = aim;
    for (double gone = 0; !is_clear(self, *offset); stride *= 2.5) {
        if (gone > limit || self->probes_left <= 0) {
            return false;
        }
        blocked = *offset;
        gone += stride;
        *offset = dvec3_step(aim, direction, gone);
    }
    if (!dvec3_equal(*offset, aim)) {
        *offset = close_in(self, aim, blocked, *offset, self->nearest.best, MAX_HALVINGS);
    }
    return true;
}

static bool add_plane(plane_set *set, const encounter *place, const contact *plane, double apart) {
    bool is_new = place->distance > 0 && set->count < MAX_PLANES;
    for (int k = 0; k < set->count; k++) {
        is_new &= dvec3_distance(set->places[k].normal, place->normal) > apart;
    }
    if (is_new) {
        set->places[set->count] = *place;
        set->planes[set->count++] = *plane;
    }
    return is_new;
}

/* The same two points, with b moved by `shift`. */
static encounter shifted(encounter place, dvec3 shift) {
    place.b.jet.point = dvec3_add(place.b.jet.point, shift);
    place.distance = dvec3_distance(place.b.jet.point, place.a.jet.point);
    return place;
}

/* The nearest place, and then those of the old planes as they are from `offset`. Where b rests on a
 * whole ring, all of those lead to one point of it. So an old plane then stands as it was, if b
 * still touches there, or has just found less room than it expected. */
static void measure_planes(curved_escape *self, dvec3 offset, bool was_blocked, plane_set *set) {
    const plane_set old = *set;
    const contact nearest = plane_of(self, &self->nearest.best, offset);
    move_to(self, offset);
    set->count = 0;
    set->offset = offset;
    add_plane(set, &self->nearest.best, &nearest, 0);
    for (int i = 0; i < old.count + old.idle && !self->is_local; i++) {
        encounter place = old.places[i];
        curved_pair_solve(self->pair, &place);
        curved_pair_follow(self->pair, &place);
        const contact plane = plane_of(self, &place, offset);
        const bool has_moved = dvec3_distance(place.normal, old.places[i].normal) > 0.2;
        if (!add_plane(set, &place, &plane, 1e-4) && has_moved) {
            place = shifted(old.places[i], dvec3_sub(offset, old.offset));
            if ((was_blocked && i < old.count) ||
                place.distance <= self->nearest.enough + self->skin) {
                add_plane(set, &place, &old.planes[i], 0.2);
            }
        }
    }
}

/* The planes that do not bear on the shortest offset beyond them all go idle. If they were dropped,
 * b would go down a funnel by running into each wall in turn. */
static bool shortest_beyond(plane_set *set, double skin, dvec3 *offset) {
    const int chosen = escape_shortest(set->planes, set->count, skin, offset);
    if (chosen < 0) {
        return false;
    }
    const plane_set all = *set;
    set->count = __builtin_popcount((unsigned)chosen);
    set->idle = all.count - set->count;
    for (int i = 0, bearing = 0, idle = set->count; i < all.count; i++) {
        const int to = chosen >> i & 1 ? bearing++ : idle++;
        set->places[to] = all.places[i];
        set->planes[to] = all.planes[i];
    }
    return true;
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

double curved_escape_length(const curved_escape *self) {
    return self->way_count > 0 ? self->ways[self->best].length : INFINITY;
}

/* Whether a slide that has got down to `length` is only heading where another has been. */
static bool is_known_way(const curved_escape *self, dvec3 target, double length) {
    for (const way_out *way = self->ways; way < self->ways + self->way_count; way++) {
        if (dvec3_distance(target, way->clear) < 0.02 * way->length &&
            dvec3_norm(target) > dvec3_norm(way->clear) - self->skin / 4 &&
            length > way->length - self->skin / 4) {
            return true;
        }
    }
    return false;
}

/* The clear offset itself, drawn in as far as its gap allows. */
static way_out way_through(const curved_escape *self, dvec3 offset) {
    const contact touch = curved_pair_contact(self->pair, &self->nearest.best);
    way_out way = {.against.count = 1, .direction = dvec3_unit(offset), .clear = offset};
    way.length = dvec3_norm(offset) - (1 - LEEWAY) * touch.near.distance;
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

static void keep_way(curved_escape *self, const way_out *way) {
    const bool is_best = way->length < curved_escape_length(self) - self->pair->finest;
    if (self->way_count < MAX_GUESSES) {
        self->best = is_best ? self->way_count : self->best;
        self->ways[self->way_count++] = *way;
    } else if (is_best) {
        self->ways[self->best] = *way;
    }
}

typedef struct {
    dvec3 offset;
    plane_set set;
    secant last;
    bool was_blocked;
    double stride, trust; /* The last move, and the longest that the next may be. */
} slider;

/* A plane is only true near where it was measured. So after running into another surface, b goes
 * back by shorter moves, and meets it again nearer to where it will end. */
static dvec3 choose_aim(slider *state, dvec3 target, bool met_another) {
    state->last.known &= state->set.count == 1;
    const dvec3 aim =
        state->set.count == 1 ? extrapolate(&state->last, state->offset, target) : target;
    const double wanted = dvec3_distance(aim, state->offset);
    if (met_another) {
        state->trust = state->stride / 8;
        state->stride = wanted;
        return aim;
    }
    state->stride = real_min(wanted, state->trust);
    state->trust *= 4;
    return wanted > state->stride ? dvec3_lerp(state->offset, aim, state->stride / wanted) : aim;
}

/* In a dimple the planes turn so fast that bold moves never settle. These start from the best
 * offset so far, and shrink unless they gain. */
static dvec3 choose_careful_aim(slider *state, dvec3 best, dvec3 target) {
    const double wanted = dvec3_distance(target, best);
    const bool gained = dvec3_equal(state->offset, best);
    state->stride = real_min(wanted, state->stride * (gained ? 2 : 0.4));
    return wanted > state->stride ? dvec3_lerp(best, target, state->stride / wanted) : target;
}

/* Moves b to `aim`, or just outside what is there. Under an overhang there is no such place, and b
 * stops on the way instead, against what it ran into. */
static void advance(curved_escape *self, slider *state, dvec3 aim) {
    const dvec3 from = state->offset;
    const encounter place = self->nearest.best;
    state->offset = aim;
    if (!emerge(self, dvec3_unit(from), real_max(self->skin, state->stride / 32),
                state->stride + 8 * self->skin, &state->offset)) {
        state->offset = close_in(self, aim, aim, from, place, 2 * MAX_HALVINGS);
        state->trust = state->stride /= 4;
    }
    state->was_blocked = !dvec3_equal(state->offset, aim);
}

/* b has just been found clear at `offset`. */
static void slide(curved_escape *self, dvec3 offset) {
    way_out way = way_through(self, offset);
    slider state = {.offset = offset, .trust = INFINITY};
    plane_set *set = &state.set;
    bool careful = false;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        dvec3 target;
        measure_planes(self, state.offset, state.was_blocked, set);
        const bool met_another = state.was_blocked && set->count > 1;
        if (!shortest_beyond(set, self->skin, &target)) {
            break;
        }
        if (is_known_way(self, target, way.length)) {
            return;
        }
        if (dvec3_distance(target, state.offset) <= 2e-6 * dvec3_norm(target) + self->skin / 200) {
            set->count += set->count == 0; /* They only touch, and the nearest plane says how. */
            const way_out settled = way_beyond(set, state.offset);
            way = settled.length <= way.length + self->skin / 4 ? settled : way;
            break;
        }
        careful |= round >= BOLD_ROUNDS && met_another;
        const dvec3 aim = careful ? choose_careful_aim(&state, way.clear, target)
                                  : choose_aim(&state, target, met_another);
        if ((careful && state.stride < self->skin / 50) || self->probes_left <= 0) {
            break;
        }
        advance(self, &state, aim);
        const way_out through = way_through(self, state.offset);
        way = through.length < way.length ? through : way;
    }
    keep_way(self, &way);
}

static bool leads_to_known_way(const curved_escape *self, dvec3 offset) {
    bool leads = false;
    for (const way_out *way = self->ways; way < self->ways + self->way_count && !leads; way++) {
        leads = dvec3_dot(offset, way->direction) > way->length;
    }
    return leads;
}

/* No guess points quite the right way, and a clear offset has the skin too. A way that is well
 * within the skin needs no rival. */
static double longest_worth_trying(const curved_escape *self) {
    const double length = curved_escape_length(self);
    return real_min(1.4 * length + (length > self->skin / 4 ? self->skin : 0), 1.5 * self->most);
}

/* Tries each direction at ever greater lengths, until it comes clear or is too long to help. */
static void try_directions(curved_escape *self, const dvec3 *directions, int count, double range,
                           double most, double fine_from) {
    bool spent[ALL_AROUND] = {false};
    for (; range < real_min(longest_worth_trying(self), most) && self->probes_left > 0;
         range *= range < fine_from ? 4 : 1.3) {
        for (int i = 0; i < count; i++) {
            const dvec3 offset = dvec3_scale(directions[i], range);
            self->nearest.best.distance = 0;
            if (!spent[i] && !leads_to_known_way(self, offset) && is_clear(self, offset)) {
                spent[i] = true;
                slide(self, offset);
            }
        }
    }
}

/* The normals of the two surfaces there, each way, and the line between the parts. */
static void guess_from(curved_escape *self, const encounter *at, escape_guesses *guesses) {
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
    } else if (convex_is_polytope(&parts->b->piece) && at->distance == 0) {
        const convex crossing = convex_polytope(CONVEX_POINT, &polytope_point, &at->a.jet.point);
        proximity out;
        convex_proximity(&crossing, &parts->b->piece, &parts->b_in_a, INFINITY, &(feature_cache){0},
                         self->pair->work, &out);
        normals[1] = out.normal;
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

void curved_escape_start(curved_escape *self, curved_pair *pair, const part_pair *parts,
                         bool is_local) {
    const double radius = parts->b->piece.radius;
    self->pair = pair;
    self->moved = *parts;
    self->origin = parts->b_in_a.position;
    self->skin = curved_escape_skin(pair);
    self->most = 2 * (dvec3_norm(parts->a->core.half) + dvec3_norm(parts->b->core.half) + radius) +
                 4 * self->skin;
    self->is_local = is_local;
    self->nearest.reach = INFINITY;
    self->nearest.enough = radius + self->skin / 16;
    self->nearest.leeway = LEEWAY;
    self->nearest.resumes = true;
    self->probes_left = MAX_PROBES;
    self->way_count = self->best = 0;
}

void curved_escape_from(curved_escape *self, const encounter *at, double least, double most,
                        double fine_from) {
    escape_guesses guesses = {.count = 0};
    self->start = self->nearest.best = *at;
    move_to(self, dvec3_splat(0));
    guess_from(self, at, &guesses);
    try_directions(self, guesses.directions, guesses.count, real_max(least, 2 * self->skin), most,
                   fine_from);
}

/* Spread evenly, along a spiral that turns by the golden angle. */
static dvec3 direction_on_spiral(int index) {
    const double height = 1 - (2 * index + 1.0) / ALL_AROUND;
    const double radius = sqrt(1 - height * height);
    double sine = 0;
    double cosine = 0;
    trig_sin_cos(index * PI * (3 - sqrt(5)), &sine, &cosine);
    return dvec3_of(radius * cosine, height, radius * sine);
}

void curved_escape_widely(curved_escape *self, double shallow) {
    dvec3 directions[ALL_AROUND];
    for (int i = 0; i < LATTICE_DIRECTIONS; i++) {
        directions[i] = lattice_direction(i);
    }
    const double known = real_min(curved_escape_length(self), self->most);
    try_directions(self, directions, LATTICE_DIRECTIONS,
                   known > shallow ? real_max(known / 8, shallow) : known + self->skin, INFINITY,
                   0);
    if (self->way_count == 0 || curved_escape_length(self) <= shallow) {
        return;
    }
    for (int i = 0; i < ALL_AROUND; i++) {
        directions[i] = direction_on_spiral(i);
    }
    try_directions(self, directions, ALL_AROUND, 1.15 * curved_escape_length(self), INFINITY, 0);
    /* A dimpled surface has many ways out, nearly as short as each other. The list grows. */
    for (int k = 0; k < self->way_count; k++) {
        const double best = curved_escape_length(self);
        if (self->ways[k].length > 1.05 * best) {
            continue;
        }
        for (int i = 0; i < ESCAPE_RING_DIRECTIONS; i++) {
            directions[i] = escape_direction_near(self->ways[k].direction, i);
        }
        try_directions(self, directions, ESCAPE_RING_DIRECTIONS, 1.02 * best, 1.1 * best, 0);
    }
}

bool curved_escape_clears(curved_escape *self, const encounter *at, dvec3 offset) {
    self->start = *at;
    self->nearest.best.distance = 0;
    return is_clear(self, offset);
}
