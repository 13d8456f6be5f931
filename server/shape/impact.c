#include "shape/impact.h"

#include "base/macros.h"
#include "geometry/nearest.h"
#include "shape/curved_impact.h"
#include "shape/raycast.h"
#include "shape/seam.h"

#define COS_30_DEGREES 0.8660254

/* What rocks or rolls on a surface may dip this far past its plane, in extents, and still be on it.
 */
#define ROCKING 0.1

enum { MAX_FLIGHT_CHECKS = 8 };

typedef struct {
    sweep search;
    const shape *a, *b;
    const motion *move;
    double hold;
    const known_touches *known;
    bool stays_above[KNOWN_PLANES];
    int flight_checks;
    bool on_seam; /* The first new touch so far. */
} impact_search;

static dvec3 plane_normal(const known_touches *known, int index) {
    return dvec3_from_floats(known->planes[index].normal.raw);
}

int known_plane_like(const known_touches *known, dvec3 normal) {
    for (int i = 0; i < known->count; i++) {
        if (dvec3_dot(plane_normal(known, i), normal) >= COS_30_DEGREES) {
            return i;
        }
    }
    return -1;
}

void known_touches_update(known_touches *known, const contact_regions *regions, double reach) {
    known_touches now = {.count = 0};
    for (int i = 0; i < regions->count && now.count < KNOWN_PLANES; i++) {
        const proximity *near = &regions->items[i].near;
        if (near->distance <= reach || known_plane_like(known, near->normal) >= 0) {
            now.planes[now.count].normal = dvec3_narrow(near->normal);
            now.planes[now.count].level =
                (float)dvec3_dot(plane_normal(&now, now.count), near->point);
            now.count++;
        }
    }
    *known = now;
}

/* How far a piece reaches along a unit direction in its shape's frame. */
static double reach_in_shape(const part *of, uint32_t piece, dvec3 direction) {
    return of->placed
               ? dvec3_dot(direction, of->at.position) +
                     piece_reach(of, piece, dmat3_apply_transposed(&of->at.rotation, direction))
               : piece_reach(of, piece, direction);
}

static double level_tolerance(double level) {
    return 2 * SEAM_TOLERANCE + 2e-7 * fabs(level);
}

/* Whether a piece of `a` lies wholly behind known plane `index`. */
static bool is_behind(const known_touches *known, int index, const part *of, uint32_t piece) {
    const double level = known->planes[index].level;
    return reach_in_shape(of, piece, plane_normal(known, index)) <= level + level_tolerance(level);
}

/* What lies behind a plane that b slides on cannot be run into. */
static bool may_be_new(sweep *search, const part_pair *pair, uint32_t piece_a) {
    const impact_search *impact = CONTAINER_OF(search, impact_search, search);
    for (int i = 0; !pair->swapped && i < impact->known->count; i++) {
        if (impact->stays_above[i] && is_behind(impact->known, i, pair->a, piece_a)) {
            return false;
        }
    }
    return true;
}

static bool is_a_step(const impact_search *impact, int plane, dvec3 point) {
    const known_touches *known = impact->known;
    return fabs(dvec3_dot(plane_normal(known, plane), point) - known->planes[plane].level) >
           impact->hold + 1e-3;
}

static bool flew_before(impact_search *impact, double time) {
    static const double fractions[] = {0.5, 0.9};
    for (size_t i = 0; i < ARRAY_COUNT(fractions) && impact->flight_checks++ < MAX_FLIGHT_CHECKS;
         i++) {
        const double from = impact->search.from;
        const pose then = motion_pose(impact->move, from + (time - from) * fractions[i]);
        if (!shape_within(impact->a, impact->b, &then, impact->hold, &(contact_cache){0},
                          impact->search.work)) {
            return true;
        }
    }
    return false;
}

