/* Top-down building by the surface area heuristic, over bins of the items' centres. */
#include "base/list.h"
#include "base/wide.h"
#include "shape/bvh.h"

enum {
    BINS = 16,
    /* A run of many items is judged by a sample of this many. */
    SAMPLE = 512,
    /* Below this, nodes are split evenly, which ends within BVH_MAX_DEPTH whatever the input. */
    HEURISTIC_DEPTH = 24,
};

typedef struct {
    f32x4 min, max;
} quad_box;

typedef struct {
    uint32_t first, count;
    quad_box box; /* Only a guide: it may be that of a sample. */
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

static binning binning_of(const bvh_item *items, uint32_t count) {
    quad_box centres = QUAD_BOX_EMPTY;
    for (uint32_t i = 0; i < count; i++) {
        const quad_box box = item_box(&items[i]);
        centres = joined(centres, (quad_box){box.min + box.max, box.min + box.max});
    }
    return (binning){centres.min, (BINS * 0.999f) / (centres.max - centres.min + 1e-20f)};
}

typedef struct {
    float cost;
    int axis, bin;
    quad_box boxes[2];
} split;

/* A leaf costs the same however full it is, so items count in whole leaves. */
ALWAYS_INLINE float cost_of(const run *side, float leaves_per_item) {
    const int leaves = (int)((float)(int)side->count * leaves_per_item + 0.999f);
    return (area(side->box) + 1e-30f) * (float)leaves;
}

/* `used` has a bit for each bin that holds something. */
static void weigh_splits(const run bins[BINS], uint32_t used, float leaves_per_item, int axis,
                         split *best) {
    int order[BINS];
    int count = 0;
    for (; used != 0; used &= used - 1) {
        order[count++] = __builtin_ctz(used);
    }
    run above[BINS];
    run side = {.box = QUAD_BOX_EMPTY};
    for (int i = count - 1; i > 0; i--) {
        side = (run){0, side.count + bins[order[i]].count, joined(side.box, bins[order[i]].box)};
        above[i] = side;
    }
    side = (run){.box = QUAD_BOX_EMPTY};
    for (int i = 1; i < count; i++) {
        const run *below = &bins[order[i - 1]];
        side = (run){0, side.count + below->count, joined(side.box, below->box)};
        const float cost = cost_of(&side, leaves_per_item) + cost_of(&above[i], leaves_per_item);
        if (cost < best->cost) {
            *best = (split){cost, axis, order[i], {side.box, above[i].box}};
        }
    }
}

/* Its bin is 0 if all the centres coincide. */
static split best_split(const bvh_item *items, uint32_t count, const binning *bins,
                        float leaves_per_item) {
    run binned[3][BINS];
    for (int axis = 0; axis < 3; axis++) {
        for (int bin = 0; bin < BINS; bin++) {
            binned[axis][bin].count = 0;
            binned[axis][bin].box = QUAD_BOX_EMPTY;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const quad_box box = item_box(&items[i]);
        const i32x4 bin = bins_of(bins, box);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            run *into = &binned[axis][bin[axis]];
            into->count++;
            into->box = joined(into->box, box);
        }
    }
    split best = {.cost = INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        uint32_t used = 0;
#pragma GCC unroll 16
        for (int bin = 0; bin < BINS; bin++) {
            used |= (uint32_t)(binned[axis][bin].count > 0) << bin;
        }
        weigh_splits(binned[axis], used, leaves_per_item, axis, &best);
    }
    return best;
}

/* One from each equal stretch, at uneven places so as not to fall in step with a grid's rows. */
static void take_sample(const bvh_item *items, uint32_t count, bvh_item sample[SAMPLE]) {
    for (uint64_t i = 0; i < SAMPLE; i++) {
        const uint64_t place = i << 16 | (i * 40503 & 0xffff);
        sample[i] = items[place * count / ((uint64_t)SAMPLE << 16)];
    }
}

/* Moves the items that are below the split to the front, and returns how many. */
static uint32_t partition(bvh_item *items, uint32_t count, const binning *bins, const split *at) {
    const int axis = at->axis;
    const float start = bins->start[axis];
    const float scale = bins->scale[axis];
    const float bin = (float)at->bin;
    bvh_item *below = items;
    for (bvh_item *item = items; item < items + count; item++) {
        const bool is_below = (item->min.raw[axis] + item->max.raw[axis] - start) * scale < bin;
        SWAP(*item, *below);
        below += is_below;
    }
    return (uint32_t)(below - items);
}

/* False if it finds no centres that differ. */
static bool split_by_area(builder *b, run whole, run *low, run *high) {
    bvh_item *items = b->items + whole.first;
    bvh_item sample[SAMPLE];
    const bool sampled = whole.count > SAMPLE;
    if (sampled) {
        take_sample(items, whole.count, sample);
    }
    const bvh_item *judged = sampled ? sample : items;
    const uint32_t count = sampled ? SAMPLE : whole.count;
    const binning bins = binning_of(judged, count);
    const split best =
        best_split(judged, count, &bins, (float)whole.count / (float)(count * b->leaf_size));
    if (best.bin == 0) {
        return false;
    }
    const uint32_t below = partition(items, whole.count, &bins, &best);
    *low = (run){whole.first, below, best.boxes[0]};
    *high = (run){whole.first + below, whole.count - below, best.boxes[1]};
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

/* Makes the run's box exact. */
static bool build_node(builder *b, run *whole, int depth) {
    if (!LIST_RESERVE(b->account, &b->nodes, 1)) {
        return false;
    }
    const size_t index = b->nodes.count++;
    run runs[BVH_WIDTH] = {*whole};
    bvh_node node;
    bvh_clear_node(&node);
    node.count = divide(b, runs, depth >= HEURISTIC_DEPTH);
    whole->box = QUAD_BOX_EMPTY;
    for (uint32_t lane = 0; lane < node.count; lane++) {
        run *r = &runs[lane];
        const bool leaf = r->count <= b->leaf_size;
        node.children[lane] = leaf ? bvh_leaf(r->first, r->count) : (bvh_ref)b->nodes.count;
        if (leaf) {
            *r = run_of(b, r->first, r->count);
        } else if (!build_node(b, r, depth + 1)) {
            return false;
        }
        const aabb box = {{{r->box.min[0], r->box.min[1], r->box.min[2]}},
                          {{r->box.max[0], r->box.max[1], r->box.max[2]}}};
        bvh_set_child_box(&node, lane, &box);
        whole->box = joined(whole->box, r->box);
    }
    b->nodes.items[index] = node;
    return true;
}

bvh_node *bvh_build(bvh_item *items, uint32_t count, uint32_t leaf_size, budget *account) {
    builder b = {.items = items, .leaf_size = leaf_size, .account = account};
    bvh_node *nodes = NULL;
    /* About as many as there will be, since growing a large list is slow. */
    if (LIST_RESERVE(account, &b.nodes, count / (2 * leaf_size) + 1) &&
        build_node(&b, &(run){.count = count}, 0)) {
        nodes = BUDGET_ARRAY(account, bvh_node, b.nodes.count);
    }
    if (nodes != NULL) {
        memcpy(nodes, b.nodes.items, b.nodes.count * sizeof *nodes);
    }
    LIST_FREE(&b.nodes);
    return nodes;
}
