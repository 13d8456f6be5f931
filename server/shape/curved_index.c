#include <string.h>

#include "base/list.h"
#include "shape/curved.h"

/* Cells are stored until they are this thin, for the surface's size, or too many. */
#define LEAF_THICKNESS 3e-3
#define BOX_PRECISION 1e-6

enum { SPARE_LEAVES = 2048, LEAVES_PER_PIECE = 4, MAX_DEPTH = 200, PATIENCE = 1 << 10 };

typedef struct {
    const surface_form *form;
    arena *scratch;
    double tolerance;
    size_t cells_left;
    bool out_of_memory;
    LIST(curved_box) boxes;
    LIST(curved_leaf) leaves;
    LIST(bvh_item) pieces;
} indexer;

static double box_reach(const curved_box *box, dvec3 direction) {
    double reach = dvec3_dot(direction, dvec3_from_floats(box->centre.raw));
    for (int k = 0; k < 3; k++) {
        reach += box->half.raw[k] * fabs(dvec3_dot(direction, dvec3_from_floats(box->axes[k].raw)));
    }
    return reach;
}

static double hull_reach(const cell_hull *hull, dvec3 direction) {
    double reach = -INFINITY;
    for (uint32_t i = 0; i < hull->count; i++) {
        reach = real_max(reach, dvec3_dot(direction, hull->points[i]));
    }
    return reach;
}

/* Of the leaves from box `first` on. */
static double leaves_reach(const indexer *self, size_t first, dvec3 direction) {
    double reach = -INFINITY;
    for (size_t i = first; i < self->boxes.count; i++) {
        if (self->boxes.items[i].second == 0) {
            reach = real_max(reach, box_reach(&self->boxes.items[i], direction));
        }
    }
    return reach;
}

static dmat3 axes_of(const indexer *self, const cell_hull *hull) {
    if (self->form->solid != NULL && hull->spread >= 1) {
        return dmat3_diagonal(dvec3_splat(1));
    }
    const dvec3 normal = dvec3_unit(hull->normal);
    const dvec3 side = dvec3_cross(normal, dvec3_unit(hull->along));
    const dvec3 across = dvec3_norm2(side) > 1e-6 ? dvec3_unit(side) : dvec3_perpendicular(normal);
    return (dmat3){{dvec3_cross(across, normal), across, normal}};
}

/* Around the cell's hull, or the leaves beneath it where they are tighter. */
static void fit_box(const indexer *self, const cell_hull *hull, size_t index) {
    const dmat3 axes = axes_of(self, hull);
    curved_box *box = &self->boxes.items[index];
    dvec3 ends[2];
    for (int i = 0; i < 6; i++) {
        const double sign = i < 3 ? -1 : 1;
        const dvec3 way = dvec3_scale(axes.column[i % 3], sign);
        const double beneath = box->second == 0 ? INFINITY : leaves_reach(self, index + 1, way);
        ends[i / 3].raw[i % 3] = sign * real_min(hull_reach(hull, way), beneath);
    }
    const bounds fitted = bounds_between(ends[0], ends[1]);
    box->centre = dvec3_narrow(dmat3_apply(&axes, fitted.centre));
    box->half = dvec3_narrow(bounds_grown(fitted, 3e-7 * bounds_extent(&fitted) + 1e-30).half);
    for (int k = 0; k < 3; k++) {
        box->axes[k] = dvec3_narrow(axes.column[k]);
    }
}

