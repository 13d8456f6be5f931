/* Which stretches of a curved surface hang together. Patches are joined by position alone. */
#include "base/sets.h"
#include "shape/curved.h"

/* Patches this near count as joined. Files often give their points to only five or six digits. */
static double join_distance(const curved *built) {
    return 1e-5 * real_max(bounds_extent(&built->box), 1);
}

/* Joins a patch to those at a spot of its border. False if the border is free there. */
static bool join_at(const curved *built, const surface_spot *spot, int runs_along, uint32_t *sets) {
    const part whole = {.curved = built};
    const double reach = join_distance(built);
    surface_jet jet;
    surface_foot feet[MAX_FEET];
    bezier_jet(&built->form.patches[spot->piece], spot->at, &jet);
    const bool collapsed = dvec3_norm(jet.first[runs_along]) <= 4 * reach;
    int count = curved_feet_at(&whole, jet.point, reach, spot, feet);
    if (count == 0 && built->solid && !collapsed) {
        count = curved_feet_thoroughly(&whole, jet.point, reach, spot, feet);
    }
    for (int i = 0; i < count; i++) {
        sets_join(sets, spot->piece, feet[i].spot.piece);
    }
    return count > 0 || collapsed;
}

static status join_patches(const curved *built, uint32_t *sets, error *err) {
    static const double places[] = {0.5, 0.13, 0.87};
    for (uint32_t piece = 0; piece < built->form.piece_count; piece++) {
        for (int i = 0; i < 4 * (built->solid ? 3 : 1); i++) {
            surface_spot spot = {.piece = piece};
            spot.at.raw[i % 2] = places[i / 4];
            spot.at.raw[1 - i % 2] = i / 2 % 2 != 0;
            if (join_at(built, &spot, i % 2, sets) || !built->solid) {
                continue;
            }
            const patch_origin *origin = &built->origins[piece];
            return error_set(
                err, STATUS_INVALID_ARGUMENT,
                "nurbs.solid needs a closed surface, but patches[%u] has a free border "
                "at u = %g, v = %g",
                origin->element, patch_parameter(origin, spot.at, 0),
                patch_parameter(origin, spot.at, 1));
        }
    }
    return STATUS_OK;
}

static bool cells_touch(const surface_cell *a, const surface_cell *b) {
    return a->low.x <= b->high.x && b->low.x <= a->high.x && a->low.y <= b->high.y &&
           b->low.y <= a->high.y && a->low.z <= b->high.z && b->low.z <= a->high.z;
}

static void join_cells(const curved *built, uint32_t *sets) {
    for (uint32_t i = 0; i < built->leaf_count; i++) {
        for (uint32_t k = 0; k < i; k++) {
            if (cells_touch(&built->leaves[i].cell, &built->leaves[k].cell)) {
                sets_join(sets, i, k);
            }
        }
    }
}

/* The sets are of a solid's leaves, or else of patches. */
static bool point_of(const curved *built, uint32_t member, dvec3 *point) {
    const surface_cell cell = built->form.solid != NULL ? built->leaves[member].cell
                                                        : surface_whole_piece(&built->form, member);
    surface_foot foot;
    const bool found = surface_spot_in(&built->form, &cell, &foot.spot);
    surface_stand(&(placed_surface){&built->form, NULL}, &foot.spot, &foot);
    *point = foot.jet.point;
    return found;
}

status curved_find_islands(curved *built, budget *account, arena *scratch, error *err) {
    const uint32_t count = built->form.solid != NULL ? built->leaf_count : built->form.piece_count;
    uint32_t *sets = sets_create(scratch, count);
    bool *known = ARENA_ZEROED(scratch, bool, count);
    if (sets == NULL || known == NULL) {
        return error_no_memory(err, "the surface");
    }
    if (built->form.solid != NULL) {
        join_cells(built, sets);
    } else if (!built->is_torus && join_patches(built, sets, err) != STATUS_OK) {
        return err->code;
    }
    uint32_t most = 0;
    for (uint32_t i = 0; i < count; i++) {
        sets[i] = built->is_torus ? 0 : sets_find(sets, i);
        most += sets[i] == i;
    }
    built->islands = BUDGET_ARRAY(account, dvec3, most);
    if (built->islands == NULL) {
        return error_no_memory(err, "the surface");
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!known[sets[i]] && point_of(built, i, &built->islands[built->island_count])) {
            known[sets[i]] = true;
            built->island_count++;
        }
    }
    return STATUS_OK;
}
