/* Branch and bound. Newton's method gives a distance that is attained, and the nodes are divided
 * until each pair of them is shown to be no nearer, or leads Newton's method somewhere better. */
#include "shape/curved_near.h"

/* Where whole surfaces are equally near, there is no end of cells. After each this many steps, the
 * search settles for half the precision, so that it still comes to every part of them. */
enum { PATIENCE = 1 << 12 };

typedef struct {
    curved_pair *pair;
    curved_nearest *nearest;
    double limit; /* Nodes further apart than this are left out. */
    double slack, finest;
    unsigned patience;
    /* The planes through the closest points so far, each in its own part's frame. */
    dvec3 ways[2];
    double levels[2];
    double spare; /* How far past its plane each side may reach. */
    bool done;
    bool seeks_point; /* b's core is `point`, and a is not stretched. */
    dvec3 point;
} near_search;

static void set_limit(near_search *self) {
    const double best = self->nearest->best.distance;
    const double slack =
        best < INFINITY
            ? real_max(self->slack, self->nearest->leeway * (best - self->nearest->enough))
            : 0;
    /* It stays above 0, since where surfaces cross, the depth may be anything. */
    self->limit = real_min(self->nearest->reach, real_max(best - slack, best / 2));
    self->done = best <= self->nearest->enough || self->pair->work->out_of_memory;
    if (best < INFINITY) {
        const encounter *place = &self->nearest->best;
        const pose *b_in_a = &self->pair->b_in_a;
        self->pair->planes++;
        self->ways[0] = place->normal;
        self->ways[1] = dvec3_negate(dmat3_apply_transposed(&b_in_a->rotation, place->normal));
        self->levels[0] = dvec3_dot(place->normal, place->a.jet.point);
        self->levels[1] = dvec3_dot(place->normal, b_in_a->position) - self->levels[0] - best;
        self->spare = (best - self->limit) / 2;
    }
}

static void offer(near_search *self, encounter *found) {
    curved_pair_approach(self->pair, self->nearest->enough, found);
    self->pair->steps += found->effort / EFFORT_PER_STEP;
    if (found->distance < self->nearest->best.distance) {
        if (found->distance > self->nearest->enough) {
            curved_pair_follow(self->pair, found);
        }
        self->nearest->best = *found;
        set_limit(self);
    }
}

static void skip(near_search *self, double gap) {
    self->nearest->least_skipped = real_min(self->nearest->least_skipped, gap);
}

/* How far a node reaches past its side's plane. */
static double rise_of(const near_search *self, int side, curved_node *node) {
    if (node->plane != self->pair->planes) {
        node->plane = self->pair->planes;
        node->is_judged = false;
        node->rise = node_reach(node, self->ways[side]) - self->levels[side];
    }
    return node->rise;
}

static bool stays_behind(const near_search *self, int side, curved_node *node);

static bool children_stay_behind(const near_search *self, int side, curved_node *node) {
    if (node->rise > node->thickness + self->spare || node->thickness <= self->finest) {
        return false;
    }
    const dvec3 normal = self->nearest->best.normal;
    const node_loan loan = curved_pair_divide(self->pair, side, node, normal);
    bool behind = true;
    for (int i = 0; behind && i < node->child_count; i++) {
        behind =
            ++self->pair->steps < self->patience && stays_behind(self, side, &node->children[i]);
    }
    curved_pair_return(self->pair, node, &loan);
    return behind;
}

/* Whether the surface in a node stays behind its side's plane, but for a share of the slack. Where
 * both are convex, this settles all around the closest points with no search of pairs. */
