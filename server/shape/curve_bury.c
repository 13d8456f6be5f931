/* A compound's surface is that of its parts, less whatever lies inside another of them. */
#include "base/macros.h"
#include "shape/curve_trace.h"
#include "shape/raycast.h"

/* Parts swell by once to twice this: more than the rounding of their sizes and poses. */
#define SWELLING 1e-5
#define NEARBY (8 * SWELLING)
#define PROBE_SPACING 2e-3

enum { MAX_PROBES = 16, HALVINGS = 44, PART_STEPS = 8 };

affine curve_part_map(const curve_side *side, const part *of) {
    const pose at = pose_compose(&side->at, &of->at);
    if (side->whole->part_count == 1 || !part_is_solid(of)) {
        return at;
    }
    /* Multiples of the golden ratio spread evenly, however many there are. */
    const uint32_t spread = (uint32_t)(of - side->whole->parts) * UINT32_C(0x9e3779b9);
    const double swelling = SWELLING * (1 + spread * 0x1p-32);
    const dvec3 centre = part_is_convex(of) ? of->piece.centre : of->core.centre;
    const dvec3 half = bounds_grown(of->core, of->piece.radius + SWELLING).half;
    dvec3 gain = dvec3_of(swelling / half.x, swelling / half.y, swelling / half.z);
    if (part_is_convex(of) && of->piece.kind == CONVEX_HULL) {
        /* An uneven stretch could move a slanting face inward. */
        gain = dvec3_splat(swelling / dvec3_norm(half));
    }
    return pose_compose(&at, &(affine){dmat3_diagonal(dvec3_add(dvec3_splat(1), gain)),
                                       dvec3_negate(dvec3_mul(centre, gain))});
}

/* The solid parts near a chord, on both sides, other than the two that it lies on. */
typedef struct {
    const tracer *trace;
    const chord *line;
    int side;
    aabb box;
    bvh_cursor cursor;
    const part *part;
    chord local; /* In that part's frame. */
} neighbours;

static void start_neighbours(neighbours *near, const tracer *trace, const chord *line) {
    near->trace = trace;
    near->line = line;
    near->side = -1;
}

static bool next_side(neighbours *near) {
    while (++near->side < 2) {
        const curve_side *side = &near->trace->sides[near->side];
        if (side->whole->part_count > 1) {
            const dvec3 from = pose_unapply(&side->at, near->line->ends[0]);
            const dvec3 to = pose_unapply(&side->at, near->line->ends[1]);
            const bounds box = bounds_between(dvec3_min(from, to), dvec3_max(from, to));
            near->box = aabb_around(&box);
            bvh_start(&near->cursor, side->whole->nodes, 0);
            return true;
        }
    }
    return false;
}

static bool next_neighbour(neighbours *near) {
    for (bvh_ref leaf = 0;;) {
        if (near->side < 0 || !bvh_next_near(&near->cursor, &near->box, (float)NEARBY, &leaf)) {
            if (!next_side(near)) {
                return false;
            }
            continue;
        }
        const curve_side *side = &near->trace->sides[near->side];
        near->part = &side->whole->parts[bvh_leaf_first(leaf)];
        if (near->part != side->traced && part_is_solid(near->part)) {
            const affine map = curve_part_map(side, near->part);
            const affine back = affine_inverse(&map);
            near->local = (chord){
                {pose_apply(&back, near->line->ends[0]), pose_apply(&back, near->line->ends[1])}};
            return true;
        }
    }
}

static bool is_buried(tracer *trace, dvec3 point) {
    const chord spot = {{point, point}};
    neighbours near;
    start_neighbours(&near, trace, &spot);
    while (next_neighbour(&near) && tracer_spend(trace, PART_STEPS)) {
        const ray probe = {near.local.ends[0], dvec3_of(0, 1, 0)};
        ray_hit hit;
        if (!part_is_convex(near.part) ? part_holds(near.part, probe.origin)
                                       : ray_hit_convex(&probe, &near.part->piece, 0, &hit)) {
            return true;
        }
    }
    return false;
}

static void add_cut(tracer *trace, double fraction) {
    if (!LIST_RESERVE_IN(trace->work->scratch, &trace->cuts, 1)) {
        trace->work->out_of_memory = true;
        return;
    }
    size_t i = trace->cuts.count++;
    for (; i > 0 && trace->cuts.items[i - 1] > fraction; i--) {
        trace->cuts.items[i] = trace->cuts.items[i - 1];
    }
    trace->cuts.items[i] = fraction;
}

typedef struct {
    piece_search search;
    tracer *trace;
    const part *cutter;
    ray line;
} mesh_cutting;