static bool find_new_region(const impact_search *impact, const pose *then, contact *found) {
    contact deepest;
    contact_regions regions;
    shape_contact(impact->a, impact->b, then, impact->search.target + 2 * ADVANCE_TOLERANCE,
                  &(contact_cache){0}, impact->search.work, &deepest, &regions);
    for (int i = 0; i < regions.count; i++) {
        if (known_plane_like(impact->known, regions.items[i].near.normal) < 0) {
            *found = regions.items[i];
            return true;
        }
    }
    return false;
}

/* Gives a touch on the host's triangle the normal of that triangle's side that faces the other. */
static void turn_to_face(const part_pair *pair, contact *touch) {
    dvec3 corners[3];
    part_corners(pair->a, touch->piece_a, corners);
    const dvec3 face = dvec3_unit(triangle_normal(corners));
    const dvec3 centre = pose_apply(&pair->b_in_a, pair->b->core.centre);
    const dvec3 normal =
        dvec3_dot(face, dvec3_sub(centre, corners[0])) < 0 ? dvec3_negate(face) : face;
    touch->near.distance *= dvec3_dot(touch->near.normal, normal);
    touch->near.normal = normal;
}

typedef struct {
    sweep search;
    pose start, then;
    const contact *later;
    bool continues;
} start_survey;

/* Whether the later touch only goes on along the plane of one at the start: it is in that plane, or
 * it grazes something behind it. */
static bool continues_plane(const start_survey *survey, const contact *first) {
    const contact *later = survey->later;
    const dvec3 normal = first->near.normal;
    const double level = dvec3_dot(normal, first->near.point);
    const double tolerance = level_tolerance(level);
    if (dvec3_dot(normal, later->near.normal) >= COS_30_DEGREES) {
        return fabs(dvec3_dot(normal, later->near.point) - level) <= tolerance;
    }
    const dvec3 down = dvec3_negate(dmat3_apply_transposed(&survey->then.rotation, normal));
    const double lowest = dvec3_dot(normal, survey->then.position) -
                          reach_in_shape(later->part_b, later->piece_b, down);
    return lowest >= level - tolerance &&
           reach_in_shape(later->part_a, later->piece_a, normal) <= level + tolerance;
}

static bool note_start_touch(sweep *search, const part_pair *pair, timed_contact *hit) {
    start_survey *survey = CONTAINER_OF(search, start_survey, search);
    if (pair->a->mesh != NULL && !pair->swapped) {
        turn_to_face(pair, &hit->touch);
    }
    const contact first = part_pair_report(pair, &survey->start, &hit->touch);
    survey->continues |= continues_plane(survey, &first);
    return false;
}

/* The known planes are few, and leave out a surface that a deeper one hides. So before a touch is
 * called new, which is rare, it is held against every piece that was touched at the start. */
static bool was_touched_at_start(const impact_search *impact, const pose *then,
                                 const contact *touch) {
    const sweep *outer = &impact->search;
    start_survey survey = {{.target = outer->target,
                            .from = outer->from,
                            .until = outer->from,
                            .work = outer->work,
                            .accepts = note_start_touch},
                           motion_pose(impact->move, outer->from),
                           *then,
                           touch,
                           false};
    sweep_shapes(&survey.search, impact->a, impact->b, impact->move);
    return survey.continues;
}

/* `point` may be level with another face, so it is first drawn inward, by less than `gap`. */
static bool is_within(const part *of, dvec3 point, double gap) {
    return part_holds(of,
                      dvec3_step(point, dvec3_unit(dvec3_sub(of->core.centre, point)), gap / 2));
}

/* What is inside a solid already meets its surface on the way out. */
static bool is_from_within(const part_pair *pair, const proximity *near) {
    return near->distance > SEAM_TOLERANCE &&
           (is_within(pair->a, proximity_point_on_b(near), near->distance) ||
            is_within(pair->b, pose_unapply(&pair->b_in_a, near->point), near->distance));
}

