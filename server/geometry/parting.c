#include "geometry/parting.h"

#include "geometry/axes.h"
#include "geometry/nearest.h"

#define ROUNDING_PER_METRE 1e-5

static bool is_axis_box(const convex *piece) {
    return piece->kind <= CONVEX_SEGMENT || (piece->kind == CONVEX_BOX && piece->table != NULL);
}

static axis_box axis_box_of(const convex *piece, const pose *frame) {
    axis_box box = {.centre = dvec3_narrow(pose_apply(frame, piece->centre))};
    if (piece->kind == CONVEX_SEGMENT) {
        box.arms[box.arm_count++] = dvec3_narrow(
            dmat3_apply(&frame->rotation, dvec3_sub(piece->vertices[1], piece->centre)));
    }
    for (int k = 0; piece->kind == CONVEX_BOX && k < 3; k++) {
        box.arms[box.arm_count++] =
            dvec3_narrow(dvec3_scale(frame->rotation.column[k], piece->vertices[7].raw[k]));
    }
    return box;
}

/* Takes an axis that leaves b, in b's frame. */
static dvec3 normal_from_b(const core_pair *pair, vec3s axis) {
    return dvec3_negate(
        dmat3_apply(&pair->b_in_a->rotation, dvec3_unit(dvec3_from_floats(axis.raw))));
}

/* A triangle may be far from its mesh's origin, so its size is taken from where b is. */
static bool against_triangle(const core_pair *pair, double enough, parting_axis *best) {
    axis_triangle triangle;
    double size2 = 0;
    for (int k = 0; k < 3; k++) {
        const dvec3 corner = pose_unapply(pair->b_in_a, pair->a->vertices[k]);
        triangle.corners[k] = dvec3_narrow(corner);
        size2 = real_max(size2, dvec3_norm2(corner));
    }
    const double size = sqrt(size2) + pair->b->extent;
    const dvec3 normal = dvec3_unit_or(triangle_normal(pair->a->vertices), dvec3_splat(0));
    if (size > 2 * AXIS_MAX_EXTENT || dvec3_norm2(normal) == 0) {
        return false;
    }
    triangle.normal = dvec3_narrow(dmat3_apply_transposed(&pair->b_in_a->rotation, normal));
    vec3s axis;
    best->rounding = ROUNDING_PER_METRE * size + 10 * pair->noise;
    best->gap =
        axis_against_triangle(pair->b->table, &triangle, (float)(enough + best->rounding), &axis);
    best->normal = normal_from_b(pair, axis);
    return true;
}

bool axis_between(const core_pair *pair, double enough, parting_axis *best) {
    if (pair->a->kind == CONVEX_TRIANGLE) {
        return pair->b->table != NULL && against_triangle(pair, enough, best);
    }
    const bool table_of_a = pair->a->table != NULL && is_axis_box(pair->b);
    const double size = pair->a->extent + pair->b->extent;
    if (size > 2 * AXIS_MAX_EXTENT ||
        !(table_of_a || (pair->b->table != NULL && is_axis_box(pair->a)))) {
        return false;
    }
    const pose frame = table_of_a ? *pair->b_in_a : pose_inverse(pair->b_in_a);
    const axis_box box = axis_box_of(table_of_a ? pair->b : pair->a, &frame);
    vec3s axis;
    best->rounding = ROUNDING_PER_METRE * size + 10 * pair->noise;
    best->gap = axis_of_least_overlap((table_of_a ? pair->a : pair->b)->table, &box, &axis);
    best->normal = table_of_a ? dvec3_unit(dvec3_from_floats(axis.raw)) : normal_from_b(pair, axis);
    return true;
}
