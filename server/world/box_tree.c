#include "world/box_tree.h"

#include "base/wide.h"

enum { FULL = BVH_WIDTH + 1, LEAST_AFTER_SPLIT = 3 };

typedef struct {
    aabb box;
    bvh_ref ref;
} entry;

bool box_tree_reserve(box_tree *tree, size_t items, size_t insertions, budget *account) {
    if (insertions == 0) {
        return true;
    }
    /* An insertion splits at most one node a level; and a node that has split takes three more
     * children to split again, so many insertions need far fewer. */
    const size_t in_use = tree->nodes.count - tree->free_count;
    const size_t wanted =
        size_min(insertions * BVH_MAX_DEPTH, 3 * in_use / 2 + insertions / 2 + BVH_MAX_DEPTH);
    if (items > tree->places.count) {
        if (!LIST_RESERVE(account, &tree->places, items - tree->places.count)) {
            return false;
        }
        tree->places.count = items;
    }
    return wanted <= tree->free_count ||
           LIST_RESERVE(account, &tree->nodes, wanted - tree->free_count);
}

void box_tree_clear(box_tree *tree) {
    tree->nodes.count = tree->free_count = tree->item_count = tree->first_free = 0;
}

void box_tree_free(box_tree *tree) {
    LIST_FREE(&tree->nodes);
    LIST_FREE(&tree->places);
}

static uint32_t new_node(box_tree *tree, uint32_t height) {
    uint32_t index = 0;
    if (tree->first_free == 0) {
        index = (uint32_t)tree->nodes.count++;
    } else {
        index = tree->first_free - 1;
        tree->first_free = tree->nodes.items[index].parent;
        tree->free_count--;
    }
    bvh_clear_node(&tree->nodes.items[index]);
    tree->nodes.items[index].height = height;
    return index;
}

static void free_node(box_tree *tree, uint32_t index) {
    tree->nodes.items[index].parent = tree->first_free;
    tree->first_free = index + 1;
    tree->free_count++;
}

static aabb box_of_node(const bvh_node *node) {
    aabb box;
    for (int k = 0; k < 3; k++) {
        box.min.raw[k] = wide_least(wide_load(node->min[k]));
        box.max.raw[k] = -wide_least(wide_sub(wide_splat(0), wide_load(node->max[k])));
    }
    return box;
}

static void put(box_tree *tree, uint32_t index, uint32_t lane, const entry *child) {
    bvh_node *node = &tree->nodes.items[index];
    bvh_set_child_box(node, lane, &child->box);
    node->children[lane] = child->ref;
    *(bvh_is_leaf(child->ref) ? &tree->places.items[bvh_leaf_first(child->ref)]
                              : &tree->nodes.items[child->ref].parent) = index * BVH_WIDTH + lane;
}

static void append(box_tree *tree, uint32_t index, const entry *child) {
    put(tree, index, tree->nodes.items[index].count++, child);
}

/* Makes the boxes above a node tight again. */
static void refit(box_tree *tree, uint32_t index) {
    while (index != tree->root) {
        const aabb box = box_of_node(&tree->nodes.items[index]);
        const uint32_t place = tree->nodes.items[index].parent;
        index = place / BVH_WIDTH;
        const aabb former = bvh_child_box(&tree->nodes.items[index], place % BVH_WIDTH);
        if (aabb_contains(&box, &former) && aabb_contains(&former, &box)) {
            return;
        }
        bvh_set_child_box(&tree->nodes.items[index], place % BVH_WIDTH, &box);
    }
}

ALWAYS_INLINE f32x8 areas_of(wide3 size) {
    return wide3_dot(size, (wide3){size.y, size.z, size.x});
}

/* The child whose box grows least by taking `box` in; of several, the smallest. */
static uint32_t best_lane(const bvh_node *node, const aabb *box) {
    const wide3 low = wide3_load(node->min);
    const wide3 high = wide3_load(node->max);
    const f32x8 grown = areas_of(wide3_sub(wide3_max(high, wide3_splat(box->max.raw)),
                                           wide3_min(low, wide3_splat(box->min.raw))));
    const f32x8 cost = wide_sub(grown, wide_mul(areas_of(wide3_sub(high, low)), wide_splat(0.97f)));
    const f32x8 used = wide_if_le(low.x, high.x, cost, wide_splat(INFINITY));
    return (uint32_t)__builtin_ctz(wide_mask_le(used, wide_splat(wide_least(used))));
}

