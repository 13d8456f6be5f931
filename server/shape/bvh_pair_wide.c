/* Opens the larger of two branches, and tests its eight children against the other. */
#include "shape/bvh_pair_wide.h"

/* A stored normal may be a little longer than 1. */
#define NORMAL_SHORTENING 0.99f

/* The divide is tried on branches whose sizes add up to less than this many times the reach. Larger
 * ones have few rivals, and their summits are dear. */
#define DIVIDE_SIZE 4

/* A node, opened. */
typedef struct {
    cut_boxes boxes;
    f32x8 sizes; /* Half of each child's longest side, in metres. */
    const bvh_ref *children;
} family;

typedef struct {
    const family *of;
    uint32_t lane;
} branch;

ALWAYS_INLINE bvh_ref ref_of(branch one) {
    return one.of->children[one.lane];
}

ALWAYS_INLINE float size_of(branch one) {
    return lane_of(&one.of->sizes, one.lane);
}

ALWAYS_INLINE cut_boxes spread_box(branch one) {
    const cut_boxes *all = &one.of->boxes;
    return (cut_boxes){spread_lane(&all->centre, one.lane), spread_lane(&all->half, one.lane),
                       spread_lane(&all->normal, one.lane),
                       wide_splat(lane_of(&all->low, one.lane)),
                       wide_splat(lane_of(&all->high, one.lane))};
}

/* Cut boxes in the stored coordinates of their mesh, facing those of the other mesh. Gaps go below
 * 0 for an overlap, so that a search for a crossing tries the deepest first. */
typedef struct {
    const mesh_side *side;
    const cut_boxes *boxes;
    wide3 apart; /* From their centres to the others'. */
} facing;

ALWAYS_INLINE f32x8 gap_on_box_axes(const facing *own, const facing *far) {
    const wide3 halves =
        wide3_add(own->boxes->half, wide_mapped(&far->side->map_sizes, far->boxes->half));
    const wide3 gaps = wide3_sub(wide3_abs(own->apart), halves);
    const f32x8 overlap = wide_min(wide3_largest(gaps), wide_splat(0));
    return wide_mul(wide_add(wide_sqrt(wide3_excess2(gaps)), overlap),
                    wide_splat(own->side->least_stretch));
}

ALWAYS_INLINE f32x8 gap_on_centre_line(const facing *own, const facing *far) {
    wide3 metres = own->apart;
    wide3 axis = own->apart;
    if (own->side->stretched) {
        metres = wide_mapped(&own->side->to_metres, own->apart);
        axis = axis_before(&own->side->to_metres, metres);
    }
    const wide3 back = wide3_negate(axis_before(&far->side->map, axis));
    const f32x8 reaches = wide_add(cut_reach(own->boxes, axis), cut_reach(far->boxes, back));
    return wide_div(wide_sub(wide3_dot(metres, metres), reaches), axis_length(metres));
}

ALWAYS_INLINE f32x8 gap_on_normal(const facing *own, const facing *far) {
    const cut_boxes *slab = own->boxes;
    const f32x8 height = wide3_dot(slab->normal, own->apart);
    const f32x8 above = wide_sub(height, slab->high);
    const f32x8 below = wide_sub(slab->low, height);
    const wide3 back = wide3_flip(slab->normal, wide_sub(below, above));
    const f32x8 reach = cut_reach(far->boxes, axis_before(&far->side->map, back));
    return wide_mul(wide_sub(wide_max(above, below), reach),
                    wide_splat(own->side->least_stretch * NORMAL_SHORTENING));
}

