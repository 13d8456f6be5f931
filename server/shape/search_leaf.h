/* What the searches of one mesh and of two share. */
#pragma once
#include "shape/leaf.h"
#include "shape/search.h"

/* Turns a bound that was worked out in floats into a safe one. */
#define ROUND_DOWN 0.99999

static inline double least_stretch(const part *of) {
    return of->stretch == NULL ? 1 : of->stretch->least;
}

static inline void note_skipped(piece_search *search, double gap) {
    search->least_skipped = real_min(search->least_skipped, gap * ROUND_DOWN);
}

/* Which of a leaf's triangles are near the probe. The rest are noted as skipped. */
static inline uint32_t cull_leaf(const part *of, bvh_ref leaf, const leaf_probe *probe,
                                 piece_search *search, float gaps[BVH_WIDTH]) {
    const uint32_t near = leaf_near(of->mesh, leaf, probe, (float)search->reach, gaps);
    float least = INFINITY;
    for (uint32_t far = ~near & ((1u << bvh_leaf_count(leaf)) - 1); far != 0; far &= far - 1) {
        least = gaps[__builtin_ctz(far)] < least ? gaps[__builtin_ctz(far)] : least;
    }
    note_skipped(search, least);
    return near;
}

static inline bool still_near(piece_search *search, float gap) {
    if (gap * ROUND_DOWN <= search->reach) {
        return true;
    }
    note_skipped(search, gap);
    return false;
}

static inline bool visit_leaf(const part *host, bvh_ref leaf, const leaf_probe *probe,
                              uint32_t piece_b, piece_search *search) {
    float gaps[BVH_WIDTH];
    for (uint32_t near = cull_leaf(host, leaf, probe, search, gaps); near != 0;) {
        const uint32_t lane = take_least_lane(&near, gaps);
        if (still_near(search, gaps[lane]) &&
            !search->visit(search, bvh_leaf_first(leaf) + lane, piece_b)) {
            return false;
        }
    }
    return true;
}

bool search_two_meshes(const part_pair *pair, piece_search *search);
