#include "shape/escape.h"

/* The slide keeps a skin, which each hit makes thinner, so that no cast starts out touching. The
 * skin moves the surfaces but not their normals, and is taken off the answer exactly. */
#define SKIN_STEP (2 * ADVANCE_TOLERANCE)
#define FIRST_SKIN ((MAX_HITS + 2) * SKIN_STEP)
#define GROWTH 1.5

enum { MAX_HITS = 62, RINGS = 6, PER_RING = ESCAPE_RING_DIRECTIONS / RINGS, MAX_GAINS = 4 };

void escape_guess(escape_guesses *guesses, dvec3 direction) {
    for (int i = 0; i < guesses->count; i++) {
        if (dvec3_dot(guesses->directions[i], direction) > 0.97) {
            return;
        }
    }
    if (guesses->count < MAX_GUESSES) {
        guesses->directions[guesses->count++] = direction;
    }
}

/* The offset that lies on just the chosen planes, if each of them is what holds it out. */
static bool offset_on(const contact *planes, unsigned chosen, double skin, dvec3 *offset) {
    dmat3 normals = {0};
    dvec3 depths = dvec3_splat(0);
    int count = 0;
    for (; chosen != 0 && count < 3; chosen &= chosen - 1, count++) {
        normals.column[count] = planes[__builtin_ctz(chosen)].near.normal;
        depths.raw[count] = skin - planes[__builtin_ctz(chosen)].near.distance;
    }
    const dmat3 rows = dmat3_transposed(&normals);
    dmat3 gram = dmat3_mul(&rows, &normals);
    for (int k = count; k < 3; k++) {
        gram.column[k].raw[k] = 1;
    }
    if (chosen != 0 || dmat3_determinant(&gram) < 1e-14) {
        return false;
    }
    const dmat3 inverse = dmat3_inverse(&gram);
    const dvec3 weights = dmat3_apply(&inverse, depths);
    *offset = dmat3_apply(&normals, weights);
    return weights.x >= 0 && weights.y >= 0 && weights.z >= 0;
}

int escape_shortest(const contact *planes, int count, double skin, dvec3 *offset) {
    for (unsigned chosen = 0; chosen < 1u << count; chosen++) {
        dvec3 candidate;
        bool clear = offset_on(planes, chosen, skin, &candidate);
        for (int i = 0; clear && i < count; i++) {
            clear = escape_clearance(&planes[i], candidate) >= skin - SKIN_STEP / 8;
        }
        if (clear) {
            *offset = candidate;
            return (int)chosen;
        }
    }
    return -1;
}

/* The same, but the planes that do not bear on it are dropped. False if rounding leaves none. */
static bool shortest_clear(contact *planes, int *count, double skin, dvec3 *offset) {
    int chosen = escape_shortest(planes, *count, skin, offset);
    if (chosen < 0) {
        return false;
    }
    for (*count = 0; chosen != 0; chosen &= chosen - 1) {
        planes[(*count)++] = planes[__builtin_ctz((unsigned)chosen)];
    }
    return true;
}

static escape_route route_of(const contact *planes, int count, dvec3 offset) {
    escape_route route = {.way = planes[0], .plane_count = count, .rest = offset};
    for (int i = 0; i < count; i++) {
        route.planes[i] = planes[i];
        route.way = planes[i].near.distance < route.way.near.distance ? planes[i] : route.way;
    }
    contact bearing[3] = {route.planes[0], route.planes[1], route.planes[2]};
    shortest_clear(bearing, &count, 0, &offset);
    if (count > 1) {
        route.way.near.normal = dvec3_unit_or(offset, route.way.near.normal);
        route.way.near.distance = -dvec3_norm(offset);
    }
    return route;
}

