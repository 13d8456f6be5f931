#include "shape/clearing.h"

#include "base/macros.h"
#include "geometry/advance.h"
#include "geometry/nearest.h"
#include "shape/clearing_visit.h"
#include "shape/seam.h"

enum { MAX_PAUSE = 7 };

static bool patch_holds(const clearing *space, dvec3 point, double margin) {
    const dvec3 foot =
        dvec3_step(point, normal_of(&space->walls[0]), -height_over(&space->walls[0], point));
    const double in_patch = space->patch_radius - margin;
    const double in_ball = space->radius - margin;
    return (in_patch > 0) & (in_ball > 0) & (dvec3_norm2(foot) < in_ball * in_ball) &
           (dvec3_norm2(dvec3_sub(foot, dvec3_from_floats(space->patch_centre.raw))) <
            in_patch * in_patch);
}

/* See `closed_form_depth` for why this is enough. */
bool clearing_rests_on(const visit *v, const clearing_wall *wall, dvec3 lowest) {
    const double depth = real_max(-height_over(wall, lowest), 0);
    dvec3 above = lowest;
    if (depth > 0) {
        const dvec3 centre = pose_apply(&v->at, body_of(v)->centre);
        const double height = height_over(wall, centre);
        if (depth > height) {
            return false;
        }
        above = dvec3_lerp(lowest, centre, 2 * depth / (depth + height));
    }
    if (wall == v->space->walls && patch_holds(v->space, lowest, depth) &&
        patch_holds(v->space, above, depth)) {
        return true;
    }
    if (!wall->is_face) {
        return false;
    }
    dvec3 corners[3];
    corners_of(v, wall->triangle, corners);
    const dvec3 normal = dvec3_unit(triangle_normal(corners));
    return triangle_holds(corners, normal, lowest, depth) &&
           (depth == 0 || triangle_holds(corners, normal, above, depth));
}

static contact contact_with(const visit *v, const clearing_wall *wall, dvec3 lowest) {
    const double height = height_over(wall, lowest);
    const dvec3 foot = dvec3_step(lowest, normal_of(wall), -height);
    return (contact){{height - body_of(v)->radius, normal_of(wall),
                      dvec3_add(foot, dvec3_from_floats(v->space->centre.raw))},
                     v->a->parts,
                     v->b->parts,
                     wall->triangle,
                     0};
}

static clearing_verdict consult(const visit *v, contact *deepest, contact_regions *regions) {
    clearing *space = v->space;
    double least = space->radius - dvec3_norm(v->at.position) - v->b->extent;
    if (least <= v->reach) {
        return CLEARING_UNKNOWN;
    }
    dvec3 lowest[CLEARING_WALLS];
    uint32_t open = 0;
    int nearest = 0;
    double room = least;
    for (int i = 0; i < space->wall_count; i++) {
        double gap = height_over(&space->walls[i], v->at.position) - v->b->extent;
        if (gap < least || gap <= v->reach) {
            lowest[i] = lowest_over(v, &space->walls[i]);
            gap = height_over(&space->walls[i], lowest[i]) - body_of(v)->radius;
            open |= (uint32_t)(gap <= v->reach) << i;
            nearest = gap < least ? i : nearest;
            least = real_min(gap, least);
        }
        room = real_min(room, gap <= v->reach / 2 ? INFINITY : gap);
    }
    deepest->near.distance = least;
    if (regions != NULL) {
        regions->count = 0;
    } else {
        open &= 1u << nearest;
    }
    uint32_t resting = 0;
    for (uint32_t rest = open; rest != 0; rest &= rest - 1) {
        const int i = __builtin_ctz(rest);
        if (!clearing_rests_on(v, &space->walls[i], lowest[i])) {
            return CLEARING_UNKNOWN;
        }
        const contact touch = contact_with(v, &space->walls[i], lowest[i]);
        *deepest = i == nearest ? touch : *deepest;
        /* The reach is twice the contact distance, and a wall in between is still to be met. */
        resting |= (uint32_t)(touch.near.distance <= v->reach / 2) << i;
        if (regions != NULL) {
            regions_add(regions, &touch);
        }
    }
    space->resting = (uint8_t)resting;
    space->room = regions == NULL ? 0 : (float)room - 4 * CLEARING_TOLERANCE;
    return open == 0 ? CLEARING_APART : CLEARING_WITHIN;
}