static bool stays_behind(const near_search *self, int side, curved_node *node) {
    if (rise_of(self, side, node) <= self->spare || node->is_judged) {
        return node->rise <= self->spare;
    }
    const curved_side *own = &self->pair->sides[side];
    const curved *of = own->of->curved;
    bool behind = false;
    node->is_judged = true;
    if (of != NULL && of->form.solid != NULL) {
        behind = node->cell != NULL && children_stay_behind(self, side, node);
    } else if (of != NULL && (node->kind == NODE_LEAF || node->kind == NODE_PIECE)) {
        const surface_cell *leaf = &of->leaves[of->boxes[node->index].leaf].cell;
        const surface_cell whole = surface_whole_piece(&of->form, leaf->piece);
        const dvec3 way = self->ways[side];
        behind = bezier_stays_below(
            &of->form.patches[leaf->piece], node->kind == NODE_LEAF ? leaf : &whole,
            own->map == NULL ? way : dmat3_apply_transposed(&own->map->rotation, way),
            self->levels[side] + self->spare,
            side == 0 ? &self->nearest->best.a.spot : &self->nearest->best.b.spot);
    }
    node->rise = behind ? self->spare : node->rise;
    return behind;
}

static bool both_stay_behind(near_search *self, curved_node *const nodes[2]) {
    if (self->nearest->best.distance == INFINITY) {
        return false;
    }
    for (int side = 0; side < 2; side++) {
        const node_kind kind = nodes[side]->kind;
        if (rise_of(self, side, nodes[side]) > self->spare &&
            (nodes[side]->is_judged || kind == NODE_GROUP || kind == NODE_BRANCH)) {
            return false;
        }
    }
    if (!stays_behind(self, 1, nodes[1]) || !stays_behind(self, 0, nodes[0])) {
        return false;
    }
    skip(self, self->nearest->best.distance - real_max(nodes[0]->rise + nodes[1]->rise, 0));
    return true;
}

/* True if two small nodes need no dividing. */
static bool settle(near_search *self, curved_node *const nodes[2], double gap, bool is_last) {
    const double best = self->nearest->best.distance;
    const double at_most = real_max(gap, 0) + nodes[0]->thickness + nodes[1]->thickness;
    encounter found;
    if (is_last || best == INFINITY || at_most < real_min(self->limit, best - self->slack / 2)) {
        /* At a singular point, the middle of the last cell is as near as the surface is found. */
        if (curved_pair_spots(self->pair, nodes, &found) ||
            (is_last && nodes[0]->size <= 8 * self->finest)) {
            offer(self, &found);
        }
    }
    /* Newton's method may have strayed to another place, and left the hulls' promise unmet. However
     * small a gap it found there, hulls that meet may hold a crossing. */
    if (is_last && !self->done &&
        (gap <= 0 || at_most + self->finest < self->nearest->best.distance) &&
        curved_pair_closest_spots(self->pair, nodes, &found)) {
        offer(self, &found);
    }
    if (is_last || gap > self->limit) {
        skip(self, gap);
        return true;
    }
    return self->done || (self->nearest->best.distance < best && both_stay_behind(self, nodes));
}

/* A stored box's axes are square only to the precision of floats. */
ALWAYS_INLINE double gap_to_point(const curved_node *box, dvec3 point) {
    const dvec3 way = dvec3_sub(point, box->centre);
    double sum = 0;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const double past = fabs(dvec3_dot(way, box->axes[k])) - box->half.raw[k];
        sum += (past + fabs(past)) * past;
    }
    return sqrt(sum / 2) * (1 - 1e-6) - 1e-6 * box->size;
}

static node_gap measure(const near_search *self, curved_node *const nodes[2], dvec3 axis) {
    const encounter *best = &self->nearest->best;
    if (best->distance < INFINITY) {
        if (self->seeks_point && nodes[0]->has_box) {
            return (node_gap){gap_to_point(nodes[0], self->point), best->normal};
        }
        const double gap = best->distance - rise_of(self, 0, nodes[0]) - rise_of(self, 1, nodes[1]);
        if (gap > self->limit) {
            return (node_gap){gap, best->normal};
        }
    }
    return curved_pair_gap(self->pair, nodes, axis, self->limit);
}

