/* Making a clearing: choosing its ball, and walls for the triangles in it. */
#include "geometry/nearest.h"
#include "shape/clearing_visit.h"

/* A larger ball lasts longer, but takes more walls and more finding. */
#define TICKS_AHEAD 4.0
#define ROOM_IN_EXTENTS 0.15
#define MOST_ROOM_IN_EXTENTS 1.5

/* How much of the body's gap to a wall may go to raising that wall over more triangles. */
#define MOST_RAISE 0.4

/* A wall that faces the body's centre will do if it leaves this much, in extents of the core. */
#define FACING_ROOM 0.15

/* Walls are floats, which beyond this many metres are too coarse to stand for a face. */
#define MAX_RADIUS 20.0f

enum { LEAVES_AT_ONCE = 40 };

static double highest_along(dvec3 normal, const dvec3 corners[3]) {
    return real_max(real_max(dvec3_dot(normal, corners[0]), dvec3_dot(normal, corners[1])),
                    dvec3_dot(normal, corners[2]));
}

/* Lays the wall against the triangle, and returns the body's gap to it. */
static double lay_wall(const visit *v, dvec3 normal, const dvec3 corners[3], clearing_wall *wall,
                       dvec3 *lowest) {
    wall->normal = dvec3_narrow(normal);
    wall->level = (float)highest_along(normal_of(wall), corners);
    *lowest = lowest_over(v, wall);
    return height_over(wall, *lowest) - body_of(v)->radius;
}

static double face_wall(const visit *v, uint32_t triangle, const dvec3 corners[3],
                        clearing_wall *wall, dvec3 *lowest) {
    const dvec3 normal = dvec3_unit(triangle_normal(corners));
    const dvec3 centre = pose_apply(&v->at, body_of(v)->centre);
    const double side = copysign(1, dvec3_dot(normal, dvec3_sub(centre, corners[0])));
    *wall =
        (clearing_wall){.triangle = triangle, .vertex = v->space->walls[0].vertex, .is_face = true};
    return lay_wall(v, dvec3_scale(normal, side), corners, wall, lowest);
}

/* A plane for a triangle to be behind: its own if that serves, as it will cover its neighbours too;
 * else one that faces the body's centre, or at last the one through their closest points. */
static void choose_wall(const visit *v, uint32_t triangle, const dvec3 corners[3], double distance,
                        clearing_wall *wall) {
    dvec3 lowest;
    const double gap = face_wall(v, triangle, corners, wall, &lowest);
    if (gap > v->reach + real_max(distance, 0) / 2 ||
        (distance <= v->reach && clearing_rests_on(v, wall, lowest))) {
        return;
    }
    const dvec3 centre = pose_apply(&v->at, body_of(v)->centre);
    const dvec3 way = dvec3_sub(centre, nearest_on_triangle(centre, corners).point);
    clearing_wall other = {.triangle = triangle, .vertex = wall->vertex};
    double other_gap = lay_wall(v, dvec3_unit(way), corners, &other, &lowest);
    if (other_gap <= v->reach + FACING_ROOM * body_of(v)->extent) {
        const convex piece = convex_triangle(corners);
        proximity near;
        bool cores_meet = false;
        convex_gap(&piece, body_of(v), &v->at, INFINITY, &(feature_cache){0}, v->work, &near,
                   &cores_meet);
        other_gap = cores_meet ? -INFINITY : lay_wall(v, near.normal, corners, &other, &lowest);
    }
    if (other_gap > gap + CLEARING_TOLERANCE) {
        *wall = other;
    }
}

/* A curved surface rises a little past each of its faces, and would use up the walls. */
static bool raise_over(const visit *v, clearing_wall *wall, const dvec3 corners[3]) {
    const double room = height_over(wall, v->at.position) - v->b->extent - v->reach;
    const double rise = highest_along(normal_of(wall), corners) - wall->level;
    if (!(rise < MOST_RAISE * room)) {
        return false;
    }
    wall->level += (float)real_min(2 * rise + 1e-5, MOST_RAISE * room);
    wall->is_face = false;
    return true;
}

int clearing_cover(const visit *v, uint32_t triangle, float from_centre) {
    clearing *space = v->space;
    const double distance = from_centre - dvec3_norm(v->at.position) - v->b->extent;
    if (distance > v->reach + 0.75 * (space->radius - from_centre + distance)) {
        space->radius = from_centre;
        return COVER_OUTSIDE;
    }
    dvec3 corners[3];
    corners_of(v, triangle, corners);
    for (int i = space->patch_radius > 0; i < space->wall_count; i++) {
        if (raise_over(v, &space->walls[i], corners)) {
            return i;
        }
    }
    if (space->wall_count == CLEARING_WALLS) {
        space->radius = from_centre;
        return distance > v->reach ? COVER_OUTSIDE : COVER_FAILED;
    }
    choose_wall(v, triangle, corners, distance, &space->walls[space->wall_count]);
    return space->wall_count++;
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

/* Takes many leaves at once, so that their cache misses overlap. The nearest comes first, since its
 * wall covers the most. */
static uint32_t next_leaves(const visit *v, bvh_cursor *cursor, bvh_ref leaves[LEAVES_AT_ONCE],
                            float gaps2[LEAVES_AT_ONCE]) {
    const mesh *triangles = v->a->only_part.mesh;
    const aabb centre = {v->space->centre, v->space->centre};
    const uint32_t count = cursor->size == 0 ? 0
                                             : bvh_all_near(cursor, &centre, v->space->radius,
                                                            leaves, gaps2, LEAVES_AT_ONCE);
    uint32_t nearest = 0;
    for (uint32_t i = 0; i < count; i++) {
        prefetch(&triangles->inner_edges[bvh_leaf_first(leaves[i])], 1);
        nearest = gaps2[i] < gaps2[nearest] ? i : nearest;
    }
    mesh_prefetch_leaves(triangles, leaves, count);
    if (count > 0) {
        SWAP(leaves[0], leaves[nearest]);
        SWAP(gaps2[0], gaps2[nearest]);
    }
    return count;
}

static bool survey(const visit *v, bool has_face, uint32_t face) {
    clearing *space = v->space;
    space->wall_count = 0;
    bvh_cursor cursor;
    bvh_start(&cursor, v->a->only_part.mesh->nodes, 0);
    bvh_ref leaves[LEAVES_AT_ONCE];
    float gaps2[LEAVES_AT_ONCE];
    uint32_t count = next_leaves(v, &cursor, leaves, gaps2);
    clearing_survey progress = {v, has_face && start_with_face(v, face),
                                4 * space->radius * space->radius, MAX_RADIUS};
    space->patch_radius = progress.has_patch ? space->radius : 0;
    for (; count > 0; count = next_leaves(v, &cursor, leaves, gaps2)) {
        for (uint32_t i = 0; i < count; i++) {
            if (gaps2[i] > space->radius * space->radius) {
                cursor.least_skipped = fminf(cursor.least_skipped, gaps2[i]);
            } else if (!clearing_survey_leaf(&progress, leaves[i])) {
                return false;
            }
        }
    }
    /* The ball grows as far as nothing is left uncovered. */
    space->radius = (float)real_min(progress.least_outside, sqrtf(cursor.least_skipped) * 0.999999);
    space->was_resting &= progress.has_patch;
    space->patch_radius = progress.has_patch ? sqrtf(progress.patch_radius2) * 0.9999f : 0;
    return true;
}

bool clearing_renew(visit *v, const pose *b_in_a, dvec3 drift, bool has_face, uint32_t face) {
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