ALWAYS_INLINE f32x8 gaps_to_children(const mesh_pair *pair, int side, const cut_boxes *children,
                                     uint32_t count, branch other) {
    const cut_boxes other_box = spread_box(other);
    facing own = {.side = &pair->sides[side], .boxes = children};
    facing far = {.side = &pair->sides[!side], .boxes = &other_box};
    const wide3 centre =
        wide3_add(wide_mapped(&far.side->map, other_box.centre), wide3_splat(far.side->shift.raw));
    own.apart = wide3_sub(centre, children->centre);
    far.apart = wide3_negate(wide_mapped(&own.side->map, own.apart));
    f32x8 gaps = first_lanes(wide_splat(-FLT_MAX), count);
    gaps = wide_max(gap_on_box_axes(&own, &far), gaps);
    gaps = wide_max(gap_on_box_axes(&far, &own), gaps);
    /* The line between centres suits branches that are far apart, and normals those that are near.
     */
    if (pair->search->reach > 0) {
        gaps = wide_max(gap_on_centre_line(&own, &far), gaps);
    }
    if (2 * pair->search->reach < size_of(other)) {
        gaps = wide_max(gap_on_normal(&own, &far), gaps);
        gaps = wide_max(gap_on_normal(&far, &own), gaps);
    }
    return gaps;
}

ALWAYS_INLINE f32x8 sizes_of(const mesh_side *side, wide3 halves) {
    return wide_mul(wide3_largest(halves), wide_splat(side->least_stretch));
}

ALWAYS_INLINE boxed_leaf leaf_of(branch one) {
    return (boxed_leaf){ref_of(one), vector_in_lane(&one.of->boxes.centre, one.lane),
                        vector_in_lane(&one.of->boxes.half, one.lane)};
}

ALWAYS_INLINE bool is_divided(mesh_pair *pair, int side, branch own, branch other) {
    if (size_of(own) + size_of(other) >= DIVIDE_SIZE * pair->search->reach ||
        pair->between.triangles_gap == INFINITY) {
        return false;
    }
    bvh_ref refs[2];
    refs[side] = ref_of(own);
    refs[!side] = ref_of(other);
    return out_of_reach(pair->search, bvh_pair_divided(pair, refs), pair->slop);
}

static bool open_node(mesh_pair *pair, int side, bvh_ref index, branch other);

ALWAYS_INLINE bool descend(mesh_pair *pair, int side, branch own, branch other) {
    if (bvh_is_leaf(ref_of(own) & ref_of(other))) {
        boxed_leaf leaves[2];
        leaves[side] = leaf_of(own);
        leaves[!side] = leaf_of(other);
        return bvh_pair_search_leaves(pair, leaves);
    }
    if (bvh_is_leaf(ref_of(own)) ||
        (!bvh_is_leaf(ref_of(other)) && size_of(other) > size_of(own))) {
        return open_node(pair, !side, ref_of(other), own);
    }
    return open_node(pair, side, ref_of(own), other);
}

static bool open_node(mesh_pair *pair, int side, bvh_ref index, branch other) {
    const mesh_side *own = &pair->sides[side];
    const bvh_node *node = &own->triangles->nodes[index];
    family opened;
    opened.boxes = cut_children(node, &own->triangles->slabs[index]);
    opened.sizes = sizes_of(own, opened.boxes.half);
    opened.children = node->children;
    f32x8 gaps = gaps_to_children(pair, side, &opened.boxes, node->count, other);
    for (uint32_t lane = 0; take_nearest(&gaps, pair->slop, pair->search, &lane);) {
        const branch child = {&opened, lane};
        if (!is_divided(pair, side, child, other) && !descend(pair, side, child, other)) {
            return false;
        }
    }
    return true;
}

bool WIDE_NAME(bvh_pair_search)(mesh_pair *pair) {
    static const bvh_ref root = 0;
    const bounds *box = &pair->sides[1].triangles->box;
    const wide3 half = wide3_splat(dvec3_narrow(box->half).raw);
    const family whole = {{.centre = wide3_splat(dvec3_narrow(box->centre).raw), .half = half},
                          sizes_of(&pair->sides[1], half),
                          &root};
    return open_node(pair, 0, root, (branch){&whole, 0});
}