static void sort_along(entry entries[FULL], int axis) {
    for (int i = 1; i < FULL; i++) {
        const entry moving = entries[i];
        const float key = moving.box.min.raw[axis] + moving.box.max.raw[axis];
        int at = i;
        for (;
             at > 0 && entries[at - 1].box.min.raw[axis] + entries[at - 1].box.max.raw[axis] > key;
             at--) {
            entries[at] = entries[at - 1];
        }
        entries[at] = moving;
    }
}

/* Orders the entries so that the first ones, whose count is returned, and the rest make the two
 * smallest boxes. */
static int choose_split(entry entries[FULL]) {
    entry sorted[FULL];
    float least = INFINITY;
    int best = FULL / 2;
    memcpy(sorted, entries, sizeof sorted);
    for (int axis = 0; axis < 3; axis++) {
        sort_along(sorted, axis);
        float above[FULL];
        aabb box = AABB_EMPTY;
        for (int i = FULL - 1; i >= LEAST_AFTER_SPLIT; i--) {
            box = aabb_union(&box, &sorted[i].box);
            above[i] = aabb_area(&box);
        }
        box = AABB_EMPTY;
        for (int count = 1; count <= FULL - LEAST_AFTER_SPLIT; count++) {
            box = aabb_union(&box, &sorted[count - 1].box);
            if (count >= LEAST_AFTER_SPLIT && aabb_area(&box) + above[count] < least) {
                least = aabb_area(&box) + above[count];
                best = count;
                memcpy(entries, sorted, sizeof sorted);
            }
        }
    }
    return best;
}

/* Shares a full node's children and one more between it and a new node, which is returned. */
static entry split(box_tree *tree, uint32_t index, const entry *extra) {
    bvh_node *node = &tree->nodes.items[index];
    entry entries[FULL] = {[BVH_WIDTH] = *extra};
    for (uint32_t lane = 0; lane < BVH_WIDTH; lane++) {
        entries[lane] = (entry){bvh_child_box(node, lane), node->children[lane]};
        bvh_set_child_box(node, lane, &AABB_EMPTY);
    }
    node->count = 0;
    const int kept = choose_split(entries);
    const uint32_t sibling = new_node(tree, node->height);
    for (int i = 0; i < FULL; i++) {
        append(tree, i < kept ? index : sibling, &entries[i]);
    }
    return (entry){box_of_node(&tree->nodes.items[sibling]), sibling};
}

void box_tree_insert(box_tree *tree, uint32_t item, const aabb *box) {
    if (tree->item_count++ == 0) {
        tree->root = new_node(tree, 0);
    }
    bvh_node *nodes = tree->nodes.items;
    uint32_t index = tree->root;
    while (nodes[index].height > 0) {
        index = nodes[index].children[best_lane(&nodes[index], box)];
    }
    entry child = {*box, bvh_leaf(item, 1)};
    while (nodes[index].count == BVH_WIDTH) {
        child = split(tree, index, &child);
        const entry kept = {box_of_node(&nodes[index]), index};
        if (index == tree->root) {
            tree->root = new_node(tree, nodes[index].height + 1);
            append(tree, tree->root, &kept);
        }
        const uint32_t place = nodes[index].parent;
        index = place / BVH_WIDTH;
        bvh_set_child_box(&nodes[index], place % BVH_WIDTH, &kept.box);
    }
    append(tree, index, &child);
    refit(tree, index);
}

void box_tree_remove(box_tree *tree, uint32_t item) {
    bvh_node *nodes = tree->nodes.items;
    uint32_t place = tree->places.items[item];
    tree->item_count--;
    while (nodes[place / BVH_WIDTH].count == 1) {
        const uint32_t emptied = place / BVH_WIDTH;
        place = nodes[emptied].parent;
        free_node(tree, emptied);
        if (emptied == tree->root) {
            return;
        }
    }
    bvh_node *node = &nodes[place / BVH_WIDTH];
    const uint32_t last = --node->count;
    if (place % BVH_WIDTH != last) {
        put(tree, place / BVH_WIDTH, place % BVH_WIDTH,
            &(entry){bvh_child_box(node, last), node->children[last]});
    }
    bvh_set_child_box(node, last, &AABB_EMPTY);
    refit(tree, place / BVH_WIDTH);
    while (nodes[tree->root].count == 1 && nodes[tree->root].height > 0) {
        const uint32_t lone = tree->root;
        tree->root = nodes[lone].children[0];
        free_node(tree, lone);
    }
}

