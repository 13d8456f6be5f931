#include "world/move/stride.h"

#include "world/move/cast.h"
#include "world/move/extricate.h"

enum { MAX_LEGS = 24, STEP_TRIES = 3 };

/* In metres. A move this short is no move. */
#define STANDSTILL 1e-8

/* Nor is this share of a displacement, which came in floats. */
#define FLOAT_NOISE 1e-6

/* As a sine: what rounding makes of a move along a surface. */
#define ALONG 1e-4

/* Beyond its first step, a move climbs stairs no steeper than this. */
#define STEEPEST_STAIRS 2

/* Bumps into one body whose normals are within ten degrees are one. */
#define SAME_SURFACE 0.985

void stride_open(stride *s, vicinity *around, dvec3 up, dvec3 displacement) {
    s->around = around;
    s->up = up;
    s->now.at = dvec3_splat(0);
    s->on_its_feet = around->traits->stood.id != 0;
    s->is_wedged = false;
    s->stepped = 0;
    s->bump_count = s->waypoint_count = 0;
    /* A slide ends in the ball that has the displacement for a diameter. A long way is gathered as
     * it comes. */
    const double length = dvec3_norm(displacement);
    const double room = length <= around->mover.form->size ? 0.5 : 0;
    const dvec3 middle = dvec3_scale(displacement, room);
    const bounds box = vicinity_box(around, middle, middle,
                                    around->traits->skin + 4 * SKIN_TOLERANCE + room * length);
    vicinity_gather(around, &box, s->now.at, SIZE_MAX);
}

ALWAYS_INLINE void pass_through(stride *s, dvec3 place) {
    const dvec3 last =
        s->waypoint_count == 0 ? dvec3_splat(0) : s->waypoints[s->waypoint_count - 1];
    if (!dvec3_equal(place, last)) {
        const bool is_slight =
            s->waypoint_count > 0 && dvec3_largest(dvec3_sub(place, last)) < 2 * SKIN_TOLERANCE;
        s->waypoint_count += !is_slight && s->waypoint_count < MAX_WAYPOINTS;
        s->waypoints[s->waypoint_count - 1] = place;
    }
}

/* Finds what it touches at a place, where it may first have to get its skin back. */
static void feel(const stride *s, dvec3 place, stance *there) {
    there->at = place;
    touches_at_skin(s->around, place, &there->resting);
    if (!s->is_wedged && touches_are_tight(s->around, &there->resting)) {
        extricate_gently(s->around, &there->at, &there->resting);
    }
    stance_find_bearing(there, s->around, s->up, s->on_its_feet);
}

static void arrive(stride *s, dvec3 place) {
    feel(s, place, &s->now);
    pass_through(s, s->now.at);
}

static bool is_borne(const stance *now) {
    return now->kind != BEARING_NONE;
}

ALWAYS_INLINE bool presses(dvec3 way, dvec3 normal) {
    const double into = -dvec3_dot(way, normal);
    return into > 0 && into * into > ALONG * ALONG * dvec3_norm2(way);
}

static void note_bump(stride *s, const touch *with, double fraction) {
    for (int i = 0; i < s->bump_count; i++) {
        const touch *known = &s->bumps[i].with;
        if (known->owner == with->owner &&
            dvec3_dot(known->near.normal, with->near.normal) > SAME_SURFACE) {
            return;
        }
    }
    if (s->bump_count < MAX_BUMPS) {
        s->bumps[s->bump_count++] = (bump){fraction, *with};
    }
}

/* Ground is no bump to one that is walking on it. */
static void note_bumps(stride *s, dvec3 wanted, dvec3 came, double fraction, bool is_walking) {
    for (int i = 0; i < s->now.resting.count; i++) {
        const touch *next = &s->now.resting.items[i];
        const bool is_ground = s->now.kind == BEARING_CLEFT || (s->now.bearers >> i & 1);
        if (!(is_walking && is_ground) &&
            (presses(wanted, next->near.normal) || presses(came, next->near.normal))) {
            note_bump(s, next, fraction);
        }
    }
}

