#include "shape/impact.h"

#include "base/macros.h"
#include "geometry/nearest.h"
#include "shape/seam.h"

#define COS_30_DEGREES 0.8660254

enum { MAX_FLIGHT_CHECKS = 8 };

typedef struct {
    sweep search;
    const shape *a, *b;
    const motion *move;
    double hold;
    const known_touches *known;
    bool stays_above[KNOWN_PLANES];
    int flight_checks;
} impact_search;

static dvec3 plane_normal(const known_touches *known, int index) {
    return dvec3_from_floats(known->planes[index].normal.raw);
}

/* The known plane that faces the same way as `normal`, or -1. */
static int plane_like(const known_touches *known, dvec3 normal) {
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
        if (near->distance <= reach || plane_like(known, near->normal) >= 0) {
            now.planes[now.count].normal = dvec3_narrow(near->normal);
            now.planes[now.count].level =
                (float)dvec3_dot(plane_normal(&now, now.count), near->point);
            now.count++;
        }
    }
    *known = now;
}

/* Whether a piece of `a` lies wholly behind known plane `index`. */
static bool is_behind(const known_touches *known, int index, const part *of, uint32_t piece) {
    const dvec3 normal = plane_normal(known, index);
    const double level = known->planes[index].level;
    const double height =
        of->placed ? dvec3_dot(normal, of->at.position) +
                         piece_reach(of, piece, dmat3_apply_transposed(&of->at.rotation, normal))
                   : piece_reach(of, piece, normal);
    return height <= level + 2 * SEAM_TOLERANCE + 2e-7 * fabs(level);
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

static bool has_new_region(const impact_search *impact, const pose *then) {
    contact deepest;
    contact_regions regions;
    shape_contact(impact->a, impact->b, then, impact->search.target + 2 * ADVANCE_TOLERANCE,
                  &(contact_cache){0}, impact->search.work, &deepest, &regions);
    for (int i = 0; i < regions.count; i++) {
        if (plane_like(impact->known, regions.items[i].near.normal) < 0) {
            return true;
        }
    }
    return false;
}

static bool is_new(sweep *search, const part_pair *pair, timed_contact *hit) {
    impact_search *impact = CONTAINER_OF(search, impact_search, search);
    const known_touches *known = impact->known;
    if (hit->time == search->from) {
        return false;
    }
    /* Something that has sunk in meets the next triangle edge first; the face is what counts. */
    const bool ghost = seam_is_ghost(pair, &hit->touch);
    if (ghost) {
        dvec3 corners[3];
        part_corners(pair->a, hit->touch.piece_a, corners);
        const dvec3 face = dvec3_unit(triangle_normal(corners));
        const dvec3 centre = pose_apply(&pair->b_in_a, pair->b->core.centre);
        hit->touch.near.normal =
            dvec3_dot(face, dvec3_sub(centre, corners[0])) < 0 ? dvec3_negate(face) : face;
    }
    const pose then = motion_pose(impact->move, hit->time);
    const contact touch = part_pair_report(pair, &then, &hit->touch);
    const int like = plane_like(known, touch.near.normal);
    if (like >= 0) {
        const double step =
            dvec3_dot(plane_normal(known, like), touch.near.point) - known->planes[like].level;
        return !ghost && fabs(step) > impact->hold + 1e-3 && flew_before(impact, hit->time);
    }
    for (int i = 0; i < known->count; i++) {
        if (is_behind(known, i, touch.part_a, touch.piece_a)) {
            return !ghost && has_new_region(impact, &then);
        }
    }
    return true;
}

static void find_planes_slid_on(impact_search *impact) {
    const convex *piece = &impact->b->only_part.piece;
    const pose start = motion_pose(impact->move, impact->search.from);
    for (int i = 0; i < impact->known->count; i++) {
        const dvec3 normal = plane_normal(impact->known, i);
        const dvec3 down = dvec3_negate(dmat3_apply_transposed(&start.rotation, normal));
        const double at_start = dvec3_dot(normal, start.position) - convex_reach(piece, down);
        const double floor = real_min(at_start, impact->known->planes[i].level);
        impact->stays_above[i] = convex_lowest_on_path(piece, impact->move, normal) >= floor - 1e-4;
    }
}

bool shape_new_touch(const shape *a, const shape *b, const motion *move, double distance,
                     double hold, double from, const known_touches *known, workspace *work,
                     timed_contact *first) {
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
                            0};
    if (b->convex && b->plain) {
        find_planes_slid_on(&impact);
    }
    if (!sweep_shapes(&impact.search, a, b, move)) {
        return false;
    }
    *first = impact.search.first;
    return true;
}
