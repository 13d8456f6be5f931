#include "world/move/vicinity.h"

#include "shape/leaf.h"

enum { LEAVES_AT_ONCE = 32, FIRST_OBSTACLES = 32 };

typedef struct {
    vicinity *around;
    const bounds *box;
    dvec3 at;
    size_t most;
} gathering;

void vicinity_open(vicinity *around, const world *space, const body *self, workspace *work) {
    around->space = space;
    around->self = self;
    around->traits = character_of(space, self);
    around->work = work;
    outline_start(&around->mover, self->shape, self->at.rotation);
    around->origin = self->at.position;
    around->ignores = NULL;
    around->covered = (bounds){.half = dvec3_splat(-1)};
    around->neighbours = (__typeof__(around->neighbours)){0};
    around->obstacles = (__typeof__(around->obstacles)){0};
}

ALWAYS_INLINE bool reserve_obstacles(const gathering *g, size_t more) {
    vicinity *around = g->around;
    if (around->obstacles.count > g->most) {
        return false;
    }
    around->work->out_of_memory |=
        !LIST_RESERVE_IN(around->work->scratch, &around->obstacles,
                         around->obstacles.capacity == 0 ? FIRST_OBSTACLES : more);
    return !around->work->out_of_memory;
}

/* It belongs to the latest neighbour. */
static obstacle *add_obstacle(vicinity *around, const part *of, uint32_t piece) {
    obstacle *made = &around->obstacles.items[around->obstacles.count++];
    made->of = of;
    made->piece = piece;
    made->neighbour = (uint32_t)around->neighbours.count - 1;
    made->padding = around->neighbours.items[made->neighbour].padding;
    return made;
}

/* As most levels have. */
static bool has_world_axes(const pose *frame) {
    const dvec3 *axes = frame->rotation.column;
    return axes[0].x == 1 && axes[1].y == 1 && axes[0].y == 0 && axes[0].z == 0 && axes[1].z == 0;
}

ALWAYS_INLINE bounds seen_from(const pose *frame, const bounds *box) {
    if (has_world_axes(frame)) {
        return (bounds){dvec3_sub(box->centre, frame->position), box->half};
    }
    const pose back = pose_inverse(frame);
    return bounds_moved(box, &back);
}

static bool gather_triangles(const gathering *g, const part *of, const pose *frame) {
    const bounds in_part = seen_from(frame, g->box);
    const bool is_square = has_world_axes(frame);
    const bounds in_mesh = part_unstretched(of, &in_part);
    const aabb box = aabb_around(&in_mesh);
    const leaf_box probe = leaf_box_of(&in_mesh);
    bvh_cursor cursor;
    bvh_start(&cursor, of->mesh->nodes, 0);
    bvh_ref leaves[LEAVES_AT_ONCE];
    while (cursor.size > 0) {
        const uint32_t count = bvh_overlaps(&cursor, &box, leaves, LEAVES_AT_ONCE);
        for (uint32_t i = 0; i < count; i++) {
            if (!reserve_obstacles(g, BVH_WIDTH)) {
                return false;
            }
            for (uint32_t lanes = leaf_in_box(of->mesh, leaves[i], &probe); lanes != 0;
                 lanes &= lanes - 1) {
                obstacle *made = add_obstacle(
                    g->around, of, bvh_leaf_first(leaves[i]) + (uint32_t)__builtin_ctz(lanes));
#pragma GCC unroll 3
                for (int k = 0; k < 3; k++) {
                    const dvec3 corner = part_vertex(of, of->mesh->corners[made->piece][k]);
                    made->corners[k] =
                        is_square ? dvec3_add(corner, frame->position) : pose_apply(frame, corner);
                }
                obstacle_start(made, &g->around->mover, g->at);
            }
        }
    }
    return true;
}

static bool gather_part(const gathering *g, const part *of, const pose *of_shape) {
    pose placed;
    const pose *frame = of_shape;
    if (of->placed) {
        placed = pose_compose(of_shape, &of->at);
        frame = &placed;
    }
    if (of->mesh != NULL) {
        return gather_triangles(g, of, frame);
    }
    const bounds own = bounds_grown(bounds_moved(&of->core, frame), of->piece.radius);
    if (bounds_gap(&own, g->box) > 0) {
        return true;
    }
    if (!reserve_obstacles(g, 1)) {
        return false;
    }
    obstacle *made = add_obstacle(g->around, of, 0);
    made->frame = *frame;
    obstacle_start(made, &g->around->mover, g->at);
    return true;
}

