/* Points for a manifold. Each pair of leaves gives its own closest points, which spreads them over
 * a ring or a line of contact, and b is then rocked each way to find the corners of a flat one. */
#include "geometry/clip.h"
#include "shape/curved_near.h"
#include "shape/curved_query.h"

enum { ROCKS = 8, MAX_SOLVES = 1024 };

/* In radians. */
#define LEAST_ROCK 1e-4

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
static void offer(resting_survey *self, const encounter *place, double spacing) {
    const dvec3 on_a = place->a.jet.point;
    const dvec3 on_b =
        dvec3_step(place->b.jet.point, place->normal, -self->pair.sides[1].of->piece.radius);
    const dvec3 way = dvec3_sub(on_b, on_a);
    const proximity point = {dvec3_dot(way, self->normal), self->normal, on_a};
    if (dvec3_distance(proximity_point_on_b(&point), on_b) <= 50 * self->pair.finest) {
        keep_point(self, &point, spacing);
    }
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
        offer(self, &place, self->spacing);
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
    if (!faces_along_normal(self, &place)) {
        return;
    }
    /* Something round has rolled a little way, and rolls back. A corner that was higher stays. */
    const double rolled = 20 * angle * size;
    encounter level = place;
    self->pair.b_in_a = *at;
    curved_pair_solve(&self->pair, &level);
    if (faces_along_normal(self, &level) &&
        dvec3_distance(level.a.jet.point, place.a.jet.point) <= rolled) {
        place = level;
    } else {
        place.b.jet.point = pose_unapply(&turn, place.b.jet.point);
    }
    offer(self, &place, real_max(self->spacing, rolled));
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
    /* Any further, and the points would no longer face each other. */
    const double most = sqrt(10 * self.pair.finest / (size + 1e-30));
    const double angle = real_clamp(reach / (4 * size + 1e-30), LEAST_ROCK, most);
    for (int i = 0; i < ROCKS && self.deepest.distance < INFINITY && size > 0; i++) {
        const dquat turn = dquat_from_spin(dvec3_scale(normal, (i + 0.3) * (2 * PI / ROCKS)));
        rock(&self, &pair->b_in_a, dquat_rotate(turn, dvec3_perpendicular(normal)), angle, size);
    }
    arena_restore(work->scratch, mark);
    return self.count;
}
