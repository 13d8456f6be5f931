#include "shape/clearing.h"

#include "base/macros.h"
#include "geometry/advance.h"
#include "geometry/nearest.h"
#include "shape/seam.h"

/* A larger ball lasts longer, but takes more walls and more finding. */
#define TICKS_AHEAD 4.0
#define ROOM_IN_EXTENTS 0.15
#define MOST_ROOM_IN_EXTENTS 1.5

/* Walls are floats, which beyond this many metres are too coarse to stand for a face. */
#define MAX_RADIUS 20.0

enum { MAX_PAUSE = 7, LEAVES_AT_ONCE = 8 };

typedef struct {
    clearing *space;
    const shape *a, *b;
    pose at; /* Of the body, from the ball's centre. */
    double reach;
    workspace *work;
} visit;

static const convex *body_of(const visit *v) {
    return &v->b->only_part.piece;
}

static dvec3 normal_of(const clearing_wall *wall) {
    return dvec3_from_floats(wall->normal.raw);
}

static void corners_of(const visit *v, uint32_t triangle, dvec3 corners[3]) {
    mesh_corners(v->a->only_part.mesh, triangle, corners);
    for (int k = 0; k < 3; k++) {
        corners[k] = dvec3_sub(corners[k], dvec3_from_floats(v->space->centre.raw));
    }
}

/* The core's lowest point over a wall. */
static dvec3 lowest_over(const visit *v, clearing_wall *wall) {
    const dvec3 down = dvec3_negate(dmat3_apply_transposed(&v->at.rotation, normal_of(wall)));
    uint32_t vertex = wall->vertex;
    const dvec3 lowest = convex_support(body_of(v), down, &vertex);
    wall->vertex = vertex & INT32_MAX;
    return pose_apply(&v->at, lowest);
}

static double height_over(const clearing_wall *wall, dvec3 point) {
    return dvec3_dot(normal_of(wall), point) - wall->level;
}

static bool patch_holds(const clearing *space, dvec3 point, double margin) {
    const dvec3 foot =
        dvec3_step(point, normal_of(&space->walls[0]), -height_over(&space->walls[0], point));
    const double in_patch = space->patch_radius - margin;
    const double in_ball = space->radius - margin;
    return (in_patch > 0) & (in_ball > 0) & (dvec3_norm2(foot) < in_ball * in_ball) &
           (dvec3_norm2(dvec3_sub(foot, dvec3_from_floats(space->patch_centre.raw))) <
            in_patch * in_patch);
}