ALWAYS_INLINE visit visit_of(clearing *space, const shape *a, const shape *b, const pose *b_in_a,
                             double reach, workspace *work) {
    const dvec3 offset = dvec3_sub(b_in_a->position, dvec3_from_floats(space->centre.raw));
    return (visit){space, a, b, {b_in_a->rotation, offset}, reach, work};
}

static void track_wall(contact_cache *cache, clearing_verdict found, const contact *deepest) {
    cache->tracking = found == CLEARING_WITHIN;
    cache->piece_a = found == CLEARING_WITHIN ? deepest->piece_a : 0;
}

clearing_verdict clearing_consult(clearing *space, const shape *a, const shape *b,
                                  const pose *b_in_a, double reach, contact_cache *cache,
                                  contact *deepest, contact_regions *regions) {
    const visit v = visit_of(space, a, b, b_in_a, reach, NULL);
    const uint8_t rested = space->resting;
    const clearing_verdict found = consult(&v, deepest, regions);
    if (found != CLEARING_UNKNOWN) {
        space->last_position = dvec3_narrow(b_in_a->position);
        space->was_resting = rested;
        track_wall(cache, found, deepest);
    }
    return found;
}

bool clearing_search(clearing *space, const shape *a, const shape *b, const pose *b_in_a,
                     double reach, contact_cache *cache, workspace *work, contact *deepest,
                     contact_regions *regions) {
    visit v = visit_of(space, a, b, b_in_a, reach, work);
    const dvec3 drift =
        space->has_last_position
            ? dvec3_sub(b_in_a->position, dvec3_from_floats(space->last_position.raw))
            : dvec3_splat(0);
    space->has_last_position = true;
    space->last_position = dvec3_narrow(b_in_a->position);
    space->was_resting = space->resting;
    space->resting = 0;
    space->room = 0;
    if (space->pause > 0) {
        space->pause--;
    } else {
        const clearing_verdict found =
            clearing_renew(&v, b_in_a, drift, cache->tracking, cache->piece_a)
                ? consult(&v, deepest, regions)
                : CLEARING_UNKNOWN;
        if (found != CLEARING_UNKNOWN) {
            space->last_pause = 0;
            track_wall(cache, found, deepest);
            return found == CLEARING_WITHIN;
        }
        space->pause = space->last_pause;
        space->last_pause = (2u * space->last_pause + 1) & MAX_PAUSE;
    }
    const bool near = shape_contact(a, b, b_in_a, reach, cache, work, deepest, regions);
    /* No wall stands for an edge, so there is no use in trying while one is nearest. */
    const bool on_edge =
        near && !seam_is_face_normal(a->parts, deepest->piece_a, deepest->near.normal);
    space->pause = on_edge && space->pause == 0 ? 1 : space->pause;
    return near;
}

bool clearing_holds_path(const clearing *space, const shape *b, const motion *move, double distance,
                         bool may_rest) {
    const uint32_t rested_on = may_rest ? space->resting & space->was_resting : 0;
    const dvec3 centre = dvec3_from_floats(space->centre.raw);
    const dvec3 ends[2] = {motion_pose(move, 0).position,
                           dvec3_from_floats(space->last_position.raw)};
    const double extent = b->extent + motion_bend(move, 0) / 8 + 2e-7 * dvec3_largest(ends[1]);
    const dvec3 offsets[2] = {dvec3_sub(ends[0], centre), dvec3_sub(ends[1], centre)};
    if (sqrt(real_max(dvec3_norm2(offsets[0]), dvec3_norm2(offsets[1]))) + extent + distance >=
        space->radius) {
        return false;
    }
    for (int i = 0; i < space->wall_count; i++) {
        const clearing_wall *wall = &space->walls[i];
        const double level = distance + 2 * CLEARING_TOLERANCE;
        if ((rested_on >> i & 1) == 0 &&
            real_min(height_over(wall, offsets[0]), height_over(wall, offsets[1])) - extent <=
                level &&
            convex_lowest_on_path(&b->only_part.piece, move, normal_of(wall)) -
                    dvec3_dot(normal_of(wall), centre) - wall->level <=
                level) {
            return false;
        }
    }
    return true;
}
