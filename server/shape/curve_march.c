/* Each step goes along the tangent and back onto both surfaces by Newton's method. It is halved
 * until its chord follows the curve, which also brings it up to the border of a piece. */
#include "shape/curve_march.h"

#include "geometry/nearest.h"

#define MOST_SAG 1e-3
/* In a compound, a chord is cut where it is buried, and the cut must lie on both surfaces too. */
#define MOST_SAG_IN_COMPOUND 2e-5
#define COS_MOST_TURN 0.96

enum { LANDING_STEPS = 10, STEPS_PER_LANDING = 64 };

typedef struct {
    surface_foot feet[2];
    dvec3 point, tangent;
} station;

typedef struct {
    tracer *trace;
    const placed_surface *surfaces;
    march_record *record;
    uint32_t pieces[2];
    double most_sag, shortest;
} marcher;

/* Finds the crossing in the plane through `guess` across `way`, from the feet that `at` has. */
static bool land(const marcher *self, dvec3 guess, dvec3 way, station *at) {
    tracer_spend(self->trace, STEPS_PER_LANDING);
    at->point = guess;
    for (int step = 0; step < LANDING_STEPS; step++) {
        const gauge round = gauge_around(at->point);
        dmat3 normals = {.column[2] = way};
        dvec3 errors = dvec3_of(0, 0, dvec3_dot(way, dvec3_sub(guess, at->point)));
        double off = 0;
        for (int k = 0; k < 2; k++) {
            surface_foot *foot = &at->feet[k];
            const uint32_t piece = foot->spot.piece;
            surface_descend(&self->surfaces[k], &round, foot);
            if (foot->spot.piece != piece) {
                return false;
            }
            normals.column[k] = surface_normal(&self->surfaces[k], foot);
            errors.raw[k] = dvec3_dot(normals.column[k], dvec3_sub(foot->jet.point, at->point));
            off = real_max(off, dvec3_distance(foot->jet.point, at->point));
        }
        if (!(fabs(dmat3_determinant(&normals)) > 1e-9)) {
            return false;
        }
        const dmat3 inverse = dmat3_inverse(&normals);
        const dvec3 change = dmat3_apply_transposed(&inverse, errors);
        if (dvec3_norm(change) <= real_max(self->shortest, off / 64)) {
            at->tangent = dvec3_unit(dvec3_cross(normals.column[0], normals.column[1]));
            /* If they are apart even so, the crossing is beyond a border. */
            return off <= self->shortest;
        }
        at->point = dvec3_add(at->point, change);
    }
    return false;
}

static double distance_from(const chord *line, dvec3 point) {
    const double along = nearest_on_segment(point, line->ends[0], line->ends[1]);
    return dvec3_distance(point, dvec3_lerp(line->ends[0], line->ends[1], along));
}

/* Neighbouring branches run opposite ways, which tells them apart however close they are. */
static bool passes(const marcher *self, const marched_chord *known, const station *at) {
    return distance_from(&known->line, at->point) <= 2 * known->sag + 16 * self->shortest &&
           dvec3_dot(dvec3_sub(known->line.ends[1], known->line.ends[0]), at->tangent) > 0;
}

static uint32_t *bucket_of(const marcher *self) {
    return &self->record->buckets[(self->pieces[0] * 31 + self->pieces[1]) % MARCH_BUCKETS];
}

static bool is_followed(const marcher *self, const station *at) {
    for (uint32_t next = *bucket_of(self); next != 0;) {
        const marched_chord *known = &self->record->chords.items[next - 1];
        if (known->pieces[0] == self->pieces[0] && known->pieces[1] == self->pieces[1] &&
            passes(self, known, at)) {
            return true;
        }
        next = known->next;
    }
    return false;
}

static void keep(const marcher *self, marched_chord made) {
    if (!LIST_RESERVE_IN(self->trace->work->scratch, &self->record->chords, 1)) {
        self->trace->work->out_of_memory = true;
        return;
    }
    made.next = *bucket_of(self);
    LIST_PUSH(&self->record->chords, made);
    *bucket_of(self) = (uint32_t)self->record->chords.count;
    curve_keep_chord(self->trace, made.line);
}

