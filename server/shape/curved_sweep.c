/* Conservative advancement on pairs of nodes, which are divided as they come near. Newton's method
 * in time gives a touch that does happen, and the rest of the search shows that none is sooner. */
#include "shape/curved_pair.h"
#include "shape/curved_query.h"

enum { MAX_ADVANCES = 24, NEWTON_STEPS = 40, PATIENCE = 1 << 14 };

typedef struct {
    curved_pair pair;
    const motion *move;
    double level; /* The distance between cores at which they touch. */
    double from, until;
    double lead; /* The slack, as a time. */
    double finest;
    /* The smaller part is advanced against planes that are fixed in the larger, since the bound on
     * turning grows with the mover's size. */
    int mover;
    motion relative;
    double extent;
    unsigned steps, patience;
    bool found;
    timed_contact *first;
} curved_sweep;

typedef struct {
    double time; /* INFINITY if they stay apart. */
    dvec3 axis;
} arrival;

static motion_state move_to(curved_sweep *self, double time) {
    const motion_state now = motion_state_at(self->move, time);
    self->pair.b_in_a = now.at;
    return now;
}

static double closing_speed(const motion_state *now, dvec3 normal, dvec3 on_b) {
    const dvec3 arm = dvec3_sub(on_b, now->at.position);
    return -dvec3_dot(normal, dvec3_add(now->velocity, dvec3_cross(now->spin, arm)));
}

/* A time before which two nodes surely do not touch, and by which they are near for their size. */
static arrival arrive(curved_sweep *self, curved_node *const nodes[2], arrival at) {
    const bool small = node_is_small(nodes[0]) && node_is_small(nodes[1]);
    const double near = small ? (nodes[0]->thickness + nodes[1]->thickness) / 4
                              : real_max(node_is_small(nodes[0]) ? 0 : nodes[0]->size,
                                         node_is_small(nodes[1]) ? 0 : nodes[1]->size) /
                                    64;
    dvec3 corners[8];
    convex hull = node_hull(nodes[self->mover], corners);
    hull.extent = real_min(hull.extent, self->extent);
    for (int step = 0; step < MAX_ADVANCES && at.time <= self->until; step++) {
        const motion_state now = motion_state_at(&self->relative, at.time);
        self->pair.b_in_a = self->mover == 1 ? now.at : pose_inverse(&now.at);
        const double close = self->level + near + ADVANCE_TOLERANCE;
        const node_gap between =
            curved_pair_gap(&self->pair, nodes, at.axis, step == 0 ? close : INFINITY);
        at.axis = between.axis;
        if (between.gap <= close) {
            return at;
        }
        const double left = self->until - at.time;
        const dvec3 normal =
            self->mover == 1 ? at.axis : dvec3_negate(dmat3_apply(&now.at.rotation, at.axis));
        const double level = node_reach(nodes[!self->mover], normal) + self->level;
        const double safe = convex_time_above(&hull, &self->relative, &now, normal, level,
                                              between.gap - self->level, left);
        at.time = safe >= left ? INFINITY : at.time + safe;
    }
    at.time = at.time <= self->until ? at.time : INFINITY;
    return at;
}

static void keep_touch(curved_sweep *self, double time, const contact *touch) {
    *self->first = (timed_contact){time, *touch};
    self->found = true;
    self->until = time - self->lead;
}

/* Follows the closest points from these nodes, as time goes on, until they touch or turn away. */
static void close_in(curved_sweep *self, curved_node *const nodes[2], arrival at) {
    encounter place;
    if (!curved_pair_spots(&self->pair, nodes, &place)) {
        return;
    }
    const double limit = self->until;
    double apart = -INFINITY; /* The latest time known to be too soon, and the first too late. */
    double across = INFINITY;
    encounter before = place;
    for (int step = 0; step < NEWTON_STEPS; step++) {
        const motion_state now = move_to(self, at.time);
        curved_pair_solve(&self->pair, &place);
        curved_pair_follow(&self->pair, &place);
        self->steps += place.effort / EFFORT_PER_STEP;
        const double excess = place.distance - self->level;
        const bool passed =
            place.distance == 0 || (apart > -INFINITY && dvec3_dot(place.normal, at.axis) < -0.5);
        if (excess <= ADVANCE_TOLERANCE) {
            contact touch = curved_pair_contact(&self->pair, &place);
            touch.near.normal = passed ? at.axis : touch.near.normal;
            keep_touch(self, at.time, &touch);
            if (apart == -INFINITY || (!passed && excess >= 0)) {
                return;
            }
        }
        const double closing = passed ? 0 : closing_speed(&now, place.normal, place.b.jet.point);
        const double next =
            closing > 0 ? at.time + (excess - ADVANCE_TOLERANCE / 2) / closing : INFINITY;
        if (passed || excess < 0) {
            across = at.time;
            place = passed ? before : place;
        } else {
            apart = at.time;
            at.axis = place.normal;
            before = place;
        }
        if (across == INFINITY && next > limit) {
            return;
        }
        at.time = next > apart && next < across ? next : (apart + across) / 2;
    }
}

