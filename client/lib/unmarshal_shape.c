#include "lib/unmarshaller.h"

cld_pose unmarshal_pose(const wire_pose *in) {
    cld_pose out = {.rotation = {0, 0, 0, 1}};
    if (in != NULL && in->n_position == 3) {
        out.position = (cld_dvec3){in->position[0], in->position[1], in->position[2]};
    }
    if (in != NULL && in->n_rotation == 4) {
        out.rotation =
            (cld_quat){in->rotation[0], in->rotation[1], in->rotation[2], in->rotation[3]};
    }
    return out;
}

static void unmarshal_extents(cld_shape_kind kind, const float *values, size_t count,
                              cld_shape *out) {
    if (count == 3) {
        *out = (cld_shape){.kind = kind, .half_extents = unmarshal_vec3(values, count)};
    }
}

static void unmarshal_mesh(const wire_mesh *in, cld_shape *out) {
    const size_t vertex_count = in->n_vertices / 3;
    const size_t triangle_count = in->n_indices / 3;
    if (in->n_vertices % 3 != 0 || in->n_indices % 3 != 0 ||
        (in->n_materials != 0 && in->n_materials != triangle_count)) {
        return;
    }
    for (size_t i = 0; i < in->n_indices; i++) {
        if (in->indices[i] >= vertex_count) {
            return;
        }
    }
    *out =
        cld_shape_mesh((const cld_vec3 *)in->vertices, vertex_count, in->indices, triangle_count);
    out->mesh.materials = in->n_materials == 0 ? NULL : in->materials;
    out->mesh.solid = in->solid;
}

static void unmarshal_heightfield(const wire_heightfield *in, cld_shape *out) {
    if (in->n_heights == 0 || in->n_heights != (uint64_t)in->columns * in->rows) {
        return;
    }
    const size_t cells = (size_t)(in->columns - 1) * (in->rows - 1);
    if (in->n_materials != 0 && in->n_materials != cells) {
        return;
    }
    for (size_t i = 0; i < in->n_holes; i++) {
        if (in->holes[i] >= cells) {
            return;
        }
    }
    out->kind = CLD_SHAPE_HEIGHTFIELD;
    out->heightfield = (cld_heightfield){.columns = in->columns,
                                         .rows = in->rows,
                                         .spacing_x = in->spacing_x,
                                         .spacing_z = in->spacing_z,
                                         .heights = in->heights,
                                         .holes = in->holes,
                                         .hole_count = in->n_holes,
                                         .materials = in->n_materials == 0 ? NULL : in->materials,
                                         .flip_diagonals = in->flip_diagonals};
}

static bool unmarshal_compound(unmarshaller *self, const wire_compound *in, cld_shape *out) {
    cld_part *parts = RESULT_ARRAY(self, cld_part, in->n_parts);
    if (parts == NULL) {
        return false;
    }
    for (size_t i = 0; i < in->n_parts; i++) {
        const wire_part *part = in->parts[i];
        parts[i] = (cld_part){part->shape, unmarshal_pose(part->pose), part->material};
    }
    *out = (cld_shape){.kind = CLD_SHAPE_COMPOUND, .compound = {parts, in->n_parts}};
    return true;
}

static bool patch_is_whole(const wire_nurbs_patch *in) {
    const uint64_t points = (uint64_t)in->count_u * in->count_v;
    return in->n_knots_u == (uint64_t)in->count_u + in->degree_u + 1 &&
           in->n_knots_v == (uint64_t)in->count_v + in->degree_v + 1 && in->n_points % 3 == 0 &&
           in->n_points / 3 == points && (in->n_weights == 0 || in->n_weights == points);
}