/* Whether a parabola through the three spots on one piece goes over its border in between. */
static bool dips_out(const marcher *self, int side, const station *const stops[3]) {
    const surface_cell whole =
        surface_whole_piece(self->surfaces[side].form, stops[0]->feet[side].spot.piece);
    for (int k = 0; k < 3; k++) {
        const double middle = stops[1]->feet[side].spot.at.raw[k];
        const double back = stops[0]->feet[side].spot.at.raw[k] - middle;
        const double forth = stops[2]->feet[side].spot.at.raw[k] - middle;
        const double slope = (forth - back) / 2;
        const double bend = forth + back;
        if (fabs(slope) < fabs(bend) && fabs(bend) > 1e-9) {
            const double extreme = middle - slope * slope / (2 * bend) - bend / 64;
            if (extreme < whole.low.raw[k] || extreme > whole.high.raw[k]) {
                return true;
            }
        }
    }
    return false;
}

/* Returns the chord's sag, or INFINITY if the step is too long. */
static double try_step(const marcher *self, const station *from, double step, station *to) {
    const dvec3 guess = dvec3_step(from->point, from->tangent, step);
    *to = *from;
    if (!land(self, guess, from->tangent, to) ||
        dvec3_dot(to->tangent, from->tangent) < COS_MOST_TURN ||
        dvec3_distance(to->point, guess) > fabs(step) / 6 + self->shortest) {
        return INFINITY;
    }
    station middle = *from;
    const station *const stops[3] = {from, &middle, to};
    const dvec3 halfway = dvec3_lerp(from->point, to->point, 0.5);
    if (!land(self, halfway, from->tangent, &middle) || dips_out(self, 0, stops) ||
        dips_out(self, 1, stops)) {
        return INFINITY;
    }
    const dvec3 way = dvec3_sub(to->point, from->point);
    const double slant = real_max(dvec3_norm(dvec3_cross(way, from->tangent)),
                                  dvec3_norm(dvec3_cross(way, to->tangent)));
    return real_max(dvec3_distance(middle.point, halfway), slant / 4);
}

/* Goes one way, 1 or -1, to the end of the branch. True if that is where it began. */
static bool march_from(const marcher *self, const station *seed, double way) {
    station at = *seed;
    double step = 16 * self->most_sag;
    bool grows = true;
    for (int count = 0; step >= self->shortest && tracer_spend(self->trace, 1);) {
        station next;
        const double sag = try_step(self, &at, way * step, &next);
        if (sag > self->most_sag) {
            step /= 2;
            grows = false;
            continue;
        }
        marched_chord made = {{{at.point, next.point}}, sag, {self->pieces[0], self->pieces[1]}, 0};
        if (way < 0) {
            SWAP(made.line.ends[0], made.line.ends[1]);
        }
        const bool closes = way > 0 && count++ > 2 && passes(self, &made, seed) &&
                            dvec3_dot(dvec3_sub(seed->point, at.point), at.tangent) > 0;
        made.line.ends[1] = closes ? seed->point : made.line.ends[1];
        keep(self, made);
        if (closes) {
            return true;
        }
        at = next;
        step *= grows && 4 * sag <= self->most_sag ? 2 : 1;
        grows = true;
    }
    return false;
}

void curve_march(tracer *trace, const placed_surface surfaces[2], const encounter *seed,
                 uint32_t piece_b, march_record *record) {
    const bool compound =
        trace->sides[0].whole->part_count > 1 || trace->sides[1].whole->part_count > 1;
    const dvec3 point = seed->a.jet.point;
    const marcher self = {trace,
                          surfaces,
                          record,
                          {seed->a.spot.piece, piece_b},
                          compound ? MOST_SAG_IN_COMPOUND : MOST_SAG,
                          2e-8 + 1e-10 * dvec3_largest(point)};
    const dvec3 way = dvec3_unit(dvec3_cross(surface_normal(&surfaces[0], &seed->a),
                                             surface_normal(&surfaces[1], &seed->b)));
    station start = {.feet = {seed->a, seed->b}};
    if (land(&self, point, way, &start) && !is_followed(&self, &start) &&
        !march_from(&self, &start, 1)) {
        march_from(&self, &start, -1);
    }
}
