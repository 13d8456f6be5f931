#include "shape/check.h"
#include "shape/raycast.h"
#include "world/hits.h"

static void cast_at_body(hit_search *search, const ray *line, const body *target) {
    const dquat back = dquat_inverse(target->at.rotation);
    ray local = {dvec3_sub(line->origin, target->at.position), line->direction};
    if (back.w != 1 || dvec3_norm2(back.v) > 0) {
        local = (ray){dquat_rotate(back, local.origin), dquat_rotate(back, local.direction)};
    }
    shape_hit found;
    if (shape_raycast(target->shape, &local, search->limit, search->question->pick == PICK_ANY,
                      &found)) {
        hits_offer(search, target, found.hit.distance, found.part, found.piece,
                   dvec3_step(local.origin, local.direction, found.hit.distance), found.hit.normal);
    }
}

static void cast(hit_search *search, const ray *line) {
    const bvh_beam beam = bvh_beam_of(&(bounds){.centre = line->origin}, line->direction);
    /* The level first: it stops most rays before they reach most bodies. */
    for (int tree = 1; tree >= 0; tree--) {
        bvh_cursor cursor;
        box_tree_search(&search->space->trees[tree], &cursor);
        for (bvh_ref leaf = 0; cursor.size > 0 && !search->done &&
                               bvh_next_along(&cursor, &beam, (float)search->limit, &leaf);) {
            const body *target = &search->space->bodies.items[bvh_leaf_first(leaf)];
            if (hits_may_see(search, target)) {
                cast_at_body(search, line, target);
            }
        }
    }
}

static status answer_ray(const query *question, size_t row, hit_search *search, error *err) {
    const ray_query *rays = &question->rays;
    const dvec3 direction = dvec3_from_floats(&rays->directions[3 * row]);
    const double length = rays->lengths == NULL ? INFINITY : rays->lengths[row];
    ray line;
    if (check_position("origins", &rays->origins[3 * row], &line.origin, err) != STATUS_OK) {
        return STATUS_INVALID_ARGUMENT;
    }
    if (!(dvec3_norm2(direction) > 0 && isfinite(dvec3_norm2(direction)))) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "directions is (%g, %g, %g), but must be finite and not all 0",
                         direction.x, direction.y, direction.z);
    }
    if (!(length >= 0)) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "lengths is %g, but must be 0 or more",
                         length);
    }
    if (search != NULL) {
        line.direction = dvec3_unit(direction);
        search->limit = real_min(length, 8 * MAX_POSITION);
        cast(search, &line);
    }
    return STATUS_OK;
}

void query_rays(const world *space, const query *question, worker *self, arena *out,
                answer *reply) {
    hits_answer(space, question, &(hit_query){"rays", question->rays.count, answer_ray}, self, out,
                reply);
}