static bool cut_by_triangle(piece_search *search, uint32_t triangle, uint32_t unused) {
    (void)unused;
    mesh_cutting *cutting = CONTAINER_OF(search, mesh_cutting, search);
    dvec3 corners[3];
    part_corners(cutting->cutter, triangle, corners);
    ray_hit hit;
    if (ray_hit_triangle(&cutting->line, corners, 1, &hit, NULL)) {
        add_cut(cutting->trace, hit.distance);
    }
    return tracer_spend(cutting->trace, 1);
}

/* Adds the fractions of the way at which a chord enters or leaves a part. */
static void cut_by_part(tracer *trace, const part *cutter, const dvec3 ends[2]) {
    const ray forth = {ends[0], dvec3_sub(ends[1], ends[0])};
    if (cutter->mesh != NULL) {
        const convex segment = convex_polytope(CONVEX_SEGMENT, &polytope_segment, ends);
        const part probe = part_of_convex(&segment);
        mesh_cutting cutting = {{NEARBY, INFINITY, cut_by_triangle}, trace, cutter, forth};
        search_pieces_near(&(part_pair){cutter, &probe, probe.at, false}, &cutting.search);
        return;
    }
    const ray both[2] = {forth, {ends[1], dvec3_negate(forth.direction)}};
    part unplaced = *cutter;
    unplaced.placed = false;
    for (int k = 0; k < 2; k++) {
        shape_hit found;
        if (part_raycast(&unplaced, &both[k], 1, false, &found) && found.hit.distance > 0) {
            add_cut(trace, k == 0 ? found.hit.distance : 1 - found.hit.distance);
        }
    }
}

static void add_chord(tracer *trace, chord line) {
    if (LIST_RESERVE_IN(trace->work->scratch, &trace->chords, 1)) {
        LIST_PUSH(&trace->chords, line);
    } else {
        trace->work->out_of_memory = true;
    }
}

/* An arc can dip into a part that its chord just misses. The last cut is at 1. */
static void add_even_cuts(tracer *trace, const chord *line) {
    const double length = dvec3_distance(line->ends[0], line->ends[1]);
    const int count = 1 + (int)real_min(length / PROBE_SPACING, MAX_PROBES - 1);
    for (int i = 1; i <= count; i++) {
        add_cut(trace, (double)i / count);
    }
}

/* Where the path goes under, between a place in the open and a buried one. */
static dvec3 find_brink(tracer *trace, const crossing_path *route, double open, double buried) {
    for (int i = 0; i < HALVINGS; i++) {
        const double middle = (open + buried) / 2;
        *(is_buried(trace, route->point_at(route, middle)) ? &buried : &open) = middle;
    }
    return route->point_at(route, open);
}

void curve_keep(tracer *trace, const crossing_path *route, double from, double to, chord line) {
    if (dvec3_equal(line.ends[0], line.ends[1])) {
        return;
    }
    trace->cuts.count = 0;
    neighbours near;
    start_neighbours(&near, trace, &line);
    bool alone = true;
    while (next_neighbour(&near) && tracer_spend(trace, PART_STEPS)) {
        cut_by_part(trace, near.part, near.local.ends);
        alone = false;
    }
    if (alone) {
        add_chord(trace, line);
        return;
    }
    /* The chord's cuts only say where to look: the path itself is tried between each two. */
    add_even_cuts(trace, &line);
    const double *cuts = trace->cuts.items;
    dvec3 start = line.ends[0];
    bool was_buried = is_buried(trace, start);
    double before = from;
    for (size_t i = 1; i <= trace->cuts.count; i++) {
        const bool last = i == trace->cuts.count;
        const double t = last ? to : from + (to - from) * (cuts[i - 1] + cuts[i]) / 2;
        const bool buried = is_buried(trace, last ? line.ends[1] : route->point_at(route, t));
        if (buried && !was_buried) {
            add_chord(trace, (chord){{start, find_brink(trace, route, before, t)}});
        } else if (was_buried && !buried) {
            start = find_brink(trace, route, t, before);
        }
        was_buried = buried;
        before = t;
    }
    if (!was_buried) {
        add_chord(trace, (chord){{start, line.ends[1]}});
    }
}

typedef struct {
    crossing_path path;
    chord line;
} straight_path;

static dvec3 straight_point(const crossing_path *route, double t) {
    const chord *line = &CONTAINER_OF(route, straight_path, path)->line;
    return dvec3_lerp(line->ends[0], line->ends[1], t);
}

void curve_keep_chord(tracer *trace, chord line) {
    const straight_path straight = {{straight_point}, line};
    curve_keep(trace, &straight.path, 0, 1, line);
}