static bool meets_something_low(const stride *s, dvec3 across, double level) {
    for (int i = 0; i < s->now.resting.count; i++) {
        const proximity *near = &s->now.resting.items[i].near;
        if (dvec3_dot(near->normal, s->up) < s->around->traits->least_upright &&
            presses(across, near->normal) && dvec3_dot(near->point, s->up) <= level) {
            return true;
        }
    }
    return false;
}

/* False if there is nothing to land on within `drop`. */
static bool land(const stride *s, dvec3 from, const touches *resting, double drop, stance *landed) {
    const dvec3 way = dvec3_scale(s->up, -drop);
    const double fraction = vicinity_cast(s->around, from, way, resting);
    if (fraction < 1) {
        feel(s, dvec3_step(from, way, fraction), landed);
        return true;
    }
    return false;
}

/* How much of a step's height is used up. A foot that slides along a rising edge meets one ledge
 * after another, and would otherwise shoot up without going anywhere. */
static double step_spent(const stride *s) {
    const dvec3 across = dvec3_step(s->now.at, s->up, -dvec3_dot(s->now.at, s->up));
    return s->stepped == 0 ? 0 : real_max(s->stepped - STEEPEST_STAIRS * dvec3_norm(across), 0);
}

/* Goes up, forward and down, if that gets further than `sliding` and ends on a step. Returns the
 * fraction of `across` that it used, or 0. */
static double step_up(stride *s, dvec3 across, dvec3 sliding) {
    vicinity *around = s->around;
    const double spent = real_min(step_spent(s), around->traits->spec.step_height);
    const double level = stance_step_level(around, s->up, s->now.at) - spent;
    if (!meets_something_low(s, across, level)) {
        return 0;
    }
    double lift = around->traits->spec.step_height - spent + 2 * SKIN_TOLERANCE;
    lift *= vicinity_cast(around, s->now.at, dvec3_scale(s->up, lift), &s->now.resting);
    stance raised = {.at = dvec3_step(s->now.at, s->up, lift), .normal = s->up};
    touches_at_skin(around, raised.at, &raised.resting);
    double held = 0;
    const dvec3 ahead = stance_walk(&raised, around->traits, s->up, across, 0, &held);
    if (dvec3_dot(dvec3_sub(ahead, sliding), across) <= ALONG * ALONG * dvec3_norm2(across)) {
        return 0;
    }
    /* Going far would skip a stair, and land on one that is too high. */
    const double pace = outline_girth(&around->mover) / 2 + 2 * around->traits->skin;
    double fraction = real_min(1, pace / dvec3_norm(ahead));
    fraction *= vicinity_cast(around, raised.at, dvec3_scale(ahead, fraction), &raised.resting);
    for (int i = 0; i < STEP_TRIES && fraction > 0; i++, fraction /= 2) {
        const dvec3 over = dvec3_step(raised.at, ahead, fraction);
        touches passing;
        touches_at_skin(around, over, &passing);
        stance landed;
        if (!land(s, over, &passing, lift + 2 * SKIN_TOLERANCE, &landed)) {
            return 0;
        }
        if (stance_is_on_step(&landed, around, s->up, level)) {
            const double rise = dvec3_dot(dvec3_sub(landed.at, s->now.at), s->up);
            pass_through(s, dvec3_step(s->now.at, s->up, rise));
            s->stepped += rise;
            s->now = landed;
            pass_through(s, landed.at);
            return fraction;
        }
    }
    return 0;
}

/* A rounded foot would otherwise follow any edge down for the height of a step. */
static bool is_worth_snapping_to(const stride *s, const stance *landed) {
    if (landed->kind != BEARING_LEDGE) {
        return is_borne(landed);
    }
    const character_spec *spec = &s->around->traits->spec;
    const dvec3 edge = landed->resting.items[landed->footing].near.point;
    return dvec3_dot(edge, s->up) <= stance_step_level(s->around, s->up, landed->at) -
                                         spec->step_height + spec->snap_distance;
}

