#include "base/macros.h"
#include "geometry/nearest.h"
#include "shape/curve_curved.h"
#include "shape/curve_round.h"

/* b is moved by a micron in no special direction. That is far below our accuracy and far above the
 * rounding of doubles, and afterwards no corner lies in a face and no two faces coincide. */
#define NUDGE dvec3_of(0.4371e-6, 0.7523e-6, 0.2939e-6)

/* Covers the nudge, and the swelling of a compound's parts. */
#define MARGIN 1e-4

/* A step is about one test of two triangles. */
#define MAX_STEPS (INT64_C(1) << 25)

/* The surface of a part, in a's frame. */
typedef struct {
    const part *of;
    affine map;
    round_face round[MAX_ROUND_FACES];
    int round_count;
    uint32_t flat_count; /* The triangles of each piece. */
} surface;

typedef struct {
    part_search parts;
    piece_search pieces;
    tracer trace;
    surface host, guest;
} curve_query;

static surface surface_of(const curve_side *side) {
    const part *of = side->traced;
    surface made = {.of = of, .map = curve_part_map(side, of), .flat_count = 1};
    if (of->mesh == NULL) {
        made.round_count = round_faces_of(&of->piece, &made.map, made.round);
        made.flat_count = made.round_count > 0 ? 0 : of->piece.topology->face_count;
    }
    return made;
}

static void flat_face(const surface *on, uint32_t piece, uint32_t face, dvec3 corners[3]) {
    const part *of = on->of;
    for (int k = 0; k < 3; k++) {
        const dvec3 corner = of->mesh != NULL
                                 ? part_vertex(of, of->mesh->corners[piece][k])
                                 : of->piece.vertices[of->piece.topology->faces[face].corners[k]];
        corners[k] = pose_apply(&on->map, corner);
    }
}

/* Where a triangle passes through a plane. Each edge is followed upward, so the two triangles that
 * share it find the very same point. */
static bool cut_by_plane(const dvec3 corners[3], dvec3 origin, dvec3 normal, chord *cut) {
    double heights[3];
    for (int k = 0; k < 3; k++) {
        heights[k] = dvec3_dot(normal, dvec3_sub(corners[k], origin));
    }
    int count = 0;
    for (int k = 0; k < 3; k++) {
        const int next = (k + 1) % 3;
        if ((heights[k] > 0) != (heights[next] > 0)) {
            const int low = heights[k] > 0 ? next : k;
            const int high = k + next - low;
            cut->ends[count++] = dvec3_lerp(corners[low], corners[high],
                                            heights[low] / (heights[low] - heights[high]));
        }
    }
    return count == 2;
}

static bool comes_before(dvec3 a, dvec3 b, dvec3 way) {
    return dvec3_dot(dvec3_sub(b, a), way) > 0;
}

/* Each triangle's cut by the other's plane lies on one line; they cross where the cuts overlap. */
static void cross_triangles(tracer *trace, const dvec3 a[3], const dvec3 b[3]) {
    const dvec3 normal_a = triangle_normal(a);
    const dvec3 normal_b = triangle_normal(b);
    chord cuts[2];
    if (!cut_by_plane(b, a[0], normal_a, &cuts[1]) || !cut_by_plane(a, b[0], normal_b, &cuts[0])) {
        return;
    }
    const dvec3 way = dvec3_cross(normal_a, normal_b);
    for (int k = 0; k < 2; k++) {
        if (comes_before(cuts[k].ends[1], cuts[k].ends[0], way)) {
            SWAP(cuts[k].ends[0], cuts[k].ends[1]);
        }
    }
    const chord both = {{cuts[comes_before(cuts[0].ends[0], cuts[1].ends[0], way)].ends[0],
                         cuts[comes_before(cuts[1].ends[1], cuts[0].ends[1], way)].ends[1]}};
    if (comes_before(both.ends[0], both.ends[1], way)) {
        curve_keep_chord(trace, both);
    }
}

