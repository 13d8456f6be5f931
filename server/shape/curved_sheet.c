#include "shape/curved_sheet.h"

#include "shape/curved_escape.h"

enum { MAX_CROSSINGS = 512, MAX_SEARCHES = 32, MAX_SAMPLES = 1024 };

typedef struct {
    curved_survey survey;
    curved_escape local;
    const part_pair *parts;
    double shallow, most;
    contact_regions regions;
    int crossings, searches, samples;
    bool failed;
} region_search;

static dvec3 way_of(const region_search *self, int region) {
    const proximity *near = &self->regions.items[region].near;
    return dvec3_scale(near->normal, self->local.skin - near->distance);
}

static bool is_explained(region_search *self, const encounter *crossing) {
    for (int i = 0; i < self->regions.count; i++) {
        if (curved_escape_clears(&self->local, crossing, way_of(self, i))) {
            return true;
        }
    }
    return false;
}

/* Starts from the spots in `crossing`, and adds a region if they lead to a new place. */
static void add_region_from(region_search *self, encounter *crossing) {
    curved_escape *local = &self->local;
    curved_pair *pair = local->pair;
    pair->b_in_a = self->parts->b_in_a;
    curved_pair_solve(pair, crossing);
    if (crossing->distance > self->survey.reach) {
        return;
    }
    self->crossings++;
    curved_escape_start(local, pair, self->parts, true);
    if (!is_explained(self, crossing)) {
        curved_escape_from(local, crossing, 0, self->most, self->shallow);
        self->failed = local->way_count == 0 || ++self->searches == MAX_SEARCHES;
        if (!self->failed && curved_escape_length(local) > 0) {
            regions_add(&self->regions, &local->ways[local->best].against.planes[0]);
        }
    }
    pair->b_in_a = self->parts->b_in_a;
}

static bool add_region_at(curved_survey *survey, curved_node *const nodes[2], const node_gap *gap) {
    (void)gap;
    region_search *self = CONTAINER_OF(survey, region_search, survey);
    encounter crossing;
    if (curved_pair_spots(self->local.pair, nodes, &crossing)) {
        add_region_from(self, &crossing);
    }
    return !self->failed && self->crossings < MAX_CROSSINGS;
}

/* Two crossings may share a pair of leaves. Clearing one shows the other. */
static void add_hidden_regions(region_search *self) {
    curved_pair *pair = self->local.pair;
    for (int i = 0; i < self->regions.count && !self->failed; i++) {
        curved_nearest after = {.reach = self->survey.reach, .enough = self->survey.reach};
        pair->b_in_a.position = dvec3_add(self->parts->b_in_a.position, way_of(self, i));
        if (curved_find_nearest(pair, &after)) {
            add_region_from(self, &after.best);
        }
    }
    pair->b_in_a = self->parts->b_in_a;
}

static bool holds(const part *of, dvec3 point, workspace *work) {
    if (!part_is_convex(of)) {
        return part_holds(of, point);
    }
    const convex dot = convex_polytope(CONVEX_POINT, &polytope_point, &point);
    const pose same = pose_from_offset(dvec3_splat(0));
    proximity near;
    bool cores_meet = false;
    return convex_gap(&of->piece, &dot, &same, 0, &(feature_cache){0}, work, &near, &cores_meet);
}

/* Whether a point of the sheet, in its own frame, is in the solid wherever the regions send b. */
static bool stays_buried(const region_search *self, int sheet, dvec3 point) {
    for (int i = -1; i < self->regions.count; i++) {
        pose b_in_a = self->parts->b_in_a;
        if (i >= 0) {
            b_in_a.position = dvec3_add(b_in_a.position, way_of(self, i));
        }
        const curved_pair *pair = self->local.pair;
        const dvec3 there = sheet == 0 ? pose_unapply(&b_in_a, point) : pose_apply(&b_in_a, point);
        if (!holds(pair->sides[!sheet].of, there, pair->work)) {
            return false;
        }
    }
    return true;
}

/* A triangle's corners and middle, or one point of a cell. */
static bool sample_stays_buried(const region_search *self, int sheet, const curved_node *node) {
    if (node->cell != NULL) {
        pose map;
        surface_foot foot;
        const placed_surface on = curved_placed(self->local.pair->sides[sheet].of, &map);
        surface_spot_in(on.form, node->cell, &foot.spot);
        surface_stand(&on, &foot.spot, &foot);
        return stays_buried(self, sheet, foot.jet.point);
    }
    bool buried = stays_buried(self, sheet, node->centre);
    for (int k = 0; k < 3 && !buried; k++) {
        buried = stays_buried(self, sheet, node->hull->vertices[k]);
    }
    return buried;
}

/* Clearing the places where a sheet enters a solid says nothing of the stretch within. */
static bool leaves_some_buried(region_search *self, int sheet, curved_node *node) {
    curved_pair *pair = self->local.pair;
    curved_node *nodes[2] = {&pair->sides[0].root, &pair->sides[1].root};
    nodes[sheet] = node;
    const double radius = self->parts->b->piece.radius;
    if (self->samples >= MAX_SAMPLES ||
        curved_pair_gap(pair, nodes, dvec3_of(0, 1, 0), radius).gap > radius) {
        return false;
    }
    if (node_is_small(node)) {
        self->samples++;
        return sample_stays_buried(self, sheet, node);
    }
    const node_loan loan = curved_pair_divide(pair, sheet, node, dvec3_splat(0));
    bool buried = false;
    for (int i = 0; i < node->child_count && !buried; i++) {
        buried = leaves_some_buried(self, sheet, &node->children[i]);
    }
    curved_pair_return(pair, node, &loan);
    return buried;
}

bool curved_sheet_regions(curved_pair *pair, double shallow, double most, findings *found) {
    region_search *self = ARENA_ARRAY(found->work->scratch, region_search, 1);
    if (self == NULL) {
        found->work->out_of_memory = true;
        return false;
    }
    self->parts = found->pair;
    self->shallow = shallow;
    self->survey = (curved_survey){self->parts->b->piece.radius + pair->finest, add_region_at};
    self->most = most;
    self->regions.count = self->crossings = self->searches = self->samples = 0;
    self->failed = false;
    self->local.pair = pair;
    pair->b_in_a = self->parts->b_in_a;
    curved_survey_near(pair, &self->survey);
    add_hidden_regions(self);
    for (int i = 0; i < self->regions.count; i++) {
        self->failed |= -self->regions.items[i].near.distance > most;
    }
    const int sheet = part_is_sheet(self->parts->b);
    if (!self->failed && self->regions.count > 0 && !part_is_sheet(pair->sides[!sheet].of)) {
        self->failed = leaves_some_buried(self, sheet, &pair->sides[sheet].root);
    }
    for (int i = 0; i < self->regions.count && !self->failed; i++) {
        findings_add(found, &self->regions.items[i]);
    }
    return !self->failed && self->regions.count > 0;
}
