/* The pieces of a curved surface that pass by a point. */
#include "shape/curved.h"

/* Any number of patches may lie in one place. */
enum { MAX_DESCENTS = 64, THOROUGH_DESCENTS = 1024, THOROUGH_HALVINGS = 16 };

typedef struct {
    const curved *of;
    placed_surface on;
    dvec3 point, stored_point;
    double reach, stored_reach;
    const surface_spot *known;
    surface_foot *feet;
    int count, descents_left, halvings;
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

static bool goes_on(const locator *self) {
    return self->count < MAX_FEET && self->descents_left > 0;
}

static bool may_hold_point(const locator *self, surface_cell cell) {
    cell_hull hull;
    surface_hull(&self->of->form, NULL, dvec3_splat(0), &cell, &hull);
    dvec3 low = dvec3_splat(INFINITY);
    dvec3 high = dvec3_splat(-INFINITY);
    for (uint32_t i = 0; i < hull.count; i++) {
        low = dvec3_min(low, hull.points[i]);
        high = dvec3_max(high, hull.points[i]);
    }
    const dvec3 nearest = dvec3_min(dvec3_max(self->stored_point, low), high);
    return dvec3_distance(nearest, self->stored_point) <= self->stored_reach;
}

static void try_cell(locator *self, const surface_cell *cell, int halvings) {
    bool covered = cell_holds(cell, self->known);
    for (int i = 0; i < self->count; i++) {
        covered |= cell_holds(cell, &self->feet[i].spot);
    }
    surface_foot *foot = &self->feet[self->count];
    if (covered || !surface_spot_in(&self->of->form, cell, &foot->spot)) {
        return;
    }
    const gauge round = gauge_around(self->point);
    self->descents_left--;
    surface_stand(&self->on, &foot->spot, foot);
    surface_descend(&self->on, &round, foot);
    covered = is_same_place(self, self->known, &foot->spot);
    for (int i = 0; i < self->count; i++) {
        covered |= is_same_place(self, &self->feet[i].spot, &foot->spot);
    }
    const bool arrived = dvec3_distance(foot->jet.point, self->point) <= self->reach;
    self->count += arrived && !covered;
    surface_cell whole = *cell;
    whole.split = (uint32_t)halvings % 2;
    if (!arrived && halvings > 0 && may_hold_point(self, whole)) {
        for (int k = 0; k < 2 && goes_on(self); k++) {
            const surface_cell half = cell_half(&whole, k);
            try_cell(self, &half, halvings - 1);
        }
    }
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
    } else if (goes_on(self)) {
        try_cell(self, &self->of->leaves[box->leaf].cell, self->halvings);
    }
}

static int find_feet(const part *of, dvec3 point, double reach, const surface_spot *known,
                     bool thorough, surface_foot feet[MAX_FEET]) {
    pose map;
    locator self = {of->curved,
                    curved_placed(of, &map),
                    point,
                    of->stretch == NULL ? point : dmat3_apply(&of->stretch->inverse, point),
                    reach,
                    of->stretch == NULL ? reach : reach / of->stretch->least,
                    known,
                    feet,
                    0,
                    thorough ? THOROUGH_DESCENTS : MAX_DESCENTS,
                    thorough ? THOROUGH_HALVINGS : 0};
    const aabb around = aabb_around(&(bounds){.centre = self.stored_point});
    bvh_cursor cursor;
    bvh_start(&cursor, of->curved->nodes, 0);
    for (bvh_ref leaf = 0;
         goes_on(&self) && bvh_next_near(&cursor, &around, (float)self.stored_reach, &leaf);) {
        locate(&self, of->curved->roots[bvh_leaf_first(leaf)]);
    }
    return self.count;
}

int curved_feet_at(const part *of, dvec3 point, double reach, const surface_spot *known,
                   surface_foot feet[MAX_FEET]) {
    return find_feet(of, point, reach, known, false, feet);
}

int curved_feet_thoroughly(const part *of, dvec3 point, double reach, const surface_spot *known,
                           surface_foot feet[MAX_FEET]) {
    return find_feet(of, point, reach, known, true, feet);
}
