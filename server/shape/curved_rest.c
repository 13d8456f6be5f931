/* Points for a manifold. Each pair of leaves gives its own closest points, which spreads them over
 * a ring or a line of contact, and b is then rocked each way to find the corners of a flat one. */
#include "geometry/clip.h"
#include "shape/curved_near.h"
#include "shape/curved_query.h"

enum { ROCKS = 8, MAX_SOLVES = 1024 };

/* In radians. */
#define LEAST_ROCK 1e-4
#define MOST_ROCK 1e-2

typedef struct {
    curved_survey survey;
    curved_pair pair;
    dvec3 normal;
    double spacing; /* Nearer points are one. */
    proximity *points;
    int count, solves;
    encounter deepest;
} resting_survey;

/* When there are too many, they are thinned out evenly. */
static void keep_point(resting_survey *self, const proximity *point, double spacing) {
    for (int i = 0; i < self->count; i++) {
        if (dvec3_distance(self->points[i].point, point->point) < spacing) {
            return;
        }
    }
    self->points[self->count++] = *point;
    while (self->count == MAX_RESTING_POINTS) {
        self->spacing *= 2;
        self->count = 1;
        for (int i = 1; i < MAX_RESTING_POINTS; i++) {
            const proximity kept = self->points[i];
            bool crowded = false;
            for (int k = 0; k < self->count; k++) {
                crowded |= dvec3_distance(self->points[k].point, kept.point) < self->spacing;
            }
            self->points[self->count] = kept;
            self->count += !crowded;
        }
    }
}

/* The points must face each other along the normal, to within our accuracy. */
static void offer(resting_survey *self, dvec3 on_a, dvec3 on_b, double spacing) {
    const dvec3 way = dvec3_sub(on_b, on_a);
    const proximity point = {dvec3_dot(way, self->normal), self->normal, on_a};
    if (dvec3_distance(proximity_point_on_b(&point), on_b) <= 50 * self->pair.finest) {
        keep_point(self, &point, spacing);
    }
}

static dvec3 surface_point_on_b(const resting_survey *self, const encounter *place) {
    return dvec3_step(place->b.jet.point, place->normal, -self->pair.sides[1].of->piece.radius);
}

static bool faces_along_normal(const resting_survey *self, const encounter *place) {
    return place->distance > 0 && dvec3_dot(place->normal, self->normal) > CLIP_COS_TOO_STEEP;
}

static bool look_for_point(curved_survey *survey, curved_node *const nodes[2],
                           const node_gap *gap) {
    resting_survey *self = CONTAINER_OF(survey, resting_survey, survey);
    encounter place;
    if ((gap->gap > 0 && dvec3_dot(gap->axis, self->normal) < 0.9) ||
        !curved_pair_spots(&self->pair, nodes, &place)) {
        return true;
    }
    curved_pair_solve(&self->pair, &place);
    if (place.distance <= survey->reach) {
        curved_pair_follow(&self->pair, &place);
    }
    if (place.distance <= survey->reach && faces_along_normal(self, &place)) {
        self->deepest = place.distance < self->deepest.distance ? place : self->deepest;
        offer(self, place.a.jet.point, surface_point_on_b(self, &place), self->spacing);
    }
    return ++self->solves < MAX_SOLVES;
}

/* Turns b about the deepest point, and lifts it by as much as that can lower any other. */
static void rock(resting_survey *self, const pose *at, dvec3 axis, double angle, double size) {
    const dvec3 pivot = self->deepest.b.jet.point;
    pose turn = {dquat_to_matrix(dquat_from_spin(dvec3_scale(axis, angle))), dvec3_splat(0)};
    turn.position =
        dvec3_sub(dvec3_step(pivot, self->normal, 2 * size * angle), pose_apply(&turn, pivot));
    self->pair.b_in_a = pose_compose(&turn, at);
    encounter place = self->deepest;
    curved_pair_solve(&self->pair, &place);
    curved_pair_follow(&self->pair, &place);
    if (faces_along_normal(self, &place)) {
        /* Something round only rolls a little way. */
        offer(self, place.a.jet.point, pose_unapply(&turn, surface_point_on_b(self, &place)),
              real_max(self->spacing, 20 * angle * size));
    }
}

int curved_resting_points(const part_pair *pair, dvec3 normal, double reach, workspace *work,
                          proximity points[MAX_RESTING_POINTS]) {
    const part *b = pair->b;
    const double size = real_min(dvec3_norm(pair->a->core.half), dvec3_norm(b->core.half));
    resting_survey self = {{reach + b->piece.radius, look_for_point},
                           .normal = normal,
                           .spacing = 1e-3 * size + 1e-4,
                           .points = points,
                           .deepest.distance = INFINITY};
    const arena_mark mark = arena_save(work->scratch);
    curved_pair_start(&self.pair, pair, work);
    curved_survey_near(&self.pair, &self.survey);
    const double angle = real_clamp(reach / (4 * size + 1e-30), LEAST_ROCK, MOST_ROCK);
    for (int i = 0; i < ROCKS && self.deepest.distance < INFINITY && size > 0; i++) {
        const dquat turn = dquat_from_spin(dvec3_scale(normal, (i + 0.3) * (2 * PI / ROCKS)));
        rock(&self, &pair->b_in_a, dquat_rotate(turn, dvec3_perpendicular(normal)), angle, size);
    }
    arena_restore(work->scratch, mark);
    return self.count;
}
