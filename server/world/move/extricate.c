#include "world/move/extricate.h"

#include "shape/raycast.h"

enum { MAX_PUSHES = 8, BISECTIONS = 12, SEARCH_RINGS = 11, FIXED_WAYS = 14 };

/* A push may be this many times what is missing, which is enough for a corner of 30 degrees. */
#define LONGEST_PUSH 4

/* The shortest push that opens every gap to `wanted`, and makes no overlap deeper. */
static bool push_to(const touches *near, double wanted, double longest, dvec3 *push) {
    halfspace sides[MAX_TOUCHES];
    for (int i = 0; i < near->count; i++) {
        const proximity *to = &near->items[i].near;
        sides[i] =
            (halfspace){to->normal, real_max(wanted, real_min(to->distance, 0)) - to->distance};
    }
    return halfspaces_nearest(sides, near->count, dvec3_splat(0), SKIN_TOLERANCE / 64, push) &&
           dvec3_norm(*push) <= longest;
}

/* False if no push would help. */
static bool best_push(const touches *near, double skin, dvec3 *push) {
    if (push_to(near, skin, near->known - skin, push)) {
        return true;
    }
    double possible = near->tightest;
    double impossible = skin;
    for (int i = 0; i < BISECTIONS; i++) {
        const double wanted = (possible + impossible) / 2;
        dvec3 tried;
        if (push_to(near, wanted, near->known - real_max(wanted, 0), &tried)) {
            possible = wanted;
            *push = tried;
        } else {
            impossible = wanted;
        }
    }
    return possible > near->tightest + SKIN_TOLERANCE / 4;
}

void extricate_gently(vicinity *around, dvec3 *at, touches *resting) {
    const double skin = around->traits->skin;
    for (int i = 0; i < MAX_PUSHES && touches_are_tight(around, resting); i++) {
        const double missing = skin - resting->tightest;
        const double longest =
            real_min(LONGEST_PUSH * missing, missing + around->mover.form->size + skin);
        touches near;
        touches_find(around, *at, skin + longest, &near);
        dvec3 push;
        if (!best_push(&near, skin, &push)) {
            return;
        }
        *at = dvec3_add(*at, push);
        touches_at_skin(around, *at, resting);
    }
}

static bool is_caught_in(const touches *resting, const body *other) {
    for (int i = 0; i < resting->count; i++) {
        if (resting->items[i].owner == other && resting->items[i].near.distance < -SLIGHT_OVERLAP) {
            return true;
        }
    }
    return false;
}

/* Whether the character's middle would go through a surface. It may leave a solid that it is in,
 * and with `caught`, cross whatever that says it overlaps. */
static bool crosses_a_surface(vicinity *around, dvec3 at, dvec3 way, double length,
                              const touches *caught) {
    const bounds box = vicinity_box(around, at, dvec3_step(at, way, length), 0);
    vicinity_cover(around, box, at);
    for (size_t i = 0; i < around->neighbours.count; i++) {
        const body *other = around->neighbours.items[i].of;
        const dquat back = dquat_inverse(other->at.rotation);
        const dvec3 from = dvec3_sub(dvec3_add(at, around->mover.box.centre),
                                     vicinity_placement(around, other).position);
        const ray line = {dquat_rotate(back, from), dquat_rotate(back, way)};
        shape_hit first;
        if (!other->is_character && (caught == NULL || !is_caught_in(caught, other)) &&
            shape_raycast(other->shape, &line, length, false, &first) && first.hit.distance > 0) {
            return true;
        }
    }
    return false;
}

/* Up, the normals, eight level ways and four that rise, and down. */
static int list_ways(const touches *resting, dvec3 up, dvec3 ways[FIXED_WAYS + MAX_TOUCHES]) {
    const dvec3 side = dvec3_perpendicular(up);
    const dmat3 axes = {{side, dvec3_cross(up, side), up}};
    int count = 0;
    ways[count++] = up;
    for (int i = 0; i < resting->count; i++) {
        ways[count++] = resting->items[i].near.normal;
    }
    for (int i = 0; i < 8; i++) {
        const double x = i & 1 ? 1 : -1;
        const double y = i & 2 ? 1 : -1;
        const dvec3 level = i & 4 ? dvec3_of(x, y, 0) : dvec3_of(x + y, x - y, 0);
        ways[count++] = dvec3_unit(dmat3_apply(&axes, level));
        if (i < 4) {
            ways[count++] = dvec3_unit(dmat3_apply(&axes, dvec3_of(level.x, level.y, 2)));
        }
    }
    ways[count++] = dvec3_negate(up);
    return count;
}

static bool find_clear_place(vicinity *around, dvec3 up, const touches *resting, bool may_cross,
                             dvec3 *at) {
    dvec3 ways[FIXED_WAYS + MAX_TOUCHES];
    const int count = list_ways(resting, up, ways);
    double length = real_max(around->mover.form->size, -resting->tightest) / 8;
    for (int ring = 0; ring < SEARCH_RINGS; ring++, length *= sqrt(2)) {
        for (int i = 0; i < count; i++) {
            const placement there = {dvec3_step(*at, ways[i], length), around->mover.rotation};
            if (!vicinity_is_blocked(around, around->mover.form, &there, 0) &&
                !crosses_a_surface(around, *at, ways[i], length, may_cross ? resting : NULL)) {
                *at = there.position;
                return true;
            }
        }
    }
    return false;
}

void extricate_by_search(vicinity *around, dvec3 up, dvec3 *at, touches *resting) {
    /* One that was put here has no side of a surface to stay on. Of two characters that have been
     * pressed together, the one with room will make way. */
    const bool was_put_here = !around->traits->has_been_clear;
    bool caught = false;
    for (int i = 0; i < resting->count; i++) {
        const touch *next = &resting->items[i];
        caught |=
            next->near.distance < -SLIGHT_OVERLAP && (was_put_here || !next->owner->is_character);
    }
    if (caught && (find_clear_place(around, up, resting, false, at) ||
                   (was_put_here && find_clear_place(around, up, resting, true, at)))) {
        touches_at_skin(around, *at, resting);
        extricate_gently(around, at, resting);
    }
}
