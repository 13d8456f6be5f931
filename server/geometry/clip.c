#include "geometry/clip.h"

#include <string.h>

#include "geometry/nearest.h"
#include "geometry/ray.h"

#define SIN_TOO_STEEP 0.1726
#define IN_PLANE 1e-6

/* How far from its surface a point may be put, to pair up lines that are not quite parallel. */
#define LINE_SLACK 2e-5

/* A point, a line or a convex polygon with its corners in order. */
typedef struct {
    dvec3 corners[CLIP_MAX_POINTS];
    int count;
    double roundness; /* The radius with which the surface curves away across a line. */
} side;

/* A ball around the other piece. */
typedef struct {
    dvec3 centre;
    double radius;
} focus;

/* Sixteen directions around a circle, from a quarter of one. */
static void circle_point(int index, double *x, double *y) {
    static const double cosines[] = {1, 0.92387953251128674, 0.70710678118654752,
                                     0.38268343236508977, 0};
    const double along = cosines[index % 4];
    const double across = cosines[4 - index % 4];
    const int quarter = index / 4;
    *x = quarter == 0 ? along : quarter == 1 ? -across : quarter == 2 ? -along : across;
    *y = quarter == 0 ? across : quarter == 1 ? along : quarter == 2 ? -across : -along;
}

static void add_corner(side *to, dvec3 corner) {
    if (to->count == 0 || (!dvec3_equal(corner, to->corners[to->count - 1]) &&
                           !dvec3_equal(corner, to->corners[0]))) {
        to->corners[to->count++] = corner;
    }
}

static bool lies_level(dvec3 line, dvec3 outward) {
    return fabs(dvec3_dot(dvec3_unit(line), outward)) <= SIN_TOO_STEEP;
}

/* The outline of the face in the plane through `top`. Its corners are those that reach furthest in
 * sixteen directions, which keeps a face of any size to that many, and in order. */
static void outline_face(const convex *piece, dvec3 normal, dvec3 top, dvec3 outward, side *found) {
    const dvec3 first = dvec3_unit_or(dvec3_step(outward, normal, -dvec3_dot(outward, normal)),
                                      dvec3_perpendicular(normal));
    const dvec3 along = fabs(dvec3_dot(first, normal)) < 1e-6 ? first : dvec3_perpendicular(normal);
    const dvec3 across = dvec3_cross(normal, along);
    double furthest[CLIP_MAX_CORNERS];
    dvec3 corners[CLIP_MAX_CORNERS];
    for (int k = 0; k < CLIP_MAX_CORNERS; k++) {
        furthest[k] = -INFINITY;
        corners[k] = top;
    }
    for (uint32_t i = 0; i < piece->vertex_count; i++) {
        const dvec3 offset = dvec3_sub(piece->vertices[i], top);
        for (int k = 0;
             k < CLIP_MAX_CORNERS && dvec3_dot(offset, normal) > -IN_PLANE * (1 + piece->extent);
             k++) {
            double x = 0;
            double y = 0;
            circle_point(k, &x, &y);
            const double reach = x * dvec3_dot(offset, along) + y * dvec3_dot(offset, across);
            corners[k] = reach > furthest[k] ? piece->vertices[i] : corners[k];
            furthest[k] = real_max(reach, furthest[k]);
        }
    }
    for (int k = 0; k < CLIP_MAX_CORNERS; k++) {
        add_corner(found, corners[k]);
    }
}

static dvec3 face_normal(const convex *piece, uint32_t face, dvec3 outward) {
    dvec3 corners[3];
    convex_face_corners(piece, face, corners);
    const dvec3 normal = dvec3_unit(triangle_normal(corners));
    const dvec3 out = piece->topology->flat ? outward : dvec3_sub(corners[0], piece->centre);
    return dvec3_dot(normal, out) < 0 ? dvec3_negate(normal) : normal;
}

/* Of the faces around the top vertex the most level; if all are steep, the most level edge. */
static void polytope_side(const convex *piece, dvec3 outward, side *found) {
    const polytope *shape = piece->topology;
    uint32_t top = 0;
    const dvec3 apex = convex_support(piece, outward, &top);
    dvec3 best_normal = dvec3_splat(0);
    dvec3 best_end = apex;
    double best_slope = INFINITY;
    for (uint32_t i = shape->first_link[top]; i < shape->first_link[top + 1]; i++) {
        const dvec3 end = piece->vertices[shape->links[i].vertex];
        const double slope = dvec3_dot(dvec3_unit(dvec3_sub(apex, end)), outward);
        best_end = slope < best_slope ? end : best_end;
        best_slope = real_min(slope, best_slope);
        for (int k = 0; k < 2; k++) {
            const uint32_t face = shape->edges[shape->links[i].edge].faces[k];
            const dvec3 normal =
                face == POLYTOPE_NONE ? best_normal : face_normal(piece, face, outward);
            best_normal =
                dvec3_dot(normal, outward) > dvec3_dot(best_normal, outward) ? normal : best_normal;
        }
    }
    if (dvec3_dot(best_normal, outward) < CLIP_COS_TOO_STEEP) {
        add_corner(found, apex);
        add_corner(found, best_slope <= SIN_TOO_STEEP ? best_end : apex);
    } else if (piece->kind == CONVEX_TRIANGLE) {
        memcpy(found->corners, piece->vertices, 3 * sizeof(dvec3));
        found->count = 3;
    } else {
        outline_face(piece, best_normal, apex, outward, found);
    }
}

