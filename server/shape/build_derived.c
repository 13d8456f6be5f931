/* Shapes made of other shapes. Their parts borrow the others' meshes and topologies. */
#include <string.h>

#include "shape/build.h"
#include "shape/check.h"
#include "shape/curved.h"

enum { MAX_DEPTH = 32 };

#define LEAST_SCALE 1e-6
#define MOST_SCALE 1e6

static status nest(shape_builder *b, const shape *inner, error *err) {
    if (inner->depth >= MAX_DEPTH) {
        return error_set(err, STATUS_LIMIT_EXCEEDED,
                         "compound and scaled shapes nest %d deep, but the limit is %d",
                         MAX_DEPTH + 1, MAX_DEPTH);
    }
    b->made->depth = inner->depth + 1 > b->made->depth ? inner->depth + 1 : b->made->depth;
    return STATUS_OK;
}

static status count_parts(shape_builder *b, const compound_spec *spec, size_t *count, error *err) {
    for (size_t i = 0; i < spec->part_count; i++) {
        *count += spec->parts[i].shape->part_count;
        if (nest(b, spec->parts[i].shape, err) != STATUS_OK) {
            return STATUS_LIMIT_EXCEEDED;
        }
    }
    if (*count == 0) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "compound.parts is empty, but needs a part");
    }
    if (*count > b->limits->parts) {
        return error_set(err, STATUS_LIMIT_EXCEEDED,
                         "compound.parts comes to %zu with nested ones, but the limit is %zu",
                         *count, b->limits->parts);
    }
    return STATUS_OK;
}

status shape_build_compound(shape_builder *b, const compound_spec *spec, error *err) {
    size_t count = 0;
    const status counted = count_parts(b, spec, &count, err);
    if (counted != STATUS_OK) {
        return counted;
    }
    part *parts = ARENA_ARRAY(b->scratch, part, count);
    part_spec *kept = shape_builder_alloc(b, spec->part_count, sizeof *kept);
    if (parts == NULL || kept == NULL) {
        return error_no_memory(err, "the compound");
    }
    b->made->spec.compound.parts = memcpy(kept, spec->parts, spec->part_count * sizeof *kept);
    b->made->parts = parts;
    b->made->part_count = (uint32_t)count;
    for (uint32_t i = 0; i < spec->part_count; i++) {
        const shape *inner = kept[i].shape;
        placement checked;
        if (check_pose(&kept[i].pose, &checked, err) != STATUS_OK) {
            error_prefix(err, "compound.parts[%u].", i);
            return STATUS_INVALID_ARGUMENT;
        }
        const pose at = placement_pose(&checked);
        for (uint32_t k = 0; k < inner->part_count; k++, parts++) {
            *parts = inner->parts[k];
            parts->at = pose_compose(&at, &parts->at);
            parts->placed = true;
            parts->number = i;
            parts->material = parts->material != 0 ? parts->material : kept[i].material;
        }
    }
    return STATUS_OK;
}

/* Gershgorin's bound on how much `map` lengthens anything, exact for a plain scale. */
static double most_stretch(const dmat3 *map) {
    double most2 = 0;
    for (int k = 0; k < 3; k++) {
        const dvec3 row = dvec3_abs(dmat3_apply_transposed(map, map->column[k]));
        most2 = real_max(most2, row.x + row.y + row.z);
    }
    return sqrt(most2);
}

static double least_stretch(const dmat3 *map) {
    const dmat3 inverse = dmat3_inverse(map);
    return 1 / most_stretch(&inverse);
}

static status check_stretch(const dmat3 *map, error *err) {
    if (!(least_stretch(map) >= 1e-12 && most_stretch(map) <= 1e12)) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "scaled.scale, with the scales beneath it, stretches a part by %g to %g, "
                         "but must stay within 1e-12 to 1e+12",
                         least_stretch(map), most_stretch(map));
    }
    return STATUS_OK;
}

static status stretch_mesh(shape_builder *b, const dmat3 *map, part *changed, error *err) {
    mesh_stretch *stretch = shape_builder_alloc(b, 1, sizeof *stretch);
    if (stretch == NULL) {
        return error_no_memory(err, "the scaled shape");
    }
    stretch->map = changed->stretch == NULL ? *map : dmat3_mul(map, &changed->stretch->map);
    stretch->inverse = dmat3_inverse(&stretch->map);
    stretch->least = least_stretch(&stretch->map);
    changed->stretch = stretch;
    changed->core = bounds_mapped(
        changed->mesh != NULL ? &changed->mesh->box : &changed->curved->box, &stretch->map);
    return check_stretch(&stretch->map, err);
}

