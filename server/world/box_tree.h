/* A hierarchy of boxes that come, move and go: an R-tree on the same wide nodes that meshes use.
 * All leaves are equally deep, so it needs no rebuilding, and a change costs a few nodes. Each leaf
 * is one item, named by a small number. `(box_tree){0}` is empty. */
#pragma once
#include "base/list.h"
#include "base/sort.h"
#include "shape/bvh.h"

typedef struct {
    LIST(bvh_node) nodes;
    LIST(uint32_t) places; /* By item: its node times 8, plus its lane. */
    uint32_t root;
    uint32_t first_free; /* A node's number plus 1; free nodes chain through `parent`. */
    size_t free_count, item_count;
} box_tree;

/* Makes room for items numbered below `items`, and for that many `insertions` and moves, none of
 * which can then fail. False if memory ran out. */
bool box_tree_reserve(box_tree *tree, size_t items, size_t insertions, budget *account);
void box_tree_clear(box_tree *tree); /* Keeps its memory. */
void box_tree_free(box_tree *tree);

void box_tree_insert(box_tree *tree, uint32_t item, const aabb *box);
void box_tree_remove(box_tree *tree, uint32_t item);
void box_tree_move(box_tree *tree, uint32_t item, const aabb *box);

/* Fills an empty tree, which is several times as fast as inserting, and needs no more room. With no
 * `items`, they are numbered from 0. `spare` is working space, two for each. The nodes that hold
 * the leaves come first, neighbours together. */
void box_tree_load(box_tree *tree, const aabb *boxes, const uint32_t *items, uint32_t count,
                   sort_entry *spare);

/* Widens an item's box to take in another, where it is in the tree. It needs no room. */
void box_tree_grow(box_tree *tree, uint32_t item, const aabb *box);

static inline void box_tree_search(const box_tree *tree, bvh_cursor *cursor) {
    bvh_start(cursor, tree->nodes.items, tree->root);
    cursor->size = tree->item_count > 0;
}
