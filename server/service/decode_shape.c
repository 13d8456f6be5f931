#include <inttypes.h>

#include "base/macros.h"
#include "service/decode_field.h"

status decode_shape_id(decoder *self, const char *field, uint64_t id, shape **found, error *err) {
    const catalog_entry *entry = catalog_find(self->shapes, id);
    if (entry == NULL) {
        return error_set(err, STATUS_NOT_FOUND,
                         "%s is %" PRIu64 ", but no shape is registered with that id", field, id);
    }
    if (entry->building) {
        self->must_wait = true;
        return error_set(err, STATUS_FAILED_PRECONDITION, "%s is still being built", field);
    }
    *found = entry->shape;
    return STATUS_OK;
}

static status decode_round(shape_kind kind, float radius, float half_height, shape_spec *spec) {
    *spec = (shape_spec){.kind = kind, .round = {radius, half_height}};
    return STATUS_OK;
}

static status decode_hull(const Collide__V1__Hull *in, shape_spec *spec, error *err) {
    *spec = (shape_spec){.kind = SHAPE_HULL, .hull.points = in->points};
    const column_layout points = {"hull.points", in->n_points, 3, false};
    return decode_rows(&points, 1, &spec->hull.point_count, err);
}

static status decode_mesh(const Collide__V1__Mesh *in, shape_spec *spec, error *err) {
    *spec = (shape_spec){.kind = SHAPE_MESH,
                         .mesh = {.vertices = in->vertices,
                                  .indices = in->indices,
                                  .materials = in->materials,
                                  .solid = in->solid}};
    const column_layout vertices = {"mesh.vertices", in->n_vertices, 3, false};
    const column_layout triangles[] = {
        {"mesh.indices", in->n_indices, 3, false},
        {"mesh.materials", in->n_materials, 1, true},
    };
    if (decode_rows(&vertices, 1, &spec->mesh.vertex_count, err) != STATUS_OK) {
        return err->code;
    }
    return decode_rows(triangles, ARRAY_COUNT(triangles), &spec->mesh.triangle_count, err);
}

static status decode_heightfield(const Collide__V1__Heightfield *in, shape_spec *spec) {
    spec->kind = SHAPE_HEIGHTFIELD;
    spec->heightfield = (heightfield_spec){
        .columns = in->columns,
        .rows = in->rows,
        .spacing_x = in->spacing_x,
        .spacing_z = in->spacing_z,
        .heights = in->heights,
        .height_count = in->n_heights,
        .holes = in->holes,
        .hole_count = in->n_holes,
        .materials = in->materials,
        .material_count = in->n_materials,
        .flip_diagonals = in->flip_diagonals,
    };
    return STATUS_OK;
}

static status decode_compound(decoder *self, const Collide__V1__Compound *in, shape_spec *spec,
                              error *err) {
    part_spec *parts = ARENA_ARRAY(self->memory, part_spec, in->n_parts);
    if (parts == NULL) {
        return error_no_memory(err, "compound.parts");
    }
    for (size_t i = 0; i < in->n_parts; i++) {
        const Collide__V1__Part *part = in->parts[i];
        parts[i].material = part->material;
        if (decode_shape_id(self, "shape", part->shape, &parts[i].shape, err) != STATUS_OK ||
            decode_pose(part->pose, &parts[i].pose, err) != STATUS_OK) {
            error_prefix(err, "compound.parts[%zu].", i);
            return err->code;
        }
    }
    *spec = (shape_spec){.kind = SHAPE_COMPOUND, .compound = {parts, in->n_parts}};
    return STATUS_OK;
}

static status decode_scaled(decoder *self, const Collide__V1__Scaled *in, shape_spec *spec,
                            error *err) {
    spec->kind = SHAPE_SCALED;
    if (decode_shape_id(self, "scaled.shape", in->shape, &spec->scaled.shape, err) != STATUS_OK) {
        return err->code;
    }
    return decode_vector("scaled.scale", in->scale, in->n_scale, spec->scaled.scale, err);
}

static status decode_patch(const Collide__V1__NurbsPatch *in, patch_spec *patch, error *err) {
    *patch = (patch_spec){.along = {{in->degree_u, in->count_u, in->knots_u, in->n_knots_u},
                                    {in->degree_v, in->count_v, in->knots_v, in->n_knots_v}},
                          .points = in->points,
                          .weights = in->n_weights == 0 ? NULL : in->weights};
    const column_layout points[] = {
        {"points", in->n_points, 3, false},
        {"weights", in->n_weights, 1, true},
    };
    return decode_rows(points, ARRAY_COUNT(points), &patch->point_count, err);
}

static status decode_nurbs(decoder *self, const Collide__V1__Nurbs *in, shape_spec *spec,
                           error *err) {
    patch_spec *patches = ARENA_ARRAY(self->memory, patch_spec, in->n_patches);
    if (patches == NULL) {
        return error_no_memory(err, "nurbs.patches");
    }
    for (size_t i = 0; i < in->n_patches; i++) {
        if (decode_patch(in->patches[i], &patches[i], err) != STATUS_OK) {
            error_prefix(err, "nurbs.patches[%zu].", i);
            return err->code;
        }
    }
    *spec = (shape_spec){.kind = SHAPE_NURBS, .nurbs = {patches, in->n_patches, in->solid}};
    return STATUS_OK;
}