/* A polygon within a disc, from `rim` on. If the other piece is much smaller, the corners crowd
 * toward it instead, or it could stand on the disc and yet miss the polygon. */
static void outline_disc(const smooth_form *form, dvec3 rim, double height, focus other,
                         side *found) {
    dvec3 toward = dmat3_apply(&form->inverse, other.centre);
    toward.y = 0;
    const dmat3 rows = dmat3_transposed(&form->inverse);
    const double size =
        other.radius * real_max(dvec3_norm(rows.column[0]), dvec3_norm(rows.column[2]));
    const double spread = size + real_max(1 - dvec3_norm(toward), 0);
    const double crowding = spread < 0.5 ? real_max(spread, 1e-6) : 1;
    const dvec3 first = crowding < 1 ? dvec3_unit(toward) : rim;
    for (int k = 0; k < CLIP_MAX_CORNERS; k++) {
        double x = 0;
        double y = 0;
        circle_point(k, &x, &y);
        /* This scales the tangent of half the angle by `crowding`. */
        const double back = crowding * crowding * (1 - x);
        const double along = (1 + x - back) / (1 + x + back);
        const double across = 2 * crowding * y / (1 + x + back);
        const dvec3 corner = dvec3_of(first.x * along - first.z * across, height,
                                      first.z * along + first.x * across);
        add_corner(found, dmat3_apply(&form->stretch, corner));
    }
}

static void smooth_side(const convex *piece, dvec3 outward, focus other, side *found) {
    const smooth_form *form = piece->form;
    const dvec3 way = dmat3_apply_transposed(&form->stretch, outward);
    const dvec3 rim = dvec3_unit_or(dvec3_of(way.x, 0, way.z), dvec3_of(1, 0, 0));
    const dvec3 cap_normal =
        dvec3_unit(dmat3_apply_transposed(&form->inverse, dvec3_of(0, copysign(1, way.y), 0)));
    const bool has_cap =
        piece->kind == CONVEX_CYLINDER || (piece->kind == CONVEX_CONE && way.y < 0);
    if (has_cap && dvec3_dot(cap_normal, outward) >= CLIP_COS_TOO_STEEP) {
        outline_disc(form, rim, copysign(1, way.y), other, found);
        return;
    }
    const dvec3 middle = piece->kind == CONVEX_ELLIPSOID ? dvec3_unit(way) : rim;
    const dvec3 half = dvec3_of(0, piece->kind == CONVEX_ELLIPSOID ? form->half_height : 1, 0);
    const dvec3 low = dmat3_apply(&form->stretch, dvec3_sub(middle, half));
    const dvec3 high =
        dmat3_apply(&form->stretch, piece->kind == CONVEX_CONE ? half : dvec3_add(middle, half));
    if (!lies_level(dvec3_sub(high, low), outward)) {
        return;
    }
    add_corner(found, low);
    add_corner(found, high);
    if (piece->kind != CONVEX_CONE && dvec3_dot(way, rim) > 0) {
        const dvec3 around = dmat3_apply(&form->stretch, dvec3_of(-rim.z, 0, rim.x));
        const dvec3 across = dvec3_cross(around, dvec3_unit(form->stretch.column[1]));
        found->roundness = dvec3_norm2(across) / dvec3_dot(way, rim);
    }
}

/* The side of the core that faces `outward`. */
static side side_facing(const convex *piece, dvec3 outward, focus other) {
    side found = {.roundness = piece->radius};
    if (convex_is_smooth(piece)) {
        smooth_side(piece, outward, other, &found);
    } else {
        polytope_side(piece, outward, &found);
    }
    return found;
}

static dvec3 area_vector(const side *polygon) {
    dvec3 sum = dvec3_splat(0);
    for (int i = 2; i < polygon->count; i++) {
        sum = dvec3_add(sum, triangle_normal((dvec3[]){polygon->corners[0], polygon->corners[i - 1],
                                                       polygon->corners[i]}));
    }
    return sum;
}