/* A sphere or capsule, whose core is centred, as a smooth form. */
static smooth_form form_of_rounded(const convex *piece) {
    const dvec3 top = piece->vertices[piece->vertex_count - 1];
    const dvec3 axis = dvec3_unit(top);
    const dvec3 side = dvec3_perpendicular(axis);
    return (smooth_form){
        .stretch = {{dvec3_scale(side, piece->radius), dvec3_scale(axis, piece->radius),
                     dvec3_scale(dvec3_cross(side, axis), piece->radius)}},
        .half_height = dvec3_norm(top) / piece->radius};
}

static status stretch_smooth(shape_builder *b, const dmat3 *map, convex *piece, error *err) {
    smooth_form *form = shape_builder_alloc(b, 1, sizeof *form);
    if (form == NULL) {
        return error_no_memory(err, "the scaled shape");
    }
    *form = convex_is_smooth(piece) ? *piece->form : form_of_rounded(piece);
    form->stretch = dmat3_mul(map, &form->stretch);
    form->inverse = dmat3_inverse(&form->stretch);
    *piece = convex_smooth(convex_is_smooth(piece) ? piece->kind : CONVEX_ELLIPSOID, form);
    return check_stretch(&form->stretch, err);
}

static status stretch_polytope(shape_builder *b, const dmat3 *map, convex *piece, error *err) {
    dvec3 *vertices = shape_builder_alloc(b, piece->vertex_count, sizeof *vertices);
    if (vertices == NULL) {
        return error_no_memory(err, "the scaled shape");
    }
    const dvec3 *c = map->column;
    const bool diagonal =
        c[0].y == 0 && c[0].z == 0 && c[1].x == 0 && c[1].z == 0 && c[2].x == 0 && c[2].y == 0;
    if (piece->kind == CONVEX_BOX && diagonal) {
        *piece = convex_box(dmat3_apply_to_extents(map, piece->vertices[7]), vertices);
        return STATUS_OK;
    }
    for (uint32_t i = 0; i < piece->vertex_count; i++) {
        vertices[i] = dmat3_apply(map, piece->vertices[i]);
    }
    const double radius = piece->radius * most_stretch(map);
    *piece = convex_polytope(piece->kind == CONVEX_BOX ? CONVEX_HULL : piece->kind, piece->topology,
                             vertices);
    piece->radius = radius;
    return STATUS_OK;
}

static status stretch_part(shape_builder *b, dvec3 scale, part *changed, error *err) {
    /* The part keeps its axes, and the scale is seen along them. */
    const dmat3 outer = dmat3_diagonal(scale);
    const dmat3 back = dmat3_transposed(&changed->at.rotation);
    const dmat3 scaled_axes = dmat3_mul(&outer, &changed->at.rotation);
    const dmat3 map = dmat3_mul(&back, &scaled_axes);
    changed->at.position = dvec3_mul(changed->at.position, scale);
    if (!part_is_convex(changed)) {
        return stretch_mesh(b, &map, changed, err);
    }
    const bool even = fabs(scale.x) == fabs(scale.y) && fabs(scale.y) == fabs(scale.z);
    const bool smooth =
        convex_is_smooth(&changed->piece) || (changed->piece.radius > 1e-6 && !even);
    const status result = smooth ? stretch_smooth(b, &map, &changed->piece, err)
                                 : stretch_polytope(b, &map, &changed->piece, err);
    changed->core = part_of_convex(&changed->piece).core;
    return result;
}

status shape_build_scaled(shape_builder *b, const scaled_spec *spec, error *err) {
    for (int k = 0; k < 3; k++) {
        if (!(fabsf(spec->scale[k]) >= (float)LEAST_SCALE && fabsf(spec->scale[k]) <= MOST_SCALE)) {
            return error_set(err, STATUS_INVALID_ARGUMENT,
                             "scaled.scale[%d] is %g, but must be from %g to %g, or minus that", k,
                             spec->scale[k], LEAST_SCALE, MOST_SCALE);
        }
    }
    part *parts = ARENA_ARRAY(b->scratch, part, spec->shape->part_count);
    if (parts == NULL) {
        return error_no_memory(err, "the scaled shape");
    }
    b->made->parts = parts;
    b->made->part_count = spec->shape->part_count;
    status result = nest(b, spec->shape, err);
    for (uint32_t i = 0; result == STATUS_OK && i < spec->shape->part_count; i++) {
        parts[i] = spec->shape->parts[i];
        result = stretch_part(b, dvec3_from_floats(spec->scale), &parts[i], err);
    }
    return result;
}
