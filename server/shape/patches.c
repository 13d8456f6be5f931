#include "shape/patches.h"

static size_t span_count(const knot_spec *along) {
    size_t count = 0;
    for (uint32_t i = along->degree; i < along->count; i++) {
        count += along->knots[i] < along->knots[i + 1];
    }
    return count;
}

size_t patch_piece_count(const patch_spec *spec) {
    return span_count(&spec->along[0]) * span_count(&spec->along[1]);
}

size_t patch_piece_points(const patch_spec *spec) {
    return (size_t)(spec->along[0].degree + 1) * (spec->along[1].degree + 1);
}

/* Turns the control points that bear on a span into its Bezier points. Point j is the curve's
 * blossom with j arguments at the span's end and the rest at its start. */
static void extract_span(const knot_spec *along, uint32_t span, homogeneous *points,
                         size_t stride) {
    const uint32_t degree = along->degree;
    const double *knots = &along->knots[span - degree];
    homogeneous found[BEZIER_MAX_ORDER];
    for (uint32_t j = 0; j <= degree; j++) {
        homogeneous row[BEZIER_MAX_ORDER];
        for (uint32_t i = 0; i <= degree; i++) {
            row[i] = points[i * stride];
        }
        for (uint32_t level = 1; level <= degree; level++) {
            const double t = knots[degree + (level <= j)];
            for (uint32_t i = degree; i >= level; i--) {
                const double fraction = (t - knots[i]) / (knots[i + degree + 1 - level] - knots[i]);
                row[i] = homogeneous_lerp(row[i - 1], row[i], fraction);
            }
        }
        found[j] = row[degree];
    }
    for (uint32_t j = 0; j <= degree; j++) {
        points[j * stride] = found[j];
    }
}

static void extract_piece(const patch_spec *spec, const uint32_t spans[2], homogeneous *net) {
    const knot_spec *u = &spec->along[0];
    const knot_spec *v = &spec->along[1];
    const size_t columns = v->degree + 1;
    for (size_t i = 0; i <= u->degree; i++) {
        for (size_t j = 0; j < columns; j++) {
            const size_t from = (spans[0] - u->degree + i) * v->count + spans[1] - v->degree + j;
            net[i * columns + j] =
                homogeneous_of(dvec3_from_doubles(&spec->points[3 * from]),
                               spec->weights == NULL ? 1 : spec->weights[from] / spec->weights[0]);
        }
        extract_span(v, spans[1], &net[i * columns], 1);
    }
    for (size_t j = 0; j < columns; j++) {
        extract_span(u, spans[0], &net[j], columns);
    }
}

void patch_split(const patch_spec *spec, uint32_t element, bezier *pieces, patch_origin *origins,
                 homogeneous *points) {
    const knot_spec *u = &spec->along[0];
    const knot_spec *v = &spec->along[1];
    for (uint32_t i = u->degree; i < u->count; i++) {
        for (uint32_t j = v->degree; u->knots[i] < u->knots[i + 1] && j < v->count; j++) {
            if (v->knots[j] < v->knots[j + 1]) {
                extract_piece(spec, (uint32_t[]){i, j}, points);
                *pieces++ = (bezier){points, {(int)u->degree + 1, (int)v->degree + 1}};
                *origins++ = (patch_origin){
                    element, {u->knots[i], v->knots[j]}, {u->knots[i + 1], v->knots[j + 1]}};
                points += patch_piece_points(spec);
            }
        }
    }
}

/* Control point `index` of the arc of the unit circle between two of its points. Its weight is z.
 */
static dvec3 arc_point(const dvec3 ends[2], int index) {
    const double twice_square = 1 + dvec3_dot(ends[0], ends[1]);
    const dvec3 middle = dvec3_scale(dvec3_add(ends[0], ends[1]), 1 / twice_square);
    return index == 1 ? dvec3_of(middle.x, middle.y, sqrt(twice_square / 2))
                      : dvec3_of(ends[index / 2].x, ends[index / 2].y, 1);
}

void torus_split(const torus_spec *spec, bezier pieces[TORUS_PIECES],
                 homogeneous points[TORUS_POINTS]) {
    static const dvec3 around[5] = {
        {{1, 0, 0}}, {{0, 1, 0}}, {{-1, 0, 0}}, {{0, -1, 0}}, {{1, 0, 0}}};
    const double major = spec->major_radius;
    const double minor = spec->minor_radius;
    /* A tube that is wider than the ring ends at the axis. */
    const double inward = minor > major ? major / minor : 1;
    const double height = sqrt(1 - inward * inward);
    const dvec3 profile[5] = {
        {{-inward, -height, 0}}, {{0, -1, 0}}, {{1, 0, 0}}, {{0, 1, 0}}, {{-inward, height, 0}}};
    for (int piece = 0; piece < TORUS_PIECES; piece++) {
        pieces[piece] = (bezier){points, {3, 3}};
        for (int i = 0; i < 9; i++) {
            const dvec3 ring = arc_point(&around[piece / 4], i / 3);
            const dvec3 tube = arc_point(&profile[piece % 4], i % 3);
            const double radius = major + minor * tube.x;
            *points++ = homogeneous_of(dvec3_of(radius * ring.x, minor * tube.y, radius * ring.y),
                                       ring.z * tube.z);
        }
    }
}
