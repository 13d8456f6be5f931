/* Between solids, depth is the way out of everything. As in a mesh, a sheet is touched in regions
 * with a depth each, so that a ball wedged in a corridor is not told to leave by the far end. */
#include "shape/curved_depth.h"

#include "shape/curved_ball.h"
#include "shape/curved_escape.h"
#include "shape/raycast.h"

/* A way out this short, for the thinner part, is taken to have no rival elsewhere. */
#define SHALLOW 0.02

enum { MAX_CROSSINGS = 512, MAX_SEARCHES = 32 };

typedef struct {
    curved_survey survey;
    curved_escape local;
    const part_pair *parts;
    double shallow, most;
    contact_regions regions;
    int crossings, searches;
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

static bool is_explained(region_search *self, const encounter *crossing) {
    for (int i = 0; i < self->regions.count; i++) {
        const proximity *near = &self->regions.items[i].near;
        if (curved_escape_clears(&self->local, crossing,
                                 dvec3_scale(near->normal, self->local.skin - near->distance))) {
            return true;
        }
    }
    return false;
}

static bool add_region_at(curved_survey *survey, curved_node *const nodes[2], const node_gap *gap) {
    (void)gap;
    region_search *self = CONTAINER_OF(survey, region_search, survey);
    curved_escape *local = &self->local;
    curved_pair *pair = local->pair;
    encounter crossing;
    if (!curved_pair_spots(pair, nodes, &crossing)) {
        return true;
    }
    curved_pair_solve(pair, &crossing);
    if (crossing.distance > survey->reach) {
        return true;
    }
    curved_escape_start(local, pair, self->parts, true);
    if (!is_explained(self, &crossing)) {
        curved_escape_from(local, &crossing, 0, self->most, self->shallow);
        self->failed = local->way_count == 0 || ++self->searches == MAX_SEARCHES;
        if (!self->failed && curved_escape_length(local) > 0) {
            regions_add(&self->regions, &local->ways[local->best].against.planes[0]);
        }
    }
    pair->b_in_a = self->parts->b_in_a;
    return !self->failed && ++self->crossings < MAX_CROSSINGS;
}

/* False unless every place where they cross has a way out of its own, of at most `most`. */
static bool add_sheet_regions(region_search *self, curved_pair *pair, double most,
                              findings *found) {
    self->survey = (curved_survey){self->parts->b->piece.radius + pair->finest, add_region_at};
    self->most = most;
    self->regions.count = self->crossings = self->searches = 0;
    self->failed = false;
    self->local.pair = pair;
    pair->b_in_a = self->parts->b_in_a;
    curved_survey_near(pair, &self->survey);
    for (int i = 0; i < self->regions.count; i++) {
        self->failed |= -self->regions.items[i].near.distance > most;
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
    const plane_set *against = &whole->ways[whole->best].against;
    if (curved_escape_length(whole) > shallow || against->count > 1 || against->places[0].a.held) {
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
    add_way(&whole->ways[whole->best], by_regions, found);
    return whole->ways[whole->best].clear;
}