/* Whether the gap to the wall is the distance to the mesh; see `closed_form_depth` for why. */
static bool rests_on(const visit *v, const clearing_wall *wall, dvec3 lowest) {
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
    for (int i = 0; i < space->wall_count; i++) {
        double gap = height_over(&space->walls[i], v->at.position) - v->b->extent;
        if (gap < least || gap <= v->reach) {
            lowest[i] = lowest_over(v, &space->walls[i]);
            gap = height_over(&space->walls[i], lowest[i]) - body_of(v)->radius;
            open |= (uint32_t)(gap <= v->reach) << i;
            nearest = gap < least ? i : nearest;
            least = real_min(gap, least);
        }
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
        if (!rests_on(v, &space->walls[i], lowest[i])) {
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
    return open == 0 ? CLEARING_APART : CLEARING_WITHIN;
}

static void set_plane(clearing_wall *wall, dvec3 normal, const dvec3 corners[3]) {
    wall->normal = dvec3_narrow(normal);
    const dvec3 rounded = normal_of(wall);
    wall->level =
        (float)real_max(real_max(dvec3_dot(rounded, corners[0]), dvec3_dot(rounded, corners[1])),
                        dvec3_dot(rounded, corners[2]));
}

static double face_wall(const visit *v, uint32_t triangle, const dvec3 corners[3],
                        clearing_wall *wall, dvec3 *lowest) {
    const dvec3 normal = dvec3_unit(triangle_normal(corners));
    const dvec3 centre = pose_apply(&v->at, body_of(v)->centre);
    *wall =
        (clearing_wall){.triangle = triangle, .vertex = v->space->walls[0].vertex, .is_face = true};
    set_plane(wall,
              dvec3_dot(normal, dvec3_sub(centre, corners[0])) < 0 ? dvec3_negate(normal) : normal,
              corners);
    *lowest = lowest_over(v, wall);
    return height_over(wall, *lowest) - body_of(v)->radius;
}

/* A plane for a triangle to be behind: its own if that serves, as it will cover its neighbours too;
 * else the one through their closest points. */
static void choose_wall(const visit *v, uint32_t triangle, const dvec3 corners[3], double distance,
                        clearing_wall *wall) {
    dvec3 lowest;
    const double gap = face_wall(v, triangle, corners, wall, &lowest);
    if (gap > v->reach + real_max(distance, 0) / 2 ||
        (distance <= v->reach && rests_on(v, wall, lowest))) {
        return;
    }
    const convex piece = convex_triangle(corners);
    proximity near;
    bool cores_meet = false;
    convex_gap(&piece, body_of(v), &v->at, INFINITY, &(feature_cache){0}, v->work, &near,
               &cores_meet);
    if (!cores_meet && near.distance > gap + CLEARING_TOLERANCE) {
        set_plane(wall, near.normal, corners);
        wall->is_face = false;
    }
}

/* Puts the triangle behind a new wall, or outside the ball. False if neither can be done. */
static bool cover(const visit *v, uint32_t triangle) {
    clearing *space = v->space;
    dvec3 corners[3];
    corners_of(v, triangle, corners);
    const double from_centre = dvec3_norm(nearest_on_triangle(dvec3_splat(0), corners).point);
    const double distance = from_centre - dvec3_norm(v->at.position) - v->b->extent;
    const bool at_the_rim = distance > v->reach + 0.75 * (space->radius - from_centre + distance);
    if (from_centre >= space->radius || at_the_rim || space->wall_count == CLEARING_WALLS) {
        space->radius = (float)real_min(space->radius, from_centre * (1 - 1e-6));
        return distance > v->reach;
    }
    choose_wall(v, triangle, corners, distance, &space->walls[space->wall_count]);
    space->wall_count++;
    return true;
}

static bool is_behind(const visit *v, uint32_t triangle, int first_wall) {
    dvec3 corners[3];
    bool behind = false;
    for (int i = first_wall; i < v->space->wall_count; i++) {
        const clearing_wall *wall = &v->space->walls[i];
        corners_of(v, triangle, corners);
        behind |= real_max(real_max(height_over(wall, corners[0]), height_over(wall, corners[1])),
                           height_over(wall, corners[2])) <= CLEARING_TOLERANCE;
    }
    return behind;
}

/* The first wall is the face that the body was nearest to. Its patch is around the point of that
 * triangle under the body's lowest. */
static bool start_with_face(const visit *v, uint32_t triangle) {
    clearing *space = v->space;
    dvec3 corners[3];
    dvec3 lowest;
    corners_of(v, triangle, corners);
    face_wall(v, triangle, corners, &space->walls[0], &lowest);
    const dvec3 middle =
        dvec3_scale(dvec3_add(dvec3_add(corners[0], corners[1]), corners[2]), 1.0 / 3);
    const dvec3 spot = dvec3_lerp(nearest_on_triangle(lowest, corners).point, middle, 1e-4);
    space->patch_centre = dvec3_narrow(spot);
    space->wall_count = dvec3_norm(spot) < space->radius;
    return space->wall_count == 1;
}

static bool survey_leaf(const visit *v, clearing_survey *progress, bvh_ref leaf) {
    float distances[BVH_WIDTH];
    const int first_new = v->space->wall_count;
    for (uint32_t lanes = clearing_uncovered(progress, v->a->only_part.mesh, leaf, distances);
         lanes != 0;) {
        const uint32_t lane = take_least_lane(&lanes, distances);
        const uint32_t triangle = bvh_leaf_first(leaf) + lane;
        if (distances[lane] < v->space->radius && !is_behind(v, triangle, first_new) &&
            !cover(v, triangle)) {
            return false;
        }
    }
    return true;
}

/* Takes several leaves at once, so that their cache misses overlap. */
static int next_leaves(const visit *v, bvh_cursor *cursor, bvh_ref leaves[LEAVES_AT_ONCE]) {
    const mesh *triangles = v->a->only_part.mesh;
    const aabb centre = {v->space->centre, v->space->centre};
    int count = 0;
    for (; count < LEAVES_AT_ONCE && cursor->size > 0 &&
           bvh_next_near(cursor, &centre, v->space->radius, &leaves[count]);
         count++) {
        prefetch(triangles->corners[bvh_leaf_first(leaves[count])], 128);
        prefetch(&triangles->inner_edges[bvh_leaf_first(leaves[count])], 1);
    }
    for (int i = 0; i < count; i++) {
        const uint32_t *corners = triangles->corners[bvh_leaf_first(leaves[i])];
        for (int k = 0; k < 3 * BVH_WIDTH; k += 4) {
            prefetch(&triangles->vertices[corners[k]], 1);
        }
    }
    return count;
}

static bool survey(const visit *v, bool has_face, uint32_t face) {
    clearing *space = v->space;
    space->wall_count = 0;
    space->patch_radius = 0;
    bvh_cursor cursor;
    bvh_start(&cursor, v->a->only_part.mesh->nodes, 0);
    bvh_ref leaves[LEAVES_AT_ONCE];
    int count = next_leaves(v, &cursor, leaves);
    clearing_survey progress = {space, has_face && start_with_face(v, face),
                                4 * space->radius * space->radius};
    for (; count > 0; count = next_leaves(v, &cursor, leaves)) {
        for (int i = 0; i < count; i++) {
            if (!survey_leaf(v, &progress, leaves[i])) {
                return false;
            }
        }
    }
    space->was_resting &= progress.has_patch;
    space->patch_radius = progress.has_patch ? sqrtf(progress.patch_radius2) * 0.9999f : 0;
    return true;
}

/* Makes a new clearing, further toward where the body is heading. */
static bool renew(visit *v, const pose *b_in_a, dvec3 drift, bool has_face, uint32_t face) {
    clearing *space = v->space;
    const double speed = dvec3_norm(drift);
    const double ticks =
        real_min(TICKS_AHEAD, MOST_ROOM_IN_EXTENTS * v->b->extent / (speed + 1e-30));
    space->centre = dvec3_narrow(dvec3_step(b_in_a->position, drift, ticks));
    v->at.position = dvec3_sub(b_in_a->position, dvec3_from_floats(space->centre.raw));
    space->radius = (float)(dvec3_norm(v->at.position) + speed + v->reach +
                            (1 + ROOM_IN_EXTENTS) * v->b->extent);
    /* Only the face that starts the new walls can be one of the old. */
    bool rested = false;
    for (int i = 0; has_face && i < space->wall_count; i++) {
        rested |= space->walls[i].triangle == face && (space->was_resting >> i & 1) != 0;
    }
    space->was_resting = rested;
    if (ticks < 1 || space->radius > MAX_RADIUS || !survey(v, has_face, face)) {
        space->radius = 0;
    }
    return space->radius > 0;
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
    const dvec3 drift = dvec3_sub(b_in_a->position, dvec3_from_floats(space->last_position.raw));
    space->last_position = dvec3_narrow(b_in_a->position);
    space->was_resting = space->resting;
    space->resting = 0;
    if (space->pause > 0) {
        space->pause--;
    } else {
        const clearing_verdict found = renew(&v, b_in_a, drift, cache->tracking, cache->piece_a)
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
