#include "geometry/convex.h"

#include "geometry/axes.h"

convex convex_cloud(const dvec3 *vertices, uint32_t count) {
    double extent2 = 0;
    dvec3 sum = dvec3_splat(0);
    for (uint32_t i = 0; i < count; i++) {
        extent2 = real_max(extent2, dvec3_norm2(vertices[i]));
        sum = dvec3_add(sum, vertices[i]);
    }
    return (convex){.kind = CONVEX_CLOUD,
                    .vertex_count = count,
                    .vertices = vertices,
                    .extent = sqrt(extent2),
                    .centre = dvec3_scale(sum, 1.0 / count)};
}

convex convex_polytope(convex_kind kind, const polytope *topology, const dvec3 *vertices) {
    convex piece = convex_cloud(vertices, topology->vertex_count);
    piece.kind = kind;
    piece.topology = topology;
    return piece;
}

convex convex_box(dvec3 half_extents, dvec3 vertices[8]) {
    for (int i = 0; i < 8; i++) {
        vertices[i] =
            dvec3_mul(half_extents, dvec3_of(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1));
    }
    return convex_polytope(CONVEX_BOX, &polytope_box, vertices);
}

convex convex_smooth(convex_kind kind, const smooth_form *form) {
    /* Gershgorin's bound on the longest image of a unit vector, exact for a plain scale. */
    const dvec3 *axes = form->stretch.column;
    const double xy = fabs(dvec3_dot(axes[0], axes[1]));
    const double xz = fabs(dvec3_dot(axes[0], axes[2]));
    const double yz = fabs(dvec3_dot(axes[1], axes[2]));
    const double across2 = real_max(dvec3_norm2(axes[0]), dvec3_norm2(axes[2])) + xz;
    const double along2 = dvec3_norm2(axes[1]);
    const double extent = kind == CONVEX_ELLIPSOID ? sqrt(real_max(across2, along2) + xy + yz) +
                                                         form->half_height * sqrt(along2)
                                                   : sqrt(across2 + along2 + 2 * (xy + yz));
    return (convex){.kind = kind, .form = form, .extent = extent};
}

static uint32_t furthest_of_all(const convex *piece, dvec3 direction) {
    uint32_t best = 0;
    double height = dvec3_dot(direction, piece->vertices[0]);
    for (uint32_t i = 1; i < piece->vertex_count; i++) {
        const double other = dvec3_dot(direction, piece->vertices[i]);
        best = other > height ? i : best;
        height = real_max(other, height);
    }
    return best;
}

/* On a convex surface, a vertex with no higher neighbour is the highest. */
static uint32_t furthest_by_climbing(const convex *piece, dvec3 direction, uint32_t at) {
    const polytope *shape = piece->topology;
    double height = dvec3_dot(direction, piece->vertices[at]);
    for (;;) {
        uint32_t best = at;
        for (uint32_t i = shape->first_link[at]; i < shape->first_link[at + 1]; i++) {
            const uint32_t next = shape->links[i].vertex;
            const double other = dvec3_dot(direction, piece->vertices[next]);
            best = other > height ? next : best;
            height = real_max(other, height);
        }
        if (best == at) {
            return at;
        }
        at = best;
    }
}

static dvec3 unit_form_support(const convex *piece, dvec3 direction) {
    if (piece->kind == CONVEX_ELLIPSOID) {
        dvec3 point = dvec3_unit(direction);
        point.y += copysign(piece->form->half_height, direction.y);
        return point;
    }
    dvec3 rim = dvec3_unit_or(dvec3_of(direction.x, 0, direction.z), dvec3_of(1, 0, 0));
    if (piece->kind == CONVEX_CYLINDER) {
        rim.y = copysign(1, direction.y);
        return rim;
    }
    rim.y = -1;
    return dvec3_dot(rim, direction) > direction.y ? rim : dvec3_of(0, 1, 0);
}

dvec3 convex_support_slow(const convex *piece, dvec3 direction, uint32_t *vertex) {
    if (convex_is_smooth(piece)) {
        const dmat3 *stretch = &piece->form->stretch;
        return dmat3_apply(stretch,
                           unit_form_support(piece, dmat3_apply_transposed(stretch, direction)));
    }
    if (piece->table != NULL) {
        *vertex = axis_furthest_vertex(piece->table, (float)direction.x, (float)direction.y,
                                       (float)direction.z);
        return piece->vertices[*vertex];
    }
    *vertex = piece->kind == CONVEX_HULL && piece->vertex_count > 12
                  ? furthest_by_climbing(piece, direction, *vertex)
                  : furthest_of_all(piece, direction);
    return piece->vertices[*vertex];
}
