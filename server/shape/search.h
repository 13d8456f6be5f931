/* The one traversal behind every query on two shapes: from shapes to the parts, and from parts to
 * the pieces, that may be within a reach of each other, at rest or on the way. */
#pragma once
#include "geometry/motion.h"
#include "geometry/proximity.h"
#include "shape/shape.h"

/* Two parts, of which `a` hosts: it is curved, or else the mesh; or the larger of two such. */
typedef struct {
    const part *a, *b;
    pose b_in_a;
    bool swapped; /* `a` belongs to the second shape. */
} part_pair;

typedef struct {
    proximity near;
    const part *part_a, *part_b;
    uint32_t piece_a, piece_b;
} contact;

static inline contact contact_flipped(const contact *touch) {
    return (contact){proximity_flipped(&touch->near), touch->part_b, touch->part_a, touch->piece_b,
                     touch->piece_a};
}

static inline bool contact_is_curved(const contact *touch) {
    return touch->part_a->curved != NULL || touch->part_b->curved != NULL;
}

part_pair part_pair_of(const part *of_a, const part *of_b, const pose *b_in_a);

/* Takes a contact from the host part's frame to the first shape's. */
contact part_pair_report(const part_pair *pair, const pose *b_in_a, const contact *touch);

/* Each search calls `visit`, which may shrink its limit, and ends it by returning false. The search
 * then returns false too. Embed the struct in whatever `visit` needs. */

typedef struct part_search {
    double reach;
    double least_skipped; /* Lowered to a bound on the gap to whatever was left out. */
    bool (*visit)(struct part_search *search, const part_pair *pair);
} part_search;

bool search_parts_near(const shape *a, const shape *b, const pose *b_in_a, part_search *search);

typedef struct piece_search {
    double reach; /* Between cores, so never below 0. */
    double least_skipped;
    bool (*visit)(struct piece_search *search, uint32_t piece_a, uint32_t piece_b);
} piece_search;

/* The searches of pieces are not for a curved host, which `curved_query.h` serves. */
bool search_pieces_near(const part_pair *pair, piece_search *search);

/* The triangles of a mesh part that may be within the reach of a point. */
bool search_pieces_at(const part *host, dvec3 point, piece_search *search);

typedef struct part_sweep {
    double reach, until;
    /* `move` is between the two parts' frames. */
    void (*visit)(struct part_sweep *sweep, const part_pair *pair, const motion *move);
} part_sweep;

void search_parts_along(const shape *a, const shape *b, const motion *move, part_sweep *sweep);

typedef struct piece_sweep {
    double reach, from, until;
    /* Two pieces may be visited again, for a later stretch of time. */
    void (*visit)(struct piece_sweep *sweep, uint32_t piece_a, uint32_t piece_b, double from,
                  double until);
} piece_sweep;

void search_pieces_along(const part_pair *pair, const motion *move, piece_sweep *sweep);

/* A frame in the plane of a triangle, and the triangle's flat box in that frame. */
pose triangle_frame(const dvec3 corners[3], bounds *box);

/* Of the lanes in `mask`, takes out and returns the one with the least value. */
static inline uint32_t take_least_lane(uint32_t *mask, const float values[BVH_WIDTH]) {
    uint32_t least = (uint32_t)__builtin_ctz(*mask);
    for (uint32_t rest = *mask & (*mask - 1); rest != 0; rest &= rest - 1) {
        const uint32_t lane = (uint32_t)__builtin_ctz(rest);
        least = values[lane] < values[least] ? lane : least;
    }
    *mask &= ~(1u << least);
    return least;
}
