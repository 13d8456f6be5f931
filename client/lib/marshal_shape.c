#include "lib/marshaller.h"

wire_pose *marshal_pose(marshaller *self, const cld_pose *pose) {
    wire_pose *out = WIRE_NEW(self, pose);
    if (out != NULL) {
        const cld_quat *q = &pose->rotation;
        const bool unset = q->x == 0 && q->y == 0 && q->z == 0 && q->w == 0;
        out->position = (double *)&pose->position;
        out->n_position = 3;
        BORROW(out, rotation, q, unset ? 0 : 4);
    }
    return out;
}

static wire_sphere *marshal_sphere(marshaller *self, cld_round round) {
    wire_sphere *out = WIRE_NEW(self, sphere);
    if (out != NULL) {
        out->radius = round.radius;
    }
    return out;
}

static wire_capsule *marshal_capsule(marshaller *self, cld_round round) {
    wire_capsule *out = WIRE_NEW(self, capsule);
    if (out != NULL) {
        out->radius = round.radius;
        out->half_height = round.half_height;
    }
    return out;
}

static wire_cylinder *marshal_cylinder(marshaller *self, cld_round round) {
    wire_cylinder *out = WIRE_NEW(self, cylinder);
    if (out != NULL) {
        out->radius = round.radius;
        out->half_height = round.half_height;
    }
    return out;
}

static wire_cone *marshal_cone(marshaller *self, cld_round round) {
    wire_cone *out = WIRE_NEW(self, cone);
    if (out != NULL) {
        out->radius = round.radius;
        out->half_height = round.half_height;
    }
    return out;
}

static wire_box *marshal_box(marshaller *self, const cld_vec3 *half_extents) {
    wire_box *out = WIRE_NEW(self, box);
    if (out != NULL) {
        BORROW(out, half_extents, half_extents, 3);
    }
    return out;
}

static wire_ellipsoid *marshal_ellipsoid(marshaller *self, const cld_vec3 *radii) {
    wire_ellipsoid *out = WIRE_NEW(self, ellipsoid);
    if (out != NULL) {
        BORROW(out, radii, radii, 3);
    }
    return out;
}

static wire_hull *marshal_hull(marshaller *self, const cld_hull *hull) {
    wire_hull *out = WIRE_NEW(self, hull);
    if (out != NULL) {
        REQUIRE(self, "hull.points", out, points, hull->points, hull->point_count, 3);
    }
    return out;
}

static wire_mesh *marshal_mesh(marshaller *self, const cld_mesh *mesh) {
    wire_mesh *out = WIRE_NEW(self, mesh);
    if (out != NULL) {
        REQUIRE(self, "mesh.vertices", out, vertices, mesh->vertices, mesh->vertex_count, 3);
        REQUIRE(self, "mesh.indices", out, indices, mesh->indices, mesh->triangle_count, 3);
        BORROW(out, materials, mesh->materials, mesh->triangle_count);
        out->solid = mesh->solid;
    }
    return out;
}

static wire_heightfield *marshal_heightfield(marshaller *self, const cld_heightfield *field) {
    wire_heightfield *out = WIRE_NEW(self, heightfield);
    if (out != NULL) {
        const size_t samples = (size_t)field->columns * field->rows;
        const size_t cells = samples == 0 ? 0 : (size_t)(field->columns - 1) * (field->rows - 1);
        out->columns = field->columns;
        out->rows = field->rows;
        out->spacing_x = field->spacing_x;
        out->spacing_z = field->spacing_z;
        REQUIRE(self, "heightfield.heights", out, heights, field->heights, samples, 1);
        REQUIRE(self, "heightfield.holes", out, holes, field->holes, field->hole_count, 1);
        BORROW(out, materials, field->materials, cells);
        out->flip_diagonals = field->flip_diagonals;
    }
    return out;
}

static wire_part *marshal_part(marshaller *self, const cld_part *part) {
    wire_part *out = WIRE_NEW(self, part);
    if (out != NULL) {
        out->shape = part->shape;
        out->pose = marshal_pose(self, &part->pose);
        out->material = part->material;
    }
    return out;
}

static wire_compound *marshal_compound(marshaller *self, const cld_compound *compound) {
    wire_compound *out = WIRE_NEW(self, compound);
    if (out != NULL &&
        marshaller_check(self, "compound.parts", compound->parts, compound->part_count)) {
        out->n_parts = compound->part_count;
        out->parts = marshaller_pointers(self, out->n_parts);
        for (size_t i = 0; out->parts != NULL && i < out->n_parts; i++) {
            out->parts[i] = marshal_part(self, &compound->parts[i]);
        }
    }
    return out;
}

static wire_scaled *marshal_scaled(marshaller *self, const cld_scaled *scaled) {
    wire_scaled *out = WIRE_NEW(self, scaled);
    if (out != NULL) {
        out->shape = scaled->shape;
        out->scale = (float *)&scaled->scale;
        out->n_scale = 3;
    }
    return out;
}

static wire_torus *marshal_torus(marshaller *self, cld_torus torus) {
    wire_torus *out = WIRE_NEW(self, torus);
    if (out != NULL) {
        out->major_radius = torus.major_radius;
        out->minor_radius = torus.minor_radius;
    }
    return out;
}

