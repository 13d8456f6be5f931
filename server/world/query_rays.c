#include "shape/check.h"
#include "shape/raycast.h"
#include "world/hits.h"

typedef struct {
    ray lines[FLOCK_SIZE];
    hit_beams beams;
} ray_rows;

static bvh_beam beam_of_ray(const hit_beams *beams, uint32_t search) {
    return ray_beam(&CONTAINER_OF(beams, ray_rows, beams)->lines[search]);
}

ALWAYS_INLINE ray ray_into_body(const ray *line, const body *target) {
    const dquat back = dquat_inverse(target->at.rotation);
    const dvec3 offset = dvec3_sub(line->origin, target->at.position);
    return body_is_turned(target)
               ? (ray){dquat_rotate(back, offset), dquat_rotate(back, line->direction)}
               : (ray){offset, line->direction};
}

static void offer_ray(hit_search *search, const body *target, const shape_ray *cast) {
    const ray_hit *first = &cast->found.hit;
    const dvec3 point = dvec3_step(cast->line.origin, cast->line.direction, first->distance);
    site *where = hits_offer_unsited(search, target, first->distance, point, first->normal);
    if (where != NULL) {
        *where = shape_hit_site(&cast->found, &cast->line);
    }
}

static void cast_at_bodies(hit_beams *beams, const hit_candidate *candidates, uint32_t count) {
    const ray_rows *rows = CONTAINER_OF(beams, ray_rows, beams);
    shape_ray casts[FLOCK_SIZE];
    for (uint32_t i = 0; i < count; i++) {
        casts[i].target = candidates[i].target->shape;
        casts[i].line = ray_into_body(&rows->lines[candidates[i].search], candidates[i].target);
        casts[i].limit = beams->searches[candidates[i].search].limit;
    }
    shape_raycast_each(casts, count, beams->searches->question->pick == PICK_ANY);
    for (uint32_t i = 0; i < count; i++) {
        if (casts[i].hit) {
            offer_ray(&beams->searches[candidates[i].search], candidates[i].target, &casts[i]);
        }
    }
}

ALWAYS_INLINE status read_ray(const ray_query *rays, size_t row, ray *line, double *limit,
                              error *err) {
    const dvec3 direction = dvec3_from_floats(&rays->directions[3 * row]);
    const double length = rays->lengths == NULL ? INFINITY : rays->lengths[row];
    if (check_position("origins", &rays->origins[3 * row], &line->origin, err) != STATUS_OK) {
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
    line->direction = dvec3_unit(direction);
    *limit = real_min(length, 8 * MAX_POSITION);
    return STATUS_OK;
}

static void explain_ray(const query *question, size_t row, error *err) {
    ray line;
    double limit = 0;
    read_ray(&question->rays, row, &line, &limit, err);
}

static void answer_rays(hit_search *searches, uint32_t count) {
    ray_rows rows;
    for (uint32_t i = 0; i < count; i++) {
        hit_search *search = &searches[i];
        error ignored;
        search->rejected = read_ray(&search->question->rays, search->row, &rows.lines[i],
                                    &search->limit, &ignored) != STATUS_OK;
    }
    rows.beams.searches = searches;
    rows.beams.count = count;
    rows.beams.beam_of = beam_of_ray;
    rows.beams.try_bodies = cast_at_bodies;
    hits_search_along(&rows.beams);
}

const hit_query query_rays = {"rays", answer_rays, explain_ray};
