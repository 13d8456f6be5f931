#include "world/move/touch.h"

enum { MAX_PASSES = 4 };

typedef struct {
    vicinity *around;
    dvec3 at;
    double reach;
    touches *found;
    const obstacle *sources[MAX_TOUCHES]; /* NULL for a whole body. */
    bool undecided;                       /* Another pass may find more. */
} survey;

static bool is_hidden(const survey *s, const obstacle *candidate) {
    for (int i = 0; i < s->found->count; i++) {
        if (s->sources[i] == candidate ||
            obstacle_is_behind(candidate, &s->found->items[i].side, SKIN_TOLERANCE / 4)) {
            return true;
        }
    }
    return false;
}

static void drop(survey *s, int index) {
    const int last = --s->found->count;
    s->found->items[index] = s->found->items[last];
    s->sources[index] = s->sources[last];
}

/* False if the new touch is the one to leave out. */
static bool make_room(survey *s, double gap) {
    touches *found = s->found;
    int furthest = 0;
    for (int i = 1; i < found->count; i++) {
        furthest =
            found->items[i].near.distance > found->items[furthest].near.distance ? i : furthest;
    }
    const double worst = found->items[furthest].near.distance;
    found->known = real_min(found->known, real_max(worst, gap));
    if (worst > gap) {
        drop(s, furthest);
    }
    return worst > gap;
}

static void add(survey *s, const neighbour *owner, const proximity *near, const part *of,
                uint32_t piece, const obstacle *source) {
    const halfspace side = {near->normal, dvec3_dot(near->normal, near->point) + owner->padding};
    for (int i = s->found->count - 1; i >= 0; i--) {
        if (s->sources[i] != NULL && obstacle_is_behind(s->sources[i], &side, SKIN_TOLERANCE / 4)) {
            drop(s, i);
            s->undecided = true; /* What that one hid need not be behind this one. */
        }
    }
    if (s->found->count < MAX_TOUCHES || make_room(s, near->distance)) {
        s->sources[s->found->count] = source;
        s->found->items[s->found->count++] = (touch){*near, side, owner->of, of, piece};
        s->found->tightest = real_min(s->found->tightest, near->distance);
    }
}

/* False if it turns out that the character's core is in some body, which is then marked. */
static bool touch_obstacles(survey *s) {
    vicinity *around = s->around;
    obstacle *const end = around->obstacles.items + around->obstacles.count;
    s->found->count = 0;
    s->found->tightest = s->found->known = s->reach;
    /* Faces first: they are quick, and hide most of the rest. */
    s->undecided = true;
    for (int pass = 0; pass < MAX_PASSES && s->undecided; pass++) {
        s->undecided = false;
        for (obstacle *next = around->obstacles.items; next != end; next++) {
            neighbour *owner = &around->neighbours.items[next->neighbour];
            if (obstacle_least_gap(next, s->at) > s->reach || owner->is_entered ||
                is_hidden(s, next)) {
                continue;
            }
            proximity near;
            if (pass == 0 && !obstacle_faces(next, &around->mover, s->at, &near)) {
                s->undecided = true;
                continue;
            }
            if (pass > 0 && !obstacle_measure(next, &around->mover, s->at, around->work, &near)) {
                owner->is_entered = true;
                return false;
            }
            if (near.distance <= s->reach) {
                add(s, owner, &near, next->of, next->piece, next);
            }
        }
    }
    return true;
}

static void touch_whole_body(survey *s, const neighbour *owner) {
    const vicinity *around = s->around;
    const pose relative = vicinity_pose_in(around, owner->of, s->at);
    contact deepest;
    contact_regions regions;
    if (!shape_contact(owner->of->shape, around->mover.form, &relative, s->reach + owner->padding,
                       &(contact_cache){0}, around->work, &deepest, &regions)) {
        return;
    }
    const placement at = vicinity_placement(around, owner->of);
    for (int i = 0; i < regions.count; i++) {
        contact region;
        contact_to_world(&regions.items[i], &at, &region);
        region.near.distance -= owner->padding;
        add(s, owner, &region.near, region.part_a, region.piece_a, NULL);
    }
}

/* What is wholly inside a solid mesh is near none of its triangles. */
static bool is_inside(const vicinity *around, const neighbour *solid, dvec3 at) {
    const pose relative = vicinity_pose_in(around, solid->of, at);
    return shape_within(solid->of->shape, around->mover.form, &relative, 0, &(contact_cache){0},
                        around->work);
}

void touches_find(vicinity *around, dvec3 at, double reach, touches *found) {
    const bounds box = vicinity_box(around, at, at, reach);
    vicinity_cover(around, box, at);
    for (size_t i = 0; i < around->neighbours.count; i++) {
        neighbour *next = &around->neighbours.items[i];
        next->is_entered =
            !next->is_whole && next->of->shape->solid_mesh && is_inside(around, next, at);
    }
    survey s;
    s.around = around;
    s.at = at;
    s.reach = reach;
    s.found = found;
    while (!touch_obstacles(&s)) {
    }
    for (size_t i = 0; i < around->neighbours.count; i++) {
        const neighbour *next = &around->neighbours.items[i];
        if (next->is_whole || next->is_entered) {
            touch_whole_body(&s, next);
        }
    }
}
