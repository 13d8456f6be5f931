/* Two cells whose normals all differ cannot cross in a loop, so cells are halved until that is so
 * or they are apart. Each pair that is left gives a point from which to follow its branch. A convex
 * part's faces and a mesh's triangles are taken as patches. */
#include "shape/curve_curved.h"

#include <string.h>

#include "shape/curve_march.h"
#include "shape/curve_round.h"
#include "shape/curved_pair.h"

enum { STEPS_PER_PAIR = 64 };

/* In radians. Within such a cell, a branch is nearly straight. */
#define MOST_SPREAD 0.25

#define SMALLEST_CAP 1e-3

typedef struct {
    tracer *trace;
    curved_pair pair;
    march_record record;
} seeder;

static bezier triangle_patch(const dvec3 corners[3], homogeneous net[4]) {
    for (int i = 0; i < 4; i++) {
        net[i] = homogeneous_of(corners[i < 3 ? i : 2], 1);
    }
    return (bezier){net, {2, 2}};
}

static bool is_near(const curved_node *node, dvec3 point) {
    return dvec3_distance(point, node->centre) <= node->size + 1e-6;
}

/* Moves a spot in a long cell to beside a small one, or it would lead to some other crossing. */
static void bring_near(const placed_surface *on, const surface_cell *cell, dvec3 point,
                       surface_spot *spot) {
    surface_foot foot;
    if (on->form->solid != NULL && cell->piece > 0) {
        const affine back =
            on->map == NULL ? pose_from_offset(dvec3_splat(0)) : affine_inverse(on->map);
        foot.spot = (surface_spot){
            cell->piece, dvec3_min(dvec3_max(pose_apply(&back, point), cell->low), cell->high)};
        *spot = algebraic_holds(on->form->solid, foot.spot.at) ? foot.spot : *spot;
        return;
    }
    const gauge round = gauge_around(point);
    surface_stand(on, spot, &foot);
    surface_descend(on, &round, &foot);
    *spot = foot.spot;
}

/* False if it found no crossing in the nodes. */
static bool sow(seeder *self, curved_node *const nodes[2]) {
    encounter seed;
    if (!curved_pair_spots(&self->pair, nodes, &seed)) {
        return false;
    }
    pose map;
    homogeneous net[4];
    bezier flat;
    const surface_form triangle = {&flat, NULL, 1};
    placed_surface surfaces[2] = {curved_pair_placed(&self->pair, 0, NULL), {&triangle, NULL}};
    const bool is_flat = nodes[1]->kind == NODE_FLAT;
    if (is_flat) {
        flat = triangle_patch(nodes[1]->hull->vertices, net);
        seed.b.spot = (surface_spot){0, dvec3_of(0.3, 0.5, 0)};
    } else {
        surfaces[1] = curved_pair_placed(&self->pair, 1, &map);
    }
    const int wide = nodes[1]->size > nodes[0]->size;
    if (nodes[wide]->cell != NULL && nodes[wide]->size > 2 * nodes[!wide]->size) {
        bring_near(&surfaces[wide], nodes[wide]->cell, nodes[!wide]->centre,
                   wide == 0 ? &seed.a.spot : &seed.b.spot);
    }
    encounter_solve(&surfaces[0], &(counterpart){.surface = surfaces[1]}, &seed);
    if (!tracer_spend(self->trace, 4 * STEPS_PER_PAIR) || seed.distance > 0) {
        return false;
    }
    curve_march(self->trace, surfaces, &seed, is_flat ? nodes[1]->index : seed.b.spot.piece,
                &self->record);
    return is_near(nodes[0], seed.a.jet.point) && is_near(nodes[1], seed.a.jet.point) &&
           seed.a.spot.piece == nodes[0]->cell->piece &&
           (is_flat || seed.b.spot.piece == nodes[1]->cell->piece);
}

static bool cross_plainly(curved_node *const nodes[2]) {
    const double spread = nodes[0]->spread + nodes[1]->spread;
    return node_is_small(nodes[0]) && node_is_small(nodes[1]) && spread <= MOST_SPREAD &&
           dvec3_norm(dvec3_cross(nodes[0]->axes[2], nodes[1]->axes[2])) > 2 * spread;
}

/* The lists share the scratch with the nodes, which cannot be handed back once one has moved. */
static size_t list_room(const seeder *self) {
    return self->trace->chords.capacity + self->trace->cuts.capacity + self->record.chords.capacity;
}

/* A leaf's spread is not known until it is divided, however flat it is. */
static int side_to_divide(const seeder *self, curved_node *const nodes[2]) {
    for (int side = 0; side < 2; side++) {
        if (nodes[side]->kind == NODE_LEAF && node_is_small(nodes[!side])) {
            return side;
        }
    }
    return curved_pair_choose(nodes, self->pair.finest / 4);
}