static bool unmarshal_nurbs(unmarshaller *self, const wire_nurbs *in, cld_shape *out) {
    cld_nurbs_patch *patches = RESULT_ARRAY(self, cld_nurbs_patch, in->n_patches);
    if (patches == NULL) {
        return false;
    }
    for (size_t i = 0; i < in->n_patches; i++) {
        const wire_nurbs_patch *patch = in->patches[i];
        if (!patch_is_whole(patch)) {
            return true;
        }
        patches[i] = (cld_nurbs_patch){.degree_u = patch->degree_u,
                                       .degree_v = patch->degree_v,
                                       .count_u = patch->count_u,
                                       .count_v = patch->count_v,
                                       .knots_u = patch->knots_u,
                                       .knots_v = patch->knots_v,
                                       .points = (const cld_dvec3 *)patch->points,
                                       .weights = patch->n_weights == 0 ? NULL : patch->weights};
    }
    *out = cld_shape_nurbs(patches, in->n_patches);
    out->nurbs.solid = in->solid;
    return true;
}

static bool unmarshal_implicit(unmarshaller *self, const wire_implicit *in, cld_shape *out) {
    cld_term *terms = RESULT_ARRAY(self, cld_term, in->n_terms);
    if (terms == NULL) {
        return false;
    }
    for (size_t i = 0; i < in->n_terms; i++) {
        const wire_term *term = in->terms[i];
        terms[i] = (cld_term){term->coefficient, term->x, term->y, term->z};
    }
    if (in->n_half_extents == 3) {
        *out = cld_shape_implicit(terms, in->n_terms, unmarshal_vec3(in->half_extents, 3));
    }
    return true;
}

bool unmarshal_shape(unmarshaller *self, const wire_shape *in, cld_shape *out) {
    out->kind = CLD_SHAPE_UNKNOWN;
    switch (in == NULL ? WIRE_CASE(SHAPE, _NOT_SET) : in->kind_case) {
    case WIRE_CASE(SHAPE, ID):
        *out = (cld_shape){.id = in->id};
        break;
    case WIRE_CASE(SHAPE, SPHERE):
        *out = cld_shape_sphere(in->sphere->radius);
        break;
    case WIRE_CASE(SHAPE, BOX):
        unmarshal_extents(CLD_SHAPE_BOX, in->box->half_extents, in->box->n_half_extents, out);
        break;
    case WIRE_CASE(SHAPE, CAPSULE):
        *out = cld_shape_capsule(in->capsule->radius, in->capsule->half_height);
        break;
    case WIRE_CASE(SHAPE, CYLINDER):
        *out = cld_shape_cylinder(in->cylinder->radius, in->cylinder->half_height);
        break;
    case WIRE_CASE(SHAPE, CONE):
        *out = cld_shape_cone(in->cone->radius, in->cone->half_height);
        break;
    case WIRE_CASE(SHAPE, ELLIPSOID):
        unmarshal_extents(CLD_SHAPE_ELLIPSOID, in->ellipsoid->radii, in->ellipsoid->n_radii, out);
        break;
    case WIRE_CASE(SHAPE, HULL):
        if (in->hull->n_points % 3 == 0) {
            *out = cld_shape_hull((const cld_vec3 *)in->hull->points, in->hull->n_points / 3);
        }
        break;
    case WIRE_CASE(SHAPE, MESH):
        unmarshal_mesh(in->mesh, out);
        break;
    case WIRE_CASE(SHAPE, HEIGHTFIELD):
        unmarshal_heightfield(in->heightfield, out);
        break;
    case WIRE_CASE(SHAPE, COMPOUND):
        return unmarshal_compound(self, in->compound, out);
    case WIRE_CASE(SHAPE, SCALED):
        if (in->scaled->n_scale == 3) {
            out->kind = CLD_SHAPE_SCALED;
            out->scaled = (cld_scaled){in->scaled->shape, unmarshal_vec3(in->scaled->scale, 3)};
        }
        break;
    case WIRE_CASE(SHAPE, TORUS):
        *out = cld_shape_torus(in->torus->major_radius, in->torus->minor_radius);
        break;
    case WIRE_CASE(SHAPE, NURBS):
        return unmarshal_nurbs(self, in->nurbs, out);
    case WIRE_CASE(SHAPE, IMPLICIT):
        return unmarshal_implicit(self, in->implicit, out);
    default:
        break;
    }
    return true;
}