void box_tree_move(box_tree *tree, uint32_t item, const aabb *box) {
    box_tree_remove(tree, item);
    box_tree_insert(tree, item, box);
}

void box_tree_grow(box_tree *tree, uint32_t item, const aabb *box) {
    for (uint32_t place = tree->places.items[item];;) {
        bvh_node *node = &tree->nodes.items[place / BVH_WIDTH];
        const aabb former = bvh_child_box(node, place % BVH_WIDTH);
        const aabb both = aabb_union(&former, box);
        bvh_set_child_box(node, place % BVH_WIDTH, &both);
        if (place / BVH_WIDTH == tree->root || aabb_contains(&former, box)) {
            return;
        }
        place = node->parent;
    }
}

/* Puts two zeros between each of the low 21 bits. */
static uint64_t spread_bits(uint64_t bits) {
    bits = (bits | bits << 32) & UINT64_C(0x001f00000000ffff);
    bits = (bits | bits << 16) & UINT64_C(0x001f0000ff0000ff);
    bits = (bits | bits << 8) & UINT64_C(0x100f00f00f00f00f);
    bits = (bits | bits << 4) & UINT64_C(0x10c30c30c30c30c3);
    return (bits | bits << 2) & UINT64_C(0x1249249249249249);
}

/* Along a Morton curve through the boxes' centres. Its cells go by the size of a typical box, and
 * it repeats, so one box that is huge or far away does not crowd the rest into a single cell. */
static sort_entry *sort_by_place(const aabb *boxes, uint32_t count, sort_entry *spare) {
    aabb all = AABB_EMPTY;
    int64_t exponents = 0;
    for (uint32_t i = 0; i < count; i++) {
        all = aabb_union(&all, &boxes[i]);
        exponents += ilogbf(aabb_area(&boxes[i]) + 1e-12f);
    }
    const double scale = ldexp(2, (int)(-exponents / (2 * (int64_t)count + 1)));
    for (uint32_t i = 0; i < count; i++) {
        spare[i] = (sort_entry){0, bvh_leaf(i, 1)};
        for (int k = 0; k < 3; k++) {
            const double low = all.min.raw[k];
            const double twice = (boxes[i].min.raw[k] - low) + (boxes[i].max.raw[k] - low);
            spare[i].key |= spread_bits((uint64_t)(int64_t)(twice * scale) % (1 << 21)) << k;
        }
    }
    return sort_entries(spare, spare + count, count);
}

/* How many of these go into the next node: it ends where the curve jumps furthest. */
static uint32_t next_group(const sort_entry *sorted, uint32_t count) {
    if (count <= BVH_WIDTH) {
        return count;
    }
    uint32_t best = BVH_WIDTH;
    for (uint32_t size = BVH_WIDTH - 1; size >= LEAST_AFTER_SPLIT; size--) {
        const uint64_t jump = sorted[size - 1].key ^ sorted[size].key;
        best = jump > (sorted[best - 1].key ^ sorted[best].key) ? size : best;
    }
    return best;
}

void box_tree_load(box_tree *tree, const aabb *boxes, const uint32_t *items, uint32_t count,
                   sort_entry *spare) {
    sort_entry *level = sort_by_place(boxes, count, spare);
    tree->item_count = count;
    for (uint32_t height = 0; count > (height > 0); height++) {
        uint32_t made = 0;
        for (uint32_t next = 0; next < count; made++) {
            const uint64_t key = level[next].key;
            tree->root = new_node(tree, height);
            for (const uint32_t end = next + next_group(level + next, count - next); next < end;
                 next++) {
                const bvh_ref ref = (bvh_ref)level[next].value;
                const uint32_t row = bvh_leaf_first(ref);
                const entry child =
                    height > 0 ? (entry){box_of_node(&tree->nodes.items[ref]), ref}
                               : (entry){boxes[row], items == NULL ? ref : bvh_leaf(items[row], 1)};
                append(tree, tree->root, &child);
            }
            level[made] = (sort_entry){key, tree->root};
        }
        count = made;
    }
}