/* 0 unless it is a cell of a cap, and halving would shorten it. */
static double cap_size(const seeder *self, int side, const curved_node *node) {
    const surface_cell *cell = node->cell;
    if (cell == NULL || cell->piece == 0 || self->pair.sides[side].of->curved->form.solid == NULL) {
        return 0;
    }
    const dvec3 widths = dvec3_sub(cell->high, cell->low);
    return 4 * widths.raw[cell->split] >= dvec3_largest(widths) ? node->size : 0;
}

/* A cap's cell is flat at any size, but from the middle of a wide one Newton's method may run off
 * the cap. So after a miss it is halved, in place of the `usual` side. */
static int side_after_miss(const seeder *self, curved_node *const nodes[2], int usual) {
    const double sizes[2] = {cap_size(self, 0, nodes[0]), cap_size(self, 1, nodes[1])};
    const int side = sizes[1] > sizes[0];
    const bool is_wide = sizes[side] > real_max(usual < 0 ? 0 : nodes[usual]->size, SMALLEST_CAP);
    return is_wide ? side : usual;
}

static void search(seeder *self, curved_node *const nodes[2], dvec3 hint) {
    const double touching = self->pair.finest / 100;
    const node_gap between = curved_pair_gap(&self->pair, nodes, hint, touching);
    if (!tracer_spend(self->trace, STEPS_PER_PAIR) || between.gap > touching) {
        return;
    }
    int side = side_to_divide(self, nodes);
    const bool plain = cross_plainly(nodes);
    if ((side < 0 || plain) && sow(self, nodes)) {
        return;
    }
    side = plain ? side_after_miss(self, nodes, side) : side;
    if (side < 0) {
        return;
    }
    const size_t room = list_room(self);
    curved_node *next[2] = {nodes[0], nodes[1]};
    const node_loan loan = curved_pair_divide(&self->pair, side, nodes[side], dvec3_splat(0));
    for (int i = 0; i < nodes[side]->child_count; i++) {
        next[side] = &nodes[side]->children[i];
        search(self, next, between.axis);
    }
    if (list_room(self) == room) {
        curved_pair_return(&self->pair, nodes[side], &loan);
    }
}

static void search_all(seeder *self) {
    self->record.chords.count = 0;
    memset(self->record.buckets, 0, sizeof self->record.buckets);
    search(self, (curved_node *[]){&self->pair.sides[0].root, &self->pair.sides[1].root},
           dvec3_of(0, 1, 0));
}

/* A lone patch has no stored boxes, so its tree starts at a leaf. */
static void cross_patch(seeder *self, const bezier *lone) {
    dvec3 low = dvec3_splat(INFINITY);
    dvec3 high = dvec3_splat(-INFINITY);
    for (int i = 0; i < lone->order[0] * lone->order[1]; i++) {
        low = dvec3_min(low, homogeneous_point(lone->net[i]));
        high = dvec3_max(high, homogeneous_point(lone->net[i]));
    }
    const curved surface = {{lone, NULL, 1}, .box = bounds_between(low, high)};
    const part guest = {.curved = &surface};
    const surface_cell whole = surface_whole_piece(&surface.form, 0);
    curved_node *root = &self->pair.sides[1].root;
    curved_side_start(&self->pair.sides[1], &guest, NULL);
    root->kind = NODE_LEAF;
    root->cell = &whole;
    root->thickness = root->size;
    root->spread = INFINITY;
    search_all(self);
}

static void cross_convex(seeder *self, const convex *piece, const affine *map) {
    round_face faces[MAX_ROUND_FACES];
    const int round_count = round_faces_of(piece, map, faces);
    homogeneous net[9];
    for (int i = 0; i < round_count * PATCHES_PER_ROUND_FACE; i++) {
        const patch sheet =
            patch_of_round_face(&faces[i / PATCHES_PER_ROUND_FACE], i % PATCHES_PER_ROUND_FACE);
        for (int k = 0; k < 9; k++) {
            const weighted_point *point = &sheet.net[k / 3][k % 3];
            net[k] = homogeneous_of(dvec3_scale(point->scaled, 1 / point->weight), point->weight);
        }
        cross_patch(self, &(bezier){net, {3, 3}});
    }
    for (uint32_t i = 0; round_count == 0 && i < piece->topology->face_count; i++) {
        dvec3 corners[3];
        convex_face_corners(piece, i, corners);
        for (int k = 0; k < 3; k++) {
            corners[k] = pose_apply(map, corners[k]);
        }
        const bezier flat = triangle_patch(corners, net);
        cross_patch(self, &flat);
    }
}

void curve_cross_curved(tracer *trace, const part *host, const affine *host_map, const part *guest,
                        const affine *guest_map) {
    seeder self = {.trace = trace};
    curved_pair_start(&self.pair,
                      &(part_pair){host, guest, pose_from_offset(dvec3_splat(0)), false},
                      trace->work);
    curved_side_start(&self.pair.sides[0], host, host_map);
    if (part_is_convex(guest)) {
        cross_convex(&self, &guest->piece, guest_map);
    } else {
        curved_side_start(&self.pair.sides[1], guest, guest_map);
        search_all(&self);
    }
}
