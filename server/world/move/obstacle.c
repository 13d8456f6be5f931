#include "world/move/obstacle.h"

#include "world/character.h"

enum { MAX_ADVANCES = 32 };

/* Cores that are nearer than this give no normal to rely on. */
#define CORES_TOUCH 1e-7

/* Searches on smooth shapes end this near to a face's normal, as a sine. */
#define NORMAL_NOISE 1e-4

/* The face's normal may point either way. */
ALWAYS_INLINE bool is_over_face(const obstacle *of, dvec3 point) {
    const dvec3 a = dvec3_sub(of->corners[0], point);
    const dvec3 b = dvec3_sub(of->corners[1], point);
    const dvec3 c = dvec3_sub(of->corners[2], point);
    const dvec3 beside_a = dvec3_cross(of->face.normal, a);
    const double turns[3] = {dvec3_dot(beside_a, b), dvec3_dot(dvec3_cross(of->face.normal, b), c),
                             -dvec3_dot(beside_a, c)};
    return (turns[0] * turns[1] > 0) & (turns[1] * turns[2] > 0);
}

bool obstacle_faces(obstacle *of, const outline *mover, dvec3 at, proximity *near) {
    if (of->of->mesh == NULL) {
        return false;
    }
    if (obstacle_is_seen_from_behind(of, mover, at, of->face.normal)) {
        obstacle_turn_face(of, mover, dvec3_negate(of->face.normal));
    }
    const double gap = halfspace_height(&of->face, at);
    const double core_gap = gap + of->padding + mover->piece->radius;
    const dvec3 lowest = dvec3_add(at, outline_lowest(mover, of->face.normal));
    if (core_gap <= CORES_TOUCH || !is_over_face(of, lowest)) {
        return false;
    }
    *near = (proximity){gap, of->face.normal, dvec3_step(lowest, of->face.normal, -core_gap)};
    return true;
}

static bool pierces(const obstacle *of, const dvec3 ends[2]) {
    const double heights[2] = {dvec3_dot(of->face.normal, dvec3_sub(ends[0], of->corners[0])),
                               dvec3_dot(of->face.normal, dvec3_sub(ends[1], of->corners[0]))};
    if (real_min(heights[0], heights[1]) > CORES_TOUCH) {
        return false;
    }
    const double along = heights[0] == heights[1] ? 0 : heights[0] / (heights[0] - heights[1]);
    return is_over_face(of, dvec3_lerp(ends[0], ends[1], real_clamp(along, 0, 1)));
}

/* A sphere or capsule that is not nearest to the face is nearest to an edge. */
static bool round_to_edges(const obstacle *of, const outline *mover, dvec3 at, proximity *near) {
    const dvec3 ends[2] = {dvec3_add(at, mover->ends[0]), dvec3_add(at, mover->ends[1])};
    double least2 = INFINITY;
    for (int k = 0; k < 3; k++) {
        const dvec3 edge[2] = {of->corners[k], of->corners[k == 2 ? 0 : k + 1]};
        double on_edge = 0;
        double on_core = 0;
        nearest_between_segments(edge, ends, &on_edge, &on_core);
        const dvec3 point = dvec3_lerp(edge[0], edge[1], on_edge);
        const dvec3 away = dvec3_sub(dvec3_lerp(ends[0], ends[1], on_core), point);
        if (k == 0 || dvec3_norm2(away) < least2) {
            least2 = dvec3_norm2(away);
            *near = (proximity){0, away, point};
        }
    }
    const double apart = sqrt(least2);
    if (apart <= CORES_TOUCH || pierces(of, ends)) {
        return false;
    }
    near->distance = apart - mover->piece->radius;
    near->normal = dvec3_scale(near->normal, 1 / apart);
    return true;
}

static bool piece_to_triangle(const obstacle *of, const outline *mover, dvec3 at, workspace *work,
                              proximity *near) {
    const convex triangle = convex_triangle(of->corners);
    const pose moved = {mover->frame.rotation, dvec3_add(at, mover->frame.position)};
    bool cores_meet = false;
    convex_gap(&triangle, mover->piece, &moved, INFINITY, &(feature_cache){0}, work, near,
               &cores_meet);
    if (!cores_meet &&
        dvec3_norm2(dvec3_sub(near->normal, of->face.normal)) < NORMAL_NOISE * NORMAL_NOISE &&
        halfspace_height(&of->face, at) + of->padding >= near->distance - SKIN_TOLERANCE / 8) {
        near->normal = of->face.normal;
    }
    return !cores_meet;
}

static bool piece_to_part(const obstacle *of, const outline *mover, dvec3 at, workspace *work,
                          proximity *near) {
    const pose moved = {mover->frame.rotation, dvec3_add(at, mover->frame.position)};
    const pose relative = pose_relative(&of->frame, &moved);
    bool cores_meet = false;
    convex_gap(&of->of->piece, mover->piece, &relative, INFINITY, &(feature_cache){0}, work, near,
               &cores_meet);
    if (!cores_meet) {
        *near = proximity_moved(near, &of->frame);
    }
    return !cores_meet;
}

bool obstacle_measure(obstacle *of, const outline *mover, dvec3 at, workspace *work,
                      proximity *near) {
    if (obstacle_faces(of, mover, at, near)) {
        return true;
    }
    const bool apart = of->of->mesh == NULL ? piece_to_part(of, mover, at, work, near)
                       : mover->is_round    ? round_to_edges(of, mover, at, near)
                                            : piece_to_triangle(of, mover, at, work, near);
    if (apart) {
        near->distance -= of->padding;
        of->measured = (halfspace){near->normal, dvec3_dot(near->normal, at) - near->distance};
    }
    return apart;
}

/* Newton's method, which on a convex function never overshoots. */
double obstacle_cast(obstacle *of, const outline *mover, dvec3 from, dvec3 way, double skin,
                     double until, workspace *work) {
    double time = 0;
    for (int advance = 0; advance < MAX_ADVANCES; advance++) {
        proximity near;
        if (!obstacle_measure(of, mover, dvec3_step(from, way, time), work, &near)) {
            return advance == 0 ? until : time; /* It may leave what it starts in. */
        }
        const double closing = -dvec3_dot(near.normal, way);
        const double room = near.distance - skin;
        if (closing <= 0 || closing * (until - time) <= room + SKIN_TOLERANCE / 2) {
            return until;
        }
        if (room <= SKIN_TOLERANCE / 64) {
            return time;
        }
        time += room / closing;
        if (time >= until) {
            return until;
        }
    }
    work->counts.gave_up++;
    return time;
}