static bool is_worth_landing_on(const stride *s, const stance *landed, double fall, double lift) {
    const double drop = dvec3_dot(dvec3_sub(s->now.at, landed->at), s->up);
    return drop <= fall || (drop <= fall + lift && is_borne(landed)) ||
           is_worth_snapping_to(s, landed);
}

/* For one that has walked off its ground: `fall` is what that ground held back, and `lift` is how
 * high its slope threw the character, who asked only to walk. */
static void come_down(stride *s, double fall, double lift) {
    const double drop = fall + lift + s->around->traits->spec.snap_distance + SKIN_TOLERANCE;
    stance landed;
    if (land(s, s->now.at, &s->now.resting, drop, &landed) &&
        is_worth_landing_on(s, &landed, fall, lift)) {
        s->now = landed;
        pass_through(s, landed.at);
    } else if (fall > STANDSTILL) {
        arrive(s, dvec3_step(s->now.at, s->up, -fall));
    }
}

static void get_clear(stride *s) {
    arrive(s, s->now.at);
    if (s->now.resting.tightest < -SLIGHT_OVERLAP) {
        extricate_by_search(s->around, s->up, &s->now.at, &s->now.resting);
        stance_find_bearing(&s->now, s->around, s->up, s->on_its_feet);
        pass_through(s, s->now.at);
    }
    s->is_wedged = touches_are_tight(s->around, &s->now.resting);
}

void stride_walk(stride *s, dvec3 displacement) {
    get_clear(s);
    const double rise = dvec3_dot(displacement, s->up);
    const dvec3 across = dvec3_step(displacement, s->up, -rise);
    const dvec3 back = dvec3_negate(displacement);
    const bool jumps = presses(back, s->up) && presses(back, s->now.normal);
    const bool has_steps = !jumps && s->around->traits->spec.step_height > 0;
    const double least =
        real_clamp(FLOAT_NOISE * dvec3_largest(displacement), STANDSTILL, SKIN_TOLERANCE);
    bool is_walking = is_borne(&s->now);
    s->on_its_feet = !jumps && (s->on_its_feet || is_walking);
    double left = 1;
    double fall = 0;
    dvec3 way = dvec3_splat(0);
    dvec3 last_borne = s->now.at;
    for (int leg = 0; leg < MAX_LEGS && left > 0; leg++) {
        last_borne = is_borne(&s->now) ? s->now.at : last_borne;
        const dvec3 came = way;
        double held = 0;
        way = stance_walk(&s->now, s->around->traits, s->up, dvec3_scale(across, left), rise * left,
                          &held);
        double used = has_steps && is_walking && is_borne(&s->now)
                          ? step_up(s, dvec3_scale(across, left), way)
                          : 0;
        if (used == 0) {
            note_bumps(s, displacement, came, 1 - left, is_walking);
            is_walking |= is_borne(&s->now);
            s->on_its_feet |= !jumps && is_walking;
            used = 1;
            if (dvec3_largest(way) > least) {
                used = vicinity_cast(s->around, s->now.at, way, &s->now.resting);
                arrive(s, dvec3_step(s->now.at, way, used));
            }
        }
        fall += held * used;
        left = used > 0 ? left * (1 - used) : 0;
    }
    if (s->on_its_feet && !is_borne(&s->now)) {
        come_down(s, fall, real_max(dvec3_dot(dvec3_sub(s->now.at, last_borne), s->up), 0));
    }
}

void stride_drift(stride *s, dvec3 displacement) {
    touches *resting = &s->now.resting;
    for (int leg = 0; leg < MAX_LEGS && dvec3_largest(displacement) > STANDSTILL; leg++) {
        touches_at_skin(s->around, s->now.at, resting);
        if (leg > 0) {
            extricate_gently(s->around, &s->now.at, resting);
        }
        const dvec3 way = stance_slide(resting, displacement);
        const double used = vicinity_cast(s->around, s->now.at, way, resting);
        s->now.at = dvec3_step(s->now.at, way, used);
        displacement = dvec3_scale(displacement, used > 0 ? 1 - used : 0);
    }
}
