/* Top-down building by the surface area heuristic, over bins of the items' centres. */
#include "base/list.h"
#include "base/wide.h"
#include "shape/bvh.h"

enum {
    BINS = 16,
    /* Below this, nodes are split evenly, which ends within BVH_MAX_DEPTH whatever the input. */
    HEURISTIC_DEPTH = 24,
};

typedef struct {
    f32x4 min, max;
} quad_box;

typedef struct {
    uint32_t first, count;
    quad_box box;
} run;

typedef struct {
    bvh_item *items;
    uint32_t leaf_size;
    budget *account;
    LIST(bvh_node) nodes;
} builder;

/* Maps twice an item's centre to its bin on each axis. */
typedef struct {
    f32x4 start, scale;
} binning;

#define QUAD_BOX_EMPTY                                                                             \
    ((quad_box){{INFINITY, INFINITY, INFINITY, 0}, {-INFINITY, -INFINITY, -INFINITY, 0}})

ALWAYS_INLINE quad_box item_box(const bvh_item *item) {
    /* The fourth lane is not a float, and as a denormal it would be slow. */
    const i32x4 three = {-1, -1, -1, 0};
    return (quad_box){(f32x4)((i32x4)quad_load(item->min.raw) & three),
                      (f32x4)((i32x4)quad_load(item->max.raw) & three)};
}

ALWAYS_INLINE quad_box joined(quad_box a, quad_box b) {
    return (quad_box){quad_min(a.min, b.min), quad_max(a.max, b.max)};
}

ALWAYS_INLINE float area(quad_box box) {
    const f32x4 size = box.max - box.min;
    return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
}

ALWAYS_INLINE i32x4 bins_of(const binning *bins, quad_box box) {
    return __builtin_convertvector((box.min + box.max - bins->start) * bins->scale, i32x4);
}

static run run_of(const builder *b, uint32_t first, uint32_t count) {
    run made = {first, count, QUAD_BOX_EMPTY};
    for (uint32_t i = first; i < first + count; i++) {
        made.box = joined(made.box, item_box(&b->items[i]));
    }
    return made;
}

static binning binning_of(const builder *b, const run *whole) {
    quad_box centres = QUAD_BOX_EMPTY;
    for (uint32_t i = whole->first; i < whole->first + whole->count; i++) {
        const quad_box box = item_box(&b->items[i]);
        centres = joined(centres, (quad_box){box.min + box.max, box.min + box.max});
    }
    return (binning){centres.min, (BINS * 0.999f) / (centres.max - centres.min + 1e-20f)};
}

typedef struct {
    float cost;
    int axis, bin;
    run sides[2];
} split;

/* A leaf costs the same however full it is, so items count in whole leaves. */
static float cost_of(const builder *b, const run *side) {
    const uint32_t leaves = (side->count + b->leaf_size - 1) / b->leaf_size;
    return (area(side->box) + 1e-30f) * (float)leaves;
}

static void weigh_splits(const builder *b, const run bins[BINS], int axis, split *best) {
    run above[BINS];
    run side = {.box = QUAD_BOX_EMPTY};
    for (int bin = BINS - 1; bin > 0; bin--) {
        side = (run){0, side.count + bins[bin].count, joined(side.box, bins[bin].box)};
        above[bin] = side;
    }
    side = (run){.box = QUAD_BOX_EMPTY};
    for (int bin = 1; bin < BINS && above[bin].count > 0; bin++) {
        if (bins[bin - 1].count == 0) {
            continue;
        }
        side = (run){0, side.count + bins[bin - 1].count, joined(side.box, bins[bin - 1].box)};
        const float cost = cost_of(b, &side) + cost_of(b, &above[bin]);
        if (cost < best->cost) {
            *best = (split){cost, axis, bin, {side, above[bin]}};
        }
    }
}

/* False if all the centres coincide. */
static bool split_by_area(builder *b, run whole, run *low, run *high) {
    const binning bins = binning_of(b, &whole);
    bvh_item *items = b->items + whole.first;
    run binned[3][BINS];
    for (int i = 0; i < 3 * BINS; i++) {
        binned[i / BINS][i % BINS] = (run){.box = QUAD_BOX_EMPTY};
    }
    for (uint32_t i = 0; i < whole.count; i++) {
        const quad_box box = item_box(&items[i]);
        const i32x4 bin = bins_of(&bins, box);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            binned[axis][bin[axis]].count++;
            binned[axis][bin[axis]].box = joined(binned[axis][bin[axis]].box, box);
        }
    }
    split best = {.cost = INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        weigh_splits(b, binned[axis], axis, &best);
    }
    if (best.bin == 0) {
        return false;
    }
    for (uint32_t i = 0, below = 0; i < whole.count; i++) {
        const bvh_item item = items[i];
        items[i] = items[below];
        items[below] = item;
        below += bins_of(&bins, item_box(&item))[best.axis] < best.bin;
    }
    *low = best.sides[0];
    *high = best.sides[1];
    low->first = whole.first;
    high->first = whole.first + low->count;
    return true;
}

/* Splits the largest run until there are eight, or all fit in leaves. Returns how many. */
static uint32_t divide(builder *b, run runs[BVH_WIDTH], bool evenly) {
    uint32_t count = 1;
    for (; count < BVH_WIDTH; count++) {
        run *largest = NULL;
        for (run *r = runs; r < runs + count; r++) {
            if (r->count > b->leaf_size &&
                (largest == NULL ||
                 (evenly ? r->count > largest->count : area(r->box) > area(largest->box)))) {
                largest = r;
            }
        }
        if (largest == NULL) {
            break;
        }
        const run whole = *largest;
        if (evenly || !split_by_area(b, whole, largest, &runs[count])) {
            *largest = run_of(b, whole.first, whole.count / 2);
            runs[count] = run_of(b, whole.first + largest->count, whole.count - largest->count);
        }
    }
    return count;
}

static bool build_node(builder *b, run whole, int depth) {
    if (!LIST_RESERVE(b->account, &b->nodes, 1)) {
        return false;
    }
    const size_t index = b->nodes.count++;
    run runs[BVH_WIDTH] = {whole};
    bvh_node node;
    bvh_clear_node(&node);
    node.count = divide(b, runs, depth >= HEURISTIC_DEPTH);
    for (uint32_t lane = 0; lane < node.count; lane++) {
        const run *r = &runs[lane];
        const aabb box = {{{r->box.min[0], r->box.min[1], r->box.min[2]}},
                          {{r->box.max[0], r->box.max[1], r->box.max[2]}}};
        bvh_set_child_box(&node, lane, &box);
        const bool leaf = r->count <= b->leaf_size;
        node.children[lane] = leaf ? bvh_leaf(r->first, r->count) : (bvh_ref)b->nodes.count;
        if (!leaf && !build_node(b, *r, depth + 1)) {
            return false;
        }
    }
    b->nodes.items[index] = node;
    return true;
}

bvh_node *bvh_build(bvh_item *items, uint32_t count, uint32_t leaf_size, budget *account) {
    builder b = {.items = items, .leaf_size = leaf_size, .account = account};
    bvh_node *nodes = NULL;
    if (build_node(&b, run_of(&b, 0, count), 0)) {
        nodes = BUDGET_ARRAY(account, bvh_node, b.nodes.count);
    }
    if (nodes != NULL) {
        memcpy(nodes, b.nodes.items, b.nodes.count * sizeof *nodes);
    }
    LIST_FREE(&b.nodes);
    return nodes;
}
