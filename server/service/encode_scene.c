#include "service/encode.h"

/* Fills the oneof of the Shape `out` with a new message: the default one, but for these fields. */
#define SET_KIND(self, out, KIND, member, ...)                                                     \
    ((out)->kind_case = COLLIDE__V1__SHAPE__KIND_##KIND,                                           \
     (out)->member = encode_copy(                                                                  \
         (self),                                                                                   \
         &(__typeof__(*(out)->member)){                                                            \
             .base = PROTOBUF_C_MESSAGE_INIT(&collide__v1__##member##__descriptor), __VA_ARGS__},  \
         sizeof *(out)->member))

uint64_t shape_names_find(const shape_names *names, const shape *held) {
    const uint32_t place = table_get(&names->places, (uintptr_t)held);
    return place == TABLE_MISSING ? 0 : names->ids[place];
}

static Collide__V1__Pose *encode_pose(encoder *self, const pose_spec *at) {
    Collide__V1__Pose out = COLLIDE__V1__POSE__INIT;
    out.n_position = 3;
    out.position = (double *)at->position;
    out.n_rotation = 4;
    out.rotation = (float *)at->rotation;
    return encode_copy(self, &out, sizeof out);
}

static void encode_mesh(encoder *self, const mesh_spec *in, Collide__V1__Shape *out) {
    SET_KIND(self, out, MESH, mesh, .n_vertices = 3 * in->vertex_count,
             .vertices = (float *)in->vertices, .n_indices = 3 * in->triangle_count,
             .indices = (uint32_t *)in->indices, .solid = in->solid,
             .n_materials = in->materials == NULL ? 0 : in->triangle_count,
             .materials = (uint32_t *)in->materials);
}

static void encode_heightfield(encoder *self, const heightfield_spec *in, Collide__V1__Shape *out) {
    SET_KIND(self, out, HEIGHTFIELD, heightfield, .columns = in->columns, .rows = in->rows,
             .spacing_x = in->spacing_x, .spacing_z = in->spacing_z, .n_heights = in->height_count,
             .heights = (float *)in->heights, .n_holes = in->hole_count,
             .holes = (uint32_t *)in->holes, .n_materials = in->material_count,
             .materials = (uint32_t *)in->materials, .flip_diagonals = in->flip_diagonals);
}

static void encode_compound(encoder *self, const compound_spec *in, const shape_names *names,
                            Collide__V1__Shape *out) {
    Collide__V1__Part **parts =
        encode_new_list(self, &collide__v1__part__descriptor, in->part_count);
    for (size_t i = 0; parts != NULL && i < in->part_count; i++) {
        parts[i]->shape = shape_names_find(names, in->parts[i].shape);
        parts[i]->pose = encode_pose(self, &in->parts[i].pose);
        parts[i]->material = in->parts[i].material;
    }
    SET_KIND(self, out, COMPOUND, compound, .n_parts = in->part_count, .parts = parts);
}

static void encode_patch(const patch_spec *in, Collide__V1__NurbsPatch *out) {
    const knot_spec *u = &in->along[0];
    const knot_spec *v = &in->along[1];
    out->degree_u = u->degree;
    out->degree_v = v->degree;
    out->count_u = u->count;
    out->count_v = v->count;
    out->n_knots_u = u->knot_count;
    out->n_knots_v = v->knot_count;
    out->knots_u = (double *)u->knots;
    out->knots_v = (double *)v->knots;
    out->n_points = 3 * in->point_count;
    out->points = (double *)in->points;
    out->n_weights = in->weights == NULL ? 0 : in->point_count;
    out->weights = (double *)in->weights;
}

static void encode_nurbs(encoder *self, const nurbs_spec *in, Collide__V1__Shape *out) {
    Collide__V1__NurbsPatch **patches =
        encode_new_list(self, &collide__v1__nurbs_patch__descriptor, in->patch_count);
    for (size_t i = 0; patches != NULL && i < in->patch_count; i++) {
        encode_patch(&in->patches[i], patches[i]);
    }
    SET_KIND(self, out, NURBS, nurbs, .n_patches = in->patch_count, .patches = patches,
             .solid = in->solid);
}

static void encode_implicit(encoder *self, const implicit_spec *in, Collide__V1__Shape *out) {
    Collide__V1__Term **terms =
        encode_new_list(self, &collide__v1__term__descriptor, in->term_count);
    for (size_t i = 0; terms != NULL && i < in->term_count; i++) {
        terms[i]->coefficient = in->terms[i].coefficient;
        terms[i]->x = in->terms[i].powers[0];
        terms[i]->y = in->terms[i].powers[1];
        terms[i]->z = in->terms[i].powers[2];
    }
    SET_KIND(self, out, IMPLICIT, implicit, .n_terms = in->term_count, .terms = terms,
             .n_half_extents = 3, .half_extents = (float *)in->half_extents);
}

Collide__V1__Shape *encode_shape(encoder *self, const shape_spec *spec, const shape_names *names) {
    Collide__V1__Shape out = COLLIDE__V1__SHAPE__INIT;
    const round_spec *size = &spec->round;
    float *extents = (float *)spec->half_extents;
    switch (spec->kind) {
    case SHAPE_SPHERE:
        SET_KIND(self, &out, SPHERE, sphere, .radius = size->radius);
        break;
    case SHAPE_CAPSULE:
        SET_KIND(self, &out, CAPSULE, capsule, .radius = size->radius,
                 .half_height = size->half_height);
        break;
    case SHAPE_CYLINDER:
        SET_KIND(self, &out, CYLINDER, cylinder, .radius = size->radius,
                 .half_height = size->half_height);
        break;
    case SHAPE_CONE:
        SET_KIND(self, &out, CONE, cone, .radius = size->radius, .half_height = size->half_height);
        break;
    case SHAPE_BOX:
        SET_KIND(self, &out, BOX, box, .n_half_extents = 3, .half_extents = extents);
        break;
    case SHAPE_ELLIPSOID:
        SET_KIND(self, &out, ELLIPSOID, ellipsoid, .n_radii = 3, .radii = extents);
        break;
    case SHAPE_HULL:
        SET_KIND(self, &out, HULL, hull, .n_points = 3 * spec->hull.point_count,
                 .points = (float *)spec->hull.points);
        break;
    case SHAPE_MESH:
        encode_mesh(self, &spec->mesh, &out);
        break;
    case SHAPE_HEIGHTFIELD:
        encode_heightfield(self, &spec->heightfield, &out);
        break;
    case SHAPE_COMPOUND:
        encode_compound(self, &spec->compound, names, &out);
        break;
    case SHAPE_SCALED:
        SET_KIND(self, &out, SCALED, scaled, .shape = shape_names_find(names, spec->scaled.shape),
                 .n_scale = 3, .scale = (float *)spec->scaled.scale);
        break;
    case SHAPE_TORUS:
        SET_KIND(self, &out, TORUS, torus, .major_radius = spec->torus.major_radius,
                 .minor_radius = spec->torus.minor_radius);
        break;
    case SHAPE_NURBS:
        encode_nurbs(self, &spec->nurbs, &out);
        break;
    case SHAPE_IMPLICIT:
        encode_implicit(self, &spec->implicit, &out);
        break;
    }
    return encode_copy(self, &out, sizeof out);
}

static Collide__V1__Character *encode_character(encoder *self, const character_spec *in) {
    Collide__V1__Character out = COLLIDE__V1__CHARACTER__INIT;
    out.step_height = in->step_height;
    out.max_slope = in->max_slope;
    out.snap_distance = in->snap_distance;
    out.skin = in->skin;
    return encode_copy(self, &out, sizeof out);
}

Collide__V1__Body **encode_bodies(encoder *self, const body_spec *bodies, size_t count,
                                  const shape_names *names) {
    Collide__V1__Body **out = encode_new_list(self, &collide__v1__body__descriptor, count);
    for (size_t i = 0; out != NULL && i < count; i++) {
        const body_spec *in = &bodies[i];
        Collide__V1__Shape named = COLLIDE__V1__SHAPE__INIT;
        named.kind_case = COLLIDE__V1__SHAPE__KIND_ID;
        named.id = shape_names_find(names, in->shape);
        out[i]->id = in->id;
        out[i]->shape = encode_copy(self, &named, sizeof named);
        out[i]->pose = encode_pose(self, &in->pose);
        out[i]->motion = (Collide__V1__Motion)in->motion;
        out[i]->layer = in->layer;
        out[i]->ignore_layers = in->ignore_layers;
        out[i]->group = in->group;
        out[i]->sensor = in->sensor;
        out[i]->character = in->is_character ? encode_character(self, &in->character) : NULL;
    }
    return out;
}