/* Crosses the faces of a piece that has flat ones with all those of another. */
static void cross_flat_piece(tracer *trace, const surface *flat, uint32_t piece,
                             const surface *other, uint32_t other_piece) {
    const bounds core = bounds_grown(other->of->core, other->of->piece.radius + MARGIN);
    const bounds around_other = bounds_moved(&core, &other->map);
    for (uint32_t i = 0; i < flat->flat_count && tracer_spend(trace, 1); i++) {
        dvec3 corners[3];
        flat_face(flat, piece, i, corners);
        const bounds box = bounds_of_triangle(corners);
        if (bounds_gap(&box, &around_other) > 0) {
            continue;
        }
        for (int k = 0; k < other->round_count; k++) {
            curve_cross_triangle(trace, corners, &other->round[k]);
        }
        for (uint32_t k = 0; k < other->flat_count && tracer_spend(trace, 1); k++) {
            dvec3 others[3];
            flat_face(other, other_piece, k, others);
            cross_triangles(trace, corners, others);
        }
    }
}

static void cross_round_pieces(tracer *trace, const surface *a, const surface *b) {
    /* The smaller gives the patches, which then need the least halving. */
    if (a->of->piece.extent + a->of->piece.radius > b->of->piece.extent + b->of->piece.radius) {
        SWAP(a, b);
    }
    for (int i = 0; i < a->round_count; i++) {
        for (int quarter = 0; quarter < PATCHES_PER_ROUND_FACE; quarter++) {
            const patch sheet = patch_of_round_face(&a->round[i], quarter);
            for (int k = 0; k < b->round_count; k++) {
                curve_cross_patch(trace, &sheet, &b->round[k]);
            }
        }
    }
}

static bool visit_pieces(piece_search *search, uint32_t of_host, uint32_t of_guest) {
    curve_query *query = CONTAINER_OF(search, curve_query, pieces);
    if (query->host.round_count == 0) {
        cross_flat_piece(&query->trace, &query->host, of_host, &query->guest, of_guest);
    } else if (query->guest.round_count == 0) {
        cross_flat_piece(&query->trace, &query->guest, of_guest, &query->host, of_host);
    } else {
        cross_round_pieces(&query->trace, &query->host, &query->guest);
    }
    return tracer_spend(&query->trace, 1);
}

static bool visit_parts(part_search *search, const part_pair *pair) {
    curve_query *query = CONTAINER_OF(search, curve_query, parts);
    curve_side *host = &query->trace.sides[pair->swapped];
    curve_side *guest = &query->trace.sides[!pair->swapped];
    host->traced = pair->a;
    guest->traced = pair->b;
    query->trace.all_solid &= part_is_solid(pair->a) && part_is_solid(pair->b);
    if (pair->a->curved != NULL) {
        const affine maps[2] = {curve_part_map(host, pair->a), curve_part_map(guest, pair->b)};
        curve_cross_curved(&query->trace, pair->a, &maps[0], pair->b, &maps[1]);
        return tracer_spend(&query->trace, 1);
    }
    query->host = surface_of(host);
    query->guest = surface_of(guest);
    query->pieces = (piece_search){MARGIN + pair->b->piece.radius, INFINITY, visit_pieces};
    return search_pieces_near(pair, &query->pieces);
}

void shape_curves(const shape *a, const shape *b, const pose *b_in_a, workspace *work, arena *out,
                  curve_list *found) {
    const pose nudged = {b_in_a->rotation, dvec3_add(b_in_a->position, NUDGE)};
    curve_query query = {.parts = {MARGIN, INFINITY, visit_parts},
                         .trace = {.sides = {{.whole = a, .at = pose_from_offset(dvec3_splat(0))},
                                             {.whole = b, .at = nudged}},
                                   .work = work,
                                   .steps_left = MAX_STEPS,
                                   .all_solid = true}};
    const arena_mark mark = arena_save(work->scratch);
    *found = (curve_list){0};
    search_parts_near(a, b, &nudged, &query.parts);
    work->counts.gave_up += query.trace.steps_left < 0;
    if (query.trace.chords.count > 0 && !work->out_of_memory) {
        curve_chain(&query.trace, out, found);
    }
    arena_restore(work->scratch, mark);
}
