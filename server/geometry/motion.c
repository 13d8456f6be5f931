#include "geometry/motion.h"

static dmat3 turned_by(dvec3 spin, double time) {
    return dquat_to_matrix(dquat_from_spin(dvec3_scale(spin, time)));
}

placement path_at(const path *route, double time) {
    return (placement){
        dvec3_step(route->start.position, route->travel, time),
        dquat_mul(dquat_from_spin(dvec3_scale(route->spin, time)), route->start.rotation)};
}

bounds path_bounds(const path *route, const bounds *box, double extent) {
    const placement end = path_at(route, 1);
    const pose poses[2] = {placement_pose(&route->start), placement_pose(&end)};
    const bounds ends[2] = {bounds_moved(box, &poses[0]), bounds_moved(box, &poses[1])};
    const bounds chords =
        bounds_grown(bounds_union(&ends[0], &ends[1]), dvec3_norm2(route->spin) * extent / 8);
    const bounds any_turn = {dvec3_lerp(poses[0].position, end.position, 0.5),
                             dvec3_step(dvec3_splat(extent), dvec3_abs(route->travel), 0.5)};
    return bounds_intersection(&chords, &any_turn);
}

motion motion_between(const path *a, const path *b) {
    const dquat back = dquat_inverse(a->start.rotation);
    const pose start = placement_relative(&a->start, &b->start);
    return (motion){.offset = start.position,
                    .travel = dquat_rotate(back, dvec3_sub(b->travel, a->travel)),
                    .arm = {.rotation = start.rotation},
                    .spin_a = dquat_rotate(back, a->spin),
                    .spin_b = dquat_rotate(back, b->spin),
                    .a_turns = dvec3_norm2(a->spin) > 0,
                    .b_turns = dvec3_norm2(b->spin) > 0};
}

motion motion_straight(const pose *start, dvec3 travel) {
    return (motion){
        .offset = start->position, .travel = travel, .arm = {.rotation = start->rotation}};
}

motion motion_of_parts(const motion *move, const pose *in_a, const pose *in_b) {
    const dmat3 *axes = &in_a->rotation;
    const pose arm = pose_compose(&move->arm, in_b);
    return (motion){.pivot = pose_unapply(in_a, move->pivot),
                    .offset = dmat3_apply_transposed(axes, move->offset),
                    .travel = dmat3_apply_transposed(axes, move->travel),
                    .arm = pose_relative(&(pose){.rotation = *axes}, &arm),
                    .spin_a = dmat3_apply_transposed(axes, move->spin_a),
                    .spin_b = dmat3_apply_transposed(axes, move->spin_b),
                    .a_turns = move->a_turns,
                    .b_turns = move->b_turns};
}

motion motion_reversed(const motion *move) {
    const pose back = pose_inverse(&move->arm);
    const dmat3 *axes = &back.rotation;
    return (motion){.pivot = back.position,
                    .offset = dvec3_negate(dmat3_apply(axes, move->offset)),
                    .travel = dvec3_negate(dmat3_apply(axes, move->travel)),
                    .arm = {*axes, dvec3_negate(dmat3_apply(axes, move->pivot))},
                    .spin_a = dmat3_apply(axes, move->spin_b),
                    .spin_b = dmat3_apply(axes, move->spin_a),
                    .a_turns = move->b_turns,
                    .b_turns = move->a_turns};
}

motion_state motion_state_at(const motion *move, double time) {
    motion_state now = {move->arm, move->travel, move->spin_b};
    if (move->b_turns) {
        if (time != 0) {
            now.at = pose_compose(&(pose){.rotation = turned_by(move->spin_b, time)}, &move->arm);
        }
        now.velocity = dvec3_add(now.velocity, dvec3_cross(move->spin_b, now.at.position));
    }
    now.at.position = dvec3_add(now.at.position, dvec3_step(move->offset, move->travel, time));
    if (move->a_turns) {
        now.velocity = dvec3_sub(now.velocity, dvec3_cross(move->spin_a, now.at.position));
        now.spin = dvec3_sub(now.spin, move->spin_a);
        if (time != 0) {
            const pose turn = {.rotation = turned_by(move->spin_a, time)};
            now.at = pose_relative(&turn, &now.at);
            now.velocity = dmat3_apply_transposed(&turn.rotation, now.velocity);
            now.spin = dmat3_apply_transposed(&turn.rotation, now.spin);
        }
    }
    now.at.position = dvec3_add(now.at.position, move->pivot);
    return now;
}

pose motion_pose(const motion *move, double time) {
    return motion_state_at(move, time).at;
}

/* The speed that a's turn gives to what b turns about. Its square is convex in time. */
static double orbit_speed(const motion *move) {
    const dvec3 end = dvec3_add(move->offset, move->travel);
    return sqrt(real_max(dvec3_norm2(dvec3_cross(move->spin_a, move->offset)),
                         dvec3_norm2(dvec3_cross(move->spin_a, end))));
}

static double arm_length(const motion *move, double extent) {
    return dvec3_norm(move->arm.position) + extent;
}

double motion_bend(const motion *move, double extent) {
    if (!move->a_turns) {
        return move->b_turns ? dvec3_norm2(move->spin_b) * arm_length(move, extent) : 0;
    }
    /* Seen from a turning frame: the centrifugal and Coriolis terms, then b's relative turn and
     * the drift of that turn's axis. */
    const double turn = dvec3_norm2(dvec3_sub(move->spin_b, move->spin_a)) +
                        dvec3_norm(dvec3_cross(move->spin_a, move->spin_b));
    return dvec3_norm(move->spin_a) * orbit_speed(move) +
           2 * dvec3_norm(dvec3_cross(move->spin_a, move->travel)) +
           turn * arm_length(move, extent);
}

double motion_bend_along(const motion *move, double extent, dvec3 direction) {
    if (move->a_turns || !move->b_turns) {
        return motion_bend(move, extent);
    }
    const double tilt2 = dvec3_norm2(dvec3_cross(move->spin_b, direction));
    return sqrt(tilt2 * dvec3_norm2(move->spin_b)) * arm_length(move, extent);
}

double motion_swing(const motion *move, double extent) {
    return orbit_speed(move) +
           dvec3_distance(move->spin_b, move->spin_a) * arm_length(move, extent);
}