static void search(near_search *self, curved_node *const nodes[2], const node_gap *between) {
    if (++self->pair->steps >= self->patience) {
        self->patience = self->pair->steps + PATIENCE;
        self->slack *= 2;
        self->finest = self->slack / 4;
        set_limit(self);
    }
    const int side = curved_pair_choose(nodes, self->finest);
    if (both_stay_behind(self, nodes) || (node_is_small(nodes[0]) && node_is_small(nodes[1]) &&
                                          settle(self, nodes, between->gap, side < 0))) {
        return;
    }
    curved_node *divided = nodes[side];
    const node_loan loan = curved_pair_divide(self->pair, side, divided, between->axis);
    curved_node *next[2] = {nodes[0], nodes[1]};
    node_gap gaps[BVH_WIDTH];
    double keys[BVH_WIDTH];
    int order[BVH_WIDTH];
    for (int i = 0; i < divided->child_count; i++) {
        next[side] = &divided->children[i];
        gaps[i] = measure(self, next, between->axis);
        keys[i] = gaps[i].gap;
    }
    order_by(keys, divided->child_count, order);
    for (int i = 0; i < divided->child_count && !self->done; i++) {
        if (keys[order[i]] > self->limit) {
            skip(self, keys[order[i]]);
            break;
        }
        next[side] = &divided->children[order[i]];
        search(self, next, &gaps[order[i]]);
    }
    curved_pair_return(self->pair, divided, &loan);
}

bool curved_find_nearest(curved_pair *pair, curved_nearest *nearest) {
    near_search self = {pair, nearest, .slack = CURVED_SLACK * pair->finest, .finest = pair->finest,
                        .patience = pair->steps + PATIENCE};
    curved_node *const roots[2] = {&pair->sides[0].root, &pair->sides[1].root};
    const node_gap whole = curved_pair_gap(pair, roots, dvec3_of(0, 1, 0), nearest->reach);
    self.seeks_point =
        roots[1]->kind == NODE_FLAT && roots[1]->size == 0 && pair->sides[0].map == NULL;
    self.point = pose_apply(&pair->b_in_a, roots[1]->centre);
    nearest->best.distance = INFINITY;
    nearest->least_skipped = INFINITY;
    if (whole.gap > nearest->reach) {
        nearest->least_skipped = whole.gap;
        return false;
    }
    set_limit(&self);
    if (nearest->resumes) {
        encounter found = nearest->best;
        offer(&self, &found);
    }
    const uint32_t steps_before = pair->steps;
    if (!self.done) {
        search(&self, roots, &whole);
    }
    pair->work->curved_steps += pair->steps - steps_before;
    pair->work->counts.gave_up += self.slack > 4 * CURVED_SLACK * pair->finest;
    nearest->resumes |= nearest->best.distance < INFINITY;
    skip(&self, nearest->best.distance);
    return nearest->best.distance <= nearest->reach && nearest->best.distance < INFINITY;
}

static bool survey_nodes(curved_pair *pair, curved_survey *survey, curved_node *const nodes[2],
                         dvec3 hint) {
    const node_gap between = curved_pair_gap(pair, nodes, hint, survey->reach);
    if (between.gap > survey->reach) {
        return true;
    }
    if (node_is_small(nodes[0]) && node_is_small(nodes[1])) {
        return survey->visit(survey, nodes, &between);
    }
    const int side = curved_pair_choose(nodes, INFINITY);
    curved_node *next[2] = {nodes[0], nodes[1]};
    const node_loan loan = curved_pair_divide(pair, side, nodes[side], between.axis);
    bool goes_on = true;
    for (int i = 0; goes_on && i < nodes[side]->child_count; i++) {
        next[side] = &nodes[side]->children[i];
        goes_on = survey_nodes(pair, survey, next, between.axis);
    }
    curved_pair_return(pair, nodes[side], &loan);
    return goes_on;
}

void curved_survey_near(curved_pair *pair, curved_survey *survey) {
    survey_nodes(pair, survey, (curved_node *[]){&pair->sides[0].root, &pair->sides[1].root},
                 dvec3_of(0, 1, 0));
}