/* False if it added no box. */
static bool add_cell(indexer *self, surface_cell cell, int depth) {
    cell_hull hull;
    surface_hull(self->form, NULL, dvec3_splat(0), &cell, &hull);
    if (hull.count == 0 || self->cells_left == 0) {
        return false;
    }
    self->cells_left--;
    if (!LIST_RESERVE_IN(self->scratch, &self->boxes, 1) ||
        !LIST_RESERVE_IN(self->scratch, &self->leaves, 1)) {
        self->out_of_memory = true;
        self->cells_left = 0;
        return false;
    }
    const size_t index = self->boxes.count;
    LIST_PUSH(&self->boxes, (curved_box){.leaf = (uint32_t)self->leaves.count});
    if (hull.thickness <= self->tolerance || depth == MAX_DEPTH) {
        LIST_PUSH(&self->leaves, (curved_leaf){cell, hull.thickness});
        fit_box(self, &hull, index);
        return true;
    }
    const bool has_first = add_cell(self, cell_half(&cell, 0), depth + 1);
    self->boxes.items[index].second = (uint32_t)self->boxes.count;
    const bool has_second = add_cell(self, cell_half(&cell, 1), depth + 1);
    if (has_first && has_second) {
        fit_box(self, &hull, index);
        return true;
    }
    /* An only child takes its parent's place. */
    self->boxes.count--;
    for (size_t i = index; i < self->boxes.count; i++) {
        self->boxes.items[i] = self->boxes.items[i + 1];
        self->boxes.items[i].second -= self->boxes.items[i].second != 0;
    }
    return has_first || has_second;
}

static bounds around_leaves(const indexer *self, size_t first) {
    dvec3 low;
    dvec3 high;
    for (int k = 0; k < 3; k++) {
        const dvec3 axis = dvec3_of(k == 0, k == 1, k == 2);
        low.raw[k] = -leaves_reach(self, first, dvec3_negate(axis));
        high.raw[k] = leaves_reach(self, first, axis);
    }
    return bounds_between(low, high);
}

/* False if that took too many cells. */
static bool add_pieces(indexer *self) {
    self->boxes.count = self->leaves.count = self->pieces.count = 0;
    self->cells_left = 2 * (SPARE_LEAVES + (size_t)LEAVES_PER_PIECE * self->form->piece_count);
    for (uint32_t piece = 0; piece < self->form->piece_count; piece++) {
        const size_t root = self->boxes.count;
        if (add_cell(self, surface_whole_piece(self->form, piece), 0)) {
            const bounds box = around_leaves(self, root);
            const aabb outer = aabb_around(&box);
            LIST_PUSH(&self->pieces, (bvh_item){outer.min, 0, outer.max, (uint32_t)root});
        }
    }
    return self->cells_left > 0 || self->out_of_memory;
}

/* An algebraic solid may be far smaller than its box, so its size is known only by trying. */
static void choose_cells(indexer *self) {
    self->tolerance = INFINITY;
    add_pieces(self);
    while (self->leaves.count > 0 && !self->out_of_memory) {
        const double wanted = LEAF_THICKNESS * dvec3_norm(around_leaves(self, 0).half) + 1e-7;
        if (wanted > self->tolerance / 1.5) {
            return;
        }
        const double before = self->tolerance;
        self->tolerance = self->form->solid != NULL && before == INFINITY ? 16 * wanted : wanted;
        if (!add_pieces(self)) {
            do {
                self->tolerance *= 2;
            } while (!add_pieces(self));
            return;
        }
    }
}

typedef struct {
    const surface_form *form;
    dvec3 direction;
    double known, tolerance, far;
    int cells;
} reach_search;

static void climb(reach_search *self, const surface_cell *cell) {
    const placed_surface on = {self->form, NULL};
    const dvec3 side = dvec3_perpendicular(self->direction);
    const gauge height = {dvec3_scale(self->direction, self->far),
                          {{self->direction, side, dvec3_cross(self->direction, side)}},
                          {{1, 0, 0}}};
    surface_foot foot;
    if (surface_spot_in(self->form, cell, &foot.spot)) {
        surface_stand(&on, &foot.spot, &foot);
        surface_descend(&on, &height, &foot);
        self->known = real_max(self->known, dvec3_dot(self->direction, foot.jet.point));
    }
}

