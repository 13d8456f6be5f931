/* Growing the two trees of a curved pair. */
#include <string.h>

#include "geometry/nearest.h"
#include "shape/curved_pair.h"

enum { MAX_KEPT_NODES = 4096 };

ALWAYS_INLINE void set_box(const curved_side *side, dvec3 centre, dvec3 half, curved_node *node) {
    if (side->map != NULL) {
        centre = pose_apply(side->map, centre);
        for (int k = 0; k < 3; k++) {
            const dvec3 axis = dmat3_apply(&side->map->rotation, node->axes[k]);
            node->axes[k] = dvec3_unit(axis);
            half.raw[k] *= dvec3_norm(axis);
        }
    }
    node->has_box = true;
    node->centre = centre;
    node->half = half;
    node->size = half.x + half.y + half.z;
}

static void start_node(curved_node *node, node_kind kind, uint32_t index) {
    node->kind = kind;
    node->index = index;
    node->has_box = false;
    node->child_count = -1;
    node->hull = NULL;
    node->cell = NULL;
    node->thickness = 0;
    node->spread = 0;
    node->plane = 0;
}

static void make_square(const curved_side *side, node_kind kind, uint32_t index, const bounds *box,
                        curved_node *node) {
    start_node(node, kind, index);
    for (int k = 0; k < 3; k++) {
        node->axes[k] = dvec3_of(k == 0, k == 1, k == 2);
    }
    set_box(side, box->centre, box->half, node);
}

static void make_stored(const curved_side *side, node_kind kind, uint32_t index,
                        curved_node *node) {
    const curved *of = side->of->curved;
    const curved_box *box = &of->boxes[index];
    start_node(node, box->second == 0 ? NODE_LEAF : kind, index);
    for (int k = 0; k < 3; k++) {
        node->axes[k] = dvec3_from_floats(box->axes[k].raw);
    }
    set_box(side, dvec3_from_floats(box->centre.raw), dvec3_from_floats(box->half.raw), node);
    if (box->second == 0) {
        node->cell = &of->leaves[box->leaf].cell;
        node->thickness = of->leaves[box->leaf].thickness;
        if (side->map != NULL) {
            node->thickness *= node->size / (box->half.x + box->half.y + box->half.z);
        }
        node->spread = INFINITY;
    }
}

typedef struct {
    convex hull;
    surface_cell cell;
    dvec3 points[];
} node_extras;

static node_extras *add_hull(curved_pair *pair, const dvec3 *points, uint32_t count,
                             curved_node *node) {
    node_extras *extras =
        arena_alloc(pair->work->scratch, 1, sizeof *extras + count * sizeof *points);
    if (extras == NULL) {
        pair->work->out_of_memory = true;
        return NULL;
    }
    memcpy(extras->points, points, count * sizeof *points);
    extras->hull = convex_cloud(extras->points, count);
    node->hull = &extras->hull;
    node->centre = extras->hull.centre;
    node->size = 0;
    for (uint32_t i = 0; i < count; i++) {
        node->size = real_max(node->size, dvec3_norm2(dvec3_sub(points[i], node->centre)));
    }
    node->size = 1.5 * sqrt(node->size);
    return extras;
}

static bool make_triangle(curved_pair *pair, const curved_side *side, uint32_t triangle,
                          curved_node *node) {
    dvec3 corners[3];
    mesh_corners(side->of->mesh, triangle, corners);
    for (int k = 0; side->map != NULL && k < 3; k++) {
        corners[k] = pose_apply(side->map, corners[k]);
    }
    start_node(node, NODE_FLAT, triangle);
    node->axes[2] = dvec3_unit(triangle_normal(corners));
    return add_hull(pair, corners, 3, node) != NULL;
}

static bool make_cell(curved_pair *pair, const curved_side *side, surface_cell cell, dvec3 view,
                      curved_node *node) {
    cell_hull hull;
    surface_hull(&side->of->curved->form, side->map == NULL ? NULL : &side->map->rotation, view,
                 &cell, &hull);
    for (uint32_t i = 0; side->map != NULL && i < hull.count; i++) {
        hull.points[i] = dvec3_add(hull.points[i], side->map->position);
    }
    start_node(node, NODE_CELL, 0);
    node_extras *extras = hull.count == 0 ? NULL : add_hull(pair, hull.points, hull.count, node);
    if (extras == NULL) {
        return false;
    }
    extras->cell = cell;
    node->cell = &extras->cell;
    /* A cell that is too small to halve is as flat as it will get. */
    const bool is_last = cell.high.raw[cell.split] - cell.low.raw[cell.split] <=
                         1e-13 * (fabs(cell.high.raw[cell.split]) + 1e-3);
    node->thickness = is_last ? 0 : hull.thickness;
    node->spread = hull.spread;
    node->axes[2] = dvec3_unit(hull.normal);
    return true;
}

