/* Chords are joined by position alone, so that curves run on over unwelded seams and from part to
 * part. End e belongs to chord e / 2, whose other end is e ^ 1. */
#include <string.h>

#include "base/macros.h"
#include "base/sort.h"
#include "geometry/nearest.h"
#include "shape/curve_trace.h"

#define NO_END UINT32_MAX

/* A point this near the line between its neighbours adds nothing, and a smaller curve is none. */
#define FINEST_DETAIL 3e-5

/* Where two parts of a compound graze, it is in doubt for a short way which buries the other. */
#define WIDEST_BRIDGE 4e-3

typedef struct {
    const chord *chords;
    uint32_t end_count;
    uint32_t *mates;
    bool *used;    /* By chord. */
    dvec3 *points; /* The curve in hand, and which of its points to keep. */
    bool *kept;
} chaining;

static dvec3 end_point(const chaining *c, uint64_t end) {
    return c->chords[end / 2].ends[end % 2];
}

/* Along a unit direction that no drawn shape is square to. */
static double end_height(const chaining *c, uint64_t end) {
    return dvec3_dot(end_point(c, end), dvec3_of(0.6337, 0.3119, 0.7079));
}

static uint64_t key_of_real(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

/* Mates each of the sorted ends with the nearest within reach. Returns how many are left free, and
 * moves those to the front. */
static uint32_t mate_within(chaining *c, sort_entry *ends, uint32_t count, double reach) {
    uint32_t left = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t end = (uint32_t)ends[i].value;
        if (c->mates[end] != NO_END) {
            continue;
        }
        /* Floats are further apart far out, and so are the two sides of a seam. */
        double nearest = reach * real_max(1, dvec3_largest(end_point(c, end)) / 200);
        const double height = end_height(c, end);
        for (uint32_t k = i + 1; k < count && end_height(c, ends[k].value) - height < nearest;
             k++) {
            const uint32_t other = (uint32_t)ends[k].value;
            const double gap = dvec3_distance(end_point(c, end), end_point(c, other));
            if (c->mates[other] == NO_END && gap < nearest) {
                nearest = gap;
                c->mates[end] = other;
            }
        }
        if (c->mates[end] == NO_END) {
            ends[left++] = ends[i];
        } else {
            c->mates[c->mates[end]] = end;
        }
    }
    return left;
}

/* Closest first, so that a wide reach for cracks does not shuffle fine detail. */
static void mate_ends(chaining *c, sort_entry *room, bool all_solid) {
    static const double reaches[] = {1e-12, 1e-10, 1e-8, 1e-6, 1e-5, 1e-4};
    for (uint32_t end = 0; end < c->end_count; end++) {
        room[end] = (sort_entry){key_of_real(end_height(c, end)), end};
        c->mates[end] = NO_END;
    }
    sort_entry *ends = sort_entries(room, room + c->end_count, c->end_count);
    uint32_t count = c->end_count;
    for (size_t i = 0; i < ARRAY_COUNT(reaches); i++) {
        count = mate_within(c, ends, count, reaches[i]);
    }
    if (all_solid) {
        mate_within(c, ends, count, WIDEST_BRIDGE);
    }
}

/* Lists the points from `end` on, and returns the number of chords. A loop ends where it began. */
static size_t walk(chaining *c, uint32_t end) {
    size_t count = 0;
    for (; end != NO_END && !c->used[end / 2]; end = c->mates[end ^ 1]) {
        c->used[end / 2] = true;
        c->points[count++] = end_point(c, end);
        c->points[count] = end_point(c, end ^ 1);
    }
    return count;
}

/* The point between two that is furthest from the line between them. */
static size_t furthest_between(const dvec3 *points, size_t from, size_t to, double *distance) {
    size_t furthest = from;
    *distance = 0;
    for (size_t i = from + 1; i < to; i++) {
        const double along = nearest_on_segment(points[i], points[from], points[to]);
        const double away = dvec3_distance(points[i], dvec3_lerp(points[from], points[to], along));
        furthest = away > *distance ? i : furthest;
        *distance = real_max(away, *distance);
    }
    return furthest;
}

static void reverse(dvec3 *points, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        SWAP(points[i], points[count - 1 - i]);
    }
}

/* The first point is always kept, so it should be one that is needed. */
static void start_loop_at_corner(dvec3 *points, size_t count) {
    double unused = 0;
    const size_t corner = furthest_between(points, 0, count, &unused);
    reverse(points, corner);
    reverse(points + corner, count - corner);
    reverse(points, count);
    points[count] = points[0];
}

/* Douglas and Peucker's simplification of points 0 to `last`. Returns how many remain. */
static size_t simplify(chaining *c, size_t last) {
    memset(c->kept, 0, last);
    c->kept[last] = true;
    size_t count = 1;
    for (size_t from = 0; from < last;) {
        size_t to = from + 1;
        while (!c->kept[to]) {
            to++;
        }
        double distance = 0;
        const size_t furthest = furthest_between(c->points, from, to, &distance);
        if (distance > FINEST_DETAIL) {
            c->kept[furthest] = true;
        } else {
            c->points[count++] = c->points[to];
            from = to;
        }
    }
    return count;
}

/* False if memory ran out. */
static bool add_curve(chaining *c, uint32_t first_end, arena *out, curve_list *found) {
    const bool closed = c->mates[first_end] != NO_END;
    const size_t last = walk(c, first_end);
    if (closed) {
        start_loop_at_corner(c->points, last);
    }
    const size_t count = simplify(c, last) - closed;
    if (count < 2 || (count == 2 && dvec3_distance(c->points[0], c->points[1]) < FINEST_DETAIL)) {
        return true;
    }
    dvec3 *points = ARENA_ARRAY(out, dvec3, count);
    if (points == NULL || !LIST_RESERVE_IN(out, found, 1)) {
        return false;
    }
    LIST_PUSH(found, (curve){memcpy(points, c->points, count * sizeof *points), count, closed});
    return true;
}

void curve_chain(const tracer *trace, arena *out, curve_list *found) {
    workspace *work = trace->work;
    const size_t count = trace->chords.count;
    chaining c = {trace->chords.items,
                  (uint32_t)(2 * count),
                  ARENA_ARRAY(work->scratch, uint32_t, 2 * count),
                  ARENA_ZEROED(work->scratch, bool, count),
                  ARENA_ARRAY(work->scratch, dvec3, count + 1),
                  ARENA_ARRAY(work->scratch, bool, count + 1)};
    sort_entry *room = ARENA_ARRAY(work->scratch, sort_entry, 4 * count);
    if (c.mates == NULL || c.used == NULL || c.points == NULL || c.kept == NULL || room == NULL) {
        work->out_of_memory = true;
        return;
    }
    mate_ends(&c, room, trace->all_solid);
    /* Open curves first, each from a free end. All that then remains is loops. */
    for (int loops = 0; loops < 2; loops++) {
        for (uint32_t end = 0; end < c.end_count && !work->out_of_memory; end++) {
            if (!c.used[end / 2] && (loops || c.mates[end] == NO_END)) {
                work->out_of_memory = !add_curve(&c, end, out, found);
            }
        }
    }
}