static void raise_reach(reach_search *self, surface_cell cell) {
    cell_hull hull;
    surface_hull(self->form, NULL, self->direction, &cell, &hull);
    const double top = hull_reach(&hull, self->direction);
    if (top - hull.thickness > self->known) {
        climb(self, &cell);
    }
    if (top <= self->known + self->tolerance) {
        return;
    }
    /* A whole ring may be equally high, and have no end of cells. */
    self->tolerance *= ++self->cells % PATIENCE == 0 ? 2 : 1;
    if (hull.thickness <= self->tolerance) {
        self->known = top;
        return;
    }
    raise_reach(self, cell_half(&cell, 0));
    raise_reach(self, cell_half(&cell, 1));
}

/* A bound on how far the surface reaches, which is all but exact. */
static double surface_reach(const indexer *self, const bounds *around, dvec3 direction) {
    reach_search search = {self->form,
                           direction,
                           -INFINITY,
                           BOX_PRECISION * dvec3_norm(around->half),
                           4 * bounds_extent(around),
                           0};
    const double top = leaves_reach(self, 0, direction);
    for (int pass = 0; pass < 2; pass++) {
        for (const curved_box *box = self->boxes.items; box < self->boxes.items + self->boxes.count;
             box++) {
            if (box->second == 0 && box_reach(box, direction) >= (pass == 0 ? top : search.known)) {
                (pass == 0 ? climb(&search, &self->leaves.items[box->leaf].cell)
                           : raise_reach(&search, self->leaves.items[box->leaf].cell));
            }
        }
    }
    return search.known == -INFINITY ? top : search.known + search.tolerance;
}

static bounds tight_box(const indexer *self) {
    const bounds around = around_leaves(self, 0);
    dvec3 low;
    dvec3 high;
    for (int k = 0; k < 3; k++) {
        const dvec3 axis = dvec3_of(k == 0, k == 1, k == 2);
        low.raw[k] = -surface_reach(self, &around, dvec3_negate(axis));
        high.raw[k] = surface_reach(self, &around, axis);
    }
    return bounds_between(low, high);
}

static void *copy_of(budget *account, const void *items, size_t count, size_t item_bytes) {
    void *copy = budget_alloc(account, count, item_bytes);
    return copy == NULL ? NULL : memcpy(copy, items, count * item_bytes);
}

bool curved_index(curved *built, budget *account, arena *scratch) {
    indexer self = {.form = &built->form, .scratch = scratch};
    if (!LIST_RESERVE_IN(scratch, &self.pieces, built->form.piece_count)) {
        return false;
    }
    choose_cells(&self);
    if (self.out_of_memory || self.leaves.count == 0) {
        return !self.out_of_memory;
    }
    built->box = tight_box(&self);
    built->leaf_count = (uint32_t)self.leaves.count;
    built->leaves = copy_of(account, self.leaves.items, self.leaves.count, sizeof(curved_leaf));
    built->boxes = copy_of(account, self.boxes.items, self.boxes.count, sizeof(curved_box));
    built->nodes = bvh_build(self.pieces.items, (uint32_t)self.pieces.count, 1, account);
    built->roots = BUDGET_ARRAY(account, uint32_t, self.pieces.count);
    for (size_t i = 0; built->roots != NULL && i < self.pieces.count; i++) {
        built->roots[i] = self.pieces.items[i].number;
    }
    return built->leaves != NULL && built->boxes != NULL && built->nodes != NULL &&
           built->roots != NULL;
}

void curved_free(curved *built) {
    budget_free(built->nodes);
    budget_free(built->roots);
    budget_free(built->boxes);
    budget_free(built->leaves);
    budget_free(built->islands);
}

size_t curved_bytes(const curved *built) {
    return budget_bytes_of(built->nodes) + budget_bytes_of(built->roots) +
           budget_bytes_of(built->boxes) + budget_bytes_of(built->leaves) +
           budget_bytes_of(built->islands);
}