void curved_side_start(curved_side *side, const part *of, const pose *map) {
    side->of = of;
    side->map = map == NULL && of->stretch == NULL ? NULL : &side->own_map;
    if (of->stretch != NULL) {
        const pose stretch = {.rotation = of->stretch->map};
        side->own_map = map == NULL ? stretch : pose_compose(map, &stretch);
    } else if (map != NULL) {
        side->own_map = *map;
    }
    if (of->curved != NULL || of->mesh != NULL) {
        make_square(side, NODE_GROUP, 0, of->mesh != NULL ? &of->mesh->box : &of->curved->box,
                    &side->root);
        return;
    }
    make_square(side, NODE_FLAT, 0, &of->core, &side->root);
    side->core = of->piece;
    side->core.radius = 0;
    const dvec3 half = of->core.half;
    const bool is_box =
        of->piece.kind == CONVEX_BOX || (half.x == 0) + (half.y == 0) + (half.z == 0) >= 2;
    side->root.hull = is_box ? NULL : &side->core;
}

void curved_pair_start(curved_pair *pair, const part_pair *parts, workspace *work) {
    curved_side_start(&pair->sides[0], parts->a, NULL);
    curved_side_start(&pair->sides[1], parts->b, NULL);
    pair->b_in_a = parts->b_in_a;
    pair->work = work;
    pair->finest = curved_finest(bounds_extent(&parts->a->core));
    pair->kept_nodes = 0;
    pair->planes = pair->steps = 0;
}

/* However thin a leaf is, its box is wider than it. */
static double looseness(const curved_node *node) {
    return node->kind == NODE_LEAF ? real_max(node->thickness, node->size / 64) : node->thickness;
}

int curved_pair_choose(curved_node *const nodes[2], double finest) {
    const bool small[2] = {node_is_small(nodes[0]), node_is_small(nodes[1])};
    if (small[0] != small[1]) {
        /* A thick cell hides the detail of what is finer than it. */
        const int cell = small[1];
        return nodes[cell]->thickness > real_max(nodes[!cell]->size / 2, finest) ? cell : !cell;
    }
    if (!small[0]) {
        return nodes[1]->size > nodes[0]->size;
    }
    if (nodes[0]->thickness + nodes[1]->thickness > finest) {
        return looseness(nodes[1]) > looseness(nodes[0]);
    }
    return nodes[0]->kind == NODE_LEAF ? 0 : nodes[1]->kind == NODE_LEAF ? 1 : -1;
}

static int divide_group(curved_pair *pair, const curved_side *side, bvh_ref ref,
                        curved_node *children) {
    const part *of = side->of;
    int count = 0;
    if (bvh_is_leaf(ref)) {
        for (uint32_t i = 0; i < bvh_leaf_count(ref); i++) {
            count += make_triangle(pair, side, bvh_leaf_first(ref) + i, &children[count]);
        }
        return count;
    }
    const bvh_node *node = &(of->mesh != NULL ? of->mesh->nodes : of->curved->nodes)[ref];
    for (uint32_t lane = 0; lane < node->count; lane++) {
        const bvh_ref child = node->children[lane];
        if (of->mesh == NULL && bvh_is_leaf(child)) {
            make_stored(side, NODE_PIECE, of->curved->roots[bvh_leaf_first(child)],
                        &children[count++]);
        } else {
            const aabb stored = bvh_child_box(node, lane);
            const bounds box = aabb_widen(&stored);
            make_square(side, NODE_GROUP, child, &box, &children[count++]);
        }
    }
    return count;
}

node_loan curved_pair_divide(curved_pair *pair, int side, curved_node *node, dvec3 view) {
    if (node->child_count >= 0) {
        return (node_loan){0};
    }
    const node_loan loan = {pair->kept_nodes >= MAX_KEPT_NODES, arena_save(pair->work->scratch)};
    const curved_side *own = &pair->sides[side];
    curved_node *children =
        ARENA_ARRAY(pair->work->scratch, curved_node, node->kind == NODE_GROUP ? BVH_WIDTH : 2);
    node->children = children;
    node->child_count = 0;
    if (children == NULL) {
        pair->work->out_of_memory = true;
    } else if (node->kind == NODE_GROUP) {
        node->child_count = divide_group(pair, own, node->index, children);
    } else if (!node_is_small(node)) {
        make_stored(own, NODE_BRANCH, node->index + 1, &children[0]);
        make_stored(own, NODE_BRANCH, own->of->curved->boxes[node->index].second, &children[1]);
        node->child_count = 2;
    } else {
        view = side == 0 ? view : dmat3_apply_transposed(&pair->b_in_a.rotation, view);
        for (int half = 0; half < 2; half++) {
            node->child_count += make_cell(pair, own, cell_half(node->cell, half), view,
                                           &children[node->child_count]);
        }
    }
    pair->kept_nodes += loan.passing ? 0 : node->child_count;
    return loan;
}

void curved_pair_return(curved_pair *pair, curved_node *node, const node_loan *loan) {
    if (loan->passing) {
        node->child_count = -1;
        arena_restore(pair->work->scratch, loan->mark);
    }
}