static status decode_implicit(decoder *self, const Collide__V1__Implicit *in, shape_spec *spec,
                              error *err) {
    term_spec *terms = ARENA_ARRAY(self->memory, term_spec, in->n_terms);
    if (terms == NULL) {
        return error_no_memory(err, "implicit.terms");
    }
    for (size_t i = 0; i < in->n_terms; i++) {
        const Collide__V1__Term *term = in->terms[i];
        terms[i] = (term_spec){term->coefficient, {term->x, term->y, term->z}};
    }
    *spec = (shape_spec){.kind = SHAPE_IMPLICIT, .implicit = {terms, in->n_terms, {0}}};
    return decode_vector("implicit.half_extents", in->half_extents, in->n_half_extents,
                         spec->implicit.half_extents, err);
}

status decode_shape_spec(decoder *self, const Collide__V1__Shape *in, shape_spec *spec,
                         error *err) {
    *spec = (shape_spec){0};
    switch (in == NULL ? COLLIDE__V1__SHAPE__KIND__NOT_SET : in->kind_case) {
    case COLLIDE__V1__SHAPE__KIND_SPHERE:
        return decode_round(SHAPE_SPHERE, in->sphere->radius, 0, spec);
    case COLLIDE__V1__SHAPE__KIND_CAPSULE:
        return decode_round(SHAPE_CAPSULE, in->capsule->radius, in->capsule->half_height, spec);
    case COLLIDE__V1__SHAPE__KIND_CYLINDER:
        return decode_round(SHAPE_CYLINDER, in->cylinder->radius, in->cylinder->half_height, spec);
    case COLLIDE__V1__SHAPE__KIND_CONE:
        return decode_round(SHAPE_CONE, in->cone->radius, in->cone->half_height, spec);
    case COLLIDE__V1__SHAPE__KIND_BOX:
        spec->kind = SHAPE_BOX;
        return decode_vector("box.half_extents", in->box->half_extents, in->box->n_half_extents,
                             spec->half_extents, err);
    case COLLIDE__V1__SHAPE__KIND_ELLIPSOID:
        spec->kind = SHAPE_ELLIPSOID;
        return decode_vector("ellipsoid.radii", in->ellipsoid->radii, in->ellipsoid->n_radii,
                             spec->half_extents, err);
    case COLLIDE__V1__SHAPE__KIND_HULL:
        return decode_hull(in->hull, spec, err);
    case COLLIDE__V1__SHAPE__KIND_MESH:
        return decode_mesh(in->mesh, spec, err);
    case COLLIDE__V1__SHAPE__KIND_HEIGHTFIELD:
        return decode_heightfield(in->heightfield, spec);
    case COLLIDE__V1__SHAPE__KIND_COMPOUND:
        return decode_compound(self, in->compound, spec, err);
    case COLLIDE__V1__SHAPE__KIND_SCALED:
        return decode_scaled(self, in->scaled, spec, err);
    case COLLIDE__V1__SHAPE__KIND_TORUS:
        *spec = (shape_spec){.kind = SHAPE_TORUS,
                             .torus = {in->torus->major_radius, in->torus->minor_radius}};
        return STATUS_OK;
    case COLLIDE__V1__SHAPE__KIND_NURBS:
        return decode_nurbs(self, in->nurbs, spec, err);
    case COLLIDE__V1__SHAPE__KIND_IMPLICIT:
        return decode_implicit(self, in->implicit, spec, err);
    default:
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "kind is not set, but must be one such as id, sphere or mesh");
    }
}

static status build_inline(decoder *self, const Collide__V1__Shape *in, shape **built, error *err) {
    if (self->full) {
        return error_set(err, STATUS_LIMIT_EXCEEDED,
                         "kind is inline, but the world's shapes are past shape_memory_bytes");
    }
    shape_spec spec;
    if (decode_shape_spec(self, in, &spec, err) != STATUS_OK ||
        shape_store_build(self->store, &spec, &self->limits, self->scratch, built, err) !=
            STATUS_OK) {
        return err->code;
    }
    if (!holds_add(self->inline_shapes, *built)) {
        return error_set(err, STATUS_LIMIT_EXCEEDED,
                         "kind is inline, and no memory is left for it");
    }
    return STATUS_OK;
}

status decode_shape(decoder *self, const char *field, const Collide__V1__Shape *in, shape **found,
                    error *err) {
    const status outcome = in != NULL && in->kind_case == COLLIDE__V1__SHAPE__KIND_ID
                               ? decode_shape_id(self, "id", in->id, found, err)
                               : build_inline(self, in, found, err);
    if (outcome != STATUS_OK) {
        error_prefix(err, "%s.", field);
    }
    return outcome;
}