/* Nodes that are as thin as any get stand for their surfaces. */
static void touch_hulls(curved_sweep *self, curved_node *const nodes[2], double from) {
    dvec3 corners[2][8];
    const convex fixed = node_hull(nodes[!self->mover], corners[0]);
    const convex mover = node_hull(nodes[self->mover], corners[1]);
    touch_time touch;
    if (from > self->until ||
        !convex_first_touch(&fixed, &mover, &self->relative, self->level, from, self->until,
                            &(feature_cache){0}, self->pair.work, &touch)) {
        return;
    }
    if (self->mover == 0) {
        const pose then = motion_pose(self->move, touch.time);
        touch.near = proximity_moved(&touch.near, &then);
        touch.near = proximity_flipped(&touch.near);
    }
    const double until = self->until;
    close_in(self, nodes, (arrival){touch.time, touch.near.normal});
    if (self->until == until || self->until > touch.time) {
        const part *of_b = self->pair.sides[1].of;
        touch.near.distance -= of_b->piece.radius;
        keep_touch(self, touch.time,
                   &(contact){touch.near, self->pair.sides[0].of, of_b, nodes[0]->cell->piece,
                              nodes[1]->cell == NULL ? nodes[1]->index : nodes[1]->cell->piece});
    }
}

/* Whether there is time for the nodes to close by more than their hulls can be out. */
static bool may_touch_sooner(curved_sweep *self, curved_node *const nodes[2], const arrival *at) {
    const motion_state now = move_to(self, at->time);
    const double closing = closing_speed(&now, at->axis, nodes[0]->centre);
    return (at->time == self->from && nodes[0]->kind == NODE_LEAF) ||
           closing * (self->until - at->time) > 2 * (nodes[0]->thickness + nodes[1]->thickness);
}

static void search(curved_sweep *self, curved_node *const nodes[2], arrival at) {
    /* Surfaces that slide all along each other have no end of cells that nearly touch. */
    if (++self->steps >= self->patience) {
        self->patience = self->steps + PATIENCE;
        self->finest *= 2;
    }
    const int side = curved_pair_choose(nodes, self->finest);
    if (side < 0) {
        touch_hulls(self, nodes, at.time);
        return;
    }
    if (node_is_small(nodes[0]) && node_is_small(nodes[1]) && may_touch_sooner(self, nodes, &at)) {
        close_in(self, nodes, at);
    }
    if (at.time > self->until) {
        return;
    }
    curved_node *divided = nodes[side];
    curved_node *next[2] = {nodes[0], nodes[1]};
    move_to(self, at.time);
    const node_loan loan = curved_pair_divide(&self->pair, side, divided, at.axis);
    arrival arrivals[BVH_WIDTH];
    double times[BVH_WIDTH];
    int order[BVH_WIDTH];
    for (int i = 0; i < divided->child_count; i++) {
        next[side] = &divided->children[i];
        arrivals[i] = arrive(self, next, at);
        times[i] = arrivals[i].time;
    }
    order_by(times, divided->child_count, order);
    for (int i = 0; i < divided->child_count && times[order[i]] <= self->until; i++) {
        next[side] = &divided->children[order[i]];
        search(self, next, arrivals[order[i]]);
    }
    curved_pair_return(&self->pair, divided, &loan);
}

bool curved_first_touch(const part_pair *pair, const motion *move, double target, double from,
                        double until, workspace *work, timed_contact *first) {
    const double extents[2] = {bounds_extent(&pair->a->core), bounds_extent(&pair->b->core)};
    curved_sweep self = {.move = move,
                         .level = target + pair->b->piece.radius,
                         .from = from,
                         .until = until,
                         .mover = extents[1] <= extents[0],
                         .patience = PATIENCE,
                         .first = first};
    if (self.level < 0) {
        return false;
    }
    const arena_mark mark = arena_save(work->scratch);
    curved_pair_start(&self.pair, pair, work);
    self.finest = self.pair.finest;
    self.relative = self.mover == 1 ? *move : motion_reversed(move);
    self.extent = extents[self.mover];
    self.lead = CURVED_SLACK * self.finest /
                (dvec3_norm(move->travel) + motion_swing(&self.relative, self.extent) + 1e-30);
    self.lead = real_min(self.lead, 1e-5);
    curved_node *const roots[2] = {&self.pair.sides[0].root, &self.pair.sides[1].root};
    const arrival at = arrive(&self, roots, (arrival){from, dvec3_of(0, 1, 0)});
    if (at.time <= until) {
        search(&self, roots, at);
    }
    work->curved_steps += self.steps;
    work->counts.gave_up += self.finest > 64 * self.pair.finest;
    arena_restore(work->scratch, mark);
    return self.found;
}
