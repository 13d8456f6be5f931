#include "shape/curved_depth.h"
#include "shape/curved_query.h"
#include "shape/depth.h"

enum { SPOT_BITS = 21, MAX_REGION_SOLVES = 256 };

/* a's spot goes in the cache's axis, and b's, as a fraction of its piece, in the two features. */
static void remember(const curved_pair *pair, const encounter *best, curved_track *track) {
    const curved *of_b = pair->sides[1].of->curved;
    uint64_t bits = 0;
    if (of_b != NULL) {
        const surface_cell whole = surface_whole_piece(&of_b->form, best->b.spot.piece);
        for (int k = 2; k >= 0; k--) {
            const double fraction = (best->b.spot.at.raw[k] - whole.low.raw[k]) /
                                    (whole.high.raw[k] - whole.low.raw[k] + 1e-300);
            bits =
                bits << SPOT_BITS | (uint64_t)(real_clamp(fraction, 0, 1) * (1 << (SPOT_BITS - 1)));
        }
    }
    *track = (curved_track){
        {(feature)bits, (feature)(bits >> 32), dvec3_narrow(best->a.spot.at), CACHE_AXIS},
        {best->a.spot.piece, best->b.spot.piece}};
}

static bool land(const curved *of, surface_spot *spot) {
    return of->form.solid == NULL || algebraic_land(of->form.solid, spot);
}

static bool recall(const part_pair *parts, const curved_track *track, encounter *start) {
    if (track->features.state == CACHE_COLD) {
        return false;
    }
    start->a.spot = (surface_spot){track->pieces.a, dvec3_from_floats(track->features.axis.raw)};
    start->b.spot = (surface_spot){.piece = track->pieces.b};
    const curved *of_b = parts->b->curved;
    if (of_b != NULL) {
        const surface_cell whole = surface_whole_piece(&of_b->form, track->pieces.b);
        uint64_t bits = (uint64_t)track->features.b << 32 | track->features.a;
        for (int k = 0; k < 3; k++, bits >>= SPOT_BITS) {
            const double fraction = (double)(bits % (1 << SPOT_BITS)) / (1 << (SPOT_BITS - 1));
            start->b.spot.at.raw[k] =
                whole.low.raw[k] * (1 - fraction) + whole.high.raw[k] * fraction;
        }
    }
    return land(parts->a->curved, &start->a.spot) && (of_b == NULL || land(of_b, &start->b.spot));
}

typedef struct {
    curved_survey survey;
    const curved_pair *pair;
    dvec3 offset; /* By which b has been moved clear. */
    double reach;
    contact_regions *regions;
    int solves;
} region_survey;

static bool is_known(const contact_regions *regions, dvec3 normal) {
    for (int i = 0; i < regions->count; i++) {
        if (dvec3_dot(regions->items[i].near.normal, normal) > 0.985) {
            return true;
        }
    }
    return false;
}

static bool look_for_region(curved_survey *survey, curved_node *const nodes[2],
                            const node_gap *gap) {
    region_survey *self = CONTAINER_OF(survey, region_survey, survey);
    encounter found;
    if ((gap->gap > 0 && is_known(self->regions, gap->axis)) ||
        !curved_pair_spots(self->pair, nodes, &found)) {
        return true;
    }
    curved_pair_solve(self->pair, &found);
    if (found.distance <= survey->reach && !is_known(self->regions, found.normal)) {
        curved_pair_follow(self->pair, &found);
        contact touch = curved_pair_contact(self->pair, &found);
        touch.near.distance -= dvec3_dot(touch.near.normal, self->offset);
        if (found.distance > 0 && touch.near.distance <= self->reach &&
            !is_known(self->regions, found.normal)) {
            regions_add(self->regions, &touch);
        }
    }
    return ++self->solves < MAX_REGION_SOLVES;
}

/* Every other place where they are locally closest. Those are seen from where b is clear. */
static void add_other_regions(curved_pair *pair, dvec3 offset, double reach, findings *found) {
    const double radius = found->pair->b->piece.radius;
    region_survey self = {{reach + radius + dvec3_norm(offset), look_for_region},
                          pair,
                          offset,
                          reach,
                          &found->regions,
                          0};
    const int known = found->regions.count;
    pair->b_in_a.position = dvec3_add(found->pair->b_in_a.position, offset);
    curved_survey_near(pair, &self.survey);
    for (int i = known; i < found->regions.count; i++) {
        proximity *near = &found->regions.items[i].near;
        near->distance = real_max(near->distance, found->deepest.near.distance);
    }
}

/* Whether a ball or capsule that is as deep as its radius says must go further to leave a solid. */
static bool way_falls_short(curved_pair *pair, const curved_nearest *nearest,
                            const contact *touch) {
    const part *host = touch->part_a;
    const double spare = 10 * pair->finest;
    if (!host->curved->solid || touch->near.distance > -spare) {
        return false;
    }
    const pose before = pair->b_in_a;
    curved_nearest after = *nearest;
    after.reach = after.enough = touch->part_b->piece.radius;
    pair->b_in_a.position =
        dvec3_step(before.position, touch->near.normal, spare - touch->near.distance);
    const bool blocked = curved_find_nearest(pair, &after);
    pair->b_in_a = before;
    return blocked;
}

double curved_contact(findings *found, double reach, bool every_region, curved_track *track) {
    const part_pair *parts = found->pair;
    const double radius = parts->b->piece.radius;
    curved_pair pair;
    curved_pair_start(&pair, parts, found->work);
    curved_nearest nearest;
    nearest.reach = real_max(reach + radius, 0);
    nearest.enough = nearest.leeway = 0;
    nearest.resumes = recall(parts, track, &nearest.best);
    const bool near = curved_find_nearest(&pair, &nearest);
    const bool crosses = near && nearest.best.distance == 0;
    const bool nested = !crosses && parts_nested(parts);
    if (!near && !nested) {
        return real_max(nearest.least_skipped - radius, reach);
    }
    if (!near) {
        nearest.reach = INFINITY;
        curved_find_nearest(&pair, &nearest);
    }
    if (nearest.best.distance == INFINITY) {
        return reach; /* Memory ran out. */
    }
    remember(&pair, &nearest.best, track);
    const contact touch = curved_pair_contact(&pair, &nearest.best);
    dvec3 offset = dvec3_splat(0);
    if (crosses || nested || way_falls_short(&pair, &nearest, &touch)) {
        offset = curved_depth(&pair, &nearest.best, found);
    } else {
        findings_add(found, &touch);
    }
    if (every_region) {
        add_other_regions(&pair, offset, reach, found);
    }
    return found->deepest.near.distance;
}

bool curved_within(const part_pair *pair, double reach, workspace *work) {
    const arena_mark mark = arena_save(work->scratch);
    curved_pair both;
    curved_pair_start(&both, pair, work);
    curved_nearest nearest;
    nearest.reach = nearest.enough = real_max(reach + pair->b->piece.radius, 0);
    nearest.leeway = 0;
    nearest.resumes = false;
    const bool within = curved_find_nearest(&both, &nearest);
    arena_restore(work->scratch, mark);
    return within;
}
