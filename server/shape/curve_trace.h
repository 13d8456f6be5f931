/* What the files behind `shape_curves` share. A surface is a set of faces, flat or round. Each pair
 * of faces yields short chords, which are trimmed to the outside of compounds and then chained. */
#pragma once
#include "shape/curve.h"
#include "shape/raycast.h"

/* A pose whose matrix may also stretch. */
typedef pose affine;

static inline affine affine_inverse(const affine *map) {
    const dmat3 inverse = dmat3_inverse(&map->rotation);
    return (affine){inverse, dvec3_negate(dmat3_apply(&inverse, map->position))};
}

typedef struct {
    dvec3 ends[2];
} chord;

/* One of the two shapes. */
typedef struct {
    const shape *whole;
    pose at;            /* In a's frame. */
    const part *traced; /* The part whose faces are being crossed. */
} curve_side;

typedef struct {
    curve_side sides[2];
    workspace *work;
    int64_t steps_left;
    bool all_solid;     /* Every part traced so far, so that no curve can have an end. */
    LIST(chord) chords; /* In a's frame. */
    LIST(double) cuts;  /* Room for `curve_keep`. */
} tracer;

/* Takes `steps` from the budget. False once the trace must stop. */
static inline bool tracer_spend(tracer *trace, int64_t steps) {
    trace->steps_left -= steps;
    return trace->steps_left >= 0 && !trace->work->out_of_memory;
}

static inline bool part_is_solid(const part *of) {
    if (!part_is_convex(of)) {
        return part_has_inside(of);
    }
    return of->piece.radius > 0 || convex_is_smooth(&of->piece) || !of->piece.topology->flat;
}

/* Takes a part's frame to a's. The solids of a compound swell, each by a different hair, so that
 * those which abut overlap, and of two flush faces one is buried. */
affine curve_part_map(const curve_side *side, const part *of);

/* A line that lies on two faces, in a's frame. */
typedef struct crossing_path {
    dvec3 (*point_at)(const struct crossing_path *route, double t);
} crossing_path;

/* Keeps the nearly straight stretch of a path from `from` to `to`, whose ends are those of `line`,
 * except where another part of either shape buries it. */
void curve_keep(tracer *trace, const crossing_path *route, double from, double to, chord line);

/* The same where the chord itself is the path. */
void curve_keep_chord(tracer *trace, chord line);

/* Joins the chords end to end. */
void curve_chain(const tracer *trace, arena *out, curve_list *found);