static bool is_new(sweep *search, const part_pair *pair, timed_contact *hit) {
    impact_search *impact = CONTAINER_OF(search, impact_search, search);
    const known_touches *known = impact->known;
    /* On a curved path, pieces that were turned down are offered again once they are deep. */
    if (hit->time == search->from || hit->touch.near.distance < search->target - IMPACT_OVERSHOOT ||
        is_from_within(pair, &hit->touch.near)) {
        return false;
    }
    /* Something that has sunk in meets the next triangle edge first; the face is what counts. */
    const bool ghost = seam_is_ghost(pair, &hit->touch);
    if (ghost) {
        turn_to_face(pair, &hit->touch);
    }
    const pose then = motion_pose(impact->move, hit->time);
    const contact touch = part_pair_report(pair, &then, &hit->touch);
    const int like = known_plane_like(known, touch.near.normal);
    if (like >= 0) {
        const bool lands =
            !ghost && is_a_step(impact, like, touch.near.point) && flew_before(impact, hit->time);
        impact->on_seam &= !lands;
        return lands;
    }
    bool behind = false;
    for (int i = 0; i < known->count; i++) {
        behind |= is_behind(known, i, touch.part_a, touch.piece_a);
    }
    contact region;
    if ((behind && (ghost || !find_new_region(impact, &then, &region))) ||
        was_touched_at_start(impact, &then, &touch)) {
        return false;
    }
    impact->on_seam = ghost;
    return true;
}

/* The known planes on which b still rests at the end, or none if it rests on anything else. */
static uint32_t planes_kept(const impact_search *impact, const contact_regions *at_end) {
    uint32_t kept = 0;
    for (int i = 0; at_end != NULL && i < at_end->count; i++) {
        const proximity *near = &at_end->items[i].near;
        const int like = known_plane_like(impact->known, near->normal);
        if (like < 0 || is_a_step(impact, like, near->point)) {
            return 0;
        }
        kept |= 1u << like;
    }
    return kept;
}

static void find_planes_slid_on(impact_search *impact, const contact_regions *at_end) {
    const uint32_t kept = planes_kept(impact, at_end);
    const convex *piece = &impact->b->only_part.piece;
    const pose start = motion_pose(impact->move, impact->search.from);
    for (int i = 0; i < impact->known->count; i++) {
        const dvec3 normal = plane_normal(impact->known, i);
        const dvec3 down = dvec3_negate(dmat3_apply_transposed(&start.rotation, normal));
        const double at_start = dvec3_dot(normal, start.position) - convex_reach(piece, down);
        const double floor = real_min(at_start, impact->known->planes[i].level);
        const double dip = IMPACT_OVERSHOOT + (kept >> i & 1) * ROCKING * impact->b->extent;
        impact->stays_above[i] = convex_lowest_on_path(piece, impact->move, normal) >= floor - dip;
    }
}

bool shape_new_touch(const shape *a, const shape *b, const motion *move, double distance,
                     double hold, double from, const known_touches *known,
                     const contact_regions *at_end, workspace *work, timed_contact *first) {
    if (a->curved || b->curved) {
        return curved_new_touch(a, b, move, distance, hold, from, known, at_end, work, first);
    }
    impact_search impact = {{.target = distance,
                             .from = from,
                             .until = 1,
                             .work = work,
                             .follows = may_be_new,
                             .accepts = is_new},
                            a,
                            b,
                            move,
                            hold,
                            known,
                            {false},
                            0,
                            false};
    if (b->convex && b->plain) {
        find_planes_slid_on(&impact, at_end);
    }
    if (!sweep_shapes(&impact.search, a, b, move)) {
        return false;
    }
    *first = impact.search.first;
    if (impact.on_seam) {
        /* A box meets a pillar's edge down to the floor, where it passes for a seam. */
        const pose then = motion_pose(move, first->time);
        contact region;
        if (find_new_region(&impact, &then, &region) &&
            fabs(region.near.distance - distance) <= 2 * ADVANCE_TOLERANCE) {
            first->touch = region;
        }
    }
    return true;
}