/* False if nothing stopped it. */
static bool slide(escape_barrier *from, dvec3 offset, escape_route *route) {
    contact planes[4];
    int count = 0;
    double skin = FIRST_SKIN;
    bool rested = false;
    int idle_rests = 0;
    dvec3 set_out = offset;
    for (int hits = 0; hits < MAX_HITS && !(from->is_weary && hits > 0);) {
        dvec3 target = offset;
        if (!shortest_clear(planes, &count, skin, &target)) {
            break;
        }
        const dvec3 travel = dvec3_sub(target, offset);
        timed_contact hit;
        if (from->cast(from, offset, travel, skin - SKIN_STEP, &hit)) {
            skin -= SKIN_STEP;
            hits++;
            offset = dvec3_step(offset, travel, hit.time);
            hit.touch.near.distance -= dvec3_dot(hit.touch.near.normal, offset);
            planes[count++] = hit.touch;
            continue;
        }
        if (count == 0) {
            return rested;
        }
        /* Resting on these planes, b may have slid off the surfaces that gave them. Setting out
         * afresh finds the ones that it is really against. */
        const escape_route now = route_of(planes, count, target);
        const bool gained =
            !rested || now.way.near.distance > route->way.near.distance + SKIN_STEP / 4;
        *route = now;
        /* After a move sideways, even one that gained nothing, the points are where b was. */
        const bool strayed = dvec3_distance(target, set_out) > 2e-5 + 2e-7 * dvec3_norm(target);
        if (!gained && (!strayed || ++idle_rests > 1)) {
            return true;
        }
        rested = true;
        offset = set_out = target;
        count = 0;
    }
    if (!rested || (count > 0 && dvec3_norm(offset) < -route->way.near.distance)) {
        *route = (escape_route){planes[0], {planes[0]}, 1, offset};
        route->way.near.normal = dvec3_unit(offset);
        route->way.near.distance = -dvec3_norm(offset);
    }
    return true;
}

static bool leads_to(const escape_route *route, dvec3 offset) {
    for (int i = 0; i < route->plane_count; i++) {
        if (escape_clearance(&route->planes[i], offset) < 0) {
            return false;
        }
    }
    return route->plane_count > 0;
}

dvec3 escape_direction_near(dvec3 axis, int index) {
    static const double slopes[RINGS] = {0.03, 0.07, 0.15, 0.3, 0.55, 1};
    const int ring = index / PER_RING;
    const dvec3 turn = dvec3_scale(axis, (index + 0.5 * ring) * (2 * PI / PER_RING));
    return dvec3_unit(dvec3_step(
        axis, dquat_rotate(dquat_from_spin(turn), dvec3_perpendicular(axis)), slopes[ring]));
}

/* A faceted surface has a shortest way out at nearly every facet, and which one a slide ends at can
 * turn on a tie. Any clear offset of the same length leads to a shorter one. */
static void look_around(escape_barrier *from, escape_route *best) {
    for (int i = 0, gains = 0; i < ESCAPE_RING_DIRECTIONS && gains < MAX_GAINS; i++) {
        const double length = -best->way.near.distance;
        const dvec3 offset =
            dvec3_scale(escape_direction_near(best->way.near.normal, i), length + FIRST_SKIN);
        escape_route route;
        if (length > FIRST_SKIN && !from->blocks(from, offset, FIRST_SKIN) &&
            slide(from, offset, &route) &&
            route.way.near.distance > best->way.near.distance + SKIN_STEP) {
            *best = route;
            gains++;
            i = -1;
        }
    }
}

bool escape_find(escape_barrier *from, const escape_guesses *guesses, double least, double most,
                 escape_route *best) {
    bool spent[MAX_GUESSES] = {false};
    escape_route routes[MAX_GUESSES];
    int route_count = 0;
    *best = (escape_route){.way.near.distance = -INFINITY};
    /* Up to half as long again as the best, since no guess points quite the right way. */
    for (from->range = least * 1.1 + 2 * FIRST_SKIN;
         from->range <
         GROWTH * GROWTH * (real_min(most, -best->way.near.distance) + 2 * FIRST_SKIN);
         from->range *= GROWTH) {
        for (int i = 0; i < guesses->count; i++) {
            const dvec3 offset = dvec3_scale(guesses->directions[i], from->range);
            for (int k = 0; i >= guesses->trusted && k < route_count; k++) {
                spent[i] |= leads_to(&routes[k], offset);
            }
            if (spent[i] || (from->is_weary && route_count > 0) ||
                from->blocks(from, offset, FIRST_SKIN)) {
                continue;
            }
            spent[i] = true;
            escape_route *route = &routes[route_count];
            if (!slide(from, offset, route)) {
                return false;
            }
            route_count++;
            if (route->way.near.distance > best->way.near.distance + SKIN_STEP) {
                *best = *route;
            }
        }
    }
    if (route_count > 0 && guesses->looks_around) {
        look_around(from, best);
    }
    return route_count > 0;
}
