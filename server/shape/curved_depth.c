/* Between solids, depth is the way out of everything. As in a mesh, a sheet is touched in regions
 * with a depth each, so that a ball wedged in a corridor is not told to leave by the far end. */
#include "shape/curved_depth.h"

#include "shape/curved_ball.h"
#include "shape/curved_escape.h"
#include "shape/raycast.h"

/* A way out this short, for the thinner part, is taken to have no rival elsewhere. */
#define SHALLOW 0.02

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

static bool is_sheet(const part *of) {
    return !part_is_convex(of) && !part_has_inside(of);
}

/* A flat part is as thick as it is wide. */
static double thickness_of(const part *of) {
    const dvec3 half = of->core.half;
    const double middle =
        half.x + half.y + half.z - dvec3_largest(half) - real_min(real_min(half.x, half.y), half.z);
    return middle + of->piece.radius;
}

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

/* False unless every place where they cross has a way out of its own, of at most `most`. */
static bool add_sheet_regions(region_search *self, curved_pair *pair, double most,
                              findings *found) {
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
    const int sheet = is_sheet(self->parts->b);
    if (!self->failed && self->regions.count > 0 && !is_sheet(pair->sides[!sheet].of)) {
        self->failed = leaves_some_buried(self, sheet, &pair->sides[sheet].root);
    }
    for (int i = 0; i < self->regions.count && !self->failed; i++) {
        findings_add(found, &self->regions.items[i]);
    }
    return !self->failed && self->regions.count > 0;
}

static void add_way(const way_out *way, bool by_regions, findings *found) {
    contact deepest = way->against.planes[0];
    for (int i = 0; i < way->against.count; i++) {
        const contact *plane = &way->against.planes[i];
        deepest = plane->near.distance < deepest.near.distance ? *plane : deepest;
        regions_add(&found->regions, plane);
    }
    if (!by_regions) {
        deepest.near.distance = -way->length;
        deepest.near.normal = way->direction;
    }
    findings_keep_deepest(found, &deepest);
}

/* No way is shorter than the one that takes b's deepest point to the nearest surface of a. */
static bool may_have_rival(const curved_escape *whole) {
    const way_out *way = &whole->ways[whole->best];
    const plane_set *against = &way->against;
    const double nearer = way->length - whole->skin / 4;
    surface_foot feet[MAX_FEET];
    return against->count > 1 || against->places[0].a.held != 0 ||
           (nearer > 0 &&
            curved_feet_at(whole->moved.a, proximity_point_on_b(&against->planes[0].near), nearer,
                           NULL, feet) > 0);
}

dvec3 curved_depth(curved_pair *pair, const encounter *at, findings *found) {
    const part_pair *parts = found->pair;
    curved_escape *whole = ARENA_ARRAY(found->work->scratch, curved_escape, 1);
    region_search *each = ARENA_ARRAY(found->work->scratch, region_search, 1);
    if (whole == NULL || each == NULL) {
        found->work->out_of_memory = true;
        return dvec3_splat(0);
    }
    curved_escape_start(whole, pair, parts, false);
    const double shallow =
        SHALLOW * real_min(thickness_of(parts->a), thickness_of(parts->b)) + 4 * whole->skin;
    const int sheets = is_sheet(parts->a) + is_sheet(parts->b);
    const bool by_regions = sheets > 0 && at->distance == 0;
    each->parts = parts;
    each->shallow = shallow;
    curved_escape_from(whole, at, 0, 4 * shallow, 4 * shallow);
    if (curved_escape_length(whole) > shallow || may_have_rival(whole)) {
        if (curved_ball_depth(found) || (by_regions && whole->way_count == 0 &&
                                         add_sheet_regions(each, pair, 4 * shallow, found))) {
            return dvec3_splat(0);
        }
        /* Which of several long ways is found must not turn on what the pair remembered. */
        curved_nearest afresh = {.reach = INFINITY};
        pair->b_in_a = parts->b_in_a;
        curved_escape_from(whole, curved_find_nearest(pair, &afresh) ? &afresh.best : at, shallow,
                           INFINITY, 0);
        curved_escape_widely(whole, shallow);
        found->work->counts.gave_up += whole->probes_left <= 0;
        if (by_regions && sheets == 1 && curved_escape_length(whole) > shallow &&
            add_sheet_regions(each, pair, curved_escape_length(whole) + whole->skin / 4, found)) {
            return dvec3_splat(0);
        }
    }
    if (whole->way_count == 0) {
        contact stuck = curved_pair_contact(pair, at);
        stuck.near = (proximity){-whole->most, dvec3_of(0, 1, 0), stuck.near.point};
        findings_add(found, &stuck);
        return dvec3_of(0, whole->most, 0);
    }
    if (curved_escape_length(whole) < 0 && at->distance == 0) {
        /* They only touch, and the skin has moved the closest points off that place. */
        contact touch = curved_pair_contact(pair, at);
        touch.near.normal = whole->ways[whole->best].direction;
        findings_add(found, &touch);
        return whole->ways[whole->best].clear;
    }
    add_way(&whole->ways[whole->best],
            by_regions && (sheets == 2 || curved_escape_length(whole) <= shallow), found);
    return whole->ways[whole->best].clear;
}
