#include "figure.h"

static dmat3 axes_of(const figure *box) {
    const dvec3 up = dvec3_of(0, 1, 0);
    return (dmat3){{box->front, up, dvec3_cross(box->front, up)}};
}

void figure_box_triangles(const figure *box, dvec3 at, triangle *faces) {
    const pose frame = {axes_of(box), at};
    for (int i = 0; i < BOX_TRIANGLES; i++) {
        const int axis = i / 4;
        const double flip = i & 1 ? 1 : -1;
        const double signs[3][2] = {{1, 1}, {-1, -1}, {flip, -flip}};
        for (int k = 0; k < 3; k++) {
            dvec3 corner;
            corner.raw[axis] = i & 2 ? 1 : -1;
            corner.raw[(axis + 1) % 3] = signs[k][0];
            corner.raw[(axis + 2) % 3] = signs[k][1];
            faces[i].corners[k] = pose_apply(&frame, dvec3_mul(corner, box->half));
        }
    }
}

static dvec3 edge_of(const triangle *face, int k) {
    return dvec3_sub(face->corners[(k + 1) % 3], face->corners[k]);
}

static dvec3 normal_of(const triangle *face) {
    return dvec3_cross(edge_of(face, 0), edge_of(face, 1));
}

/* Whether the line through `point` along `way` passes every edge on the same side. */
static bool is_threaded(const triangle *face, dvec3 point, dvec3 way) {
    int sides = 0;
    for (int k = 0; k < 3; k++) {
        const double turn =
            dvec3_dot(way, dvec3_cross(edge_of(face, k), dvec3_sub(point, face->corners[k])));
        sides |= (turn > 0) | (turn < 0) << 1;
    }
    return sides == 1 || sides == 2;
}

bool triangle_is_crossed(const triangle *face, dvec3 from, dvec3 to) {
    const dvec3 normal = normal_of(face);
    return (dvec3_dot(normal, dvec3_sub(from, face->corners[0])) > 0) !=
               (dvec3_dot(normal, dvec3_sub(to, face->corners[0])) > 0) &&
           is_threaded(face, from, dvec3_sub(to, from));
}

static double segment_distance(dvec3 point, dvec3 start, dvec3 way) {
    const double along = dvec3_dot(dvec3_sub(point, start), way) / (dvec3_norm2(way) + 1e-300);
    return dvec3_distance(point, dvec3_step(start, way, real_clamp(along, 0, 1)));
}

double triangle_distance(const triangle *face, dvec3 point) {
    const dvec3 normal = normal_of(face);
    if (is_threaded(face, point, normal)) {
        return fabs(dvec3_dot(normal, dvec3_sub(point, face->corners[0]))) / dvec3_norm(normal);
    }
    double least = INFINITY;
    for (int k = 0; k < 3; k++) {
        least = real_min(least, segment_distance(point, face->corners[k], edge_of(face, k)));
    }
    return least;
}

/* The axis is nearest at an end, level with a corner, or where an edge passes it seen from above.
 */
static double capsule_gap(const figure *capsule, dvec3 at, const triangle *face) {
    const dvec3 axis = dvec3_of(0, 2 * (capsule->half.y - capsule->half.x), 0);
    const dvec3 foot = dvec3_step(at, axis, -0.5);
    const dvec3 head = dvec3_add(foot, axis);
    if (triangle_is_crossed(face, foot, head)) {
        return -capsule->half.x;
    }
    double least = real_min(triangle_distance(face, foot), triangle_distance(face, head));
    for (int k = 0; k < 3; k++) {
        const dvec3 edge = edge_of(face, k);
        const dvec3 flat = dvec3_of(edge.x, 0, edge.z);
        const double along =
            dvec3_dot(dvec3_sub(at, face->corners[k]), flat) / (dvec3_norm2(flat) + 1e-300);
        const dvec3 passing = dvec3_step(face->corners[k], edge, real_clamp(along, 0, 1));
        least = real_min(least, real_min(segment_distance(passing, foot, axis),
                                         segment_distance(face->corners[k], foot, axis)));
    }
    return least - capsule->half.x;
}

static double gap_along(const figure *box, const dmat3 *axes, dvec3 at, const triangle *face,
                        dvec3 way) {
    const double length = dvec3_norm(way);
    if (length < 1e-12) {
        return -INFINITY;
    }
    double low = INFINITY;
    double high = -INFINITY;
    for (int k = 0; k < 3; k++) {
        const double height = dvec3_dot(way, dvec3_sub(face->corners[k], at));
        low = real_min(low, height);
        high = real_max(high, height);
    }
    return (real_max(low, -high) -
            dvec3_dot(dvec3_abs(dmat3_apply_transposed(axes, way)), box->half)) /
           length;
}

double figure_gap_to_triangle(const figure *of, dvec3 at, const triangle *face) {
    if (!of->is_box) {
        return capsule_gap(of, at, face);
    }
    const dmat3 axes = axes_of(of);
    double widest = gap_along(of, &axes, at, face, normal_of(face));
    for (int i = 0; i < 3; i++) {
        widest = real_max(widest, gap_along(of, &axes, at, face, axes.column[i]));
        for (int k = 0; k < 3; k++) {
            widest = real_max(widest, gap_along(of, &axes, at, face,
                                                dvec3_cross(axes.column[i], edge_of(face, k))));
        }
    }
    return widest;
}

/* What is wholly inside a box is near none of its faces. */
static double gap_if_inside(const figure *box, dvec3 offset) {
    const dmat3 axes = axes_of(box);
    const dvec3 out = dvec3_sub(dvec3_abs(dmat3_apply_transposed(&axes, offset)), box->half);
    const double gap = real_max(real_max(out.x, out.y), out.z);
    return gap < 0 ? gap : INFINITY;
}

double figure_gap(const figure *a, dvec3 at_a, const figure *b, dvec3 at_b) {
    if (!a->is_box && !b->is_box) {
        const dvec3 axis = dvec3_of(0, 2 * (a->half.y - a->half.x + b->half.y - b->half.x), 0);
        return segment_distance(at_a, dvec3_step(at_b, axis, -0.5), axis) - a->half.x - b->half.x;
    }
    triangle faces[BOX_TRIANGLES];
    figure_box_triangles(b->is_box ? b : a, b->is_box ? at_b : at_a, faces);
    double least = b->is_box ? gap_if_inside(b, dvec3_sub(at_a, at_b))
                             : gap_if_inside(a, dvec3_sub(at_b, at_a));
    for (int i = 0; i < BOX_TRIANGLES; i++) {
        least = real_min(
            least, figure_gap_to_triangle(b->is_box ? a : b, b->is_box ? at_a : at_b, &faces[i]));
    }
    return least;
}