static bool gather_parts(const gathering *g, const shape *of, const pose *frame) {
    if (of->nodes == NULL) {
        return gather_part(g, of->parts, frame);
    }
    const bounds in_shape = seen_from(frame, g->box);
    const aabb box = aabb_around(&in_shape);
    bvh_cursor cursor;
    bvh_start(&cursor, of->nodes, 0);
    for (bvh_ref leaf = 0; bvh_next_near(&cursor, &box, 0, &leaf);) {
        if (!gather_part(g, &of->parts[bvh_leaf_first(leaf)], frame)) {
            return false;
        }
    }
    return true;
}

static bool is_in_the_way(const vicinity *around, const body *other) {
    return other != around->self && !other->sensor && bodies_pass_filters(around->self, other) &&
           (around->ignores == NULL || !around->ignores(around, other));
}

static bool gather_body(const void *context, const body *other) {
    const gathering *g = context;
    vicinity *around = g->around;
    if (!LIST_RESERVE_IN(around->work->scratch, &around->neighbours, 1)) {
        around->work->out_of_memory = true;
        return false;
    }
    /* Two characters keep the thicker skin between them, or one could push the other about. */
    const double padding =
        other->is_character
            ? real_max(character_of(around->space, other)->skin - around->traits->skin, 0)
            : 0;
    const bool is_whole = around->mover.piece == NULL || other->shape->curved;
    LIST_PUSH(&around->neighbours, (neighbour){other, padding, is_whole, false});
    const placement at = vicinity_placement(around, other);
    const pose frame = placement_pose(&at);
    const bounds padded = bounds_grown(*g->box, padding);
    return is_whole ||
           gather_parts(&(gathering){around, &padded, g->at, g->most}, other->shape, &frame);
}

/* Visits the bodies that may be in the way in `box`, until a visit returns false. */
ALWAYS_INLINE bool visit_bodies(const vicinity *around, const bounds *box,
                                bool (*visit)(const void *context, const body *other),
                                const void *context) {
    const world *space = around->space;
    const aabb in_world = aabb_around(&(bounds){dvec3_add(box->centre, around->origin), box->half});
    for (world_tree which = TREE_STATIC; which <= TREE_MOVING; which++) {
        bvh_cursor cursor;
        box_tree_search(&space->trees[which], &cursor);
        while (cursor.size > 0 && tree_shows(space, which, around->self->ignore_layers)) {
            bvh_ref leaves[LEAVES_AT_ONCE];
            const uint32_t count = bvh_overlaps(&cursor, &in_world, leaves, LEAVES_AT_ONCE);
            for (uint32_t i = 0; i < count; i++) {
                const body *other = &space->bodies.items[bvh_leaf_first(leaves[i])];
                if (is_in_the_way(around, other) && !visit(context, other)) {
                    return false;
                }
            }
        }
    }
    return true;
}

bool vicinity_gather(vicinity *around, const bounds *box, dvec3 at, size_t most) {
    around->neighbours.count = around->obstacles.count = 0;
    const bool complete =
        visit_bodies(around, box, gather_body, &(gathering){around, box, at, most});
    around->covered = complete ? *box : (bounds){.half = dvec3_splat(-1)};
    return complete;
}

typedef struct {
    const vicinity *around;
    const shape *form;
    const placement *at;
    double reach;
} fitting;

static bool leaves_room(const void *context, const body *other) {
    const fitting *f = context;
    const placement there = vicinity_placement(f->around, other);
    const pose relative = placement_relative(&there, f->at);
    return !shape_within(other->shape, f->form, &relative, f->reach, &(contact_cache){0},
                         f->around->work);
}

bool vicinity_is_blocked(const vicinity *around, const shape *form, const placement *at,
                         double reach) {
    const bounds box =
        bounds_grown(path_bounds(&(path){.start = *at}, &form->box, form->extent), reach);
    return !visit_bodies(around, &box, leaves_room, &(fitting){around, form, at, reach});
}
