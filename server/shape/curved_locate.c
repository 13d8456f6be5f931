/* The pieces of a curved surface that pass by a point. */
#include "shape/curved.h"

/* Any number of patches may lie in one place. */
enum { MAX_DESCENTS = 64 };

typedef struct {
    const curved *of;
    placed_surface on;
    dvec3 point, stored_point;
    double reach, stored_reach;
    const surface_spot *known;
    surface_foot *feet;
    int count, descents;
} locator;

static bool cell_holds(const surface_cell *cell, const surface_spot *spot) {
    return spot != NULL && cell->piece == spot->piece &&
           dvec3_equal(dvec3_min(dvec3_max(spot->at, cell->low), cell->high), spot->at);
}

/* Only a patch can meet itself, and does so at opposite borders. */
static bool is_same_place(const locator *self, const surface_spot *a, const surface_spot *b) {
    return a != NULL && a->piece == b->piece &&
           (self->of->form.solid != NULL || dvec3_largest(dvec3_sub(a->at, b->at)) < 0.25);
}

static void try_cell(locator *self, const surface_cell *cell) {
    bool covered = cell_holds(cell, self->known);
    for (int i = 0; i < self->count; i++) {
        covered |= cell_holds(cell, &self->feet[i].spot);
    }
    surface_foot *foot = &self->feet[self->count];
    if (covered || !surface_spot_in(&self->of->form, cell, &foot->spot)) {
        return;
    }
    const gauge round = gauge_around(self->point);
    self->descents++;
    surface_stand(&self->on, &foot->spot, foot);
    surface_descend(&self->on, &round, foot);
    covered = is_same_place(self, self->known, &foot->spot);
    for (int i = 0; i < self->count; i++) {
        covered |= is_same_place(self, &self->feet[i].spot, &foot->spot);
    }
    self->count += !covered && dvec3_distance(foot->jet.point, self->point) <= self->reach;
}

static void locate(locator *self, uint32_t index) {
    const curved_box *box = &self->of->boxes[index];
    const dvec3 way = dvec3_sub(self->stored_point, dvec3_from_floats(box->centre.raw));
    for (int k = 2; k >= 0; k--) {
        if (fabs(dvec3_dot(way, dvec3_from_floats(box->axes[k].raw))) >
            box->half.raw[k] + self->stored_reach) {
            return;
        }
    }
    if (box->second != 0) {
        locate(self, index + 1);
        locate(self, box->second);
    } else if (self->count < MAX_FEET && self->descents < MAX_DESCENTS) {
        try_cell(self, &self->of->leaves[box->leaf].cell);
    }
}

int curved_feet_at(const part *of, dvec3 point, double reach, const surface_spot *known,
                   surface_foot feet[MAX_FEET]) {
    pose map;
    locator self = {
        of->curved, curved_placed(of, &map),
        point,      of->stretch == NULL ? point : dmat3_apply(&of->stretch->inverse, point),
        reach,      of->stretch == NULL ? reach : reach / of->stretch->least,
        known,      feet,
        0,          0};
    const aabb around = aabb_around(&(bounds){.centre = self.stored_point});
    bvh_cursor cursor;
    bvh_start(&cursor, of->curved->nodes, 0);
    for (bvh_ref leaf = 0; self.count < MAX_FEET && self.descents < MAX_DESCENTS &&
                           bvh_next_near(&cursor, &around, (float)self.stored_reach, &leaf);) {
        locate(&self, of->curved->roots[bvh_leaf_first(leaf)]);
    }
    return self.count;
}
