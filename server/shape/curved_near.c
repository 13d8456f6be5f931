/* Branch and bound. Newton's method gives a distance that is attained, and the nodes are divided
 * until each pair of them is shown to be no nearer, or leads Newton's method somewhere better. */
#include "shape/curved_near.h"

/* Another place must be nearer by this many times the finest cell to be worth the search. */
#define SLACK 20

/* Where whole surfaces are equally near, there is no end of cells. After each this many steps, the
 * search settles for half the precision, so that it still comes to every part of them. */
enum { PATIENCE = 1 << 12 };

typedef struct {
    curved_pair *pair;
    curved_nearest *nearest;
    double limit; /* Nodes further apart than this are left out. */
    double slack, finest;
    unsigned steps;
    bool done;
} near_search;

static void set_limit(near_search *self) {
    const double best = self->nearest->best.distance;
    /* It stays above 0, since where surfaces cross, the depth may be anything. */
    self->limit = real_min(self->nearest->reach, real_max(best - self->slack, best / 2));
    self->done = best <= self->nearest->enough || self->pair->work->out_of_memory;
    self->pair->planes++;
}

static void offer(near_search *self, encounter *found) {
    curved_pair_solve(self->pair, found);
    if (found->distance < self->nearest->best.distance) {
        if (found->distance > self->nearest->enough) {
            curved_pair_follow(self->pair, found);
        }
        self->nearest->best = *found;
        set_limit(self);
    }
}

/* Whether a node stays behind the plane through its side's closest point, but for half the slack.
 * This settles the cells around that point at once, where their hulls would take many halvings. */
static bool is_behind(const near_search *self, int side, curved_node *node) {
    const curved_pair *pair = self->pair;
    if (node->plane == pair->planes) {
        return node->is_behind;
    }
    const encounter *best = &self->nearest->best;
    const curved_side *own = &pair->sides[side];
    dvec3 way = best->normal;
    dvec3 point = best->a.jet.point;
    if (side == 1) {
        way = dvec3_negate(dmat3_apply_transposed(&pair->b_in_a.rotation, way));
        point = pose_unapply(&pair->b_in_a, best->b.jet.point);
    }
    const double spare = (best->distance - self->limit) * (pair->sides[1].of->curved ? 0.5 : 0.9);
    const double level = dvec3_dot(way, point) + (node->cell == NULL ? spare / 9 : spare);
    const double rise = node_reach(node, way) - level;
    node->plane = pair->planes;
    node->is_behind = rise <= 0;
    if (rise > 0 && node->kind == NODE_LEAF && own->of->curved->form.patches != NULL) {
        node->is_behind = bezier_stays_below(
            &own->of->curved->form.patches[node->cell->piece], node->cell,
            own->map == NULL ? way : dmat3_apply_transposed(&own->map->rotation, way), level);
    }
    return node->is_behind;
}

static void skip(near_search *self, double gap) {
    self->nearest->least_skipped = real_min(self->nearest->least_skipped, gap);
}

/* True if two small nodes need no dividing. */
static bool settle(near_search *self, curved_node *const nodes[2], double gap, bool is_last) {
    const double best = self->nearest->best.distance;
    const double at_most = real_max(gap, 0) + nodes[0]->thickness + nodes[1]->thickness;
    if (best < INFINITY && is_behind(self, 1, nodes[1]) && is_behind(self, 0, nodes[0])) {
        skip(self, self->limit);
        return true;
    }
    encounter found;
    if (is_last || best == INFINITY || at_most < real_min(self->limit, best - self->slack / 2)) {
        /* At a singular point, the middle of the last cell is as near as the surface is found. */
        if (curved_pair_spots(self->pair, nodes, &found) ||
            (is_last && nodes[0]->size <= 8 * self->finest)) {
            offer(self, &found);
        }
    }
    if (is_last || gap > self->limit) {
        skip(self, gap);
        return true;
    }
    return self->done;
}

static void search(near_search *self, curved_node *const nodes[2], const node_gap *between) {
    if (++self->steps % PATIENCE == 0) {
        self->slack *= 2;
        self->finest = self->slack / 4;
        set_limit(self);
    }
    const int side = curved_pair_choose(nodes, self->finest);
    if (node_is_small(nodes[0]) && node_is_small(nodes[1]) &&
        settle(self, nodes, between->gap, side < 0)) {
        return;
    }
    curved_node *divided = nodes[side];
    const node_loan loan = curved_pair_divide(self->pair, side, divided, between->axis);
    const encounter *best = &self->nearest->best;
    const dvec3 hint =
        best->distance < INFINITY && divided->kind != NODE_CELL ? best->normal : between->axis;
    curved_node *next[2] = {nodes[0], nodes[1]};
    node_gap gaps[BVH_WIDTH];
    double keys[BVH_WIDTH];
    int order[BVH_WIDTH];
    for (int i = 0; i < divided->child_count; i++) {
        next[side] = &divided->children[i];
        gaps[i] = curved_pair_gap(self->pair, next, hint, self->limit);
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
    near_search self = {pair, nearest, .slack = SLACK * pair->finest, .finest = pair->finest};
    curved_node *const roots[2] = {&pair->sides[0].root, &pair->sides[1].root};
    const node_gap whole = curved_pair_gap(pair, roots, dvec3_of(0, 1, 0), nearest->reach);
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
    if (!self.done) {
        search(&self, roots, &whole);
    }
    pair->work->counts.gave_up += self.slack > 4 * SLACK * pair->finest;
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