static wire_nurbs_patch *marshal_patch(marshaller *self, const cld_nurbs_patch *patch) {
    wire_nurbs_patch *out = WIRE_NEW(self, nurbs_patch);
    if (out != NULL) {
        const size_t points = (size_t)patch->count_u * patch->count_v;
        const size_t knots_u = (size_t)patch->count_u + patch->degree_u + 1;
        const size_t knots_v = (size_t)patch->count_v + patch->degree_v + 1;
        out->degree_u = patch->degree_u;
        out->degree_v = patch->degree_v;
        out->count_u = patch->count_u;
        out->count_v = patch->count_v;
        REQUIRE(self, "nurbs.patches.knots_u", out, knots_u, patch->knots_u, knots_u, 1);
        REQUIRE(self, "nurbs.patches.knots_v", out, knots_v, patch->knots_v, knots_v, 1);
        REQUIRE(self, "nurbs.patches.points", out, points, patch->points, points, 3);
        BORROW(out, weights, patch->weights, points);
    }
    return out;
}

static wire_nurbs *marshal_nurbs(marshaller *self, const cld_nurbs *nurbs) {
    wire_nurbs *out = WIRE_NEW(self, nurbs);
    if (out != NULL &&
        marshaller_check(self, "nurbs.patches", nurbs->patches, nurbs->patch_count)) {
        out->solid = nurbs->solid;
        out->n_patches = nurbs->patch_count;
        out->patches = marshaller_pointers(self, out->n_patches);
        for (size_t i = 0; out->patches != NULL && i < out->n_patches; i++) {
            out->patches[i] = marshal_patch(self, &nurbs->patches[i]);
        }
    }
    return out;
}

static wire_term *marshal_term(marshaller *self, const cld_term *term) {
    wire_term *out = WIRE_NEW(self, term);
    if (out != NULL) {
        out->coefficient = term->coefficient;
        out->x = term->x;
        out->y = term->y;
        out->z = term->z;
    }
    return out;
}

static wire_implicit *marshal_implicit(marshaller *self, const cld_implicit *solid) {
    wire_implicit *out = WIRE_NEW(self, implicit);
    if (out != NULL && marshaller_check(self, "implicit.terms", solid->terms, solid->term_count)) {
        out->half_extents = (float *)&solid->half_extents;
        out->n_half_extents = 3;
        out->n_terms = solid->term_count;
        out->terms = marshaller_pointers(self, out->n_terms);
        for (size_t i = 0; out->terms != NULL && i < out->n_terms; i++) {
            out->terms[i] = marshal_term(self, &solid->terms[i]);
        }
    }
    return out;
}

wire_shape *marshal_shape(marshaller *self, const cld_shape *shape) {
    wire_shape *out = WIRE_NEW(self, shape);
    if (out == NULL) {
        return NULL;
    }
    switch (shape->kind) {
    case CLD_SHAPE_REGISTERED:
        out->kind_case = WIRE_CASE(SHAPE, ID);
        out->id = shape->id;
        break;
    case CLD_SHAPE_SPHERE:
        out->kind_case = WIRE_CASE(SHAPE, SPHERE);
        out->sphere = marshal_sphere(self, shape->round);
        break;
    case CLD_SHAPE_BOX:
        out->kind_case = WIRE_CASE(SHAPE, BOX);
        out->box = marshal_box(self, &shape->half_extents);
        break;
    case CLD_SHAPE_CAPSULE:
        out->kind_case = WIRE_CASE(SHAPE, CAPSULE);
        out->capsule = marshal_capsule(self, shape->round);
        break;
    case CLD_SHAPE_CYLINDER:
        out->kind_case = WIRE_CASE(SHAPE, CYLINDER);
        out->cylinder = marshal_cylinder(self, shape->round);
        break;
    case CLD_SHAPE_CONE:
        out->kind_case = WIRE_CASE(SHAPE, CONE);
        out->cone = marshal_cone(self, shape->round);
        break;
    case CLD_SHAPE_ELLIPSOID:
        out->kind_case = WIRE_CASE(SHAPE, ELLIPSOID);
        out->ellipsoid = marshal_ellipsoid(self, &shape->radii);
        break;
    case CLD_SHAPE_HULL:
        out->kind_case = WIRE_CASE(SHAPE, HULL);
        out->hull = marshal_hull(self, &shape->hull);
        break;
    case CLD_SHAPE_MESH:
        out->kind_case = WIRE_CASE(SHAPE, MESH);
        out->mesh = marshal_mesh(self, &shape->mesh);
        break;
    case CLD_SHAPE_HEIGHTFIELD:
        out->kind_case = WIRE_CASE(SHAPE, HEIGHTFIELD);
        out->heightfield = marshal_heightfield(self, &shape->heightfield);
        break;
    case CLD_SHAPE_COMPOUND:
        out->kind_case = WIRE_CASE(SHAPE, COMPOUND);
        out->compound = marshal_compound(self, &shape->compound);
        break;
    case CLD_SHAPE_SCALED:
        out->kind_case = WIRE_CASE(SHAPE, SCALED);
        out->scaled = marshal_scaled(self, &shape->scaled);
        break;
    case CLD_SHAPE_TORUS:
        out->kind_case = WIRE_CASE(SHAPE, TORUS);
        out->torus = marshal_torus(self, shape->torus);
        break;
    case CLD_SHAPE_NURBS:
        out->kind_case = WIRE_CASE(SHAPE, NURBS);
        out->nurbs = marshal_nurbs(self, &shape->nurbs);
        break;
    case CLD_SHAPE_IMPLICIT:
        out->kind_case = WIRE_CASE(SHAPE, IMPLICIT);
        out->implicit = marshal_implicit(self, &shape->implicit);
        break;
    default:
        marshaller_unknown_kind(self, "shape.kind", shape->kind);
    }
    return out;
}