/* Keeps what is on the side of a plane that `inward` points to. */
static void cut(side *subject, dvec3 point, dvec3 inward) {
    const side whole = *subject;
    subject->count = 0;
    for (int i = 0; i < whole.count && subject->count + 2 <= CLIP_MAX_POINTS; i++) {
        const dvec3 from = whole.corners[i];
        const dvec3 to = whole.corners[(i + 1) % whole.count];
        const double heights[2] = {dvec3_dot(dvec3_sub(from, point), inward),
                                   dvec3_dot(dvec3_sub(to, point), inward)};
        if (heights[0] >= 0) {
            add_corner(subject, from);
        }
        if (heights[0] * heights[1] < 0 && (whole.count > 2 || i == 0)) {
            add_corner(subject, dvec3_lerp(from, to, heights[0] / (heights[0] - heights[1])));
        }
    }
}

/* Cuts `subject` to what lies over `window`, and returns the normal of the window's plane; or
 * nothing, for two lines that are not parallel. */
static dvec3 cut_to_window(side *subject, const side *window, dvec3 normal) {
    if (window->count == 2) {
        const dvec3 line = dvec3_sub(window->corners[1], window->corners[0]);
        const dvec3 across = dvec3_unit(dvec3_cross(line, normal));
        const dvec3 along = dvec3_cross(normal, across);
        const dvec3 other = dvec3_unit(dvec3_sub(subject->corners[1], subject->corners[0]));
        subject->count = fabs(dvec3_dot(other, across)) < 0.02 ? 2 : 0;
        cut(subject, window->corners[0], along);
        cut(subject, window->corners[1], dvec3_negate(along));
        const double width = LINE_SLACK + sqrt(2 * window->roundness * LINE_SLACK);
        cut(subject, dvec3_step(window->corners[0], across, -width), across);
        cut(subject, dvec3_step(window->corners[0], across, width), dvec3_negate(across));
        return dvec3_cross(across, line);
    }
    const dvec3 area = area_vector(window);
    const dvec3 up = dvec3_dot(area, normal) < 0 ? dvec3_negate(normal) : normal;
    for (int i = 0; i < window->count; i++) {
        const dvec3 edge = dvec3_sub(window->corners[(i + 1) % window->count], window->corners[i]);
        cut(subject, window->corners[i], dvec3_cross(up, edge));
    }
    return area;
}

static focus focus_on(const convex *piece, const pose *at) {
    double radius = piece->extent;
    if (piece->kind == CONVEX_TRIANGLE) {
        radius = real_max(dvec3_distance(piece->vertices[0], piece->vertices[1]),
                          dvec3_distance(piece->vertices[0], piece->vertices[2]));
    }
    return (focus){pose_apply(at, piece->centre), radius};
}

/* How far out the surface is from a point of a side. Only a capsule's side is not on its surface,
 * and if it slopes, the radius is not the answer. */
static double surface_beyond(const convex *piece, dvec3 point, dvec3 outward) {
    if (piece->radius == 0 && piece->kind != CONVEX_ELLIPSOID) {
        return 0;
    }
    const double clear = 2 * (piece->extent + piece->radius);
    const ray inward = {dvec3_step(point, outward, clear), dvec3_negate(outward)};
    ray_hit hit;
    return ray_hit_convex(&inward, piece, INFINITY, &hit) ? clear - hit.distance : piece->radius;
}

int clip_sides(const convex *a, const convex *b, const pose *b_in_a, dvec3 normal,
               proximity points[CLIP_MAX_POINTS]) {
    side of_a = side_facing(a, normal, focus_on(b, b_in_a));
    if (of_a.count < 2) {
        return 0;
    }
    const pose a_in_b = pose_inverse(b_in_a);
    const dvec3 back = dvec3_negate(dmat3_apply(&a_in_b.rotation, normal));
    side of_b = side_facing(b, back, focus_on(a, &a_in_b));
    if (of_b.count < 2) {
        return 0;
    }
    for (int i = 0; i < of_b.count; i++) {
        of_b.corners[i] = pose_apply(b_in_a, of_b.corners[i]);
    }
    const bool a_is_window =
        of_a.count > 2 || (of_b.count == 2 && of_a.roundness >= of_b.roundness);
    const side *window = a_is_window ? &of_a : &of_b;
    side *subject = a_is_window ? &of_b : &of_a;
    const dvec3 plane = cut_to_window(subject, window, normal);
    const double facing = dvec3_dot(plane, normal);
    for (int i = 0; i < subject->count && facing != 0; i++) {
        const dvec3 corner = subject->corners[i];
        const double above = dvec3_dot(plane, dvec3_sub(corner, window->corners[0])) / facing;
        const dvec3 on_window = dvec3_step(corner, normal, -above);
        const dvec3 on_a = a_is_window ? on_window : corner;
        const dvec3 on_b = pose_apply(&a_in_b, a_is_window ? corner : on_window);
        const double skin_a = surface_beyond(a, on_a, normal);
        const double skin_b = surface_beyond(b, on_b, back);
        points[i] = (proximity){(a_is_window ? above : -above) - skin_a - skin_b, normal,
                                dvec3_step(on_a, normal, skin_a)};
    }
    return facing != 0 ? subject->count : 0;
}
